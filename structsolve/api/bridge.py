"""Predict a bridge's mass and failure load from a photo, a bridge file, a table or parameters."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from structsolve.bridge import prediction as predicting
from structsolve.bridge.networks.trained import TrainedModel, read_trained_model
from structsolve.inputs.bridge_file import parse_bridge, read_bridge
from structsolve.inputs.bridge_table import (
    TABLE_SUFFIXES,
    Options,
    design_from_options,
    option_item,
    read_designs,
    with_options,
)
from structsolve.inputs.examples import DATA
from structsolve.inputs.picture import PICTURE_SUFFIXES
from structsolve.model.bridge import WORKMANSHIP_LEVELS, Bridge, impossibility
from structsolve.model.bridge_results import Prediction
from structsolve.model.bridge_trusses import BeamParameters, Design
from structsolve.model.errors import InputError, NoAnswerError, listing
from structsolve.model.report import Progress, Report
from structsolve.report.bridge_reports import bridge_report, description_report, rows_report, sizes_report

NETWORKS = ("pikan", "pinn")


@cache
def bundled_model(network: str) -> TrainedModel:
    """Return the `pikan` or the `pinn` that ships with the package."""
    return read_trained_model(DATA / f"bridge_{network}.safetensors")


@dataclass(frozen=True)
class Settings:
    """What a prediction takes besides the bridge.

    Attributes:
        options: Sizes, strands and material as typed, such as `{"span": "500 mm"}`. They replace the file's.
        workmanship: One of `WORKMANSHIP_LEVELS`, in place of the file's.
        network: Which bundled network stands beside the mechanics; one of `NETWORKS`.
        seed: Of the simulated builds.
    """

    options: Options = field(default_factory=dict)
    workmanship: str | None = None
    network: str = "pikan"
    seed: int = 0

    def model(self, path: Path | None) -> TrainedModel:
        """Return the model in a file from `bridge train`, or else the bundled one."""
        if path:
            return read_trained_model(path)
        return bundled_model(option_item("network", self.network).keyword(NETWORKS))

    def prepared(self, design: Bridge | Design | BeamParameters) -> Bridge | BeamParameters:
        """Return a design with the options and the workmanship applied."""
        if isinstance(design, BeamParameters):
            if self.workmanship:
                raise InputError("--workmanship needs the truss's type, span, height, panels and width.")
            return design
        bridge = design.bridge() if isinstance(design, Design) else with_options(design, self.options)
        if not self.workmanship:
            return bridge
        level = option_item("workmanship", self.workmanship).keyword(WORKMANSHIP_LEVELS)
        return replace(bridge, glue=replace(bridge.glue, workmanship=level))


def load_bridge(path: Path, *, plots: bool = False) -> tuple[Bridge, Report]:
    """Return the bridge in a file or a picture, and for a picture the report of its reading.

    Raises:
        NoAnswerError: The picture holds no clear truss. It carries the overlay and a draft file.
    """
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        return read_bridge(path), Report({})
    from structsolve.api.photo import extract_report

    reading = extract_report(path, plots=plots)
    try:
        # Going through the written file makes a photo and its bridge.yaml give the same answer.
        return parse_bridge(reading.files["bridge.yaml"], "bridge.yaml"), reading
    except InputError as error:
        problem = f"The truss read from this picture cannot be analysed. Correct {error}"
        raise NoAnswerError(problem, file=path, report=reading) from None


def predicted(design: Bridge | BeamParameters, model: TrainedModel, seed: int) -> Prediction:
    """Predict a design whose size is known.

    Raises:
        NoAnswerError: It collapses unloaded, or only a network could answer and it is out of range.
    """
    if isinstance(design, BeamParameters):
        return predicting.predict_parameters(design, model)
    if open_sizes(design):
        missing = " and ".join(f"--{name}" for name in open_sizes(design))
        raise InputError(f"The size of this bridge is not known. Give {missing}.")
    result = predicting.predict_bridge(design, model, seed=seed)
    if (mechanics := result.mechanics) and mechanics.ideal.load == 0:
        raise NoAnswerError(
            f"This bridge cannot carry its own weight of {mechanics.mass.value * 1e3:.4g} g: "
            f"{mechanics.ideal.mode} at {mechanics.name_of(mechanics.ideal.member)}. "
            "Add strands or members there, or shorten it."
        )
    return result


def open_sizes(bridge: Bridge) -> list[str]:
    """Return which of `span` and `strands` are unknown. An unknown width only widens the intervals."""
    return [name for name in bridge.unknowns if name != "width"]


def predict_bridge(
    source: Path | str | Bridge | None = None,
    *,
    model: Path | str | None = None,
    network: str = "pikan",
    workmanship: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Prediction:
    """Return the mass and failure load of one bridge, in kg and N.

    Args:
        source: A bridge file, a picture or a bridge; None if the options describe it.
        model: A file from `bridge train`, in place of the bundled `network`.
        options: Those of `bridge predict`, such as `span="500 mm"` or `strands=4`.
    """
    typed = {key: [*map(str, v)] if isinstance(v, list | tuple) else str(v) for key, v in options.items()}
    settings = Settings(typed, workmanship, network, seed)
    if isinstance(source, str | Path):
        source = load_bridge(Path(source))[0]
    design = settings.prepared(source or design_from_options(typed))
    return predicted(design, settings.model(Path(model) if model else None), seed)


def design_report(
    design: Bridge | BeamParameters, model: Path | None, settings: Settings, plots: bool
) -> Report:
    """Return one design's results: a table over usual sizes if its span or its strands are unknown."""
    if isinstance(design, Bridge) and open_sizes(design):
        sizes = predicting.usual_sizes(design, settings.model(model), seed=settings.seed)
        return sizes_report(open_sizes(design), sizes, plots=plots)
    return bridge_report(predicted(design, settings.model(model), settings.seed), plots=plots)


