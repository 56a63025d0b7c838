"""Timing a call or a whole process, on one thread."""

import os
import subprocess
import time
from typing import NamedTuple

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def best_of(repeats, call):
    """Return the least CPU time of some calls, and the last result."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        result = call()
        times.append(time.process_time() - started)
    return min(times), result


def process(command, folder, repeats=1, statuses=(0,)):
    """Return the least wall time, CPU time and peak memory of a command run in a folder."""
    costs = []
    for _ in range(repeats):
        started = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in statuses:
            raise subprocess.CalledProcessError(child.returncode, command)
        costs.append((time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return Cost(*map(min, zip(*costs, strict=True)))
