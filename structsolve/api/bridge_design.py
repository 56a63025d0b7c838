"""Compare bridge designs, and improve one."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from structsolve.api.bridge import Settings, load_bridge, predicted
from structsolve.bridge.optimiser import HEIGHTS, optimise
from structsolve.bridge.prediction import predict_bridge
from structsolve.inputs.bridge_table import TABLE_SUFFIXES, option_item, read_designs
from structsolve.model import units as u
from structsolve.model.bridge import Bridge, impossibility
from structsolve.model.bridge_frame import skeleton_of
from structsolve.model.bridge_results import Prediction
from structsolve.model.errors import InputError, StructsolveError
from structsolve.model.report import Progress, Report
from structsolve.report.bridge_reports import comparison_report, optimum_report


def compare_report(*paths: Path, names: list[str], settings: Settings, plots: bool) -> Report:
    """Return the result folder of `bridge compare`.

    Args:
        paths: Bridge files, pictures and tables, and after them perhaps a model file.
        names: What to call each but the model.
    """
    started = time.perf_counter()
    model = settings.model(paths[-1] if len(paths) > len(names) else None)
    rows: list[tuple[str, Prediction]] = []
    for own_name, path in zip(names, paths, strict=False):
        is_table = path.suffix.lower() in TABLE_SUFFIXES
        name = None
        try:
            for name, design in (
                read_designs(path, settings.options) if is_table else [(own_name, load_bridge(path)[0])]
            ):
                rows.append((name, predicted(settings.prepared(design), model, settings.seed)))
        except StructsolveError as error:
            error.file, error.item = error.file or str(path), error.item or (name if is_table else None)
            error.report = None
            raise
    if len(rows) < 2:
        raise InputError("A comparison needs two designs or more. Give another file.")
    report = comparison_report(rows, plots=plots)
    timing = {"seed": settings.seed, "solve_seconds": time.perf_counter() - started}
    return replace(report, summary={**report.summary, **timing})


def optimize_bridge(
    source: Path | str | Bridge,
    *,
    max_mass: str | None = None,
    max_height: str | None = None,
    keep_height: bool = False,
    as_built: bool = False,
    effort: float = 1.0,
    seed: int = 0,
    progress: Progress | None = None,
) -> Bridge:
    """Return the bridge with the strands and the height that carry the most load.

    Args:
        source: A bridge file, or a bridge.
        max_mass: With its unit, such as `750 g`, glue included. By default, the bridge's own mass.
        max_height: With its unit. By default, three quarters of the span.
        as_built: Aim at a build of the bridge's workmanship, in place of a perfect one.
        effort: Scales the length of the search.
    """
    bridge = source if isinstance(source, Bridge) else load_bridge(Path(source))[0]
    _check_known(bridge)
    low, high = (share * bridge.span for share in HEIGHTS)
    low, high = min(low, bridge.height), max(high, bridge.height)
    if not 0 < effort <= 100:
        raise InputError("--effort must be above 0 and at most 100.")
    if keep_height and max_height:
        raise InputError("Give --keep-height or --max-height, not both.")
    if max_height:
        item = option_item("max_height", max_height)
        high = item.number(u.LENGTH, minimum=bridge.span / 200, maximum=5 * bridge.span)
    if keep_height or not bridge.height:
        low = high = bridge.height
    mass, heights = _mass_limit(bridge, max_mass), (min(low, high), high)
    return optimise(bridge, mass, heights, as_built=as_built, effort=effort, seed=seed, progress=progress)


def _check_known(bridge: Bridge) -> None:
    if bridge.unknowns:
        raise InputError(
            f"The size is not known. Give {' and '.join(f'--{name}' for name in bridge.unknowns)}."
        )
    if problem := impossibility(bridge):
        raise InputError(problem)


def _mass_limit(bridge: Bridge, max_mass: str | None) -> float:
    if max_mass is None:
        return skeleton_of(bridge).mass(bridge)
    return option_item("max_mass", max_mass).number(u.MASS, positive=True, maximum=1e4)


def optimize_report(
    path: Path, *, settings: Settings, max_mass: str | None, plots: bool, **options: Any
) -> Report:
    """Return the result folder of `bridge optimize`. The options are those of `optimize_bridge`."""
    started, seed = time.perf_counter(), settings.seed
    start = settings.prepared(load_bridge(path)[0])
    assert isinstance(start, Bridge)
    best = optimize_bridge(start, max_mass=max_mass, seed=seed, **options)
    before, after = (predict_bridge(bridge, seed=seed) for bridge in (start, best))
    report = optimum_report(before, after, _mass_limit(start, max_mass), plots=plots)
    about = {"objective": "as built" if options["as_built"] else "ideal", "seed": seed}
    return replace(
        report, summary={**report.summary, **about, "solve_seconds": time.perf_counter() - started}
    )
