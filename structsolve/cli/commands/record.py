"""`structsolve seismic record` and `structsolve seismic generate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from structsolve.batch.job import Job
from structsolve.cli.app import seismic
from structsolve.cli.record_options import Channel, Dt, Layout, Period, Pga, Records, Sa, Scale, Unit
from structsolve.cli.run import Run, with_run
from structsolve.model.report import LocalProgress


@seismic.command()
@with_run
def record(
    run: Run,
    records: Records,
    damping: Annotated[float, typer.Option(help="The spectrum's damping ratio.")] = 0.05,
    resample: Annotated[
        float | None, typer.Option(help="Resample to this time step, without aliasing.", metavar="SECONDS")
    ] = None,
    dt: Dt = None,
    unit: Unit = None,
    channel: Channel = None,
    layout: Layout = None,
    pga: Pga = None,
    sa: Sa = None,
    period: Period = None,
    scale: Scale = None,
) -> None:
    """Read ground motions; write their histories, spectra and intensity measures."""
    from structsolve.api.records import record_jobs
    from structsolve.inputs.records import RecordOptions
    from structsolve.model.motion import Scaling

    options, scaling = RecordOptions(dt, unit, channel, layout), Scaling(pga, sa, period, scale)
    run.execute(
        record_jobs(
            records, options=options, scaling=scaling, damping=damping, step=resample, plots=run.plots
        )
    )


@seismic.command()
@with_run
def generate(
    run: Run,
    count: Annotated[int, typer.Option(help="How many records.", min=1, max=2000)] = 20,
    seed: Annotated[int, typer.Option(help="The same seed gives the same records.", min=0, max=10**18)] = 0,
    max_duration: Annotated[
        float | None, typer.Option(help="The longest record.", metavar="SECONDS", min=8, max=1000)
    ] = None,
    pulse: Annotated[
        bool | None,
        typer.Option(help="A near-fault pulse in every record or in none; by default in a fifth."),
    ] = None,
    pga: Pga = None,
    sa: Sa = None,
    period: Period = None,
) -> None:
    """Write simulated ground motions as a folder of AT2 files."""
    from structsolve.api.records import generate_report
    from structsolve.model.motion import Scaling

    scaling = Scaling(pga, sa, period)
    work = partial(
        generate_report,
        count=count,
        seed=seed,
        scaling=scaling,
        max_duration=max_duration,
        pulse=pulse,
        plots=run.plots,
    )
    with run.progress("Generating") as advance:
        work = partial(work, progress=LocalProgress(advance))
        run.execute([Job("seismic generate", (), Path(f"generated-{seed}"), work)])
