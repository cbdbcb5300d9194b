"""One row for each way in which an explainer solves a model, on one thread."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import shap
from measure import Row, fit_gp, make_normal_rows, time_call
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, SVR, LinearSVC

from knnshap_gp import InterventionalExplainer, TanimotoKernel


def _time_explainer(model: object, background: object, rows: object, **options: object) -> float:
    """Time building an explainer and explaining `rows`, so that no table is reused between repeats."""
    return time_call(
        lambda: InterventionalExplainer(model, background, **options).explain_X(rows, progress=False), budget=0.3
    ).seconds


def _create_row(work: str, seconds: float, against: str | None = None, their_seconds: float = 0, note: str = "") -> Row:
    return {
        "work": work,
        "seconds": seconds,
        "against": against,
        "ratio": their_seconds / seconds or None,
        "note": note,
    }


def _measure_classifiers() -> Iterator[Row]:
    X, y = load_breast_cancer(return_X_y=True)
    X = scale(X)
    time_model = partial(_time_explainer, background=X[:100], rows=X[100:132])
    rbf_seconds = time_model(SVC().fit(X, y))
    yield _create_row("RBF `SVC`, 569 × 30, 100 background rows, 32 rows", rbf_seconds)
    calibrated = CalibratedClassifierCV(SVC(), ensemble=False).fit(X, y)
    three_classes = np.digitize(X[:, 0], [-0.5, 0.5])
    for work, model, options in [
        ("a cubic `SVC`", SVC(kernel="poly").fit(X, y), {}),
        ("calibrated log-odds", calibrated, {"output": "log_odds"}),
        ("class scores of three classes", SVC().fit(X, three_classes), {"output": "class_score"}),
        ("one against the rest, three classes", OneVsRestClassifier(SVC()).fit(X, three_classes), {}),
        ("bagging of ten", BaggingClassifier(SVC(), random_state=0).fit(X, y), {}),
        ("PCA before a linear model", make_pipeline(PCA(10), LogisticRegression()).fit(X, y), {}),
        ("PCA before an RBF, 4 permutations", make_pipeline(PCA(10), SVC()).fit(X, y), {"n_permutations": 4}),
    ]:
        yield _create_row(f"the same for {work}", time_model(model, **options), "the RBF `SVC`", rbf_seconds)

    explain = partial(InterventionalExplainer, calibrated, X[:50])
    rows = X[100:104]
    expected = explain(n_permutations=600, random_state=1).explain_X(rows, progress=False).values[..., 1]
    sampled = time_call(lambda: explain(n_permutations=16).explain_X(rows).values[..., 1], budget=0.3)
    peer = shap.PermutationExplainer(lambda hybrids: calibrated.predict_proba(hybrids)[:, 1], X[:50], seed=0)
    from_shap = time_call(lambda: peer(rows, silent=True).values, budget=0.3)
    error, their_error = (np.sqrt(np.mean((timing.result - expected) ** 2)) for timing in (sampled, from_shap))
    note = f"with {error / their_error:.2f} times its RMS error"
    work = "sampled probabilities of a calibrated `SVC`, 16 permutations, 4 rows"
    yield _create_row(work, sampled.seconds, "shap's `PermutationExplainer`", from_shap.seconds, note)


def _measure_sparse_data() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    frequencies = 1 / np.arange(1, 8001)
    words = rng.choice(8000, (2000, 40), p=frequencies / frequencies.sum())
    documents = [" ".join(f"w{word}" for word in document) for document in words]
    labels = rng.integers(0, 2, 2000)
    for name, classifier in [("RBF `SVC`", SVC()), ("`LinearSVC`", LinearSVC())]:
        model = make_pipeline(TfidfVectorizer(), classifier).fit(documents, labels)
        explainer = InterventionalExplainer(model, documents[:20])
        work = f"{name} on TF-IDF, 2,000 × {classifier.n_features_in_:,} terms, 20 background documents, 1 document"
        yield _create_row(work, time_call(partial(explainer.explain, documents[50]), budget=0.3).seconds)
    bits = rng.random((500, 2048)) < 0.025
    model = SVC(kernel=TanimotoKernel()).fit(bits, labels[:500])
    work = "Tanimoto `SVC`, 500 fingerprints × 2,048 bits, 20 background rows, 1 row"
    yield _create_row(work, _time_explainer(model, bits[:20], bits[50:51]))
    bits = rng.random((600, 2048)) < 58 / 2048
    model = SVC(kernel=TanimotoKernel()).fit(bits[:560], labels[:560])
    work = f"Tanimoto `SVC`, {len(model.support_)} support vectors × 2,048 bits, 100 background rows, 32 rows"
    yield _create_row(work, _time_explainer(model, bits[:100], bits[-32:]))


def _measure_large_backgrounds() -> Iterator[Row]:
    X = make_normal_rows(20_640, 8)
    train, test = X[:16_512], X[16_512:]
    y = np.sin(train[:, 0]) + train[:, 1] * train[:, 2] + 0.3 * X[4128:, 3]
    svr = make_pipeline(StandardScaler(), SVR()).fit(train, y)
    work = f"scaled `SVR`, {len(svr[-1].support_):,} support vectors × 8, 16,512 background rows, 4,128 rows"
    yield _create_row(work, _time_explainer(svr, train, test))
    gp = fit_gp(824, 8, "Matérn 5/2")
    work = "Matérn GP, 824 × 8, all rows as background, 206 rows"
    yield _create_row(work, _time_explainer(gp, gp.X_train_, X[:206]))
    seconds = _time_explainer(gp, gp.X_train_[:100], X[:206], index="k-SII", max_order=2)
    yield _create_row("the same with pair interactions, 100 background rows", seconds)
    for point_count, feature_count, background_count in [(500, 50, 50), (400, 30, 100)]:
        rows = make_normal_rows(8, feature_count)
        rbf, matern = (fit_gp(point_count, feature_count, kernel) for kernel in ("RBF", "Matérn 5/2"))
        background = rbf.X_train_[:background_count]
        rbf_seconds, matern_seconds = (_time_explainer(gp, background, rows) for gp in (rbf, matern))
        work = f"Matérn GP, {point_count} × {feature_count}, {background_count} background rows, 8 rows"
        yield _create_row(work, matern_seconds, "an RBF GP", rbf_seconds)


def explanation_solvers() -> Iterator[Row]:
    """Building the explainer is included, except for text."""
    yield from _measure_classifiers()
    yield from _measure_sparse_data()
    yield from _measure_large_backgrounds()
