"""`bridge predict`, `bridge compare`, `bridge optimize` and `bridge serve`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from structsolve.batch.job import Job
from structsolve.cli.app import bridge
from structsolve.cli.run import Run, exit_on_error, with_run
from structsolve.inputs.files import YAML_SUFFIXES, expand_folders
from structsolve.model.errors import InputError
from structsolve.model.report import LocalProgress

_SIZE, _NAMED = "Size and material, in place of the file's", "A named truss, with no file"
_MANUAL = "The paper's manual parameters, with no file"


def _option(panel: str | None, metavar: str, help_text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help_text, rich_help_panel=panel)


Span = Annotated[str | None, _option(_SIZE, "LENGTH", "Between the supports, such as 500mm.")]
Width = Annotated[str | None, _option(_SIZE, "LENGTH", "Between the two trusses.")]
Strands = Annotated[str | None, _option(_SIZE, "N", "In each member whose count is unknown, or else in all.")]
Workmanship = Annotated[str | None, _option(_SIZE, "unknown|careful|loose", "How well it is glued.")]
Model = Annotated[Path | None, _option(None, "FILE", "A model from `bridge train`.")]
Network = Annotated[str, _option(None, "pikan|pinn", "Which bundled network to ask.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of the random numbers.")]


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def _files(paths: list[Path]) -> list[Path]:
    from structsolve.inputs.bridge_table import TABLE_SUFFIXES
    from structsolve.inputs.picture import PICTURE_SUFFIXES

    return expand_folders(paths, (*YAML_SUFFIXES, TABLE_SUFFIXES[0], *PICTURE_SUFFIXES))


@bridge.command()
@with_run
def predict(
    run: Run,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Photos, bridge files, CSV tables of designs, or folders.")
    ] = None,
    span: Span = None,
    width: Width = None,
    strands: Strands = None,
    top: Annotated[str | None, _option(_SIZE, "N", "Strands in the top chord.")] = None,
    bottom: Annotated[str | None, _option(_SIZE, "N", "Strands in the bottom chord.")] = None,
    web: Annotated[str | None, _option(_SIZE, "N", "Strands in posts and diagonals.")] = None,
    bracing: Annotated[str | None, _option(_SIZE, "N", "Strands in the members between the trusses.")] = None,
    diameter: Annotated[str | None, _option(_SIZE, "LENGTH", "Of one strand; 1.8mm for spaghetti.")] = None,
    modulus: Annotated[
        str | None, _option(_SIZE, "STRESS", "3.6GPa for spaghetti.", "--E", "--modulus")
    ] = None,
    strength: Annotated[str | None, _option(_SIZE, "STRESS", "16.5MPa for spaghetti.")] = None,
    density: Annotated[str | None, _option(_SIZE, "DENSITY", "1.53g/cm3 for spaghetti.", "--density")] = None,
    workmanship: Workmanship = None,
    truss_type: Annotated[
        str | None, _option(_NAMED, "NAME", "warren, pratt, howe, bowstring or spoked-arch.", "--type")
    ] = None,
    height: Annotated[str | None, _option(_NAMED, "LENGTH", "From the deck to the highest joint.")] = None,
    panels: Annotated[str | None, _option(_NAMED, "N", "Along the deck, or round a spoked arch.")] = None,
    beam_length: Annotated[
        list[str] | None, _option(_MANUAL, "LENGTH", "The beams' mean length; several are averaged.")
    ] = None,
    angle: Annotated[list[str] | None, _option(_MANUAL, "DEGREES", "The diagonals' slope.")] = None,
    beams: Annotated[str | None, _option(_MANUAL, "N", "In both trusses and the bracing.")] = None,
    model: Model = None,
    network: Network = "pikan",
    seed: Seed = 0,
) -> None:
    """Give a bridge's mass, its failure load and where it breaks, from a photo, a file or parameters."""
    from structsolve.api.bridge import Settings, predict_report

    options = _given(
        span=span, width=width, strands=strands, top=top, bottom=bottom, web=web, bracing=bracing
    )
    options |= _given(diameter=diameter, E=modulus, strength=strength, density=density)
    options |= _given(type=truss_type, height=height, panels=panels)
    options |= _given(beam_length=beam_length, angle=angle, beams=beams)
    if not files and not options:
        raise InputError("Give a photo, a bridge file or a CSV table, or describe a bridge: see --help.")
    paths, models = _files(files or []), (model,) if model else ()
    with run.progress("Designs") as advance:
        work = partial(
            predict_report,
            settings=Settings(options, workmanship, network, seed),
            plots=run.plots,
            progress=LocalProgress(advance),
        )
        jobs = [Job("bridge predict", (path, *models), Path(path.stem), work) for path in paths]
        run.execute(jobs or [Job("bridge predict", models, Path("parameters"), partial(work, None))])


