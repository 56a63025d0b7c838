"""`structsolve check`, `structsolve example` and `structsolve schema`."""

import json
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from structsolve.batch.job import Job
from structsolve.cli import terminal
from structsolve.cli.app import app
from structsolve.cli.run import Run, exit_on_error, with_run
from structsolve.inputs.files import YAML_SUFFIXES, expand_folders
from structsolve.model.report import TextTable


class Kind(StrEnum):
    FRAME = "frame"
    BUILDING = "building"
    BRIDGE = "bridge"


@app.command()
@with_run
def check(
    run: Run,
    files: Annotated[
        list[Path], typer.Argument(help="Frame, building or bridge files, or folders.", metavar="FILE...")
    ],
) -> None:
    """Validate structure files and draw them, without solving."""
    from structsolve.api.check import check_file

    work = partial(check_file, plots=run.plots)
    run.execute(
        [
            Job("check", (path,), Path(path.stem, "check"), work)
            for path in expand_folders(files, YAML_SUFFIXES)
        ]
    )


@app.command()
def example(
    names: Annotated[
        list[str] | None, typer.Argument(help="The examples to copy.", metavar="[NAME]...")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder to copy them into.", metavar="DIR")] = Path(),
) -> None:
    """List the bundled examples, or copy some to edit."""
    from structsolve.api.examples import copy_example, example_rows

    with exit_on_error():
        for name in names or ():
            terminal.show([f"Wrote {path}" for path in copy_example(name, out)])
        if not names:
            table = TextTable("", ("name", "for", "what it is"), example_rows())
            terminal.show(
                [table, "`structsolve example NAME` copies one here. A bare name also works as an input."]
            )


@app.command()
def schema(kind: Annotated[Kind, typer.Argument(case_sensitive=False)] = Kind.FRAME) -> None:
    """Print the JSON Schema of a kind of file, for editors."""
    from structsolve.api.check import file_schema

    print(json.dumps(file_schema(kind.value), indent=2))
