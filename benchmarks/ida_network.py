"""Compare an IDA in which the network takes the runs that it can with one by finite elements alone.

python benchmarks/ida_network.py RECORDS [--building office4] [--direction x] [--out results]

RECORDS is a folder with an index.csv. Only its `test` rows are used, which no model was trained or tuned on.
The study by finite elements is kept below --out, so another model is judged without running it again.
"""

import argparse
import csv
import json
import subprocess
import sys
from pathlib import Path

LIMITS = (0.005, 0.01, 0.015, 0.02)


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def study(arguments, out):
    """Return a study's summary and its runs."""
    command = [sys.executable, "-m", "structsolve", "seismic", "ida", *arguments, "--out", out, "--json"]
    command += ["--drifts", ",".join(map(str, LIMITS)), "--stop-drift", str(LIMITS[-1]), "--jobs", "1"]
    summary = json.loads(subprocess.check_output([*command, "--no-plots"]))
    return summary, read_rows(Path(summary["folder"], "runs.csv"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--building", default="office4")
    parser.add_argument("--direction", default="x")
    parser.add_argument("--out", type=Path, default=Path("results"))
    options = parser.parse_args()
    files = [
        options.records / r["file"] for r in read_rows(options.records / "index.csv") if r["split"] == "test"
    ]
    arguments = [options.building, *files, "--direction", options.direction]
    exact, exact_runs = study([*arguments, "--no-network", "--resume"], options.out / "ida-elements")
    mixed, runs = study(arguments, options.out / "ida-network")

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
    for summary in (exact, mixed):
        print(
            f"{summary['runs_by_method']}: CPU time {summary['solve_seconds']:.1f} s, "
            f"of which the network {summary['network_cpu_seconds']:.1f} s"
        )


if __name__ == "__main__":
    main()
