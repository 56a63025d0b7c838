"""Options that the commands for frame files share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class SolverName(StrEnum):
    PINN = "pinn"
    FEM = "fem"


FrameFiles = Annotated[list[Path], typer.Argument(help="Frame files, or folders of them.", metavar="FILE...")]
Solver = Annotated[
    SolverName, typer.Option(help="The networks, or the stiffness-method reference.", case_sensitive=False)
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", help="Change a value of the file, like sections.girder.h=0.4.", metavar="PATH=VALUE"
    ),
]
