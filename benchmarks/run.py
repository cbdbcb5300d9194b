"""Run sections of the benchmark, and store their rows for the performance page and the README."""

import argparse
import json
import multiprocessing
import pkgutil
import sys
import time
from pathlib import Path

from harness import BENCHMARK_DIRECTORY
from joblib import parallel_config
from threadpoolctl import threadpool_limits

# Each value names a generator function that yields rows.
SECTIONS = {
    "machine": "machine:describe_machine",
    "valuation": "ratios:compare_valuation",
    "explanation": "ratios:compare_explanation",
    "explanation_solvers": "explanation_solvers:explanation_solvers",
    "uncertainty": "uncertainty:measure_uncertainty",
    "dependence": "dependence:measure_dependent_inputs",
    "valuation_games": "valuation_games:compare_valuation_games",
    "torch_models": "torch_models:compare_botorch",
    "hard_inputs": "scaling:measure_hard_inputs",
    "memory_map": "scaling:measure_memory_map",
    "label_issues": "label_issues:measure_label_issues",
    "label_issue_speed": "label_issues:measure_speed",
    "label_kinds": "label_kinds:measure_label_kinds",
    "subset_accuracy": "subsets:measure_subset_accuracy",
    "subset_speed": "subsets:measure_subset_speed",
    "valuation_features": "features:measure_valuation_features",
    "explanation_features": "features:measure_explanation_features",
    "plots": "features:measure_plots",
    "startup": "resources:measure_startup",
    "threads": "resources:measure_threads",
    "memory": "resources:measure_memory",
    "label_issue_memory": "resources:measure_label_issue_memory",
    "approximate": "approximate:measure_approximate_index",
}


def store_section(path: Path, name: str, rows: list[dict[str, object]]) -> None:
    """Replace one section in the results file, with five significant digits for each float."""
    results = json.loads(path.read_text()) if path.exists() else {}
    serialized = json.dumps(rows, default=float)  # for NumPy scalars
    results[name] = json.loads(serialized, parse_float=lambda text: float(f"{float(text):.5g}"))
    path.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n")


def run_section(path: Path, name: str) -> None:
    """Run one section on one thread. Each row is stored at once, so that an error loses only the rows after it."""
    generate_rows = pkgutil.resolve_name(SECTIONS[name])  # first, so that the limits cover the libraries that it loads
    rows = []
    with threadpool_limits(1), parallel_config(n_jobs=1):
        for row in generate_rows():
            rows.append(row)
            store_section(path, name, rows)
            print(*row.values(), sep="  ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="the results file, relative to the benchmarks directory")
    parser.add_argument("sections", nargs="*", choices=SECTIONS, help="the sections to repeat; by default all")
    arguments = parser.parse_args()
    path = BENCHMARK_DIRECTORY / arguments.file
    failed_sections = []
    for name in dict.fromkeys(["machine", *(arguments.sections or SECTIONS)]):
        store_section(path, name, [])  # an earlier run's rows must not pass for this run's
        start = time.perf_counter()
        # In a process of its own, a section can neither crash the others nor slow them with its leftovers.
        process = multiprocessing.get_context("spawn").Process(target=run_section, args=(path, name))
        process.start()
        process.join()
        print(f"== {name}: {time.perf_counter() - start:.0f} s, exit code {process.exitcode}", flush=True)
        if process.exitcode:
            failed_sections.append(name)
    if failed_sections:
        sys.exit(f"These sections failed, and the others are stored: {' '.join(failed_sections)}")


if __name__ == "__main__":
    main()
