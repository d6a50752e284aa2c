"""Timing and memory measurements for the benchmarks (Linux and macOS)."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


def best_cpu_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """Return the least CPU time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


class Run(NamedTuple):
    """Seconds on the clock and on the CPU, and the largest process's peak memory."""

    wall: float
    cpu: float
    megabytes: float


# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
"""


def run_measured(*arguments: object, python: str = sys.executable) -> Run:
    """Run Python with these arguments as a process of its own."""
    command = [sys.executable, "-c", _MEASURER, python, *map(str, arguments)]
    return Run(*map(float, subprocess.check_output(command).split()))
