"""The options of every command that reads ground motions."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class _Layout(StrEnum):
    WRAPPED = "wrapped"
    COLUMNS = "columns"


def _reading(name: str, help_text: str, **settings: Any) -> Any:
    return typer.Option(name, help=help_text, rich_help_panel="What a record file does not say", **settings)


def _scaling(name: str, help_text: str, metavar: str) -> Any:
    return typer.Option(name, help=help_text, metavar=metavar, rich_help_panel="Scaling")


Records = Annotated[
    list[Path],
    typer.Argument(
        help="Record files, suite files (CSV), folders, `fema-p695[:far-field]` or `generated:COUNT`.",
        metavar="RECORD...",
    ),
]
Dt = Annotated[float | None, _reading("--dt", "The record's time step.", metavar="SECONDS")]
Unit = Annotated[str | None, _reading("--unit", "Its unit: g, m/s2, cm/s2, gal, in/s2, ...", metavar="UNIT")]
Channel = Annotated[
    str | None, _reading("--channel", "The channel's number or name; `1,2` for x and y.", metavar="CHANNEL")
]
Layout = Annotated[
    _Layout | None,
    _reading(
        "--layout", "Whether values run along the lines, or each column is a channel.", case_sensitive=False
    ),
]
Pga = Annotated[float | None, _scaling("--pga", "Scale to this peak ground acceleration.", "G")]
Sa = Annotated[float | None, _scaling("--sa", "Scale to this 5%-damped spectral acceleration.", "G")]
Period = Annotated[
    float | None, _scaling("--period", "The period of --sa; by default the building's first.", "SECONDS")
]
Scale = Annotated[float | None, _scaling("--scale", "Multiply the record by this.", "FACTOR")]
Direction = Annotated[
    str, typer.Option("--direction", help="The building's axis that is shaken.", metavar="x|y|xy")
]
