"""The conditional game from its definition: Gauss-Hermite quadrature of the model's own predictions."""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.special import roots_hermitenorm, softmax
from scipy.stats import multivariate_normal

from knnshap_gp.core.arrays import Bools, Estimator, Floats

type Predict = Callable[[Floats], Floats]


def _integrate_component(
    predict: Predict, x: Floats, mean: Floats, covariance: Floats, is_present: Bools, node_count: int
) -> tuple[float, Floats]:
    """Return the log density of the present columns, and the conditional mean of `predict`."""
    is_absent = ~is_present
    block = covariance[np.ix_(is_present, is_present)]
    slopes = np.linalg.solve(block, covariance[np.ix_(is_present, is_absent)])
    remaining = covariance[np.ix_(is_absent, is_absent)] - covariance[np.ix_(is_absent, is_present)] @ slopes
    nodes, weights = roots_hermitenorm(node_count)
    grid = np.array(list(product(range(node_count), repeat=is_absent.sum())), dtype=np.intp)
    rows = np.tile(x, (len(grid), 1))
    rows[:, is_absent] = (
        mean[is_absent] + (x - mean)[is_present] @ slopes + nodes[grid] @ np.linalg.cholesky(remaining).T
    )
    log_density = multivariate_normal(mean[is_present], block).logpdf(x[is_present]) if is_present.any() else 0.0
    return log_density, (weights / weights.sum())[grid].prod(axis=1) @ np.reshape(predict(rows), (len(rows), -1))


def integrate_worths(predict: Predict, x: Floats, mixture: Estimator, masks: Bools, node_count: int = 30) -> Floats:
    """Return (coalitions, outputs), for a `GaussianMixture` with full covariances and the present columns `masks`."""
    worths = []
    for is_present in masks:
        components = zip(mixture.means_, mixture.covariances_, strict=True)
        results = [_integrate_component(predict, x, *moments, is_present, node_count) for moments in components]
        log_densities, means = map(np.array, zip(*results, strict=True))
        worths.append(softmax(np.log(mixture.weights_) + log_densities) @ means)
    return np.array(worths)
