"""Virtual sensing: learn from some joints, and score the others under unseen earthquakes.

python benchmarks/surrogate_sensing.py BUILDING RECORDS --observe random,uniform,3+6+9 [--acceleration]

A layout is a placement of 10% of the joints, or whole floors joined by +. Whole floors are set beside
straight lines between them, which also get those floors' true motion in the test.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch

from structsolve.api.records import load_motions
from structsolve.api.surrogate_training import Workplace
from structsolve.inputs.building_file import load_building
from structsolve.seismic.blank import blank_model
from structsolve.seismic.dataset import Sizes, simulated_dataset
from structsolve.seismic.modal import ModalModel
from structsolve.seismic.scoring import Scorer, summarise
from structsolve.seismic.sensors import PLACEMENTS, Observation
from structsolve.seismic.surrogate import Design
from structsolve.seismic.training import Recipe, train_model


def interpolated(system, seen, floors):
    """Return all floors' motion from straight lines through the ground and the floors `seen`."""
    levels = np.cumsum(system.heights)
    shares = np.array([np.interp(levels, [0, *levels[seen]], [0, *unit]) for unit in np.eye(len(seen))])
    return np.einsum("tsk,sf->tfk", floors.reshape(len(floors), -1, 3)[:, seen], shares).reshape(floors.shape)


def row(name, scores):
    accuracy = summarise(scores)
    print(f"| {name} | {accuracy['history']:.3f} | {accuracy['peak_drift']:.3f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("building", type=Path)
    parser.add_argument("records", type=Path)
    parser.add_argument("--observe", type=lambda text: text.split(","), default=PLACEMENTS)
    parser.add_argument("--acceleration", action="store_true")
    parser.add_argument("--runs", type=int, default=Sizes.training)
    parser.add_argument("--test-runs", type=int)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--cache", type=Path, default=Path("results/cache"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    structure = load_building(options.building)
    blank = blank_model(structure, Design(), options.building.stem)
    data = simulated_dataset(
        ModalModel(blank.system, blank.dt),
        blank.quiet,
        ([], load_motions(options.records, split="test")),
        Sizes(options.runs, options.test_runs),
        0,
        partial(Workplace(options.cache).simulate, structure, blank.dt),
    )
    print("| Observed | Other joints' histories | Peak drifts |\n|---|---|---|")
    for layout in options.observe:
        floors = [] if layout in PLACEMENTS else [int(floor) - 1 for floor in layout.split("+")]
        on_floors = np.isin(blank.graph.joint_floor, floors)
        observation = Observation(0.1, layout, tuple(np.flatnonzero(on_floors)), options.acceleration)
        recipe = Recipe(options.steps, 0, "cpu", observation, folder=options.cache)
        training = train_model(blank, data, recipe)
        row(f"{layout}: {training.model.facts['observed_joints']} joints", training.assessment.network)
        if floors:
            score = Scorer(blank.graph, blank.system, blank.dt, ~on_floors)
            row("straight lines", [score(c, interpolated(blank.system, floors, c.floors)) for c in data.test])


if __name__ == "__main__":
    main()
