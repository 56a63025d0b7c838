"""Compare an IDA in which the network takes the runs that it can with one by finite elements alone.

python benchmarks/ida_network.py RECORDS [--building office4] [--direction x]

RECORDS is a folder with an index.csv. Only its `test` rows are used, which no model was trained or tuned on.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

LIMITS = (0.005, 0.01, 0.015, 0.02)


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def study(arguments, out):
    """Return a study's summary, its runs, and the CPU time of the whole command."""
    command = [sys.executable, "-m", "structsolve", "seismic", "ida", *arguments, "--out", out, "--json"]
    command += ["--drifts", ",".join(map(str, LIMITS)), "--stop-drift", str(LIMITS[-1]), "--jobs", "1"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    summary = json.loads(subprocess.check_output([*command, "--no-plots"]))
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return summary, read_rows(Path(summary["folder"], "runs.csv")), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--building", default="office4")
    parser.add_argument("--direction", default="x")
    options = parser.parse_args()
    files = [
        options.records / r["file"] for r in read_rows(options.records / "index.csv") if r["split"] == "test"
    ]
    arguments = [options.building, *files, "--direction", options.direction]
    with tempfile.TemporaryDirectory() as scratch:
        mixed, runs, mixed_seconds = study(arguments, Path(scratch, "mixed"))
        exact, exact_runs, exact_seconds = study([*arguments, "--no-network"], Path(scratch, "exact"))

    # Finite elements decide which runs lie below a limit.
    drifts = {(run["record"], run["intensity [g]"]): float(run["drift"] or "inf") for run in exact_runs}
    print(f"{len(files)} records, {mixed['measure']}\n")
    print(
        "| Drift limit | Median by FE [g] | With network [g] | Difference | Dispersions | Network's share |"
    )
    print("|---" * 6 + "|")
    for limit, ours, theirs in zip(LIMITS, mixed["fragility"], exact["fragility"], strict=True):
        below = [run for run in runs if drifts.get((run["record"], run["intensity [g]"]), 1) < limit]
        answered = sum(run["method"] == "surrogate" for run in below)
        print(
            f"| {100 * limit:g}% | {theirs['median_g']:.3f} | {ours['median_g']:.3f} "
            f"| {ours['median_g'] / theirs['median_g'] - 1:+.1%} "
            f"| {theirs['dispersion']:.2f}, {ours['dispersion']:.2f} "
            f"| {answered / len(below):.0%} of {len(below)} |"
        )
    for label, summary, seconds in (("network", mixed, mixed_seconds), ("elements", exact, exact_seconds)):
        print(
            f"{label}: {summary['runs_by_method']}, {seconds:.1f} s of CPU; network "
            f"{summary['network_cpu_seconds']:.1f} s, engine {summary['engine_cpu_seconds']:.1f} s"
        )


if __name__ == "__main__":
    main()
