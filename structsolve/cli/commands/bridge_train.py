"""`bridge train`."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from structsolve.batch.job import Job
from structsolve.batch.pool import Pool
from structsolve.cli.app import bridge
from structsolve.cli.run import Run, with_run
from structsolve.model.report import LocalProgress


class Architecture(StrEnum):
    """The paper's two networks."""

    PIKAN = "pikan"
    PINN = "pinn"


@bridge.command()
@with_run
def train(
    run: Run,
    data: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Your own load tests, in place of simulated bridges.")
    ] = None,
    network: Annotated[
        Architecture, typer.Option(case_sensitive=False, help="Which network to train.")
    ] = Architecture.PIKAN,
    as_published: Annotated[
        bool, typer.Option("--as-published", help="The paper's raw inputs, batch normalisation and dropout.")
    ] = False,
    physics: Annotated[bool, typer.Option(help="Put the physics constraints in the loss.")] = True,
    designs: Annotated[
        int | None,
        typer.Option(min=50, max=200_000, help="Simulated designs to train on; 10,000 by default."),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=10, max=10**7, help="Training steps on them; 2,000 by default.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of the designs and the weights.")] = 0,
) -> None:
    """Train a network on simulated bridges, or fit it to your load tests."""
    from structsolve.api.bridge_training import training_report

    with run.progress("Training, per cent") as advance:
        work = partial(
            training_report,
            network=network.value,
            as_published=as_published,
            physics=physics,
            designs=designs,
            steps=steps,
            seed=seed,
            plots=run.plots,
            pool=run.pool,
            progress=LocalProgress(advance),
        )
        folder = Path(f"{data.stem if data else 'bridge'}-{network.value}")
        # The workers simulate; the network trains here.
        replace(run, pool=Pool(1)).execute([Job("bridge train", (data,) if data else (), folder, work)])
