"""`bridge extract`, `bridge marker` and `bridge train-vision`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from structsolve.batch.job import Job
from structsolve.cli.app import bridge
from structsolve.cli.run import Run, with_run
from structsolve.inputs.files import expand_folders


class Method(StrEnum):
    """How a picture is read."""

    NETWORK = "network"
    CORNERS = "corners"


@bridge.command()
@with_run
def extract(
    run: Run,
    pictures: Annotated[
        list[Path], typer.Argument(help="Photos, sketches or CAD views, or folders of them.")
    ],
    method: Annotated[
        Method,
        typer.Option(case_sensitive=False, help="`corners` is the paper's pipeline, kept as a baseline."),
    ] = Method.NETWORK,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="A network from `train-vision`.")] = None,
) -> None:
    """Read the truss in a picture: its joints, members, lengths and angles, and an editable bridge file."""
    from structsolve.api.photo import extract_report
    from structsolve.inputs.picture import PICTURE_SUFFIXES

    work = partial(extract_report, method=method.value, plots=run.plots)
    models = (model,) if model else ()
    paths = expand_folders(pictures, PICTURE_SUFFIXES)
    run.execute([Job("bridge extract", (path, *models), Path(path.stem), work) for path in paths])


@bridge.command()
@with_run
def marker(run: Run) -> None:
    """Write a marker to print and stand beside the bridge, which gives a photo its scale."""
    from structsolve.api.photo import marker_report

    run.execute([Job("bridge marker", (), Path("marker"), marker_report)])


@bridge.command("train-vision")
@with_run
def train_vision(
    run: Run,
    steps: Annotated[int, typer.Option(min=1, max=10**7, help="Batches of eight rendered pictures.")] = 7200,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, help="Of the first weights and the pictures.")
    ] = 0,
) -> None:
    """Train the network that reads pictures, on rendered ones. The defaults rebuild the bundled network."""
    from structsolve.api.photo import training_report

    with run.progress("Training") as advance:
        work = partial(
            training_report, steps=steps, seed=seed, checkpoints=run.out, plots=run.plots, progress=advance
        )
        run.execute([Job("bridge train-vision", (), Path("vision"), work)])
