"""`structsolve seismic train`, `train-general` and `evaluate`."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from structsolve.batch.job import Job
from structsolve.cli.app import seismic
from structsolve.cli.record_options import Channel, Direction, Dt, Layout, Period, Pga, Sa, Scale, Unit
from structsolve.cli.run import Run, with_run
from structsolve.inputs.examples import example
from structsolve.model.errors import InputError
from structsolve.model.report import Report

_Architecture = StrEnum("_Architecture", "default paper")
_Size = StrEnum("_Size", {"S16": "S16", "S32": "S32", "S64": "S64"})
_Device = StrEnum("_Device", "auto cpu cuda")
_Placement = StrEnum("_Placement", "random uniform low high")
_Split = StrEnum("_Split", "train test")


def _option(help_text: str, panel: str | None = None, **settings: Any) -> Any:
    return typer.Option(help=help_text, rich_help_panel=panel, case_sensitive=False, **settings)


_sensing = partial(_option, panel="Virtual sensing")
_Histories = Annotated[
    Path | None,
    _option("Your own response histories, a CSV file an event, in place of simulation.", metavar="DIR"),
]
_Cache = Annotated[
    Path | None, _option("For simulations and checkpoints; by default `cache` in --out.", metavar="DIR")
]


@seismic.command()
@with_run
def train(
    run: Run,
    buildings: Annotated[
        list[Path] | None, typer.Argument(help="Building files; by default office4.", metavar="[BUILDING]...")
    ] = None,
    records: Annotated[
        Path | None,
        _option("A folder or suite of records, or `fema-p695`; by default generated ones.", metavar="DIR"),
    ] = None,
    histories: _Histories = None,
    start: Annotated[
        Path | None, _option("This building's model to update, or `general` to start from.", metavar="MODEL")
    ] = None,
    architecture: Annotated[
        _Architecture, _option("The hybrid network, or the paper's.")
    ] = _Architecture.default,
    size: Annotated[_Size, _option("Of the paper's network.")] = _Size.S32,
    runs: Annotated[int, _option("Simulations to learn from.", min=1, max=5000)] = 384,
    test_runs: Annotated[int | None, _option("Test on at most this many records.", min=1, max=5000)] = None,
    steps: Annotated[int | None, _option("Training steps; by default 1,500.", min=1, max=10**7)] = None,
    seed: Annotated[int, _option("Of the weights, batches and generated motions.", min=0, max=10**9)] = 0,
    device: Annotated[_Device, _option("Where the network trains.")] = _Device.auto,
    cache: _Cache = None,
    observe: Annotated[
        float | None,
        _sensing("Learn from this share of the joints, and test on the others.", metavar="SHARE"),
    ] = None,
    placement: Annotated[_Placement, _sensing("Where those joints are.")] = _Placement.random,
    sensors: Annotated[
        Path | None, _sensing("A CSV file whose `joint` column names them instead.", metavar="FILE")
    ] = None,
    acceleration: Annotated[
        bool,
        typer.Option("--acceleration", help="They give accelerations.", rich_help_panel="Virtual sensing"),
    ] = False,
    dt: Dt = None,
    unit: Unit = None,
    channel: Channel = None,
    layout: Layout = None,
) -> None:
    """Simulate, train a network for a building, test it on unseen earthquakes, and save it."""
    from structsolve.api.surrogate_training import training_report
    from structsolve.inputs.records import RecordOptions

    work = partial(
        training_report,
        records=records,
        reading=RecordOptions(dt, unit, channel, layout),
        histories=histories,
        start=start,
        architecture=architecture.value,
        size=size.value,
        runs=runs,
        test_runs=test_runs,
        steps=steps,
        observe=observe,
        placement=placement.value,
        sensors=sensors,
        acceleration=acceleration,
        seed=seed,
        device=device.value,
    )
    buildings = buildings or [example("office4")]
    if start and start.resolve().parent in [(run.out / path.stem / "train").resolve() for path in buildings]:
        raise InputError("The new model would replace this one. Choose another --out.", file=start)
    _execute(run, "train", buildings, cache, work)


@seismic.command("train-general")
@with_run
def train_general(
    run: Run,
    buildings: Annotated[int, _option("Generated buildings to learn from.", min=4, max=20_000)] = 1050,
    records: Annotated[
        Path | None, _option("Records for the test; by default generated ones.", metavar="DIR")
    ] = None,
    steps: Annotated[int | None, _option("Training steps; by default 15,000.", min=1, max=10**7)] = None,
    seed: Annotated[int, _option("Of the buildings, weights and motions.", min=0, max=10**9)] = 0,
    cache: _Cache = None,
) -> None:
    """Train one network on many generated buildings, and test it on others."""
    from structsolve.api.general_training import general_report
    from structsolve.api.surrogate_training import Workplace

    place = Workplace(cache or run.out / "cache", run.pool, run.progress)

    def report() -> Report:
        return general_report(
            place, buildings=buildings, records=records, steps=steps, seed=seed, plots=run.plots
        )

    run.execute([Job("seismic train-general", (), Path("general", "train"), report)])


@seismic.command()
@with_run
def evaluate(
    run: Run,
    building: Annotated[Path, typer.Argument(help="The building's YAML file.")],
    records: Annotated[
        list[Path] | None, typer.Argument(help="Records, as for `simulate`.", metavar="[RECORD]...")
    ] = None,
    model: Annotated[
        Path | None, _option("A trained model; by default the bundled one that fits.", metavar="FILE")
    ] = None,
    histories: _Histories = None,
    ladder: Annotated[
        bool,
        typer.Option("--ladder", help="Scale the records from light shaking to past yield, as `train` does."),
    ] = False,
    split: Annotated[_Split | None, _option("Only this part of a folder, on the ladder.")] = None,
    cache: _Cache = None,
    direction: Direction = "x",
    pga: Pga = None,
    sa: Sa = None,
    period: Period = None,
    scale: Scale = None,
    dt: Dt = None,
    unit: Unit = None,
    channel: Channel = None,
    layout: Layout = None,
) -> None:
    """Score a network's own output against finite elements, or against your histories."""
    from structsolve.api.surrogate_training import evaluation_report
    from structsolve.inputs.records import RecordOptions
    from structsolve.model.motion import Scaling

    work = partial(
        evaluation_report,
        records=records or (),
        model=model,
        histories=histories,
        ladder=ladder,
        split=split and split.value,
        reading=RecordOptions(dt, unit, channel, layout),
        direction=direction,
        scaling=Scaling(pga, sa, period, scale),
    )
    _execute(run, "evaluate", [building], cache, work)


def _execute(
    run: Run, command: str, buildings: Sequence[Path], cache: Path | None, work: Callable[..., Report]
) -> None:
    """Take the buildings in turn here, and share out their simulations to the workers."""
    from structsolve.api.surrogate_training import Workplace

    place = Workplace(cache or run.out / "cache", run.pool, run.progress)

    # A closure is never taken as done by --resume. The cache resumes it, and notices changed records too.
    def report(building: Path) -> Report:
        return work(building, place=place, plots=run.plots)

    jobs = [
        Job(f"seismic {command}", (path,), Path(path.stem, command), report)
        for path in dict.fromkeys(buildings)
    ]
    run.execute(jobs)
