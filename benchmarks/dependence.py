"""Conditional values against shapiq's Gaussian imputer, and the sensitivity indices of dependent features."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from measure import Floats, Row, fit_gp, make_normal_rows, time_call
from scipy.stats import multivariate_normal
from shapiq.imputer import GaussianImputer
from sklearn.datasets import load_diabetes
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.preprocessing import scale

from knnshap_gp import ConditionalExplainer, Explanation, Shapley, compute_sensitivity_indices
from knnshap_gp.core.enumeration import compute_values_from_worths, list_coalitions

ROW_COUNT = 32
SAMPLE_COUNT = 1000


def make_correlated_rows(feature_count: int) -> Floats:
    """Draw 331 rows of standard normal features, with a correlation of 0.5 between any two."""
    return make_normal_rows(331, feature_count) @ np.linalg.cholesky((1 + np.eye(feature_count)) / 2).T


def create_explainer(model: GaussianProcessRegressor, background: Floats) -> ConditionalExplainer:
    """Return the explainer under the Gaussian that shapiq fits to `background`."""
    normal = multivariate_normal(background.mean(axis=0), np.cov(background.T))
    return ConditionalExplainer(model, background, distribution=normal)


def compare_with_shapiq(kernel: str) -> Iterator[Row]:
    """Time a batch and one row. shapiq's time is that of one row, since its rows share no work."""
    model = fit_gp(331, 10, kernel)
    background = make_correlated_rows(10)
    coalitions = list_coalitions(10)
    imputer = GaussianImputer(model.predict, background, background[0], sample_size=SAMPLE_COUNT, random_state=0)
    peer = time_call(partial(imputer.value_function, coalitions))

    def explain_rows(row_count: int) -> Explanation:
        return create_explainer(model, background).explain_X(background[:row_count], progress=False)

    batch = time_call(partial(explain_rows, ROW_COUNT))
    coefficients = compute_values_from_worths(np.eye(len(coalitions)), Shapley())
    error = np.abs(coefficients @ peer.result - batch.result.values[0]).max()
    # Each of shapiq's worths is an independent mean, and conditioning lowers the variance on average.
    stderr = np.linalg.norm(coefficients[0]) * model.predict(background).std() / SAMPLE_COUNT**0.5
    assert error < 4 * stderr, f"shapiq's values differ by {error:.3g}, with a standard error of {stderr:.3g}."
    single_seconds = time_call(partial(create_explainer(model, background).explain, background[0])).seconds
    for description, row_count, seconds in [
        (f"new explainer and {ROW_COUNT} rows", ROW_COUNT, batch.seconds),
        ("new explainer and 1 row", 1, time_call(partial(explain_rows, 1)).seconds),
        ("one `explain`", 1, single_seconds),
    ]:
        yield {
            "work": f"conditional values, {kernel} GP, 331 × 10, one Gaussian, {description}",
            "seconds": seconds,
            "against": "shapiq",
            "ratio": row_count * peer.seconds / seconds,
            "note": f"shapiq is off by {error:.1g}" if row_count > 1 else None,
        }


def measure_many_players() -> Row:
    """Time one row at the limit of exact values."""
    background = make_correlated_rows(20)
    seconds = time_call(partial(create_explainer(fit_gp(331, 20), background).explain, background[0])).seconds
    work = "conditional values, RBF GP, 331 × 20, one Gaussian, one `explain`"
    return {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": None}


def measure_defaults() -> Iterator[Row]:
    """Time both calls on the diabetes data, including the selection and fit of the mixture."""
    X, y = map(scale, load_diabetes(return_X_y=True))
    model = GaussianProcessRegressor(RBF(5.0), alpha=0.5, optimizer=None).fit(X, y)
    values = time_call(lambda: ConditionalExplainer(model, X).explain_X(X[:ROW_COUNT], progress=False))
    indices = time_call(partial(compute_sensitivity_indices, model, X, progress=False))
    for description, seconds, note in [
        (f"conditional values, new explainer and {ROW_COUNT} rows", values.seconds, values.result.distribution),
        ("conditional indices", indices.seconds, f"within {indices.result.error:.1g}"),
    ]:
        work = f"diabetes data, RBF GP, 442 × 10, default distribution: {description}"
        yield {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": note}


def measure_dependent_inputs() -> Iterator[Row]:
    """Yield the rows for conditional values and indices."""
    for kernel in ["RBF", "Matérn 5/2"]:
        yield from compare_with_shapiq(kernel)
    yield measure_many_players()
    yield from measure_defaults()
