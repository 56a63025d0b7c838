"""The built-in engine against OpenSees, and against itself at half the time step.

    python benchmarks/engine_accuracy.py agree configs/office4.yaml RECORDS CACHE [--count 20]
    python benchmarks/engine_accuracy.py survey configs/office4.yaml RECORDS CACHE

`agree` takes the shortest whole records of a folder, as OpenSees is slow, and scales them to peak drifts from
0.4% to 5%. Every second one also shakes along y, with the next record. Both engines step at 0.01 s,
or at half that where OpenSees does not converge.
`survey` runs every record at its recorded size, and has OpenSees repeat each run that does not finish.
OpenSees's results are kept in CACHE, so a stopped run goes on where it was.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from structsolve.api.records import load_shakings
from structsolve.inputs.building_file import load_building
from structsolve.mechanics.ground.scaling import intensity_of
from structsolve.mechanics.nonlinear.clock import analysis_ground
from structsolve.mechanics.nonlinear.engine import Engine
from structsolve.mechanics.nonlinear.opensees import OpenSeesEngine, Settings
from structsolve.model.building_response import storey_drifts

DT = 0.01
LARGEST_PGA = 3.0  # g


def peak_drifts(engine, floors):
    """Return (F, 2) peak drifts, NaN in a direction that moves under a twentieth as much as the other."""
    drifts = np.abs(storey_drifts(engine.building, floors)).max(axis=(0, 3))
    return np.where(drifts.max(axis=0) > 0.05 * drifts.max(), drifts, np.nan)


def worst_change(engine, floors, reference):
    return np.nanmax(np.abs(peak_drifts(engine, floors) / peak_drifts(engine, reference) - 1))


def by_opensees(structure, path, ground, substeps):
    if not path.exists():
        started = time.process_time()
        large = len(structure.members.names) > 1000
        settings = Settings("Mumps", algorithm=("ModifiedNewton",)) if large else Settings()
        response = OpenSeesEngine(structure, settings).integrate(ground, DT, substeps=substeps)
        seconds = time.process_time() - started
        np.savez(path, floors=response.floors, status=response.status, seconds=seconds, ground=ground)
    saved = np.load(path)
    if not np.allclose(saved["ground"], ground):
        raise SystemExit(f"{path} is of another run. Delete it.")
    return saved["floors"], str(saved["status"]), float(saved["seconds"])


def scaled_to(engine, shaking, drift):
    shaking = shaking.scaled(0.2 / intensity_of(shaking.components, 1.3 * engine.linear.modes.periods[0]))
    for _ in range(2):
        reached = np.nanmax(
            peak_drifts(engine, engine.integrate(analysis_ground(shaking, DT, 0), DT, substeps=1).floors)
        )
        shaking = shaking.scaled(min(drift / reached, LARGEST_PGA / shaking.pga_g))
    return shaking.scaled(float(f"{shaking.scale:.2g}") / shaking.scale)


def agree(structure, engine, shakings, cache, options):
    pool = sorted(shakings, key=lambda shaking: (shaking.duration, shaking.name))[
        : options.among or options.count
    ]
    # The records that shake this building most for their PGA take the largest drifts.
    pool.sort(
        key=lambda s: intensity_of(s.components, 2 * engine.linear.modes.periods[0]) / s.pga_g, reverse=True
    )
    rows = []
    part, parts = options.part
    for number, drift in list(enumerate(np.geomspace(*options.drifts, options.count)))[part::parts]:
        shaking, other = pool[number], pool[(number + 1) % len(pool)]
        if number % 2:
            across = other.x.scaled(0.7 * shaking.pga_g / other.pga_g)
            kept = round(shaking.duration / across.dt)
            shaking = replace(shaking, y=replace(across, acceleration=across.acceleration[:kept]))
        shaking = scaled_to(engine, shaking, drift)
        ground, started = analysis_ground(shaking, DT, 0), time.process_time()
        ours = engine.integrate(ground, DT, substeps=1)
        seconds = time.process_time() - started
        usual = engine.integrate(ground, DT) if engine.step < DT else ours
        halved = engine.integrate(analysis_ground(shaking, engine.step / 2, 0), engine.step / 2)
        theirs, status, their_seconds = by_opensees(structure, cache / f"{shaking.name}.npz", ground, 1)
        if status == "not converged":
            ours = engine.integrate(ground, DT, substeps=2)
            theirs, status, _ = by_opensees(structure, cache / f"{shaking.name}-halved.npz", ground, 2)
            print(f"{shaking.name}: OpenSees needs half the step", flush=True)
        if {status, ours.status} != {"finished"}:
            print(f"{shaking.name}: built-in {ours.status}, OpenSees {status}", flush=True)
            continue
        history = np.linalg.norm(ours.floors - theirs) / np.linalg.norm(theirs)
        errors = (
            history,
            worst_change(engine, ours.floors, theirs),
            worst_change(engine, usual.floors, halved.floors),
        )
        rows.append((np.nanmax(peak_drifts(engine, theirs)), *errors, their_seconds, seconds))
        print(
            "{:32} {:2} {:4.0f} s {:4.2f} g: drift {:.2%}, history {:.3%}, peak drifts {:.3%}, "
            "halving {:.2%}, {:.0f} s against {:.2f} s".format(
                shaking.name, shaking.direction, shaking.duration, shaking.pga_g, *rows[-1]
            ),
            flush=True,
        )
    table = np.array(rows)
    print(
        f"{len(rows)} runs, drifts {table[:, 0].min():.1%} to {table[:, 0].max():.1%}, "
        f"{sum(table[:, 0] > 0.02)} over 2%"
    )
    print("Worst: history {:.3%}, peak drifts {:.3%}, halving {:.2%}".format(*table[:, 1:4].max(axis=0)))
    print(f"Processor time, OpenSees over built-in: {table[:, 4].sum() / table[:, 5].sum():.0f}x")


def survey(structure, engine, shakings, cache, options):
    endings, drifts, halvings, started = Counter(), [], 0, time.process_time()
    unfinished = []
    for shaking in shakings:
        response = engine.run(shaking, joints=False)
        endings[response.status] += 1
        halvings += response.halvings
        if response.status == "finished":
            drifts.append(np.nanmax(peak_drifts(engine, response.floors)))
        else:
            unfinished.append((shaking, response))
    print(f"{dict(endings)} in {time.process_time() - started:.0f} s, with {halvings} halvings")
    print(
        f"Finished runs: drifts {min(drifts):.3%} to {max(drifts):.1%}, "
        f"{sum(np.array(drifts) > 0.02)} over 2%",
        flush=True,
    )
    for shaking, response in unfinished:
        ground = analysis_ground(shaking, DT, engine.quiet)
        theirs, status, _ = by_opensees(
            structure, cache / f"{shaking.name}-whole.npz", ground, response.substeps
        )
        ends = f"{response.status} at {response.time[-1]:.2f} s; "
        ends += f"OpenSees {status} at {(len(theirs) - 1) * DT:.2f} s"
        print(f"{shaking.name}: {ends}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=("agree", "survey"))
    parser.add_argument("building", type=Path)
    parser.add_argument("records")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--among", type=int, help="Choose among this many of the shortest records.")
    parser.add_argument("--drifts", type=float, nargs=2, default=(0.05, 0.004))
    parser.add_argument("--part", type=int, nargs=2, default=(0, 1), help="Take every nth run: FIRST N.")
    parser.add_argument("--direction", default="x")
    options = parser.parse_args()
    structure, cache = load_building(options.building), options.cache / options.building.stem
    cache.mkdir(parents=True, exist_ok=True)
    shakings = load_shakings([options.records], direction=options.direction)
    {"agree": agree, "survey": survey}[options.study](structure, Engine(structure), shakings, cache, options)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
