"""Incremental dynamic analysis as jobs: one for each record, then one that fits the fragility."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from structsolve.api.records import load_shakings
from structsolve.batch.job import Job, failed_job
from structsolve.batch.pool import Pool
from structsolve.inputs.building_file import load_building
from structsolve.inputs.records import RecordOptions
from structsolve.mechanics.nonlinear import ENGINE_VERSION
from structsolve.mechanics.nonlinear.linear import natural_modes
from structsolve.model.building import building_of
from structsolve.model.errors import InputError, NoAnswerError, StructsolveError
from structsolve.model.ida import IdaCurve, IdaPlan, IdaRun, IdaStudy
from structsolve.model.motion import Shaking
from structsolve.model.report import Report
from structsolve.model.structure import Structure
from structsolve.report.ida_tables import fragility_summary, ida_tables, study_display
from structsolve.seismic.graph import building_graph
from structsolve.seismic.ida import Network, assemble_study, trace_curve
from structsolve.seismic.ida_plan import plan_ida
from structsolve.seismic.library import find_surrogate, own_surrogate

COMMAND = "seismic ida"

_NO_OPTIONS = RecordOptions()
_ARRAYS = ("drifts", "residuals", "accelerations")


def prepare_ida(
    building: Path,
    records: Iterable[Path | str],
    *,
    options: RecordOptions = _NO_OPTIONS,
    direction: str = "x",
    model: Path | None = None,
    **choices: Any,
) -> tuple[IdaPlan, list[Shaking]]:
    """Read and check everything before the long work starts. The `choices` are those of `plan_ida`."""
    structure = load_building(building)
    if model and (misfit := find_surrogate(structure, model).misfit(building_graph(structure))):
        raise InputError(f"{misfit} Train one for it, or leave out --model.", file=model)
    shakings = load_shakings(records, options, direction)
    _refuse_repeats(shakings)
    return plan_ida(building_of(structure), natural_modes(structure), shakings, **choices), shakings


def incremental_dynamic_analysis(
    building: Path | str,
    records: Iterable[Path | str],
    *,
    model: Path | None = None,
    network: bool = True,
    jobs: int | None = None,
    **choices: Any,
) -> IdaStudy:
    """Return IDA curves and fragilities, and write nothing. The `choices` are those of `prepare_ida`."""
    plan, shakings = prepare_ida(Path(building), records, model=model, **choices)
    trace = partial(_trace, Path(building), model, plan=plan, network=network)
    curves = dict(Pool(jobs).map(trace, shakings))
    return assemble_study(plan, [curves[index] for index in range(len(shakings))])


def study_folder(building: Path) -> Path:
    """Return where a building's study goes, below the output folder."""
    return Path(building.stem, "ida")


def curve_jobs(
    building: Path,
    plan: IdaPlan,
    shakings: Sequence[Shaking],
    *,
    model: Path | None = None,
    network: bool = True,
) -> list[Job]:
    """Return a job for each record. Its hidden folder keeps the curve for `study_job` and for --resume."""
    inputs = (building,) if model is None else (building, model)
    # A curve does not depend on the drift limits, so other limits can be fitted without running it again.
    work = partial(_curve_report, plan=replace(plan, drifts=()), network=network, version=ENGINE_VERSION)
    folder = study_folder(building) / ".curves"
    return [
        Job(COMMAND, inputs, folder / shaking.name, partial(work, shaking=shaking), slow=True)
        for shaking in shakings
    ]


def study_job(
    building: Path,
    plan: IdaPlan,
    shakings: Sequence[Shaking],
    summaries: Sequence[Mapping[str, Any]],
    *,
    plots: bool = True,
) -> Job:
    """Return the job that fits and writes a study, from the summaries of its `curve_jobs`."""
    if failed := sum(summary["status"] != 0 for summary in summaries):
        problem = f"{failed} of {len(summaries)} records failed, and a fit without them would be biased."
        error = NoAnswerError(f"{problem} Mend them and add --resume.", file=building)
        return failed_job(COMMAND, (building,), study_folder(building), error)
    records = dict.fromkeys(source for shaking in shakings for source in shaking.sources)
    work = partial(_study_report, plan=plan, curves=[summary["curve"] for summary in summaries], plots=plots)
    return Job(COMMAND, (building, *records), study_folder(building), work, local=True)


