"""Time and memory of every feature through its public call, on one thread: tiny, typical, and ten times as large."""

import io
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from measure import Row, fit_gp, make_classification_data, make_normal_rows, time_call
from sklearn.base import BaseEstimator
from sklearn.gaussian_process.kernels import RBF, Matern
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, RadiusNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import knnshap_gp as ks

type Call = Callable[[], object]
_RUN_OPTIONS = {"n_jobs": 1, "progress": False}


class ValuationSize(NamedTuple):
    rows: int
    test_rows: int


class ExplanationSize(NamedTuple):
    points: int
    features: int
    background_rows: int  # 0 selects the product-kernel game
    rows: int


def _measure_peak_megabytes(call: Call) -> float:
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def _measure_sizes[Size](feature: str, prepare: Callable[[Size], Call], sizes: Sequence[Size]) -> Row:
    seconds = []
    megabytes = []
    for size in sizes:
        call = prepare(size)
        # The largest size runs code that the smaller ones have compiled, but its first call touches fresh memory.
        is_largest = size == sizes[-1]
        seconds.append(time_call(call, budget=2.0 if is_largest else 0.2, warm_up=not is_largest).seconds)
        megabytes.append(_measure_peak_megabytes(call))
    return {"feature": feature, "seconds": seconds, "megabytes": megabytes}


def _prepare_valuation(
    model: BaseEstimator, size: ValuationSize, group_count: int = 0, as_frames: bool = False, **options: object
) -> Call:
    data = make_classification_data(size.rows, 32, size.test_rows)
    if as_frames:
        data |= {name: pd.DataFrame(data[name]).add_prefix("x") for name in ("X", "X_test")}
        data |= {name: pd.Series(data[name]).map(dict(enumerate(["ant", "bee", "cat"]))) for name in ("y", "y_test")}
    groups = np.arange(size.rows) % group_count if group_count else None
    return partial(ks.knn_shapley, model, **data, groups=groups, **options, **_RUN_OPTIONS)


def _prepare_pydvl_interface(size: ValuationSize) -> Call:
    X, y, X_test, y_test = make_classification_data(size.rows, 32, size.test_rows).values()
    model = KNeighborsClassifier()
    return lambda: ks.KNNShapleyValuation(model, ks.Dataset(X_test, y_test), progress=False).fit(ks.Dataset(X, y))


def _prepare_valuation_without_test_set(row_count: int) -> Call:
    X = make_normal_rows(row_count, 32)
    return partial(ks.knn_shapley, KNeighborsClassifier(), X, np.arange(len(X)) % 3, **_RUN_OPTIONS)


def _prepare_wide_frame(column_count: int) -> Call:
    X = pd.DataFrame(make_normal_rows(2000, column_count))
    X = X.astype(dict(zip(X.columns, cycle(["float64", "float32", "bool", "Float64"]), strict=False)))
    y = np.arange(len(X)) % 3
    return partial(ks.knn_shapley, KNeighborsClassifier(), X, y, X[:20], y[:20], **_RUN_OPTIONS)


def _prepare_label_issues(class_count: int) -> Call:
    classes = np.arange(6000) % class_count
    X = 0.8 * make_normal_rows(class_count, 32, seed=0)[classes] + make_normal_rows(len(classes), 32)
    y = np.where(
        make_normal_rows(len(X), 1, seed=2)[:, 0] > 1.3, np.random.default_rng(0).permutation(classes), classes
    )
    return partial(ks.find_label_issues, KNeighborsClassifier(), X, y, **_RUN_OPTIONS)


def measure_valuation_features() -> Iterator[Row]:
    prepare_knn = partial(_prepare_valuation, KNeighborsClassifier())
    sizes = [ValuationSize(100, 10), ValuationSize(50_000, 100), ValuationSize(500_000, 100)]
    for feature, prepare in {
        "Shapley": prepare_knn,
        "Banzhaf": partial(prepare_knn, semivalue=ks.Banzhaf()),
        "Beta Shapley": partial(prepare_knn, semivalue=ks.BetaShapley(4, 1)),
        "leave-one-out": partial(prepare_knn, semivalue=ks.LeaveOneOut()),
        "soft label": partial(prepare_knn, soft_label=True),
        "threshold, half the rows inside": partial(_prepare_valuation, RadiusNeighborsClassifier(8.0)),
        "regression": partial(_prepare_valuation, KNeighborsRegressor()),
        "100 groups": partial(prepare_knn, group_count=100),
        "1,000 groups": partial(prepare_knn, group_count=1000),
        "`epsilon=0.01`": partial(prepare_knn, epsilon=0.01),
        '`test_weight="balanced"`': partial(prepare_knn, test_weight="balanced"),
        "Chebyshev metric": partial(_prepare_valuation, KNeighborsClassifier(metric="chebyshev")),
        "Pipeline with a scaler": partial(_prepare_valuation, make_pipeline(StandardScaler(), KNeighborsClassifier())),
        "DataFrames, text labels": partial(prepare_knn, as_frames=True),
        "`KNNShapleyValuation`": _prepare_pydvl_interface,
    }.items():
        yield _measure_sizes(feature, prepare, sizes)
    prepare = partial(_prepare_valuation, KNeighborsClassifier(weights="distance"))
    yield _measure_sizes("distance-weighted, 1 test row", prepare, [size._replace(test_rows=1) for size in sizes])
    feature = "no test set: 100, 2,000 and 20,000 rows"
    yield _measure_sizes(feature, _prepare_valuation_without_test_set, [100, 2000, 20_000])
    yield _measure_sizes("mixed dtypes: 2,000 rows of 4, 300 and 3,000 columns", _prepare_wide_frame, [4, 300, 3000])
    feature = "`find_label_issues`: 6,000 rows of 3, 30 and 300 classes"
    yield _measure_sizes(feature, _prepare_label_issues, [3, 30, 300])


