"""The paper's ablation, and the default network with each part removed, at equal data and processor time.

python benchmarks/surrogate_ablation.py RECORDS [--seconds 20] [--seeds 0] [--only default,HGIN+Mechformer]
"""

import argparse
import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from surrogate_rivals import DefaultVariant, PaperVariant

from structsolve.api.records import load_motions
from structsolve.api.surrogate_training import Workplace
from structsolve.inputs.building_file import load_building
from structsolve.inputs.examples import example
from structsolve.seismic.blank import blank_model
from structsolve.seismic.dataset import Sizes, simulated_dataset
from structsolve.seismic.modal import ModalModel
from structsolve.seismic.scoring import summarise
from structsolve.seismic.training import Recipe, train_model

DESIGNS = {
    "default": DefaultVariant(),
    **{f"without {part}": DefaultVariant(without=part) for part in ("HGIN", "hysteresis")},
    **{
        f"{encoder}+{sequence}": PaperVariant(encoder=encoder, sequence=sequence)
        for encoder in ("HGIN", "DNN", "CNN", "GRU")
        for sequence in ("Mechformer", "Transformer", "GRU")
    },
    **{size: PaperVariant(size=size) for size in ("S16", "S64")},
}
MEASURES = ("history", "history_past_1%_drift", "worst_history", "with_ground", "peak_drift")


class TrialOverError(Exception):
    pass


def seconds_a_step(blank, data):
    """Time some steps after the first, which pays for imports."""
    marks = []

    def advance(done, _):
        marks.append(time.process_time())
        if done == 6:
            raise TrialOverError

    try:
        train_model(blank, data, Recipe(1000, device="cpu"), lambda _: nullcontext(advance))
    except TrialOverError:
        return float(np.median(np.diff(marks)))


def row(name, steps, seconds, scores):
    accuracy = summarise(scores)
    cells = " | ".join(f"{accuracy[measure]:.3f}" for measure in MEASURES)
    print(f"| {name} | {steps} | {seconds:.0f} | {cells} |", flush=True)


def train_and_print(name, blank, data, budget, seed):
    # The default's correction adds a tenth to its steps.
    steps = round(
        budget / seconds_a_step(blank, data) / (1.1 if isinstance(blank.design, DefaultVariant) else 1)
    )
    spent = []

    @contextmanager
    def stage(_):
        started = time.process_time()
        yield
        spent.append(time.process_time() - started)

    training = train_model(blank, data, Recipe(steps, seed, "cpu"), stage)
    row(f"{name}, seed {seed}", steps, sum(spent), training.assessment.network)
    if name == "default":
        alone = replace(training.model, weights={**training.model.weights, "corrects": np.array(False)})
        row(f"without the Mechformer, seed {seed}", steps, spent[0], alone.assess(data.test).network)
        row("best-fit linear", 0, 0, training.assessment.linear)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--seconds", type=float, default=20, help="of training, for each network")
    parser.add_argument("--seeds", type=lambda text: [int(seed) for seed in text.split(",")], default=[0])
    parser.add_argument("--only", type=lambda text: text.split(","), default=list(DESIGNS))
    parser.add_argument("--runs", type=int, default=Sizes.training)
    parser.add_argument("--test-runs", type=int)
    parser.add_argument("--cache", type=Path, default=Path("results/cache"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    structure = load_building(example("office4"))
    blank = blank_model(structure, DESIGNS["default"], "office4")
    data = simulated_dataset(
        ModalModel(blank.system, blank.dt),
        blank.quiet,
        ([], load_motions(options.records, split="test")),
        Sizes(options.runs, options.test_runs),
        0,
        partial(Workplace(options.cache).simulate, structure, blank.dt),
    )
    data = replace(data, validation=data.validation[:8])  # or it would take longer than the training
    print(f"| Network | Steps | Seconds | {' | '.join(MEASURES)} |\n" + "|---" * (3 + len(MEASURES)) + "|")
    for name in options.only:
        for seed in options.seeds:
            train_and_print(name, replace(blank, design=DESIGNS[name]), data, options.seconds, seed)


if __name__ == "__main__":
    main()
