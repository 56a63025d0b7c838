"""Train a seismic model, and score one against finite elements or measurements."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from structsolve.api.records import load_motions, load_shakings
from structsolve.api.simulate import sa_period
from structsolve.batch.pool import Pool
from structsolve.inputs.building_file import load_building
from structsolve.inputs.histories import read_histories, read_sensor_joints
from structsolve.inputs.records import RecordOptions
from structsolve.learning.device import choose_device
from structsolve.mechanics.nonlinear.clock import analysis_ground
from structsolve.model.accuracy import Assessment
from structsolve.model.errors import InputError, NoAnswerError
from structsolve.model.motion import Scaling
from structsolve.model.report import Report
from structsolve.model.structure import Structure
from structsolve.report.accuracy_tables import accuracy_display, accuracy_files
from structsolve.report.loss import loss_files
from structsolve.seismic import runs
from structsolve.seismic.blank import blank_model
from structsolve.seismic.cases import Case, Run, simulate_cases
from structsolve.seismic.dataset import Sizes, measured_dataset, simulated_dataset
from structsolve.seismic.graph import building_graph
from structsolve.seismic.library import find_surrogate
from structsolve.seismic.modal import ModalModel
from structsolve.seismic.scoring import summarise
from structsolve.seismic.sensors import Observation, measured_cases
from structsolve.seismic.surrogate import Design, Surrogate
from structsolve.seismic.training import Recipe, Stage, Training, silent, train_model

MODEL_FILE = "model.safetensors"


@dataclass(frozen=True)
class Workplace:
    """Where the long work is done: the folder for simulations and checkpoints, the cores, the display."""

    cache: Path = Path("results/cache")
    pool: Pool = field(default_factory=Pool)
    stage: Stage = silent

    def simulate(self, structure: Structure, dt: float, wanted: Sequence[Run]) -> list[Case]:
        """Return the engine's response to each run, from the cache where it has one."""
        with self.stage("Simulating") as advance:
            return simulate_cases(structure, wanted, dt, self.cache, self.pool.map, advance)


@dataclass(frozen=True)
class TrainingOptions:
    """The options of `structsolve seismic train`, which docs/surrogate.md explains."""

    records: Path | str | None = None
    reading: RecordOptions = field(default_factory=RecordOptions)
    histories: Path | None = None
    start: Path | None = None
    architecture: str = "default"
    size: str = "S32"
    runs: int = Sizes.training
    test_runs: int | None = None
    steps: int | None = None
    observe: float | None = None
    placement: str = "random"
    sensors: Path | None = None
    acceleration: bool = False
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        """Refuse options of which one would be ignored."""
        observed = self.observe is not None or self.sensors is not None
        faults = {
            "--histories takes the place of simulation, so --records has no use. Give one.": (
                self.histories and self.records
            ),
            "--histories says itself which sensors there are. Leave out --observe and --sensors.": (
                self.histories and observed
            ),
            "--observe and --sensors exclude each other. Give one.": self.observe and self.sensors,
            "--placement needs --observe.": self.placement != "random" and self.observe is None,
            "--acceleration needs --observe or --sensors.": self.acceleration and not observed,
            "--size is for --architecture paper.": self.size != "S32" and self.architecture != "paper",
            "--start is for the default architecture.": self.start and self.architecture != "default",
            "--observe is a share between 0 and 1, such as 0.1.": (
                self.observe is not None and not 0 < self.observe < 1
            ),
        }
        for message, fault in faults.items():
            if fault:
                raise InputError(message)


def train_surrogate(building: Path | str, place: Workplace | None = None, **choices: Any) -> Training:
    """Train and test a model. Only the cache is written. The `choices` are those of `TrainingOptions`."""
    options, place, structure = TrainingOptions(**choices), place or Workplace(), load_building(building)
    choose_device(options.device)  # refuses a missing GPU before the simulations, not after them
    start = find_surrogate(structure, options.start) if options.start else None
    design = start.design if start else Design(options.architecture, options.size)
    if start and design.architecture == "paper":
        raise InputError("--start takes a model of the default architecture.", file=options.start)
    observation = _observation(structure, options)
    blank = blank_model(structure, design, Path(building).stem)
    if start and start.misfit(blank.graph):
        raise InputError("This model is for another building. Use `--start general`.", file=options.start)
    if np.isnan(blank.weights.get("traits", 0.0)).any():
        raise NoAnswerError(
            "The building cannot be pushed to the drifts that --start general reads. Leave that out."
        )
    if options.histories:
        cases = measured_cases(blank.system, blank.dt, read_histories(options.histories, structure))
        data = measured_dataset(cases, update=start is not None)
    else:
        learned, tested = (
            load_motions(options.records, options.reading, split) if options.records else []
            for split in ("train", "test")
        )
        seen = start.facts["earthquakes_seen"] if start else ()
        data = simulated_dataset(
            ModalModel(blank.system, blank.dt),
            blank.quiet,
            (learned, [motion for motion in tested if motion.earthquake not in seen]),
            Sizes(options.runs, options.test_runs),
            options.seed,
            partial(place.simulate, structure, blank.dt),
        )
    recipe = Recipe(options.steps, options.seed, options.device, observation, start, place.cache)
    return train_model(blank, data, recipe, place.stage)


