"""Running code in other processes: a peer in its own environment, or this package from a cold start."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measure import ClassificationData, Floats, Timing, time_call

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
PEER_PYTHON = BENCHMARK_DIRECTORY.parent / ".venv-pydvl" / "bin" / "python"
_SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")


def time_peer(name: str, data: ClassificationData) -> Timing[Floats]:
    """Time one of the libraries in peers.py, on one thread."""
    with tempfile.TemporaryDirectory() as directory:
        exchange_path = Path(directory, "exchange.npz")
        np.savez(exchange_path, **data)
        command = [PEER_PYTHON, "-W", "ignore", BENCHMARK_DIRECTORY / "peers.py", name, exchange_path]
        subprocess.run(command, env=os.environ | _SINGLE_THREAD_ENVIRONMENT, check=True)
        with np.load(exchange_path) as stored:
            return Timing(float(stored["seconds"]), stored["values"])


def run_script(script: str, python: Path | str = sys.executable, **environment: str) -> str:
    """Run `script` in a new interpreter, and return what it prints."""
    command = [python, "-c", script]
    return subprocess.check_output(command, cwd=BENCHMARK_DIRECTORY, env=os.environ | environment, text=True).strip()


def time_copies(call: Callable[[], object], count: int) -> float:
    """Return the seconds until `count` processes have each run `call` once. They share only the hardware."""

    def run_processes() -> None:
        processes = [multiprocessing.get_context("fork").Process(target=call) for _ in range(count)]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
        if any(process.exitcode for process in processes):
            raise RuntimeError("A copy of the job failed.")

    return time_call(run_processes, budget=0, warm_up=False).seconds
