"""The frame solver beside OpenSeesPy, PyNite and anaStruct. Times are CPU seconds on one thread.

python benchmarks/frame_speed.py [large] [tapered] [process] [stability] [sweep] [huge]
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import best_of, process  # sets the thread count, so it comes before numpy

# isort: split
import frame_peers as peers
import numpy as np
from frame_grid import frame_text, grid

from structsolve import load_frame, solve_frame

SYSTEMS = ("BandSPD", "ProfileSPD", "SparseSYM", "UmfPack")
ACCURACY = 1e-4


def written(folder, *size, **options):
    path = Path(folder, "grid.yaml")
    path.write_text(frame_text(*size, **options))
    return path


def ours(folder, *size, repeats=5, **options):
    structure = load_frame(written(folder, *size, **options))
    return best_of(repeats, lambda: solve_frame(structure))


def error(found, result):
    """Return the largest difference in a column of displacements, over that column's largest value."""
    exact = result.case().displacements
    return (np.abs(np.array(found) - exact).max(axis=0) / np.abs(exact).max(axis=0)).max()


def compare(job, own, peer, other, difference):
    print(f"{job}: {own:.3f} s; {peer} {other:.3f} s; ratio {other / own:.1f}; difference {difference:.0e}")


def fastest_opensees(repeats, *model, systems=SYSTEMS, **options):
    runs = {name: best_of(repeats, partial(peers.opensees, *model, name, **options)) for name in systems}
    name = min(runs, key=lambda name: runs[name][0])
    return name, *runs[name]


def large(folder):
    own, result = ours(folder, 50, 100, repeats=9)
    system, seconds, found = fastest_opensees(3, 50, *grid(50, 100))
    compare("10,100 members, solve", own, f"OpenSeesPy ({system})", seconds, error(found, result))


def tapered(folder):
    own, result = ours(folder, 12, 40, tapered=True)
    model = (12, *grid(12, 40, tapered=True))
    coarse = error(peers.opensees(*model, "UmfPack", parts=16), result)
    parts = int(16 * np.sqrt(coarse / ACCURACY)) + 1  # the error falls with the square of the parts
    system, seconds, found = fastest_opensees(1, *model, systems=SYSTEMS[2:], parts=parts)
    compare(
        "1,000 tapers, solve",
        own,
        f"OpenSeesPy ({parts} parts a member, {system})",
        seconds,
        error(found, result),
    )
    for count in range(3, 11):
        roots, weights = np.polynomial.legendre.leggauss(count)
        rule = (((roots + 1) / 2).tolist(), (weights / 2).tolist())
        if error(peers.opensees(*model, "BandSPD", rule=rule), result) <= ACCURACY:
            break
    system, seconds, found = fastest_opensees(3, *model, rule=rule)
    compare(
        "1,000 tapers, solve",
        own,
        f"OpenSeesPy (force-based, {count} sections, {system})",
        seconds,
        error(found, result),
    )


def whole_process(folder):
    path = written(folder, 16, 30)
    own, exact = (
        process(["structsolve", "frame", path, "--no-plots"], folder, 5),
        solve_frame(path).case().displacements,
    )
    for peer in ("pynite", "anastruct"):
        other = process([sys.executable, Path(peers.__file__).resolve(), peer, 16, 30, folder], folder, 2)
        found = np.loadtxt(Path(folder, "displacements.csv"), delimiter=",")
        difference = (
            np.abs(np.abs(found) - np.abs(exact)).max() / np.abs(exact).max()
        )  # the peers' signs differ
        compare("990 members, whole process", own.cpu_seconds, peer, other.cpu_seconds, difference)


def stability(folder):
    places, members = grid(16, 30)

    def second_order(parts, result):
        model = peers.pynite(16, places, members, parts)
        model.analyze_PDelta(check_stability=False)
        return error(peers.pynite_displacements(model, len(places)), result)

    def modal(parts, result):
        model = peers.pynite(16, places, members, parts, weight_only=True)
        model.analyze_modal(10, check_stability=False)
        return np.abs(model.frequencies / [mode.value for mode in result.modes] - 1).max()

    for analysis, peer in (("{order: 2}", second_order), ("{modes: 10}", modal)):
        own, result = ours(folder, 16, 30, analysis=analysis, repeats=3)
        for parts in (1, 2):
            seconds, difference = best_of(1, partial(peer, parts, result))
            compare(f"990 members, {analysis}", own, f"PyNite ({parts} a member)", seconds, difference)
    seconds = ours(folder, 16, 30, analysis="{buckling: 5}", repeats=1)[0]
    print(f"990 members, 5 buckling factors: {seconds:.2f} s")


def sweep(folder):
    one = process(["structsolve", "frame", "t_structure", "--no-plots"], folder, 5).cpu_seconds
    command = ["structsolve", "sweep", "t_structure", "--vary", "sections.girder.I=2000:20000:1000"]
    for words in (["--no-plots"], []):
        many = process(command + words, folder, 3).cpu_seconds
        print(f"1,000-point sweep {words}: {many:.2f} s, {many / one:.1f} times one bare run ({one:.2f} s)")


def huge(folder):
    cost = process(["structsolve", "frame", written(folder, 158, 316), "--no-plots"], folder)
    summary = json.loads(Path(folder, "results/grid/summary.json").read_text())
    print(
        f"{summary['members']:,} members, whole process: {cost.cpu_seconds:.1f} s, of which "
        f"{summary['solve_seconds']:.1f} s to solve; {cost.megabytes:.0f} MB"
    )


if __name__ == "__main__":
    jobs = {
        job.__name__.split("_")[-1]: job for job in (large, tapered, whole_process, stability, sweep, huge)
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or jobs:
            jobs[name](scratch)
