"""`structsolve seismic simulate` and `structsolve seismic pushover`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from structsolve.batch.job import Job
from structsolve.cli.app import seismic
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

Joints = Annotated[
    list[str] | None,
    typer.Option("--joint", help="Also write this joint, such as A1@4, as CSV.", metavar="NAME"),
]
NoJoints = Annotated[bool, typer.Option("--no-joints", help="Skip joints.npz, which can be large.")]


@seismic.command()
@with_run
def simulate(
    run: Run,
    building: Annotated[Path, typer.Argument(help="The building's YAML file.")],
    records: Records,
    direction: Direction = "x",
    engine: Annotated[str, typer.Option(help="The solver.", metavar="builtin|opensees")] = "builtin",
    step: Annotated[
        float | None,
        typer.Option(help="The analysis's time step; by default it suits the building.", metavar="SECONDS"),
    ] = None,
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
    """Nonlinear finite-element time history of a building under each record.

    The first run after installing compiles the engine, which takes about half a minute.
    """
    from structsolve.api.simulate import Simulation, plan_runs, simulation_job
    from structsolve.inputs.records import RecordOptions
    from structsolve.model.motion import Scaling

    settings = Simulation(engine.lower(), step, tuple(joint or ()), not no_joints, run.plots)
    options, scaling = RecordOptions(dt, unit, channel, layout), Scaling(pga, sa, period, scale)
    runs = plan_runs("simulate", building, records, options, direction.lower(), scaling)
    with run.progress("Time steps") as advance:
        alone = len(runs) == 1 and not (run.resume or run.pool.cluster)
        progress = advance if alone else None
        run.execute(
            [r if isinstance(r, Job) else simulation_job(building, r, settings, progress) for r in runs]
        )


@seismic.command()
@with_run
def pushover(
    run: Run,
    buildings: Annotated[list[Path], typer.Argument(help="Building files.", metavar="BUILDING...")],
    direction: Annotated[str, typer.Option(help="The axis of the push.", metavar="x|y")] = "x",
    drift: Annotated[float, typer.Option(help="The mean drift ratio to reach; negative pushes back.")] = 0.03,
) -> None:
    """A building's capacity curve, under floor forces in proportion to mass times elevation."""
    from structsolve.api.building import pushover_report
    from structsolve.model.errors import InputError

    if direction.lower() not in ("x", "y"):
        raise InputError("A pushover goes along one axis. Give --direction x or y.")
    work = partial(pushover_report, direction=direction.lower(), drift=drift, plots=run.plots)
    name = direction.lower() + "-negative" * (drift < 0)
    run.execute(
        [Job("seismic pushover", (path,), Path(path.stem, "pushover", name), work) for path in buildings]
    )