@bridge.command()
@with_run
def compare(
    run: Run,
    files: Annotated[
        list[Path], typer.Argument(help="Bridge files, photos, CSV tables of designs, or folders.")
    ],
    span: Span = None,
    width: Width = None,
    strands: Strands = None,
    workmanship: Workmanship = None,
    model: Model = None,
    network: Network = "pikan",
    seed: Seed = 0,
) -> None:
    """Set designs side by side, the strongest first."""
    from structsolve.api.bridge import Settings
    from structsolve.api.bridge_design import compare_report

    paths = _files(files)
    stems = [path.stem for path in paths]
    names = [path.stem if stems.count(path.stem) == 1 else str(path) for path in paths]
    settings = Settings(_given(span=span, width=width, strands=strands), workmanship, network, seed)
    work = partial(compare_report, names=names, settings=settings, plots=run.plots)
    run.execute([Job("bridge compare", (*paths, *([model] if model else [])), Path("comparison"), work)])


@bridge.command()
@with_run
def optimize(
    run: Run,
    files: Annotated[list[Path], typer.Argument(help="Bridge files or photos to start from.")],
    max_mass: Annotated[
        str | None, _option(None, "MASS", "With the glue, such as 750g. By default, the bridge's own mass.")
    ] = None,
    max_height: Annotated[str | None, _option(None, "LENGTH", "By default, 3/4 of the span.")] = None,
    keep_height: Annotated[bool, typer.Option("--keep-height", help="Change the strands alone.")] = False,
    as_built: Annotated[
        bool, typer.Option("--as-built", help="Aim at a build of the given workmanship, not a perfect one.")
    ] = False,
    effort: Annotated[float, typer.Option(help="Scales the length of the search.")] = 1.0,
    span: Span = None,
    width: Width = None,
    strands: Strands = None,
    workmanship: Workmanship = None,
    seed: Seed = 0,
) -> None:
    """Choose each member's strands, and the height, for the most load under a mass limit."""
    from structsolve.api.bridge import Settings
    from structsolve.api.bridge_design import optimize_report

    paths = expand_folders(files, YAML_SUFFIXES)
    with run.progress("Analyses") as advance:
        work = partial(
            optimize_report,
            settings=Settings(_given(span=span, width=width, strands=strands), workmanship, seed=seed),
            max_mass=max_mass,
            max_height=max_height,
            keep_height=keep_height,
            as_built=as_built,
            effort=effort,
            plots=run.plots,
            progress=LocalProgress(advance),
        )
        run.execute([Job("bridge optimize", (p,), Path(p.stem, "optimized"), work, slow=True) for p in paths])


@bridge.command()
def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 opens the page to your whole network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    model: Model = None,
) -> None:
    """Serve a page on which to type, photograph, edit and compare bridges."""
    from structsolve.web.server import serve_page

    with exit_on_error():
        serve_page(
            host, port, model, lambda url: print(f"The page is at {url}. Ctrl+C stops it.", flush=True)
        )
