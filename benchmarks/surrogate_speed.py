"""The network against the built-in engine and OpenSees, in processor time on one core.

python benchmarks/surrogate_speed.py configs/office9.yaml RECORDS [--setting 4] [--samples 200]

The network answers 100 whole records. The engines run the strongest stretch of the first, and their time a
step is multiplied by the records' mean length; the built-in engine also runs that record whole, which shows
how much the stretch overstates a record. `--setting` is OpenSees's fastest correct one in engine_speed.py.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import measure
import numpy as np
from engine_speed import SETTINGS, timed

from structsolve.api.records import load_shakings
from structsolve.inputs.building_file import load_building
from structsolve.mechanics.nonlinear.clock import analysis_ground
from structsolve.mechanics.nonlinear.engine import Engine
from structsolve.mechanics.nonlinear.opensees import OpenSeesEngine
from structsolve.model.motion import Scaling
from structsolve.seismic.library import find_surrogate


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("building", type=Path)
    parser.add_argument("records", type=Path)
    parser.add_argument("--setting", type=int, default=4)
    parser.add_argument("--samples", type=int, default=200)
    options = parser.parse_args()
    structure = load_building(options.building)
    model, shakings = (
        find_surrogate(structure),
        load_shakings([options.records], scaling=Scaling(pga=0.3))[:100],
    )
    grounds = [analysis_ground(shaking, model.dt, model.quiet) for shaking in shakings]
    steps = np.mean([len(ground) for ground in grounds])
    print(f"{len(shakings)} records of {steps:.0f} steps on average")

    model.answer(structure, shakings[:1])
    seconds, answers = measure.best_of(2, lambda: model.answer(structure, shakings))
    network = seconds / len(shakings)
    answered = [answer.response for answer in answers if answer.response]
    joints = measure.best_of(1, lambda: sum(len(response.joints()) for response in answered[:10]))
    print(f"Network: {1e3 * network:.1f} ms a record, {len(answered)} answered")
    print(f"  every joint's six histories add {1e3 * joints[0] / joints[1] * steps:.0f} ms a record")

    start = np.convolve(grounds[0][:, 0] ** 2, np.ones(options.samples), "valid").argmax()
    stretch, builtin = grounds[0][start : start + options.samples], Engine(structure)
    whole = measure.best_of(1, lambda: builtin.integrate(grounds[0], model.dt))[0] / len(grounds[0])
    share = whole / (
        measure.best_of(2, lambda: builtin.integrate(stretch, model.dt, substeps=1))[0] / len(stretch)
    )
    opensees = timed(OpenSeesEngine(structure, SETTINGS[options.setting]), stretch, model.dt)[1] * min(
        share, 1
    )
    print(f"Built-in: {whole * steps:.2f} s a record, {whole * steps / network:.0f}x")
    print(
        f"OpenSees: {opensees * steps:.0f} s a record, {opensees * steps / network:.0f}x "
        f"(scaled by {share:.2f})"
    )

    predict = [
        "-m",
        "structsolve",
        "seismic",
        "predict",
        options.building.resolve(),
        shakings[0].sources[0].resolve(),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, words in (
            ("import torch", ["-c", "import torch"]),
            ("predict", [*predict, "--pga", 0.3, "--no-plots"]),
        ):
            print(f"Whole process, {name}: {measure.process([sys.executable, *words], folder, repeats=3)}")


if __name__ == "__main__":
    main()
