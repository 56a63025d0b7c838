"""`structsolve seismic predict`."""

from pathlib import Path
from typing import Annotated

import typer

from structsolve.batch.job import Job
from structsolve.cli.app import seismic
from structsolve.cli.commands.simulate import Joints, NoJoints
from structsolve.cli.record_options import (
    Channel,
    Direction,
    Dt,
    Layout,
    Period,
    Pga,
    Records,
    Sa,
    Scale,
    Unit,
)
from structsolve.cli.run import Run, with_run
from structsolve.cli.terminal import warn
from structsolve.model.report import LocalProgress


@seismic.command()
@with_run
def predict(
    run: Run,
    building: Annotated[Path, typer.Argument(help="The building's YAML file.")],
    records: Records,
    model: Annotated[
        Path | None,
        typer.Option(help="A trained model; by default the bundled one that fits.", metavar="FILE"),
    ] = None,
    direction: Direction = "x",
    joint: Joints = None,
    no_joints: NoJoints = False,
    pga: Pga = None,
    sa: Sa = None,
    period: Period = None,
    scale: Scale = None,
    dt: Dt = None,
    unit: Unit = None,
    channel: Channel = None,
    layout: Layout = None,
) -> None:
    """The results of `simulate` from a trained network, or from the engine outside its tested range."""
    from structsolve.api.simulate import Simulation, plan_runs
    from structsolve.api.surrogate_prediction import prediction_job
    from structsolve.inputs.records import RecordOptions
    from structsolve.model.motion import Scaling
    from structsolve.seismic.library import model_path

    settings = Simulation(joints=tuple(joint or ()), all_joints=not no_joints, plots=run.plots)
    options, scaling = RecordOptions(dt, unit, channel, layout), Scaling(pga, sa, period, scale)
    runs = plan_runs("predict", building, records, options, direction.lower(), scaling)
    model = model and model_path(model)
    with run.progress("Time steps") as advance:
        progress = LocalProgress(advance) if len(runs) == 1 else None
        outcomes = run.execute(
            [
                r if isinstance(r, Job) else prediction_job(building, model, r, settings, progress)
                for r in runs
            ]
        )
    declined = [outcome.summary["fallback"] for outcome in outcomes if outcome.summary.get("fallback")]
    if declined and len(outcomes) > 1:
        warn(f"The finite-element engine took {len(declined)} of {len(outcomes)} runs. First: {declined[0]}")
