"""Subset selection, against the highest values, random rows and k-means medoids."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from label_issues import load_datasets
from measure import Floats, Row, make_classification_data, time_call
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from knnshap_gp import knn_shapley, select_subset

type Ints = NDArray[np.intp]

SEED_COUNT = 5
NOISE_RATE = 0.1


def select_tenths(X: Floats, y: Ints, rng: np.random.Generator) -> dict[str, Ints]:
    """Return each method's rows. Random rows and medoids are a tenth of each class."""
    random_rows = []
    medoids = []
    for label in np.unique(y):
        rows = np.flatnonzero(y == label)
        count = max(1, round(len(rows) / 10))
        random_rows.extend(rng.choice(rows, count, replace=False))
        centers = KMeans(count, random_state=0).fit(X[rows]).cluster_centers_
        medoids.extend(rows[pairwise_distances_argmin(centers, X[rows])])
    return {
        "select_subset": select_subset(KNeighborsClassifier(), X, y, n_rows=len(medoids)),
        "random": np.array(random_rows),
        "k-means": np.array(medoids),
        "highest values": np.argsort(-knn_shapley(KNeighborsClassifier(), X, y).values)[: len(medoids)],
    }


def measure_accuracies(X: Floats, true_y: Ints, noise_rate: float, seed: int) -> Iterator[Row]:
    """Yield, for each model, the accuracy on clean test rows after training on each method's rows."""
    X, X_test, y, y_test = train_test_split(X, true_y, stratify=true_y, random_state=seed)
    rng = np.random.default_rng(seed)
    class_count = y.max() + 1
    y = np.where(rng.random(len(y)) < noise_rate, (y + rng.integers(1, class_count, len(y))) % class_count, y)
    subsets = select_tenths(X, y, rng)
    for name, model in {"KNN": KNeighborsClassifier(), "logistic": LogisticRegression(max_iter=1000)}.items():
        row: Row = {"model": name}
        for method, rows in subsets.items():
            classifier = model if np.ptp(y[rows]) else DummyClassifier()  # the highest values can be of one class
            row[method] = classifier.fit(X[rows], y[rows]).score(X_test, y_test)
        yield row


def measure_subset_accuracy() -> Iterator[Row]:
    """Yield one row per data set, noise rate and model, with means over the seeds."""
    for (name, (X, y)), noise_rate in product(load_datasets().items(), [0.0, NOISE_RATE]):
        runs = pd.DataFrame(row for seed in range(SEED_COUNT) for row in measure_accuracies(X, y, noise_rate, seed))
        for row in runs.groupby("model").mean().reset_index().to_dict("records"):
            yield {"data": name, "noise_rate": noise_rate, **row}


def measure_subset_speed() -> Iterator[Row]:
    """Yield the time to select a tenth of the rows, and that of scikit-learn's search for their neighbors."""
    for row_count, feature_count in [(2000, 64), (20_000, 384)]:
        data = make_classification_data(row_count, feature_count, 0)
        select = partial(select_subset, KNeighborsClassifier(), data["X"], data["y"], n_rows=row_count // 10)
        warm_up = row_count < 10_000
        yield {
            "work": f"{row_count // 10:,} of {row_count:,} × {feature_count}",
            "seconds": time_call(partial(select, progress=False), warm_up=warm_up).seconds,
            "search_seconds": time_call(NearestNeighbors().fit(data["X"]).kneighbors, warm_up=warm_up).seconds,
        }
