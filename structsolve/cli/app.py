"""The command tree. Modules in `commands/` add themselves to it."""

from typing import Annotated

import typer

from structsolve import __version__

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["--help", "-h"]},
)
seismic = typer.Typer(
    no_args_is_help=True, help="Ground motions, and a building's nonlinear response to them."
)
bridge = typer.Typer(
    no_args_is_help=True, help="Spaghetti bridges: mass and failure load from a photo or a file."
)
app.add_typer(seismic, name="seismic")
app.add_typer(bridge, name="bridge")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"structsolve {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Frames, seismic response and spaghetti bridges by physics-informed networks.

    Exit status: 0 done, 2 bad input, 3 no valid answer.
    """
