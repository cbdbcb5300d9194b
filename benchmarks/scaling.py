"""Scaling over cores, the GPU, and inputs that are hard for the ranking.

`measure_hard_inputs` is a section of run.py. The other rows need many cores and a GPU, so this script measures them
on its own and writes scaling.json: `python benchmarks/scaling.py`.
"""

import argparse
import platform
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from harness import time_copies
from joblib import cpu_count
from measure import ClassificationData, Row, fit_gp, make_classification_data, make_normal_rows, time_call
from run import store_section
from scipy import sparse
from scipy.special import softmax
from sklearn.gaussian_process.kernels import RBF
from sklearn.neighbors import KNeighborsClassifier
lazy import torch

import knnshap_gp as ks

type Job = Callable[..., ks.ValuationResult | ks.Explanation]

MAX_CPU_PAIRS = 2.6e9  # a larger job's time on the CPU is extrapolated from its first test rows

compute_values = partial(ks.knn_shapley, KNeighborsClassifier(), progress=False)


def measure_hard_inputs() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    y = rng.integers(0, 10, 20_500)
    logits = rng.normal(size=(len(y), 10))

    def time_valuation(X: np.ndarray) -> float:
        return time_call(partial(compute_values, X[500:], y[500:], X[:500], y[:500])).seconds

    uniform_seconds = time_valuation(rng.random(logits.shape))
    for margin in [10, 20, 30]:
        seconds = time_valuation(softmax(logits + margin * np.eye(10)[y], axis=1))
        work = f"softmax outputs with a logit margin of {margin}, 20,000 × 10, 500 test rows"
        yield {"work": work, "seconds": seconds, "against": "uniform rows", "ratio": uniform_seconds / seconds}

    lengths = rng.lognormal(3.7, 1, 10_100).astype(int) + 1
    frequencies = 1 / np.arange(20, 8020)
    words = rng.choice(8000, lengths.sum(), p=frequencies / frequencies.sum())
    counts = sparse.csr_array((np.ones(len(words)), (np.repeat(np.arange(10_100), lengths), words)))
    data = (counts[100:], y[100:10_100], counts[:100], y[:100])
    euclidean, manhattan = (
        time_call(partial(ks.knn_shapley, KNeighborsClassifier(p=p), *data, progress=False)).seconds for p in (2, 1)
    )
    work = "Manhattan distances between sparse word counts, 10,000 × 8,000, 100 test rows"
    yield {"work": work, "seconds": manhattan, "against": "Euclidean distances", "ratio": euclidean / manhattan}


def measure_memory_map() -> Iterator[Row]:
    data = _make_embeddings(200_000, 384, 256)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "embeddings.npy")
        np.save(path, data["X"].astype(np.float16))
        data["X"] = np.load(path, mmap_mode="r")
        for metric in ["euclidean", "cosine"]:
            tracemalloc.start()
            ks.knn_shapley(KNeighborsClassifier(metric=metric), **data, progress=False)
            _, peak_bytes = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            work = f"valuing a memory-mapped float16 file, 200,000 × 384 (154 MB), {metric}, one thread"
            yield {"work": work, "megabytes": peak_bytes / 1e6}


def _make_embeddings(row_count: int, feature_count: int, test_row_count: int) -> ClassificationData:
    """Draw float32 rows of ten overlapping Gaussian classes."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, 10, row_count + test_row_count)
    X = rng.standard_normal((len(y), feature_count), dtype=np.float32)
    X[np.arange(len(y)), y] += 2
    return {"X": X[:row_count], "y": y[:row_count], "X_test": X[row_count:], "y_test": y[row_count:]}


def _describe_valuation(row_count: int, feature_count: int, test_row_count: int) -> str:
    return f"valuing {row_count:,} × {feature_count}, {test_row_count:,} test rows"


def _generate_jobs() -> Iterator[tuple[str, Job]]:
    for shape in [(2000, 8, 300_000), (50_000, 32, 12_000), (50_000, 384, 4096), (10**6, 16, 512)]:
        yield _describe_valuation(*shape), partial(compute_values, **make_classification_data(*shape))
    explainer = ks.ProductKernelExplainer(fit_gp(2000, 50))
    rows = make_normal_rows(32_000, 50)
    yield "explaining 32,000 rows, 2,000 × 50", partial(explainer.explain_X, rows, progress=False)
    model = ks.KernelExpansion(make_normal_rows(20_000, 100), np.ones(20_000), RBF(17.0))
    explainer = ks.InterventionalExplainer(model, make_normal_rows(500, 100, seed=2))
    work = "explaining 2 rows, 20,000 × 100, 500 background rows"
    yield work, partial(explainer.explain_X, make_normal_rows(2, 100, seed=3), progress=False)


def measure_cores() -> Iterator[Row]:
    for work, job in _generate_jobs():
        parallel = time_call(partial(job, n_jobs=cpu_count()), budget=2.0)
        serial = time_call(partial(job, n_jobs=1), warm_up=False)
        two_threads = time_call(partial(job, n_jobs=2), warm_up=False)
        np.testing.assert_array_equal(parallel.result.values, serial.result.values)
        yield {
            "work": work,
            "seconds": serial.seconds,
            "speedup_on_two": serial.seconds / two_threads.seconds,
            "speedup_on_all": serial.seconds / parallel.seconds,
            "copies_speedup": cpu_count() * serial.seconds / time_copies(partial(job, n_jobs=1), cpu_count()),
        }


def measure_gpu() -> Iterator[Row]:
    for shape in [(50_000, 32, 50_000), (50_000, 384, 50_000), (10**6, 384, 10_000), (1_280_000, 768, 50_000)]:
        row_count, _, test_row_count = shape
        data = _make_embeddings(*shape)
        cpu_row_count = min(test_row_count, int(MAX_CPU_PAIRS / row_count) // 2048 * 2048 or 2048)
        cpu_data = data | {"X_test": data["X_test"][:cpu_row_count], "y_test": data["y_test"][:cpu_row_count]}
        actual = compute_values(**cpu_data, device="cuda")  # also loads the kernels
        cpu = time_call(partial(compute_values, **cpu_data, n_jobs=cpu_count()), warm_up=False)
        gpu = time_call(partial(compute_values, **data, device="cuda"), warm_up=False)
        cpu_seconds = cpu.seconds * test_row_count / cpu_row_count
        yield {
            "work": _describe_valuation(*shape),
            "seconds": gpu.seconds,
            "cpu_seconds": cpu_seconds,
            "ratio": cpu_seconds / gpu.seconds,
            "max_difference": float(np.abs(actual.values - cpu.result.values).max()),
            "note": f"CPU extrapolated from {cpu_row_count:,} test rows" if cpu_row_count < test_row_count else None,
        }


def describe_machine() -> Iterator[Row]:
    cpu_info = Path("/proc/cpuinfo").read_text()
    versions = {name: version(name) for name in ("numpy", "scikit-learn", "numba", "torch")}
    yield {
        "processor": cpu_info.partition("model name")[2].splitlines()[0].strip("\t :"),
        "cores": cpu_count(),
        "physical_cores": cpu_count(only_physical_cores=True),
        "gpu": torch.cuda.get_device_name(),
        "versions": {"Python": platform.python_version(), **versions},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path(__file__).with_suffix(".json"), help="the results file")
    path = parser.parse_args().output
    for name, generate_rows in {"machine": describe_machine, "cores": measure_cores, "gpu": measure_gpu}.items():
        rows = []
        for row in generate_rows():
            rows.append(row)
            store_section(path, name, rows)
            print(*row.values(), sep="  ", flush=True)


if __name__ == "__main__":
    main()
