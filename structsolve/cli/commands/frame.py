"""`structsolve frame`."""

from contextlib import nullcontext
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from structsolve.batch.job import Job
from structsolve.cli.app import app
from structsolve.cli.frame_options import FrameFiles, Settings, Solver, SolverName
from structsolve.cli.run import Run, with_run
from structsolve.inputs.files import YAML_SUFFIXES, expand_folders
from structsolve.model.report import LocalProgress


class Optimizer(StrEnum):
    GAUSS_NEWTON = "gauss-newton"
    ADAM = "adam"


@app.command()
@with_run
def frame(
    run: Run,
    files: FrameFiles,
    solver: Solver = SolverName.PINN,
    optimizer: Annotated[
        Optimizer,
        typer.Option(help="Train the output layers, or with Adam all layers.", case_sensitive=False),
    ] = Optimizer.GAUSS_NEWTON,
    check: Annotated[bool, typer.Option("--check", help="Run both solvers and compare them.")] = False,
    stations: Annotated[
        int, typer.Option(help="Rows for each member, ends included.", min=2, max=10_001)
    ] = 11,
    settings: Settings = None,
    seed: Annotated[int, typer.Option(help="Of Adam's first weights.", min=0, max=10**18)] = 0,
) -> None:
    """Solve plane frames: statics, second order, buckling, vibration and moving loads."""
    from structsolve.api.frame import FrameOptions, frame_report

    options = FrameOptions(
        solver.value, optimizer.value, check, stations, seed, tuple(settings or ()), run.plots
    )
    paths, slow = expand_folders(files, YAML_SUFFIXES), optimizer is Optimizer.ADAM
    with run.progress("Training" if slow else "Solving") if len(paths) == 1 else nullcontext() as advance:
        work = partial(frame_report, options=options, progress=advance and LocalProgress(advance))
        run.execute([Job("frame", (path,), Path(path.stem), work, slow) for path in paths])
