"""The built-in engine against OpenSees on one core: the same model, ground motion and time step.

    python benchmarks/engine_speed.py configs/office4.yaml RECORD [--samples 300] [--only 0,3]

Each OpenSees setting runs on the strongest stretch of the record, with the built-in engine timed just before
and after it. Only time stepping counts, in processor time. A setting is correct if its floor histories lie
within 1% of a run at a thousandth of the built-in engine's usual tolerance.
"""

import argparse
import resource
import time

import numpy as np
from threadpoolctl import threadpool_limits

from structsolve.api.records import load_shakings
from structsolve.inputs.building_file import load_building
from structsolve.mechanics.nonlinear.clock import analysis_ground
from structsolve.mechanics.nonlinear.engine import PRECISION, Engine
from structsolve.mechanics.nonlinear.opensees import OpenSeesEngine, Settings
from structsolve.model.building_response import storey_peaks
from structsolve.model.motion import Scaling

LOOSE = {"tolerance": 1.0, "element_tolerance": 1.0}
ONCE = ("ModifiedNewton", "-FactorOnce")
SETTINGS = [
    Settings(),
    Settings(algorithm=("Newton",), **LOOSE),
    Settings(algorithm=("ModifiedNewton",), **LOOSE),
    Settings(algorithm=ONCE, **LOOSE),
    Settings(algorithm=("KrylovNewton",), **LOOSE),
    Settings("Mumps", algorithm=("ModifiedNewton",), **LOOSE),
    Settings("UmfPack", algorithm=("ModifiedNewton",), **LOOSE),
    Settings("BandSPD", "RCM", algorithm=("ModifiedNewton",), **LOOSE),
    Settings(algorithm=("Linear",), **LOOSE),
]


def timed(engine, ground, dt):
    """Return the response, and the processor seconds a step after the first report of progress."""
    marks = []
    response = engine.integrate(
        ground, dt, False, lambda done, _: marks.append((done, time.process_time())), 1
    )
    (first, started), (last, ended) = marks[0], marks[-1]
    return response, (ended - started) / max(last - first, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("building")
    parser.add_argument("record")
    parser.add_argument("--pga", type=float, default=0.6)
    parser.add_argument("--samples", type=int, default=300)
    parser.add_argument(
        "--only", type=lambda text: [int(k) for k in text.split(",")], default=range(len(SETTINGS))
    )
    options = parser.parse_args()
    structure, dt = load_building(options.building), 0.01
    ground = analysis_ground(load_shakings([options.record], scaling=Scaling(pga=options.pga))[0], dt, 0)
    start = np.convolve(ground[:, 0] ** 2, np.ones(options.samples), "valid").argmax()
    ground = ground[start : start + options.samples]

    builtin = Engine(structure)
    reference = Engine(structure, PRECISION / 1000).integrate(ground, dt, substeps=1)
    print(f"Peak drift {storey_peaks(structure.building, reference).drift.max():.2%}")
    print(f"Memory before OpenSees: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")

    def builtin_seconds():
        started = time.process_time()
        builtin.integrate(ground, dt, substeps=1)
        return (time.process_time() - started) / (len(ground) - 1)

    ratios = []
    for number in options.only:
        before = builtin_seconds()
        response, theirs = timed(OpenSeesEngine(structure, SETTINGS[number]), ground, dt)
        ours = (before + builtin_seconds()) / 2
        error = np.inf
        if response.status == "finished":
            error = np.linalg.norm(response.floors - reference.floors) / np.linalg.norm(reference.floors)
        ratios += [theirs / ours] * bool(error < 0.01)
        times = f"{theirs * 1e3:.1f} ms against {ours * 1e3:.3f} ms a step, {theirs / ours:.0f}x"
        print(f"{number} {SETTINGS[number]}: error {error:.1e}, {times}", flush=True)
    print(f"Over the fastest correct setting: {min(ratios, default=np.nan):.0f}x")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
