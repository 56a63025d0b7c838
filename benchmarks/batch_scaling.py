"""Time the same simulations on one core, on several, and on a Dask cluster, and compare their results.

python -m benchmarks.batch_scaling [RECORD...] [--building office4] [--cores 2]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.batch.local_cluster import LocalCluster


def simulate(arguments, out):
    """Return the wall time of the whole command, and every table that it wrote."""
    command = [sys.executable, "-m", "structsolve", "seismic", "simulate", *arguments, "--no-plots"]
    started = time.perf_counter()
    subprocess.run([*command, "--out", out], check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    return seconds, {path.relative_to(out): path.read_bytes() for path in out.rglob("*.csv")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="*", default=["generated:60"])
    parser.add_argument("--building", default="office4")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    study = [options.building, *options.records]
    with tempfile.TemporaryDirectory() as scratch, LocalCluster(Path(scratch)) as cluster:
        simulate([options.building, "sample_pulse"], Path(scratch, "compiled"))
        alone, expected = simulate([*study, "--jobs", "1"], Path(scratch, "alone"))
        print(f"--jobs 1: {alone:.1f} s for {len(expected)} tables", flush=True)
        for _ in range(options.cores):
            cluster.add_worker()
        for option, value in (("--jobs", str(options.cores)), ("--cluster", cluster.address)):
            seconds, tables = simulate([*study, option, value], Path(scratch, option))
            print(f"{option} {value}: {seconds:.1f} s, {alone / seconds:.2f}×, equal: {tables == expected}")
            if tables != expected:
                sys.exit(1)


if __name__ == "__main__":
    main()