def _build_expansion(point_count: int, feature_count: int, kernel_type: type[RBF] = RBF) -> ks.KernelExpansion:
    points = make_normal_rows(point_count, feature_count, seed=0)
    return ks.KernelExpansion(points, make_normal_rows(point_count, 1)[:, 0], kernel_type(1.7 * feature_count**0.5))


def _fit_svr_pipeline(point_count: int, feature_count: int) -> Pipeline:
    X = pd.DataFrame(make_normal_rows(point_count, feature_count)).add_prefix("x")
    return make_pipeline(StandardScaler(), SVR(epsilon=0)).fit(X, X["x0"] * X["x1"])


def _fit_polynomial_svr(point_count: int, feature_count: int) -> SVR:
    y = make_normal_rows(point_count, 1, seed=3)[:, 0]
    return SVR(kernel="poly", epsilon=0).fit(make_normal_rows(point_count, feature_count), y)


def _prepare_explanation(build_model: Callable[[int, int], object], size: ExplanationSize, **options: object) -> Call:
    model = build_model(size.points, size.features)
    if size.background_rows:
        background = make_normal_rows(size.background_rows, size.features, seed=2)
        explainer = ks.InterventionalExplainer(model, background, **options)
    else:
        explainer = ks.ProductKernelExplainer(model, **options)
    return partial(explainer.explain_X, make_normal_rows(size.rows, size.features), **_RUN_OPTIONS)


def _prepare_construction(size: ExplanationSize) -> Call:
    background = make_normal_rows(size.background_rows, size.features)
    return partial(ks.InterventionalExplainer, fit_gp(size.points, size.features), background)


def measure_explanation_features() -> Iterator[Row]:
    tiny = ExplanationSize(points=30, features=5, background_rows=5, rows=1)
    typical = ExplanationSize(points=500, features=20, background_rows=50, rows=8)
    default_sizes = [tiny, typical, typical._replace(points=5000)]
    prepare_rbf = partial(_prepare_explanation, _build_expansion)
    for feature, prepare, sizes in [
        ("RBF", prepare_rbf, default_sizes),
        ("RBF, 10× the background instead", prepare_rbf, [tiny, typical, typical._replace(background_rows=500)]),
        ("RBF, 10× the features instead", prepare_rbf, [tiny, typical, typical._replace(features=200)]),
        ("product-kernel game", prepare_rbf, [size._replace(background_rows=0) for size in default_sizes]),
        ("Banzhaf values", partial(prepare_rbf, index="BV"), default_sizes),
        ("k-SII to order 2", partial(prepare_rbf, index="k-SII", max_order=2), default_sizes),
        ("SII to order 3", partial(prepare_rbf, index="SII", max_order=3), default_sizes),
        ("Matérn 3/2", partial(_prepare_explanation, partial(_build_expansion, kernel_type=Matern)), default_sizes),
        ("Pipeline with a scaler", partial(_prepare_explanation, _fit_svr_pipeline), default_sizes),
        (
            "variance: 100 and 1,000 points",
            partial(_prepare_explanation, fit_gp, output="variance"),
            [tiny, typical._replace(points=100), typical._replace(points=1000)],
        ),
        (
            "polynomial kernel: 8 features",
            partial(_prepare_explanation, _fit_polynomial_svr),
            [tiny, typical._replace(features=8), typical._replace(points=5000, features=8)],
        ),
        ("building an explainer of a GP", _prepare_construction, default_sizes),
    ]:
        yield _measure_sizes(feature, prepare, sizes)


def _prepare_plot(plot: Callable[..., Axes], row_count: int) -> Call:
    if plot in (ks.plot_values, ks.plot_extremes):
        result = ks.knn_shapley(KNeighborsClassifier(), **make_classification_data(row_count, 8, 10), **_RUN_OPTIONS)
    else:
        explainer = ks.ProductKernelExplainer(_build_expansion(30, 10), index="SII", max_order=2)
        result = explainer.explain_X(make_normal_rows(row_count, 10), **_RUN_OPTIONS)
    arguments = {ks.plot_dependence: [0], ks.plot_values: [np.arange(len(result)) % 10]}.get(plot, [])

    def save_figure() -> None:
        figure = Figure(layout="constrained")
        plot(result, *arguments, ax=figure.subplots())
        figure.savefig(io.BytesIO())

    return save_figure


def measure_plots() -> Iterator[Row]:
    for plot in [
        ks.beeswarm_plot,
        ks.plot_importance,
        ks.plot_dependence,
        ks.plot_interactions,
        ks.plot_values,
        ks.plot_extremes,
    ]:
        yield _measure_sizes(f"`{plot.__name__}`", partial(_prepare_plot, plot), [100, 10_000, 100_000])
