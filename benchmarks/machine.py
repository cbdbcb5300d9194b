"""The hardware and the library versions of a run."""

import platform
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from harness import PEER_PYTHON, run_script
from joblib import cpu_count
from measure import Row


def describe_machine() -> Iterator[Row]:
    cpu_info = Path("/proc/cpuinfo").read_text()
    versions = {"Python": platform.python_version()}
    for name in ("numpy", "scikit-learn", "numba", "faiss-cpu", "shap", "shapiq", "cleanlab"):
        versions[name] = version(name)
    for name in ("pydvl", "datascope"):
        versions[name] = run_script(f"from importlib.metadata import version; print(version({name!r}))", PEER_PYTHON)
    yield {
        "processor": cpu_info.partition("model name")[2].splitlines()[0].strip("\t :"),
        "avx512": "avx512f" in cpu_info,
        "cores": cpu_count(),
        "versions": versions,
    }
