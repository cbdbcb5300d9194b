"""Detection of wrong regression targets, and of wrong labels among several per row."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from measure import Floats, Row, time_call
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes, load_digits, make_friedman1, make_friedman2, make_friedman3
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import scale

from knnshap_gp import find_label_issues

type Bools = NDArray[np.bool_]

ROW_COUNT = 1500
ERROR_RATE = 0.05
FOLDS = KFold(5, shuffle=True, random_state=0)


def load_regression_datasets() -> dict[str, tuple[Floats, Floats]]:
    rng = np.random.default_rng(0)
    X, signal = make_friedman1(ROW_COUNT, random_state=0)
    noise = rng.normal(size=ROW_COUNT)
    datasets = {
        "diabetes": load_diabetes(return_X_y=True),
        "Friedman 1": (X, signal + noise),
        "Friedman 1, varying noise": (X, signal + noise * 0.3 * 12 ** X[:, 5]),
        "Friedman 1, log-normal": (X, np.exp((signal + noise) / 5)),
        "Friedman 2": make_friedman2(ROW_COUNT, noise=50, random_state=0),
        "Friedman 3": make_friedman3(ROW_COUNT, noise=0.05, random_state=0),
    }
    return {name: (scale(X), y) for name, (X, y) in datasets.items()}


def corrupt_targets(y: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    """Return `y` with some targets wrong, by kind of error."""
    errors = {
        "swapped": rng.permutation(y),
        "shifted": y + rng.choice([-1, 1], len(y)) * rng.uniform(1, 3, len(y)) * y.std(),
        "rescaled": y * rng.choice([0.1, 10], len(y)),
    }
    return {kind: np.where(rng.random(len(y)) < ERROR_RATE, wrong, y) for kind, wrong in errors.items()}


def flag_boosting_residuals(X: Floats, y: Floats) -> tuple[Floats, Bools]:
    """Return the absolute residuals, and flags for those above 3 standard deviations, as their median estimates it."""
    residuals = np.abs(y - cross_val_predict(HistGradientBoostingRegressor(random_state=0), X, y, cv=FOLDS))
    return residuals, residuals > 3 * 1.4826 * np.median(residuals)


def flag_logistic_errors(X: Floats, Y: Bools) -> tuple[Floats, Bools]:
    """Return the probability of the other label, and flags where it exceeds one half."""
    model = MultiOutputClassifier(LogisticRegression(max_iter=1000))
    scores = np.abs(Y - np.array(cross_val_predict(model, X, Y, cv=FOLDS, method="predict_proba"))[..., 1].T)
    return scores, scores > 0.5


def flag_label_issues(X: Floats, y: Floats | Bools) -> tuple[Floats, Bools]:
    issues = find_label_issues(KNeighborsClassifier() if y.dtype == bool else KNeighborsRegressor(), X, y)
    return issues.score, issues.is_issue


def compare_detectors(name: str, X: Floats, y: Floats | Bools, noisy_labels: list[Floats | Bools]) -> Row:
    """Return the means over `noisy_labels`, and the share of flags on `y`, for the library and for the baseline."""
    row: Row = {"data": name}
    baseline = flag_logistic_errors if y.dtype == bool else flag_boosting_residuals
    for prefix, detect in {"": flag_label_issues, "baseline_": baseline}.items():
        row[f"{prefix}clean_flagged"] = detect(X, y)[1].mean()
        tasks = []
        for noisy in noisy_labels:
            seconds, (scores, is_issue) = time_call(lambda: detect(X, noisy), budget=0, warm_up=False)  # noqa: B023
            is_wrong = (noisy != y).ravel()
            tasks.append(
                {
                    "average_precision": average_precision_score(is_wrong, scores.ravel()),
                    "f1": f1_score(is_wrong, is_issue.ravel()),
                    "seconds": seconds,
                }
            )
        row |= pd.DataFrame(tasks).mean().add_prefix(prefix).to_dict()
    return row


def measure_label_kinds() -> Iterator[Row]:
    """Yield one row per data set."""
    rng = np.random.default_rng(0)
    for name, (X, y) in load_regression_datasets().items():
        yield compare_detectors(name, X, y, list(corrupt_targets(y, rng).values()))
    X, digits = load_digits(return_X_y=True)
    Y = np.column_stack([digits % 2 == 0, digits > 4, np.isin(digits, [2, 3, 5, 7]), np.isin(digits, [0, 6, 8, 9])])
    yield compare_detectors("digits, 4 labels per row", X / 16, Y, [Y ^ (rng.random(Y.shape) < ERROR_RATE)])