def training_report(building: Path, *, place: Workplace, plots: bool = True, **choices: Any) -> Report:
    """Return a newly trained model's file, its loss histories and its test."""
    started = time.perf_counter()
    training = train_surrogate(building, place, **choices)
    model = training.model
    files = {MODEL_FILE: model.to_file().to_bytes()}
    for index, (name, history) in enumerate(training.losses.items()):
        files |= loss_files(history, plots=plots, stem=f"loss_{name}" if index else "loss")
    summary = {**model.describe(), "solve_seconds": time.perf_counter() - started}
    if training.assessment is None:
        untested = (
            "The model is updated, and no earthquake was left to test it on. It keeps its earlier range "
            "and error estimate. Score it with `evaluate --histories` when there is another event."
        )
        return Report(summary, files, [untested])
    truth = "given" if choices.get("histories") else "finite elements"
    scored = _accuracy_report(training.assessment, f"{building.stem}: unseen earthquakes", truth, plots=plots)
    use = f"To use it, give `predict` the option --model with the {MODEL_FILE} in the results."
    return Report({**summary, **scored.summary}, {**files, **scored.files}, [*scored.display, use])


def evaluate_surrogate(
    building: Path | str,
    records: Iterable[Path | str] = (),
    *,
    model: Path | None = None,
    histories: Path | None = None,
    split: str | None = None,
    ladder: bool = False,
    reading: RecordOptions | None = None,
    direction: str = "x",
    scaling: Scaling | None = None,
    place: Workplace | None = None,
) -> tuple[Surrogate, Assessment]:
    """Score a model's own output on records, which the engine simulates, or on the user's histories.

    Args:
        split: Takes only the `train` or `test` part of each folder. It implies `ladder`.
        ladder: Scales and directs the records as `train` does for its test.
    """
    structure, records, ladder = load_building(building), list(records), ladder or split is not None
    reading, scaling = reading or RecordOptions(), scaling or Scaling()
    if bool(records) == bool(histories):
        raise InputError("Give either records, such as generated:20, or --histories.")
    if ((ladder or histories) and (scaling != Scaling() or direction != "x")) or (ladder and histories):
        raise InputError("--ladder, --split and --histories set the shaking themselves. Leave out the rest.")
    surrogate = find_surrogate(structure, model)
    if misfit := surrogate.misfit(building_graph(structure)):
        raise InputError(f"{misfit} Train one for this building.", file=model)
    dt, quiet = surrogate.dt, surrogate.quiet
    if histories:
        cases = measured_cases(surrogate.system, dt, read_histories(histories, structure))
        return surrogate, surrogate.assess(cases)
    if ladder:
        motions = [motion for source in records for motion in load_motions(source, reading, split)]
        wanted = runs.ladder(ModalModel(surrogate.system, dt), motions, quiet)
    else:
        shakings = load_shakings(
            records, reading, direction, scaling, sa_period(structure, scaling, direction)
        )
        wanted = [Run(one.name, one.earthquake, analysis_ground(one, dt, quiet)) for one in shakings]
    if not wanted:
        raise InputError(f"The records have no `{split}` part. Leave out --split.")
    return surrogate, surrogate.assess((place or Workplace()).simulate(structure, dt, wanted))


def evaluation_report(building: Path, *, plots: bool = True, **choices: Any) -> Report:
    """Return the accuracy tables and pictures. The `choices` are those of `evaluate_surrogate`."""
    started = time.perf_counter()
    model, assessment = evaluate_surrogate(building, **choices)
    truth = "given" if choices.get("histories") else "finite elements"
    report = _accuracy_report(assessment, building.stem, truth, plots=plots)
    seen = sum(score.earthquake in model.facts["earthquakes_seen"] for score in assessment.network)
    summary = {"method": "surrogate", "runs_of_seen_earthquakes": seen, **report.summary}
    flattered = [f"{seen} runs are of earthquakes that the model learned from, which flatters it."] * (
        seen > 0
    )
    summary["solve_seconds"] = time.perf_counter() - started
    return replace(report, summary=summary, display=[*report.display, *flattered])


def _observation(structure: Structure, options: TrainingOptions) -> Observation | None:
    if options.sensors:
        joints = building_graph(structure).rank[read_sensor_joints(options.sensors, structure)]
        return Observation(joints=tuple(joints.tolist()), acceleration=options.acceleration)
    if options.observe:
        return Observation(options.observe, options.placement, acceleration=options.acceleration)
    return None


def _accuracy_report(assessment: Assessment, title: str, truth: str, *, plots: bool) -> Report:
    network, linear = summarise(assessment.network), summarise(assessment.linear)
    files = accuracy_files(assessment)
    if plots:
        from structsolve.report.accuracy_plots import accuracy_plots

        files |= accuracy_plots(assessment, title, truth)
    return Report({"accuracy": network, "linear_accuracy": linear}, files, accuracy_display(network, linear))
