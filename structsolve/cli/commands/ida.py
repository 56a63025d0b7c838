"""`structsolve seismic ida`."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer

from structsolve.batch.job import failed_job
from structsolve.cli.app import seismic
from structsolve.cli.record_options import Channel, Direction, Dt, Layout, Period, Records, Unit
from structsolve.cli.run import Run, with_run
from structsolve.model.errors import InputError, StructsolveError, quoted

_MOST_STEPS = 1000


@seismic.command()
@with_run
def ida(
    run: Run,
    building: Annotated[Path, typer.Argument(help="The building's YAML file.")],
    records: Records,
    measure: Annotated[str, typer.Option(help="The intensity measure.", metavar="sa|pga")] = "sa",
    levels: Annotated[
        str,
        typer.Option(
            help="Intensities in g: `0.1,0.2,0.4` or `0.1:2:0.1`. By default up to collapse.", metavar="LIST"
        ),
    ] = "",
    drifts: Annotated[
        str,
        typer.Option(help="Drift limits for fragility curves; by default `0.5%,1%,2%,4%`.", metavar="LIST"),
    ] = "",
    stop_drift: Annotated[
        str, typer.Option(help="Scale a record no further once it passes this drift.", metavar="DRIFT")
    ] = "",
    model: Annotated[
        Path | None,
        typer.Option(help="A trained model; by default the bundled one that fits.", metavar="FILE"),
    ] = None,
    network: Annotated[bool, typer.Option(help="Let the network take the runs that it is valid for.")] = True,
    direction: Direction = "x",
    period: Period = None,
    dt: Dt = None,
    unit: Unit = None,
    channel: Channel = None,
    layout: Layout = None,
) -> None:
    """Incremental dynamic analysis: IDA curves, fragility curves and demands for pelicun."""
    from structsolve.api.ida import COMMAND, curve_jobs, prepare_ida, study_folder, study_job
    from structsolve.inputs.records import RecordOptions

    try:
        if model and not network:
            raise InputError("--model and --no-network exclude each other. Give one.")
        stop = _numbers("--stop-drift", stop_drift)
        if len(stop) > 1:
            raise InputError("--stop-drift takes one drift, such as 2% or 0.02.")
        plan, shakings = prepare_ida(
            building,
            records,
            options=RecordOptions(dt, unit, channel, layout),
            direction=direction,
            model=model,
            measure=measure.lower(),
            period=period,
            levels=_numbers("--levels", levels),
            drifts=_numbers("--drifts", drifts),
            stop_drift=stop[0] if stop else None,
        )
    except StructsolveError as error:
        run.execute([failed_job(COMMAND, (building,), study_folder(building), error)])
        return
    outcomes = run.execute(curve_jobs(building, plan, shakings, model=model, network=network), show=False)
    summaries = [outcome.summary for outcome in outcomes]
    run.execute([study_job(building, plan, shakings, summaries, plots=run.plots)])


def _numbers(option: str, text: str) -> list[float]:
    """Return the values of `0.1,0.2`, `0.5%,1%` or `first:last:step`."""
    values: list[float] = []
    for part in filter(None, re.split(r"[,;\s]+", re.sub(r"\s+%", "%", text))):
        try:
            bounds = [
                float(word.rstrip("%g")) / (100 if word.endswith("%") else 1) for word in part.split(":")
            ]
            first, last, step = bounds if len(bounds) > 1 else (bounds[0], bounds[0], 1.0)
            steps = math.floor((last - first) / step + 1e-9)
        except (ValueError, ArithmeticError):
            steps = -1
        if not 0 <= steps <= _MOST_STEPS or first <= 0:
            remedy = "Give numbers above 0 with decimal points, such as 0.1,0.2 or first:last:step."
            raise InputError(f"{option} cannot take {quoted(part)}. {remedy}")
        values += [round(first + step * count, 9) for count in range(steps + 1)]
    return values
