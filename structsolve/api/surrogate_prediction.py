"""Time histories from a trained network, or from the engine where the network was not tested."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from structsolve.api.records import load_shakings
from structsolve.api.simulate import (
    Simulation,
    response_report,
    run_folder,
    sa_period,
    simulate,
    simulation_report,
)
from structsolve.batch.job import Job
from structsolve.inputs.building_file import load_building
from structsolve.inputs.records import RecordOptions
from structsolve.model.errors import NoAnswerError
from structsolve.model.motion import Scaling, Shaking
from structsolve.model.report import Progress, Report
from structsolve.model.structure import Structure
from structsolve.report.folder import file_hash
from structsolve.seismic.general.model import ANY_BUILDING
from structsolve.seismic.library import bundled_models, find_surrogate
from structsolve.seismic.surrogate import Answer, Surrogate
from structsolve.seismic.validity import CONFIDENCE

COMMAND = "seismic predict"

_NO_OPTIONS, _UNSCALED = RecordOptions(), Scaling()


def predict_seismic(
    building: Structure | Path | str,
    records: Iterable[Shaking | Path | str],
    *,
    model: Path | str | None = None,
    direction: str = "x",
    scaling: Scaling = _UNSCALED,
    options: RecordOptions = _NO_OPTIONS,
) -> list[Answer]:
    """Return an answer for each run, and write nothing. The engine takes those that have a `refusal`.

    Args:
        records: Record arguments, or `Shaking`s, which are taken as they are.
        model: A model file; by default the building's own bundled one, or else the general one.

    Raises:
        NoAnswerError: The building collapsed, or the engine did not converge.
    """
    structure = building if isinstance(building, Structure) else load_building(building)
    period = sa_period(structure, scaling, direction)
    shakings: list[Shaking] = []
    for record in [records] if isinstance(records, str | Path | Shaking) else records:
        if isinstance(record, Shaking):
            shakings.append(record)
        else:
            shakings += load_shakings([record], options, direction, scaling, period)
    answers = find_surrogate(structure, model).answer(structure, shakings)
    return [
        answer if answer.response else replace(answer, response=simulate(structure, shaking, joints=True))
        for shaking, answer in zip(shakings, answers, strict=True)
    ]


def prediction_job(
    building: Path,
    model: Path | None,
    shaking: Shaking,
    settings: Simulation,
    progress: Progress | None = None,
) -> Job:
    """Return the job of one run."""
    # The bundled models count as inputs through their hashes, so that --resume notices new ones.
    bundled = () if model else tuple(map(_hash_once, bundled_models().values()))
    work = partial(
        _report, shaking=shaking, settings=settings, bundled=bundled, own=bool(model), progress=progress
    )
    inputs = (building, *([model] if model else []), *shaking.sources)
    return Job(COMMAND, inputs, run_folder(building, "predict", shaking), work)


_hash_once = lru_cache(file_hash)


@lru_cache(maxsize=1)
def _prepared(building: Path, model: Path | None, _hashes: object) -> tuple[Structure, Surrogate]:
    """Read a building and its model once in each process, however many records follow."""
    structure = load_building(building)
    return structure, find_surrogate(structure, model)


def _report(
    building: Path,
    *others: Path,
    shaking: Shaking,
    settings: Simulation,
    bundled: tuple[str | None, ...],
    own: bool,
    progress: Progress | None,
) -> Report:
    model = others[0] if own else None
    structure, surrogate = _prepared(
        building, model, (file_hash(building), model and file_hash(model), bundled)
    )
    answer = surrogate.answer(structure, [shaking])[0]
    if answer.response is None:
        notice = f"{answer.refusal} The finite-element engine ran instead."
        try:
            report = simulation_report(building, shaking=shaking, settings=settings, progress=progress)
        except NoAnswerError as error:
            error.problem = f"{notice} {error.problem}"
            raise
        return Report({**report.summary, "fallback": answer.refusal}, report.files, [notice, *report.display])
    settings.check_size(shaking.duration + surrogate.quiet, surrogate.dt, len(structure.nodes.names))
    keep = {"plots": settings.plots, "all_joints": settings.all_joints}
    report = response_report(structure, shaking, answer.response, joints=settings.joints, **keep)
    about = surrogate.describe()
    summary = {
        **report.summary,
        "fallback": None,
        "error_estimate": answer.error,
        "seed": about["seed"],
        "model": about,
    }
    network = "general network" if surrogate.facts["building"] == ANY_BUILDING else "network"
    line = (
        f"From the {network}. Its validation puts the histories within {answer.error:.1%} of the truth in "
        f"{CONFIDENCE:.0%} of runs like this."
    )
    return Report(summary, report.files, [*report.display, line])
