"""Pictures of bridges: read the truss, print the scale marker, retrain the network."""

import math
import time
from pathlib import Path

from structsolve.inputs.picture import PICTURE_SUFFIXES, decode_picture, read_picture
from structsolve.model.errors import InputError, NoAnswerError, quoted, suggestion
from structsolve.model.report import Progress, Report
from structsolve.model.truss_picture import TrussReading
from structsolve.report.photo_files import reading_files

__all__ = [
    "extract_report",
    "extract_truss",
    "is_picture",
    "marker_report",
    "reading_files",
    "training_report",
]

METHODS = ("network", "corners")
_STRIP_SHARE = 0.45  # the second network's steps for each of the first's


def is_picture(path: Path) -> bool:
    """Return whether a file's suffix is a picture's."""
    return path.suffix.lower() in PICTURE_SUFFIXES


def extract_truss(
    source: Path | str | bytes, method: str = "network", *, name: str = "photo", model: Path | None = None
) -> TrussReading:
    """Return the near truss in a photo, a sketch or a CAD view. Check its `refusal` before you use it.

    Args:
        source: A picture file, or its bytes.
        method: `network`, or `corners` for the paper's pipeline.
        name: What messages call a source given as bytes.
        model: A model file from `training_report`, in place of the bundled network.

    Raises:
        InputError: The source is no picture, is damaged or is past a limit.
    """
    if method.lower() not in METHODS:
        raise InputError(f"There is no method {quoted(method)}. {suggestion(method, METHODS)}")
    picture = decode_picture(source, name) if isinstance(source, bytes) else read_picture(Path(source))
    from structsolve.bridge.vision.extract import read_by_corners, read_by_network

    return read_by_corners(picture) if method.lower() == "corners" else read_by_network(picture, model)


def extract_report(
    path: Path, model: Path | None = None, *, method: str = "network", plots: bool = True
) -> Report:
    """Return the result folder of `bridge extract` for one picture.

    Raises:
        NoAnswerError: The picture holds no truss, a cut-off one or an unclear one. It carries the draft.
    """
    started = time.perf_counter()
    reading = extract_truss(path, method, model=model)
    summary = {
        "method": reading.method,
        "seed": None,
        "accepted": reading.refusal is None,
        "joints": len(reading.joints),
        "members": len(reading.members),
        "confidence": reading.confidence,
        "span_mm": reading.span and reading.span * 1e3,
        "picture_size_px": reading.size,
        "warnings": reading.warnings,
        "solve_seconds": time.perf_counter() - started,
    }
    files = reading_files(reading, plots)
    if reading.refusal:
        raise NoAnswerError(reading.refusal, file=path, report=Report(summary, files))
    scale = "The picture has no scale: give --span to `bridge predict`, or use `bridge marker`."
    if reading.span:
        scale = f"The marker gives a span of {reading.span * 1e3:.0f} mm."
    found = f"Found {len(reading.joints)} joints and {len(reading.members)} members."
    return Report(summary, files, [found, scale, *reading.warnings])


def marker_report() -> Report:
    """Return the result folder of `bridge marker`: the page to print."""
    from structsolve.bridge.vision.marker import MARKER_SIDE, marker_cells
    from structsolve.report.photo_marker import marker_pdf

    advice = "Print marker.pdf at 100%. Stand it upright beside the bridge, flush with the near truss."
    files = {"marker.pdf": marker_pdf(marker_cells(), MARKER_SIDE)}
    return Report({"method": "aruco", "side_mm": MARKER_SIDE * 1e3}, files, [advice])


def training_report(*, steps: int, seed: int, checkpoints: Path, plots: bool, progress: Progress) -> Report:
    """Train both picture networks on renders; return their model file and loss histories.

    An interrupted run goes on from its hidden files in the folder `checkpoints`; a finished run deletes them.
    """
    from structsolve.bridge.vision.training import train_maps, train_strips
    from structsolve.bridge.vision.weights import BUNDLED, Networks, networks_file
    from structsolve.learning.checkpoint import Checkpoint
    from structsolve.report.loss import loss_files

    short = math.ceil(_STRIP_SHARE * steps)
    first, second = (Checkpoint(checkpoints / f".{name}.checkpoint", name) for name in ("maps", "strips"))
    maps, mapped = train_maps(steps, seed, first, lambda done, *_: progress(done, steps + short))
    strips, cut = train_strips(short, seed, second, lambda done, *_: progress(steps + done, steps + short))
    first.path.unlink()
    second.path.unlink()
    recipe = {"steps": steps, "seed": seed}
    files = {
        BUNDLED.name: networks_file(Networks(maps, strips), recipe),
        **loss_files(mapped.history, plots=plots),
        **loss_files(cut.history, plots=plots, stem="strip_loss"),
    }
    summary = {"method": "network", **recipe, "solve_seconds": mapped.seconds + cut.seconds}
    return Report(summary, files, [f"Give {BUNDLED.name} to `bridge extract` with --model."])