def _study_report(
    building: Path, *_records: Path, plan: IdaPlan, curves: Sequence[Mapping[str, Any]], plots: bool
) -> Report:
    study = assemble_study(plan, [_restored(curve) for curve in curves])
    runs = [run for curve in study.curves for run in curve.runs]
    methods, endings = Counter(run.method for run in runs), Counter(run.status for run in runs)
    if not endings["finished"] + endings["collapsed"]:
        raise NoAnswerError(
            "No run reached an answer. Try lower --levels, and `simulate` one record to see why."
        )
    network_seconds = sum(curve.network_seconds for curve in study.curves)
    engine_seconds = sum(curve.engine_seconds for curve in study.curves)
    summary = {
        "method": "+".join(sorted(methods)),
        "measure": plan.measure,
        "period": plan.period,
        "levels_g": [stripe.intensity for stripe in study.stripes],
        "records": len(study.curves),
        "runs": len(runs),
        "runs_by_method": methods,
        "runs_by_status": endings,
        "fragility": fragility_summary(study),
        "network_cpu_seconds": network_seconds,
        "engine_cpu_seconds": engine_seconds,
        "solve_seconds": network_seconds + engine_seconds,
    }
    files = ida_tables(study)
    if plots:
        from structsolve.report.ida_plots import fragility_plot, ida_plot

        title = f"{building.stem}, {len(study.curves)} records"
        files |= {"ida.png": ida_plot(study, title), "fragility.png": fragility_plot(study, title)}
    return Report(summary, files, study_display(study))


def _refuse_repeats(shakings: Sequence[Shaking]) -> None:
    """Every record is scaled to every level, so one that is listed at two scales would count twice."""
    seen: dict[tuple[str, bytes], str] = {}
    for shaking in shakings:
        shape = np.concatenate([motion.acceleration for motion in shaking.components]) / (
            shaking.pga_g or 1.0
        )
        key = (shaking.direction, (shape.round(4) + 0.0).tobytes())
        if seen.setdefault(key, shaking.name) != shaking.name:
            raise InputError(
                f"{seen[key]} and {shaking.name} are one motion, which would count twice. Keep one."
            )


def _trace(building: Path, model: Path | None, shaking: Shaking, *, plan: IdaPlan, network: bool) -> IdaCurve:
    structure = load_building(building)

    @cache
    def engine() -> Any:
        from structsolve.mechanics.nonlinear.engine import Engine

        return Engine(structure)

    return trace_curve(
        building_of(structure),
        shaking,
        plan,
        lambda scaled: engine().run(scaled, joints=False),
        _network(structure, model) if network else "The network was turned off.",
    )


def _network(structure: Structure, model: Path | None) -> Network | str:
    # The general model's errors would shift the medians, so it is used only when asked for.
    surrogate = find_surrogate(structure, model) if model else own_surrogate(structure)
    if surrogate is None:
        return "No bundled model fits this building."
    surrogate.answer(structure, [])  # loads it, so that the timings count solving alone
    return partial(surrogate.answer, structure)


def _curve_report(
    building: Path, model: Path | None = None, *, shaking: Shaking, plan: IdaPlan, network: bool, version: int
) -> Report:
    """The engine's version is part of the job, so that --resume never takes an older engine's curve."""
    try:
        curve = _trace(building, model, shaking, plan=plan, network=network)
    except StructsolveError as error:
        error.item = error.item or shaking.name
        raise
    return Report({"engine_version": version, "curve": asdict(curve)})


def _restored(stored: Mapping[str, Any]) -> IdaCurve:
    """Return the curve that a summary holds; JSON's null stands for NaN."""
    runs = [
        IdaRun(**{**run, **{key: np.array(run[key], dtype=float) for key in _ARRAYS}})
        for run in stored["runs"]
    ]
    return IdaCurve(**{**stored, "runs": tuple(runs)})
