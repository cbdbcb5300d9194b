"""Speed against other libraries and the NumPy baselines: the same inputs, one thread, and results that must agree."""

from collections.abc import Callable, Iterator
from functools import partial

import baselines
import numpy as np
import shap
from cleanlab.data_valuation import data_shapley_knn
from harness import time_peer
from measure import (
    ClassificationData,
    Floats,
    Row,
    Timing,
    fit_gp,
    make_classification_data,
    make_normal_rows,
    time_call,
)
from scipy import sparse
from shapiq.explainer.nn import WeightedKNNExplainer
from shapiq.explainer.product_kernel import ProductKernelExplainer as ShapiqExplainer
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.neighbors import KNeighborsClassifier

from knnshap_gp import InterventionalExplainer, ProductKernelExplainer, knn_shapley

type Explainer = InterventionalExplainer | ProductKernelExplainer


def _compare(work: str, actual: Timing, peer_name: str, peer: Timing, *, is_same_game: bool = True) -> Row:
    """Build a result row. If the peer explained fewer rows, its time is scaled up and the row says so."""
    row_count, peer_row_count = (len(values) if np.ndim(values) == 2 else 1 for _, values in (actual, peer))
    difference = None
    if is_same_game:
        values = actual.result[: len(peer.result)]
        difference = float(np.abs(values - peer.result).max() / np.abs(values).max())
        if not difference < 1e-6:
            raise AssertionError(f"{work}: {peer_name} differs by {difference:.2g} of the largest value.")
    return {
        "work": work,
        "seconds": actual.seconds,
        "against": peer_name,
        "ratio": peer.seconds * row_count / peer_row_count / actual.seconds,
        "note": f"extrapolated from {peer_row_count} rows" if peer_row_count < row_count else None,
        "difference": difference,
    }


def _time_baseline[T](call: Callable[[], T]) -> Timing[T]:
    """Time code that compiles nothing, so that a slow call need not run twice."""
    return time_call(call, budget=2.0, warm_up=False)


def _time_valuation(data: ClassificationData, k: int = 5, epsilon: float | None = None, **settings: str) -> Timing:
    model = KNeighborsClassifier(k, **settings)
    return time_call(lambda: knn_shapley(model, **data, epsilon=epsilon, n_jobs=1, progress=False).values)


def _time_numpy_valuation(data: ClassificationData, metric: str = "euclidean") -> Timing:
    return _time_baseline(partial(baselines.compute_knn_shapley, **data, k=5, metric=metric))


def _compute_shapiq_weighted_values(data: ClassificationData) -> Floats:
    model = KNeighborsClassifier(5, weights="distance").fit(data["X"], data["y"])
    values = WeightedKNNExplainer(model, class_index=int(data["y_test"][0]), n_bits=3).explain(data["X_test"][0])
    return np.array([values[(row,)] for row in range(len(data["X"]))])


def _center_values(timing: Timing) -> Timing:
    return Timing(timing.seconds, timing.result - timing.result.mean())


def compare_valuation() -> Iterator[Row]:
    for row_count, feature_count, test_row_count in [(50_000, 32, 512), (50_000, 384, 512), (10**6, 16, 256)]:
        data = make_classification_data(row_count, feature_count, test_row_count)
        work = f"{row_count:,} × {feature_count}, {test_row_count} test rows"
        actual = _time_valuation(data)
        if feature_count == 32:
            yield _compare(work, actual, "pyDVL", time_peer("pydvl", data))
        yield _compare(work, actual, "NumPy", _time_numpy_valuation(data))
        lower_bound = _time_baseline(partial(baselines.multiply_and_sort, data["X"], data["X_test"]))
        yield _compare(work, actual, "product and sort alone", lower_bound, is_same_game=False)

    data = make_classification_data(50_000, 32, 512)
    for metric in ["cosine", "manhattan"]:
        actual = _time_valuation(data, metric=metric)
        yield _compare(f"50,000 × 32, {metric}", actual, "NumPy", _time_numpy_valuation(data, metric))
    # datascope gives the empty coalition the utility of a guess, not 0, which shifts all values alike.
    actual = _center_values(_time_valuation(data, 1))
    yield _compare("50,000 × 32, K = 1", actual, "datascope", _center_values(time_peer("datascope", data)))

    rng = np.random.default_rng(0)
    rows = np.eye(4)[rng.integers(0, 4, (50_512, 8))].reshape(-1, 32)
    one_hot = data | {"X": rows[512:], "X_test": rows[:512]}
    work = "50,000 × 32, one-hot"
    actual = _time_valuation(one_hot)
    yield _compare(work, actual, "NumPy", _time_baseline(partial(baselines.compute_tied_knn_shapley, **one_hot, k=5)))
    yield _compare(work, actual, "NumPy, ignoring ties", _time_numpy_valuation(one_hot), is_same_game=False)

    rows = sparse.random_array((50_512, 5000), density=0.01, format="csr", rng=rng)
    sparse_data = data | {"X": rows[512:], "X_test": rows[:512]}
    actual = _time_valuation(sparse_data)
    yield _compare("50,000 × 5,000, 1% non-zero", actual, "NumPy", _time_numpy_valuation(sparse_data))

    # Only with two classes is shapiq's weighted game the same as ours.
    small = make_classification_data(300, 8, 1)
    small |= {name: small[name] % 2 for name in ("y", "y_test")}
    peer = _time_baseline(partial(_compute_shapiq_weighted_values, small))
    actual = _time_valuation(small, weights="distance")
    yield _compare("300 × 8, weighted, two classes, 1 test row", actual, "shapiq", peer)

    train = {"X": data["X"][:20_000], "y": data["y"][:20_000]}
    peer = _time_baseline(partial(data_shapley_knn, train["y"], features=train["X"], k=10))
    actual = _time_valuation(train, k=10, epsilon=0.1)
    yield _compare("20,000 × 32, no test set, nearest 10", actual, "cleanlab", peer, is_same_game=False)


