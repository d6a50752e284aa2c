import numpy as np
import pytest

from lithoml.learning.fit.networks import NetworkPlan, Stack, fit_networks


@pytest.mark.parametrize("activation", ["tanh", "silu"])
@pytest.mark.parametrize("batch_norm", [False, True])
def test_gradients_match_finite_differences(activation, batch_norm):
    stack = Stack((3, 6, 5, 2), 2, np.random.default_rng(0), activation, (0.2, 0.2), batch_norm)
    x, direction = np.random.default_rng(1).normal(size=(2, 2, 8, 3)).astype(np.float32)

    def loss():
        stack.rng = np.random.default_rng(2)  # the same dropout every time
        return float((stack.forward(x, training=True) * direction[..., :2]).sum())

    loss()
    stack.backward(direction[..., :2].copy())
    for index in range(0, stack.parameters.shape[1], 5):
        stack.parameters[1, index] += 0.005
        above = loss()
        stack.parameters[1, index] -= 0.01
        slope = (above - loss()) / 0.01
        stack.parameters[1, index] += 0.005
        assert stack.gradient[1, index] == pytest.approx(slope, abs=0.02, rel=0.02)


def test_export_folds_batch_normalisation_into_the_weights():
    stack = Stack((3, 6, 1), 2, np.random.default_rng(0), batch_norm=True)
    x = np.random.default_rng(1).normal(2, 3, size=(50, 3)).astype(np.float32)
    stack.forward(x, training=True)
    np.testing.assert_allclose(stack.export(1)(x), stack.forward(x)[1], atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"bootstrap": 0.8, "batch_norm": True}])
def test_members_differ_and_together_learn_a_curve(options):
    x, new = np.random.default_rng(0).normal(size=(2, 600, 2))
    recipe = NetworkPlan((24, 24), members=3, epochs=40, rate=0.01, **options)
    votes = fit_networks(x, x[:, :1] * x[:, 1:], recipe, seed=0)(new)
    assert np.abs(votes.mean(axis=1) - new[:, 0] * new[:, 1]).mean() < 0.12
    assert votes.std(axis=1).mean() > 0.005
