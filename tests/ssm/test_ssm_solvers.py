import numpy as np
import pytest
from factories import make_regression_problem
from sklearn.linear_model import ElasticNet

from helpers import ssm


def assert_optimal(inputs, outputs, weights, penalty):
    """The lasso's optimality conditions, which do not depend on the algorithm."""
    correlation, support = 2 * inputs.T @ (outputs - inputs @ weights), np.abs(weights) > 1e-9
    assert np.abs(correlation).max() <= penalty + 1e-6
    assert correlation[support] == pytest.approx(penalty * np.sign(weights[support]), abs=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_lars_solves_the_lasso_and_refits_its_support(seed):
    rng = np.random.default_rng(seed)
    inputs, outputs = make_regression_problem(seed, rng.integers(2, 40), rng.integers(1, 60))
    penalty = 10 ** rng.uniform(-3, 0.5)
    shrunk, refitted = ssm.lars(inputs, outputs, penalty)
    assert_optimal(inputs, outputs, shrunk, penalty)
    for weights, refit, output in zip(shrunk.T, refitted.T, outputs.T, strict=True):
        support = weights != 0
        assert refit[support] == pytest.approx(
            np.linalg.lstsq(inputs[:, support], output)[0], abs=1e-5
        )
        assert not refit[~support].any()


@pytest.mark.parametrize("seed", range(30))
def test_lars_exact_ties(seed):
    rng = np.random.default_rng(seed)
    inputs = rng.integers(-1, 2, (5, 25)).astype(float)
    outputs = rng.integers(-2, 3, (5, 20)).astype(float)
    assert_optimal(inputs, outputs, ssm.lars(inputs, outputs, 0.1)[0], 0.1)


@pytest.mark.parametrize("digits", range(2, 12))
def test_lars_near_collinear_columns(digits):
    inputs, outputs = make_regression_problem(digits, 8, 15, target_count=40)
    noise = np.random.default_rng(0).normal(size=inputs.shape) * 10.0**-digits
    duplicated = np.hstack([inputs, inputs + noise])
    expected, actual = (x @ ssm.lars(x, outputs, 0.1)[0] for x in (inputs, duplicated))
    assert actual == pytest.approx(expected, abs=0.05)


def test_lars_selects_first_duplicate_column():
    inputs, outputs = make_regression_problem(0, 12, 5)
    expected, _ = ssm.lars(inputs, outputs, 0.1)
    actual, _ = ssm.lars(np.hstack([inputs, inputs * (1 + 1e-14)]), outputs, 0.1)
    assert actual[:5] == pytest.approx(expected)
    assert not actual[5:].any()


def test_lars_multiple_batches():
    inputs, outputs = make_regression_problem(1, 10, 8, target_count=300)
    assert_optimal(inputs, outputs, ssm.lars(inputs, outputs, 0.2)[0], 0.2)


def test_elastic_net_matches_coordinate_descent():
    inputs, outputs = make_regression_problem(2, 15, 30)
    l1, l2 = 0.2 / (2 * 15), 0.3 / 15
    peer = ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), fit_intercept=False, tol=1e-12)
    expected = peer.set_params(max_iter=10**5).fit(inputs, outputs).coef_.T
    assert ssm.lars(inputs, outputs, 0.2, ridge=0.3)[0] == pytest.approx(expected, abs=1e-6)


def test_conjugate_gradient_converges_to_projection_of_start():
    inputs, outputs = make_regression_problem(3, 5, 12)
    start = np.random.default_rng(0).normal(size=(12, 6))
    nearest = start + np.linalg.pinv(inputs) @ (outputs - inputs @ start)
    assert ssm.conjugate_gradient(inputs, outputs, start, 0, 50) == pytest.approx(nearest, abs=1e-6)


def test_conjugate_gradient_decreases_monotonically_to_lasso_objective():
    inputs, outputs = make_regression_problem(4, 30, 6, target_count=1)

    def compute_loss(weights):
        return ((outputs - inputs @ weights) ** 2).sum() / 2 + 0.1 * np.abs(weights).sum()

    losses = [
        compute_loss(ssm.conjugate_gradient(inputs, outputs, np.ones((6, 1)), 0.1, steps))
        for steps in range(20)
    ]
    assert (np.diff(losses) <= 0).all()
    assert losses[-1] == pytest.approx(compute_loss(ssm.lars(inputs, outputs, 0.2)[0]), rel=1e-3)
