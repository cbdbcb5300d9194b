"""Timing and synthetic data. peers.py imports this module on Python 3.12, without knnshap_gp."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern

type Row = dict[str, object]
type Floats = NDArray[np.float64]
type Labels = NDArray[np.intp]
type ClassificationData = dict[str, NDArray[np.number]]


class Timing[T](NamedTuple):
    """The shortest duration of a call, and the call's result."""

    seconds: float
    result: T


def time_call[T](call: Callable[[], T], budget: float = 1.0, *, warm_up: bool = True) -> Timing[T]:
    """Return the shortest duration of `call`, which is repeated until `budget` seconds have passed.

    With `warm_up`, the first call may compile and doesn't count toward `budget`. Without it, a slow call runs once.
    """
    durations: list[float] = []
    while len(durations) <= warm_up or sum(durations[warm_up:]) < budget:
        start = time.perf_counter()
        result = call()
        durations.append(time.perf_counter() - start)
    return Timing(min(durations), result)


def make_classification_data(row_count: int, feature_count: int, test_row_count: int) -> ClassificationData:
    """Draw three overlapping Gaussian classes, as the data arguments of `knn_shapley`."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, row_count + test_row_count)
    X = rng.normal(size=(len(y), feature_count))
    X[:, 0] += y
    return {"X": X[:row_count], "y": y[:row_count], "X_test": X[row_count:], "y_test": y[row_count:]}


def add_uniform_noise(_X: Floats, y: Labels, rng: np.random.Generator) -> Labels:
    """Replace 10% of the labels with any other label."""
    class_count = y.max() + 1
    return np.where(rng.random(len(y)) < 0.1, (y + rng.integers(1, class_count, len(y))) % class_count, y)


def make_noisy_clusters(row_count: int, feature_count: int, class_count: int) -> tuple[NDArray[np.float32], Labels]:
    """Draw one Gaussian cluster per class, with 10% wrong labels."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, class_count, row_count)
    X = rng.standard_normal((row_count, feature_count), np.float32)
    X += rng.standard_normal((class_count, feature_count), np.float32)[y]
    return X, add_uniform_noise(X, y, rng)


def make_normal_rows(row_count: int, feature_count: int, seed: int = 1) -> Floats:
    """Draw rows of independent standard normal features."""
    return np.random.default_rng(seed).normal(size=(row_count, feature_count))


def fit_gp(point_count: int, feature_count: int, kernel: str = "RBF") -> GaussianProcessRegressor:
    """Fit an RBF or Matérn 5/2 GP, with the diabetes GP's length scale adjusted to `feature_count`."""
    X = make_normal_rows(point_count, feature_count, seed=0)
    length_scale = 1.7 * feature_count**0.5
    prior = RBF(length_scale) if kernel == "RBF" else Matern(length_scale, nu=2.5)
    return GaussianProcessRegressor(prior, alpha=0.5, optimizer=None).fit(X, np.sin(X[:, 0]) + X[:, 1] * X[:, 2])
