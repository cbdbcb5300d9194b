"""Sensitivity indices against SciPy's sampling, feature effects against scikit-learn, and the cost of error bars."""

import tracemalloc
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from measure import Row, fit_gp, make_normal_rows, time_call
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.inspection import partial_dependence

from knnshap_gp import InterventionalExplainer, compute_feature_effects, compute_sensitivity_indices
from knnshap_gp.explanation.posterior.std import compute_posterior_std
from knnshap_gp.explanation.solvers.quadrature import QuadratureSolver
from oracles.explanation import create_problem

KERNELS = ["RBF", "Matérn 5/2"]
SAMPLE_COUNT = 2**14


def compare_with_scipy(kernel: str) -> Row:
    """Time the indices of a 331 × 10 GP on a box, and report the error of SciPy's estimate."""
    model = fit_gp(331, 10, kernel)
    exact = time_call(partial(compute_sensitivity_indices, model, bounds=[(-3, 3)] * 10, progress=False))
    distributions = [stats.uniform(-3, 6)] * 10
    sample = partial(stats.sobol_indices, func=lambda x: model.predict(x.T), n=SAMPLE_COUNT, dists=distributions, rng=0)
    sampled = time_call(sample, budget=3, warm_up=False)
    error = max(
        np.abs(exact.result.first_order - sampled.result.first_order).max(),
        np.abs(exact.result.total_order - sampled.result.total_order).max(),
    )
    assert error < 0.05, f"SciPy's estimate differs from the exact indices by {error:.3g}."
    return {
        "work": f"sensitivity indices, {kernel} GP, 331 × 10",
        "seconds": exact.seconds,
        "against": "scipy.stats.sobol_indices",
        "ratio": sampled.seconds / exact.seconds,
        "note": f"{SAMPLE_COUNT:,} samples, which are off by {error:.1g}",
    }


def compare_with_sklearn(kernel: str) -> Row:
    """Time the partial dependence of every feature of a 442 × 10 GP, over its training rows."""
    model = fit_gp(442, 10, kernel)
    X = model.X_train_
    actual = time_call(partial(compute_feature_effects, model, X, progress=False))
    expected = time_call(lambda: [partial_dependence(model, X, [j]).average[0] for j in range(10)], warm_up=False)
    error = np.abs(np.array([effect.average for effect in actual.result]) - expected.result).max()
    assert error < 1e-8, f"The effects differ from scikit-learn's by {error:.3g}."
    std_seconds = time_call(partial(compute_feature_effects, model, X, return_std=True, progress=False)).seconds
    return {
        "work": f"partial dependence of all features, {kernel} GP, 442 × 10",
        "seconds": actual.seconds,
        "against": "sklearn.inspection.partial_dependence",
        "ratio": expected.seconds / actual.seconds,
        "note": f"{std_seconds / actual.seconds:.1f} times as long with bands",
    }


