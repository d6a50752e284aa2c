from sklearn.utils.estimator_checks import check_estimator

from lithoml.learning.fit.pu_classifier import PUBaggingClassifier


def test_it_keeps_to_the_conventions_of_scikit_learn():
    results = check_estimator(PUBaggingClassifier(bags=5), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert [each for each in results if each["status"] == "failed"] == []
