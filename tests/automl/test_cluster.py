import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from lithoml.automl.cluster import cluster
from lithoml.automl.models.kmeans import suggested_k
from lithoml.errors import InputError


@pytest.fixture
def blobs():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [40, 30, 20])
    logs = 3 + 2 * np.eye(3, 4)[truth] + rng.normal(0, 0.15, (90, 4)) + truth[:, None] / 3
    table = pd.DataFrame(np.exp(logs), columns=["Rb", "Sr", "Zr", "Nb"])
    return table.assign(Lat=rng.uniform(30, 31, 90), Long=rng.uniform(10, 11, 90)), truth


def test_three_clear_clusters_are_found_and_called_stable(blobs):
    table, truth = blobs
    result = cluster(table, max_k=5, biplot="1,3", jobs=1)
    assert result.table["cluster"].tolist() == (truth + 1).tolist()
    assert result.tables["Choice of k"].set_index("k").loc[3, "stability"] == 1
    assert "the elbow k = 3" in result.summary[2]
    means = result.tables["Cluster means"]
    assert means["Sr (ppm)"][1] == pytest.approx(table["Sr"][truth == 1].mean(), rel=1e-4)
    assert [figure.name for figure in result.figures] == [
        "biplot_1_3",
        "map",
        "choice_of_k",
        "scree",
    ]
    assert all(figure.render() for figure in result.figures)


def test_components_are_those_of_the_z_scores(blobs):
    values = blobs[0].iloc[:, :4]
    expected = PCA().fit((values - values.mean()) / values.std(ddof=0)).explained_variance_
    result = cluster(values, transform="none", max_k=3, jobs=1)
    np.testing.assert_allclose(result.card["eigenvalues"], expected)


def test_noise_is_not_passed_off_as_clusters():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(150, 6)), columns=list("uvwxyz"))
    assert "not stable" in " ".join(cluster(noise.add_prefix("axis "), max_k=3, jobs=1).summary)


def test_rows_without_values_cost_only_themselves(blobs):
    table, truth = blobs
    table.loc[0, ["Rb", "Sr", "Zr", "Nb"]] = np.nan
    table.loc[1, "Nb"] = np.nan
    found = cluster(table, k=3, max_k=3, impute="drop", jobs=1).table
    assert found["flags"][:3].tolist() == ["no_values", "dropped", ""]
    assert found["cluster"][:2].isna().all()
    assert adjusted_rand_score(truth[2:], found["cluster"][2:]) == 1


def test_impossible_requests_are_explained(blobs):
    with pytest.raises(InputError, match="from 1 to 4"):
        cluster(blobs[0], biplot="1,9")
    with pytest.raises(InputError, match="too few different rows"):
        cluster(blobs[0].head(6), k=6)


@pytest.mark.real_data
def test_the_granites_give_the_published_components_and_clusters(data_dir):
    options = {
        "impute": "drop",
        "transform": "none",
        "components": 44,
        "k": 3,
        "max_k": 3,
    }
    result = cluster(data_dir / "geochem/socal_granites.csv", jobs=1, **options)
    assert result.tables["Components"]["cumulative_percent"][4] == pytest.approx(71.5, abs=0.1)
    np.testing.assert_allclose(
        sorted(result.tables["Cluster means"]["SiO2 (wt%)"]), [58, 65, 71], atol=1
    )


def test_an_unstable_k_is_passed_over():
    by_k = pd.DataFrame({"k": [2, 3, 4], "within_cluster_variance": [0.5, 0.45, 0.4]})
    by_k = by_k.assign(silhouette=[0.4, 0.3, 0.2], stability=[0.6, 0.94, 0.8])
    assert suggested_k(by_k) == {"silhouette": 3, "elbow": 3}
    assert suggested_k(by_k.assign(stability=[0.3, 0.4, 0.5]))["silhouette"] == 4


def test_clusters_are_tabulated_against_a_label_that_is_no_feature(blobs):
    table, truth = blobs
    result = cluster(table.assign(unit=truth), max_k=3, label="unit", all_numbers=True, jobs=1)
    counts = result.tables["Clusters by unit"].set_index("unit")
    np.testing.assert_array_equal(counts, np.diag([40, 30, 20]))
    assert "unit" not in result.tables["Loadings"]["feature"].tolist()