def _time_explanation(explainer: Explainer, rows: Floats) -> Timing:
    return time_call(lambda: explainer.explain_X(rows, n_jobs=1, progress=False).values)


def _time_new_explainer(create_explainer: Callable[[], Explainer], rows: Floats) -> Timing:
    """Include building the explainer and its summary of the background, which repeated calls reuse."""
    return time_call(lambda: create_explainer().explain_X(rows, n_jobs=1, progress=False).values)


def _time_shapiq(gp: GaussianProcessRegressor, rows: Floats) -> Timing:
    explainer = ShapiqExplainer(gp)
    features = range(rows.shape[1])
    return _time_baseline(lambda: np.array([[row[(j,)] for j in features] for row in map(explainer.explain, rows)]))


def _time_shap(gp: GaussianProcessRegressor, background: Floats, output: str, rows: Floats) -> Timing:
    predict = gp.predict if output == "prediction" else lambda X: gp.predict(X, return_std=True)[1] ** 2
    explainer = shap.ExactExplainer(predict, shap.maskers.Independent(background, max_samples=len(background)))
    explainer(rows[:1], silent=True)  # compiles shap's loops
    return _time_baseline(lambda: explainer(rows, silent=True).values)


def compare_explanation() -> Iterator[Row]:
    for point_count, feature_count, row_count, node_count in [(331, 10, 111, 5), (2000, 50, 100, 6)]:
        gp = fit_gp(point_count, feature_count)
        rows = make_normal_rows(row_count, feature_count)
        work = f"product kernel, {point_count:,} × {feature_count}, {row_count} rows"
        repeated = _time_explanation(ProductKernelExplainer(gp), rows)
        whole_job = _time_new_explainer(partial(ProductKernelExplainer, gp), rows)
        gamma = 0.5 / gp.kernel_.length_scale**2
        baseline = partial(baselines.compute_product_kernel_values, gp.X_train_, gp.alpha_, gamma, rows, node_count)
        for peer_name, peer in [("shapiq", _time_shapiq(gp, rows)), ("NumPy", _time_baseline(baseline))]:
            yield _compare(work, repeated, peer_name, peer)
            yield _compare(f"new explainer, {work}", whole_job, peer_name, peer)

    gp = fit_gp(331, 10)
    explainer = ProductKernelExplainer(gp)
    rows = make_normal_rows(32, 10)
    actual = time_call(lambda: explainer.explain(rows[0]).values[None])
    yield _compare("product kernel, 331 × 10, one `explain`", actual, "shapiq", _time_shapiq(gp, rows[:1]))

    background = make_normal_rows(100, 10, seed=2)
    for kernel, output in [("RBF", "prediction"), ("Matérn 5/2", "prediction"), ("RBF", "variance")]:
        gp = fit_gp(331, 10, kernel)
        actual = _time_explanation(InterventionalExplainer(gp, background, output=output), rows)
        peer = _time_shap(gp, background, output, rows[:8])
        yield _compare(f"interventional, 331 × 10, {kernel} {output}, 32 rows", actual, "shap", peer)
        if output == "prediction":
            actual = _time_new_explainer(partial(InterventionalExplainer, gp, background), rows)
            yield _compare(f"new explainer, 331 × 10, {kernel} {output}, 32 rows", actual, "shap", peer)