def predict_report(
    path: Path | None,
    model: Path | None = None,
    *,
    settings: Settings,
    plots: bool,
    progress: Progress | None = None,
) -> Report:
    """Return the result folder of `bridge predict` for one input, or for the options alone."""
    started = time.perf_counter()

    def finished(report: Report, extra: Mapping[str, Any]) -> Report:
        timing = {"seed": settings.seed, "solve_seconds": time.perf_counter() - started}
        return replace(report, summary={**report.summary, **extra, **timing})

    if path and path.suffix.lower() in TABLE_SUFFIXES:
        return finished(_table_report(path, model, settings, progress), {})
    design, reading = (
        load_bridge(path, plots=plots) if path else (design_from_options(settings.options), Report({}))
    )
    # A photo's own table of members gives way to that of the forces.
    drafts = {
        ("photo_" if name.endswith(".csv") else "") + name: data for name, data in reading.files.items()
    }
    try:
        report = design_report(settings.prepared(design), model, settings, plots)
    except NoAnswerError as error:
        error.report = Report({}, drafts) if drafts else None
        raise
    if not drafts:
        return finished(report, {})
    photo = reading.summary
    found = f"The picture shows {photo['joints']} joints and {photo['members']} members; see overlay.png."
    marker = [f"Its marker gives a span of {photo['span_mm']:.0f} mm."] if photo["span_mm"] else []
    display = [found if plots else found.split(";")[0] + ".", *marker, *photo["warnings"], *report.display]
    return finished(Report(report.summary, {**drafts, **report.files}, display), {"photo": photo})


def _table_report(path: Path, model: Path | None, settings: Settings, progress: Progress | None) -> Report:
    designs = read_designs(path, settings.options)
    trained = settings.model(model)
    rows: list[tuple[str, Prediction | str]] = []
    for name, design in designs:
        try:
            rows.append((name, predicted(settings.prepared(design), trained, settings.seed)))
        except NoAnswerError as error:
            rows.append((name, error.problem))
        if progress:
            progress(len(rows), len(designs))
    report = rows_report(rows)
    if failed := [(name, problem) for name, problem in rows if isinstance(problem, str)]:
        names = listing(name for name, _ in failed)
        raise NoAnswerError(f"There is no answer for {names}. {failed[0][0]}: {failed[0][1]}", report=report)
    return report


def check_bridge(path: Path, *, plots: bool = True) -> Report:
    """Return what a bridge file describes, with a drawing, and analyse nothing."""
    bridge = read_bridge(path)
    if not bridge.unknowns and (problem := impossibility(bridge)):
        raise InputError(problem, file=path)
    return description_report(bridge, plots=plots)