def compare_with_one_output(kernel: str) -> Row:
    """Time the indices of 100 outputs that share a kernel against those of one."""
    model = fit_gp(331, 10, kernel)
    analyze = partial(compute_sensitivity_indices, model, bounds=[(-3, 3)] * 10, progress=False)
    single_seconds = time_call(analyze).seconds
    model.fit(model.X_train_, np.sin(model.X_train_ @ make_normal_rows(10, 100) / 3))
    seconds = time_call(analyze).seconds
    work = f"sensitivity indices of 100 outputs, {kernel} GP, 331 × 10"
    note = f"{seconds / single_seconds:.1f} times the time of one output"
    return {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": note}


def compare_with_bounds(kernel: str) -> Row:
    """Time the indices over 5,000 rows against those over `bounds`."""
    analyze = partial(compute_sensitivity_indices, fit_gp(331, 10, kernel), progress=False)
    seconds = time_call(partial(analyze, make_normal_rows(5000, 10))).seconds
    note = f"{seconds / time_call(partial(analyze, bounds=[(-3, 3)] * 10)).seconds:.1f} times the time with bounds"
    work = f"sensitivity indices over 5,000 rows, {kernel} GP, 331 × 10"
    return {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": note}


def measure_rough_kernel(point_count: int, length_scale: float, nu: float) -> Row:
    """Time the indices of a Matérn GP on the unit cube, or the refusal of its length scale."""
    X = np.random.default_rng(0).random((point_count, 3))
    model = GaussianProcessRegressor(Matern(length_scale, nu=nu), alpha=0.01, optimizer=None)
    model.fit(X, np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 2])

    def describe_outcome() -> str:
        with suppress(ValueError):
            return f"error {compute_sensitivity_indices(model, bounds=[(0, 1)] * 3, progress=False).error:.1g}"
        return "refused"

    seconds, note = time_call(describe_outcome, warm_up=False)
    work = f"sensitivity indices, Matérn {2 * nu:g}/2 GP with length scale {length_scale:g}, {point_count} × 3"
    return {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": note}


def measure_wide_effects() -> Row:
    """Time the partial dependence of every feature of a 2,000 × 50 GP, over its training rows."""
    model = fit_gp(2000, 50)
    seconds = time_call(partial(compute_feature_effects, model, model.X_train_, progress=False)).seconds
    work = "partial dependence of all features, RBF GP, 2,000 × 50"
    return {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": None}


def measure_draws(kernel: str) -> Row:
    """Time the credible intervals of a 331 × 10 GP's indices."""
    model = fit_gp(331, 10, kernel)
    analyze = partial(compute_sensitivity_indices, model, bounds=[(-3, 3)] * 10, n_draws=256, progress=False)
    work = f"sensitivity indices with 256 posterior draws, {kernel} GP, 331 × 10"
    return {"work": work, "seconds": time_call(analyze).seconds, "against": None, "ratio": None, "note": None}


def compare_sampling_with_scipy() -> Row:
    """Time the sampled indices of a plain function, and compare the errors for the same number of samples."""
    model = fit_gp(331, 10)
    bounds = [(-3, 3)] * 10
    expected = compute_sensitivity_indices(model, bounds=bounds).total_order
    analyze = partial(compute_sensitivity_indices, bounds=bounds, n_samples=SAMPLE_COUNT // 4, progress=False)
    actual = time_call(partial(analyze, lambda X: model.predict(X)))  # a bound method would be solved exactly
    distributions = [stats.uniform(-3, 6)] * 10
    sample = partial(stats.sobol_indices, func=lambda x: model.predict(x.T), dists=distributions, rng=0)
    sampled = time_call(partial(sample, n=SAMPLE_COUNT // 4))
    errors = [np.abs(timing.result.total_order - expected).max() for timing in (actual, sampled)]
    assert errors[0] < actual.result.error, f"The error of {errors[0]:.3g} exceeds the reported bound."
    return {
        "work": f"sampled indices and Shapley effects of a function, 10 inputs, {SAMPLE_COUNT // 4:,} samples",
        "seconds": actual.seconds,
        "against": "scipy.stats.sobol_indices",
        "ratio": sampled.seconds / actual.seconds,
        "note": f"off by {errors[0]:.1g}, and SciPy, which has no Shapley effects, by {errors[1]:.1g}",
    }


def measure_pair_deviations() -> Row:
    """Time the standard deviations of all values and pairs of 16 rows."""
    rows, background = np.split(make_normal_rows(116, 10), [16])
    explainer = InterventionalExplainer(fit_gp(331, 10), background, index="k-SII", max_order=2)
    seconds = time_call(partial(explainer.explain_X, rows, return_std=True, progress=False)).seconds
    work = "values and pairs with error bars, RBF GP, 331 × 10, 16 rows, 100 background rows"
    return {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": None}


def measure_large_model() -> Row:
    """Time the indices of a 2,000 × 50 GP, and trace their peak memory."""
    model = fit_gp(2000, 50)
    analyze = partial(compute_sensitivity_indices, model, bounds=[(-3, 3)] * 50, progress=False)
    seconds = time_call(analyze).seconds
    tracemalloc.start()
    analyze()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    work = "sensitivity indices, RBF GP, 2,000 × 50"
    return {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": f"{peak_bytes / 1e6:.0f} MB"}


def compare_with_values(kernel: str, point_count: int, feature_count: int) -> Row:
    """Time the standard deviations of 16 rows against their values by quadrature."""
    rows, background = np.split(make_normal_rows(116, feature_count), [16])
    problem = replace(create_problem(fit_gp(point_count, feature_count, kernel), rows, background), progress=False)
    solver = QuadratureSolver(problem.game.get_product_games())
    value_seconds = time_call(partial(solver.solve, problem), budget=0.5).seconds
    seconds = time_call(partial(compute_posterior_std, problem), budget=0.5).seconds
    return {
        "work": f"error bars, {kernel} GP, {point_count:,} × {feature_count}, 16 rows, 100 background rows",
        "seconds": seconds,
        "against": None,
        "ratio": None,
        "note": f"{seconds / value_seconds:.1f} times the time of the values by quadrature",
    }


def measure_uncertainty() -> Iterator[Row]:
    """Yield the rows for sensitivity indices, feature effects and error bars."""
    yield from map(compare_with_scipy, KERNELS)
    yield from map(compare_with_bounds, KERNELS)
    yield from map(compare_with_one_output, KERNELS)
    for arguments in [(50, 0.5, 1.5), (50, 1e-2, 1.5), (50, 1e-3, 1.5), (512, 0.5, 0.5)]:
        yield measure_rough_kernel(*arguments)
    yield from map(measure_draws, KERNELS)
    yield compare_sampling_with_scipy()
    yield measure_large_model()
    yield from map(compare_with_sklearn, KERNELS)
    yield measure_wide_effects()
    for kernel in KERNELS:
        yield compare_with_values(kernel, 331, 10)
    yield compare_with_values("RBF", 2000, 50)
    yield measure_pair_deviations()
