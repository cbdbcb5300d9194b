"""The valuation games and outputs, each as a ratio to a reference call on the same data in the same run."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from measure import Row, make_classification_data, time_call
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors

import knnshap_gp as ks

type Call = Callable[[], object]

_RUN_OPTIONS = {"n_jobs": 1, "progress": False}
_BUDGET_SECONDS = 0.7


def _measure_seconds(call: Call) -> float:
    return time_call(partial(call, **_RUN_OPTIONS), _BUDGET_SECONDS).seconds


def _compare_calls(calls: dict[str, Call], against: str, reference: Call) -> Iterator[Row]:
    reference_seconds = _measure_seconds(reference)
    for work, call in calls.items():
        seconds = _measure_seconds(call)
        yield {"work": work, "seconds": seconds, "against": against, "ratio": reference_seconds / seconds}


def compare_valuation_games() -> Iterator[Row]:
    """Yield rows for 50,000 × 32 training rows and 200 test rows, and for groups with tied rows."""
    data = make_classification_data(50_000, 32, 200)
    X, y, X_test, y_test = data.values()
    classifier = KNeighborsClassifier()
    classify = partial(ks.knn_shapley, classifier, **data)
    regress = partial(ks.knn_shapley, KNeighborsRegressor(), **data)
    compute_matrix = partial(ks.compute_value_matrix, classifier, X, y, X_test)
    groups = np.arange(len(X)) % 100
    is_fixed = np.arange(len(X)) < len(X) // 2
    five_labels = [np.column_stack([labels] * 5) for labels in (y, y_test)]
    graph = NearestNeighbors(n_neighbors=100).fit(X).kneighbors_graph(X_test, mode="distance")
    empty_graph = type(graph)((len(X), len(X)))  # with a test set, distances among the training rows are not read
    calls = {
        "`compute_value_matrix`": partial(compute_matrix, y_test),
        "`compute_value_matrix`, `top_k=100`": partial(compute_matrix, y_test, top_k=100),
        "`compute_value_matrix` of the predictions": compute_matrix,
        "`compute_label_values`, 3 classes": partial(ks.compute_label_values, classifier, **data),
        "`is_fixed`, half of the rows": partial(classify, is_fixed=is_fixed),
        "`is_fixed`, half of the rows, and 100 groups": partial(classify, is_fixed=is_fixed, groups=groups),
        "5 labels per row": partial(classify, y=five_labels[0], y_test=five_labels[1]),
        "regression, 100 groups": partial(regress, groups=groups),
        "soft labels, `epsilon=0.01`": partial(classify, soft_label=True, epsilon=0.01),
        "regression, `epsilon=0.01`": partial(regress, epsilon=0.01),
        "sparse neighbor graph, `epsilon=0.01`": partial(
            ks.knn_shapley, KNeighborsClassifier(metric="precomputed"), empty_graph, y, graph, y_test, epsilon=0.01
        ),
        "distance-weighted regression, 100 permutations": partial(
            ks.knn_shapley, KNeighborsRegressor(weights="distance"), **data, n_permutations=100
        ),
    }
    yield from _compare_calls(calls, "`knn_shapley`, default game", classify)

    data = make_classification_data(20_000, 4, 4)
    value_groups = partial(ks.knn_shapley, classifier, **data, groups=np.random.default_rng(0).integers(0, 800, 20_000))
    tied = partial(value_groups, X=np.round(data["X"]), X_test=np.round(data["X_test"]))
    calls = {"800 groups, 20,000 × 4 rounded to integers, 4 test rows": tied}
    yield from _compare_calls(calls, "the same without ties", value_groups)
