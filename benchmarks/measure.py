"""Timing a call or a whole process, on one thread."""

import json
import os
import subprocess
import sys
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


def process(command, folder, repeats=1):
    """Return the least wall time, CPU time and peak memory of a command run in a folder."""
    # A child's peak memory starts at its parent's, so a small process stands between them.
    launcher = [sys.executable, os.path.abspath(__file__), *map(str, command)]
    costs = [json.loads(subprocess.check_output(launcher, cwd=folder)) for _ in range(repeats)]
    return Cost(*map(min, zip(*costs, strict=True)))


if __name__ == "__main__":
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
    print([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024])
    sys.exit(os.waitstatus_to_exitcode(status))
