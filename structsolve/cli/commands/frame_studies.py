"""`structsolve sweep` and `structsolve identify`."""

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


@app.command()
@with_run
def sweep(
    run: Run,
    files: FrameFiles,
    vary: Annotated[
        list[str],
        typer.Option(
            help="A list like 0.3,0.4,0.6 or a range FIRST:LAST:COUNT. Repeat for a grid.",
            metavar="PATH=VALUES",
        ),
    ],
    watch: Annotated[
        list[str] | None, typer.Option(help="Also tabulate B.uy, A.mz or beam.M@2.5.", metavar="RESPONSE")
    ] = None,
    settings: Settings = None,
    solver: Solver = SolverName.PINN,
) -> None:
    """Solve a frame over lists or ranges of values; write one table and a plot."""
    from structsolve.api import sweep as api

    options = api.SweepOptions(
        tuple(vary), tuple(watch or ()), tuple(settings or ()), solver.value, run.plots
    )
    with run.progress("sweep") as advance:
        work = partial(api.sweep, options=options, pool=run.pool, progress=LocalProgress(advance))
        paths = expand_folders(files, YAML_SUFFIXES)
        run.execute([Job("sweep", (path,), Path(path.stem, "sweep"), work, local=True) for path in paths])


@app.command()
@with_run
def identify(
    run: Run,
    file: Annotated[Path, typer.Argument(help="A frame file with an `identify` list.", metavar="FILE")],
    measurements: Annotated[
        list[Path], typer.Argument(help="Tables of readings, each fitted alone.", metavar="CSV...")
    ],
    settings: Settings = None,
    solver: Solver = SolverName.PINN,
) -> None:
    """Find unknown stiffnesses, springs or loads from measured deflections, rotations and strains."""
    from structsolve.api.identify import identify_report

    with run.progress("identify") as advance:
        work = partial(
            identify_report,
            solver=solver.value,
            settings=tuple(settings or ()),
            plots=run.plots,
            progress=LocalProgress(advance),
        )
        tables = expand_folders(measurements, (".csv",))
        run.execute(
            [
                Job("identify", (file, table), Path(file.stem, "identify", table.stem), work)
                for table in tables
            ]
        )
