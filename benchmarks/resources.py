"""Start-up time, thread scaling, interrupt latency and peak memory."""

import os
import signal
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from harness import run_script, time_copies
from joblib import parallel_config
from measure import Row, fit_gp, make_classification_data, make_normal_rows, time_call
from sklearn.gaussian_process.kernels import RBF
from sklearn.neighbors import KNeighborsClassifier

import knnshap_gp as ks

type Job = Callable[[], ks.ValuationResult | ks.Explanation]

_TIMING_SCRIPT = "import time\n{setup}\nstart = time.perf_counter()\n{call}\nprint(time.perf_counter() - start)"
# The package imports its modules on first use, so a bare `import knnshap_gp` would measure nothing.
_PACKAGE_IMPORT = "from knnshap_gp import InterventionalExplainer, knn_shapley"
_SETUP = f"from measure import *\nfrom sklearn.neighbors import *\nimport knnshap_gp as ks\n{_PACKAGE_IMPORT}\n"
_VALUATION_CALL = "knn_shapley(KNeighborsClassifier({model}), **make_classification_data({size}), {options})"


def measure_startup() -> Iterator[Row]:
    dependencies = "import numba, scipy.sparse, sklearn.gaussian_process, sklearn.neighbors, sklearn.svm"
    for step, setup in [("in all", ""), ("after numba, SciPy and scikit-learn", dependencies)]:
        script = _TIMING_SCRIPT.format(setup=setup, call=_PACKAGE_IMPORT)
        seconds = statistics.median(float(run_script(script)) for _ in range(3))
        yield {"step": f"importing `knn_shapley` and an explainer, {step}", "cold": None, "warm": seconds}
    format_valuation = partial(_VALUATION_CALL.format, model="", size="20_000, 5, 10", options="")
    labeled_rows = "X := make_normal_rows(2000, 5), X[:, 0]"
    gp_and_rows = "fit_gp(50, 8), make_normal_rows(200, 8)"
    for step, call in {
        "first valuation": format_valuation(),
        "first weighted valuation": format_valuation(model="weights='distance'"),
        "first valuation of groups": format_valuation(options="groups=np.arange(20_000) % 9"),
        "first explanation": "InterventionalExplainer(fit_gp(50, 8), make_normal_rows(9, 8)).explain(np.ones(8))",
        "first conditional explanation": f"ks.ConditionalExplainer({gp_and_rows}).explain(np.ones(8))",
        "first sensitivity indices": f"ks.compute_sensitivity_indices({gp_and_rows})",
        "first indices of dependent features": f"ks.compute_sensitivity_indices({gp_and_rows}.cumsum(axis=1))",
        "first feature effects": f"ks.compute_feature_effects({gp_and_rows}, return_std=True)",
        "first label issues": f"ks.find_label_issues(KNeighborsClassifier(), {labeled_rows} > 0)",
        "first subset": f"ks.select_subset(KNeighborsClassifier(), {labeled_rows} > 0, n_rows=100)",
    }.items():
        script = _TIMING_SCRIPT.format(setup=_SETUP, call=call)
        with tempfile.TemporaryDirectory() as cache_directory:
            cold, warm = (float(run_script(script, NUMBA_CACHE_DIR=cache_directory)) for _ in range(2))
        yield {"step": step, "cold": cold, "warm": warm}


def _generate_long_jobs() -> Iterator[tuple[str, Job]]:
    for row_count, feature_count, test_row_count in [(50_000, 32, 8000), (50_000, 384, 3000), (10**6, 16, 512)]:
        data = make_classification_data(row_count, feature_count, test_row_count)
        work = f"valuing {row_count:,} × {feature_count}, {test_row_count:,} test rows"
        yield work, partial(ks.knn_shapley, KNeighborsClassifier(), **data, progress=False)
    explainer = ks.ProductKernelExplainer(fit_gp(2000, 50))
    rows = make_normal_rows(16_000, 50)
    yield "explaining 16,000 rows, 2,000 × 50", partial(explainer.explain_X, rows, progress=False)
    points = make_normal_rows(20_000, 100)
    model = ks.KernelExpansion(points, np.ones(len(points)), RBF(17.0))
    explainer = ks.InterventionalExplainer(model, make_normal_rows(500, 100, seed=2))
    job = partial(explainer.explain_X, np.ones((1, 100)), progress=False)
    yield "explaining one row, 20,000 × 100, 500 background rows", job


def _measure_interrupt_latency(job: Job, delay: float) -> float:
    """Send SIGINT to this process after `delay` seconds, and return how much later `job` stops."""
    start = time.perf_counter()
    threading.Timer(delay, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        while True:
            job()
    except KeyboardInterrupt:
        return time.perf_counter() - start - delay


def measure_threads() -> Iterator[Row]:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores SIGINT
    for work, job in _generate_long_jobs():
        with parallel_config(n_jobs=2):
            expected = job().values  # also compiles
        seconds: dict[int | str, list[float]] = {1: [], 2: [], "copies": []}
        latencies = []
        for delay in (0.05, 0.3, 0.7):  # in turns, so that a change of the machine's load affects all three alike
            for n_jobs in [1, 2]:
                with parallel_config(n_jobs=n_jobs):
                    timing = time_call(job, budget=0, warm_up=False)
                    latencies.append(_measure_interrupt_latency(job, delay))
                np.testing.assert_array_equal(timing.result.values, expected)
                seconds[n_jobs].append(timing.seconds)
            seconds["copies"].append(time_copies(job, 2))
        serial, parallel, copies = map(min, seconds.values())
        yield {
            "work": work,
            "seconds": serial,
            "speedup": serial / parallel,
            "copies_speedup": 2 * serial / copies,
            "interrupt": max(latencies),
        }


def _measure_peak_megabytes(script: str) -> float:
    # Not ru_maxrss, which a child inherits from this process.
    print_peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return int(run_script(f"{_SETUP}{script}\n{print_peak}")) * 1024 / 1e6


def measure_memory() -> Iterator[Row]:
    format_valuation = partial(_VALUATION_CALL.format, model="", options="n_jobs=2, progress=False")
    for work, call in {
        "nothing but the imports": "",
        "valuing 1,000,000 × 16, 64 test rows": format_valuation(size="10**6, 16, 64"),
        "valuing 1,000,000 × 16, 2,048 test rows": format_valuation(size="10**6, 16, 2048"),
        "weighted votes, 100,000 × 16, 8 test rows": format_valuation(model="weights='distance'", size="10**5, 16, 8"),
        "fitting and explaining a GP, 2,000 × 2,000, 100 background rows": (
            "InterventionalExplainer(fit_gp(2000, 2000), make_normal_rows(100, 2000)).explain(np.ones(2000))"
        ),
    }.items():
        yield {"work": work, "megabytes": _measure_peak_megabytes(call)}


def measure_label_issue_memory() -> Iterator[Row]:
    """Yield the row for a million labels, which has a section of its own because it takes minutes."""
    data = "*make_noisy_clusters(10**6, 64, 5000)"
    options = "epsilon=0.05, neighbors=ks.FaissNeighbors(), n_jobs=2, progress=False"
    megabytes = _measure_peak_megabytes(f"ks.find_label_issues(KNeighborsClassifier(), {data}, {options})")
    yield {"work": "`find_label_issues` with FAISS, 1,000,000 × 64, 5,000 classes", "megabytes": megabytes}
