"""Speed and accuracy of an approximate index against exact values, on two threads."""

from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np
from measure import Floats, Row, Timing, time_call
from numpy.typing import NDArray
from sklearn.datasets import make_blobs
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from knnshap_gp import FaissNeighbors, ValuationResult, knn_shapley

type Labels = NDArray[np.integer]


class _FittedIndex:
    """An index that is fitted already, so that queries are timed apart from the build."""

    def __init__(self, index: FaissNeighbors) -> None:
        self.kneighbors = index.kneighbors

    def fit(self, X: Floats) -> None:
        pass

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self


def _flip_labels(y: Labels, seed: int) -> Labels:
    """Replace each label by another with probability 0.1."""
    rng = np.random.default_rng(seed)
    is_flipped = rng.random(len(y)) < 0.1
    class_count = y.max() + 1
    return np.where(is_flipped, (y + rng.integers(1, class_count, len(y))) % class_count, y)


def measure_approximate_index() -> Iterator[Row]:
    row_count = 10**6
    neighbor_count = 100
    rows, clusters = make_blobs(row_count + 8000, 64, centers=300, cluster_std=8, random_state=0)
    X, X_test = np.split(rows, [row_count])
    y, y_test = np.split(clusters % 10, [row_count])
    y = _flip_labels(y, seed=0)
    compute_values = partial(knn_shapley, KNeighborsClassifier(), X, y, n_jobs=2, progress=False)
    for epsilon in [None, 1 / neighbor_count]:
        compute_values(X_test[:2], y_test[:2], epsilon=epsilon)  # compiles, so that the long runs need no repeat
    exact = time_call(partial(compute_values, X_test, y_test), warm_up=False)
    bottom_count = row_count // 20
    exact_bottom = exact.result.sort().indices[:bottom_count]

    def build_row(method: str, timing: Timing[ValuationResult], build: float | None = None, recall: float = 1.0) -> Row:
        return {
            "method": method,
            "build": build,
            "seconds": timing.seconds,
            "ratio": exact.seconds / timing.seconds,
            "recall": recall,
            "error": float(np.abs(timing.result.values - exact.result.values).max()),
            "bottom": float(np.isin(timing.result.sort().indices[:bottom_count], exact_bottom).mean()),
        }

    yield build_row("exact", exact)
    compute_truncated_values = partial(compute_values, X_test, y_test, epsilon=1 / neighbor_count)
    yield build_row("`epsilon=0.01`", time_call(compute_truncated_values, warm_up=False))
    _, true_neighbors = NearestNeighbors(n_neighbors=neighbor_count).fit(X).kneighbors(X_test[:200])
    build_seconds, index = time_call(lambda: FaissNeighbors().fit(X), warm_up=False)
    for n_probe in [16, 4]:
        _, found_neighbors = index.set_params(n_probe=n_probe).kneighbors(X_test[:200], neighbor_count)
        recall = float(np.mean([np.isin(*pair) for pair in zip(true_neighbors, found_neighbors, strict=True)]))
        timing = time_call(partial(compute_truncated_values, neighbors=_FittedIndex(index)))
        yield build_row(f"and `FaissNeighbors(n_probe={n_probe})`", timing, build_seconds, recall)
