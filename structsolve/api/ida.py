"""Incremental dynamic analysis as jobs: one for each record, then one that fits the fragility."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from structsolve.api.records import load_shakings
from structsolve.batch.job import Job
from structsolve.batch.pool import Pool
from structsolve.inputs.building_file import load_building
from structsolve.inputs.records import RecordOptions
from structsolve.mechanics.nonlinear import ENGINE_VERSION
from structsolve.model.building import building_of
from structsolve.model.errors import InputError, NoAnswerError
from structsolve.model.ida import IdaCurve, IdaPlan, IdaRun, IdaStudy
from structsolve.model.motion import Scaling, Shaking
from structsolve.model.report import Report
from structsolve.model.structure import Structure
from structsolve.report.ida_tables import fragility_display, fragility_summary, ida_tables, runs_table
from structsolve.seismic.ida import Network, assemble_study, trace_curve
from structsolve.seismic.ida_plan import plan_ida
from structsolve.seismic.surrogate import find_surrogate

COMMAND = "seismic ida"

_NO_OPTIONS = RecordOptions()
_ARRAYS = ("drifts", "residuals", "accelerations")
_CURVE_VERSION = 1


def prepare_ida(
    building: Path,
    records: Iterable[Path | str],
    *,
    options: RecordOptions = _NO_OPTIONS,
    direction: str = "x",
    **choices: Any,
) -> tuple[IdaPlan, list[Shaking]]:
    """Read and check everything before the long work starts. The `choices` are those of `plan_ida`."""
    structure = load_building(building)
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
    plan, shakings = prepare_ida(Path(building), records, **choices)
    trace = partial(_trace, Path(building), model, plan=plan, network=network)
    curves = dict(Pool(jobs).map(trace, shakings))
    return assemble_study(plan, [curves[index] for index in range(len(shakings))])


def study_folder(building: Path) -> Path:
    """Return where a building's study goes, below the output folder."""
    return Path(building.stem, "ida")


def curve_jobs(
    building: Path, plan: IdaPlan, shakings: Sequence[Shaking], *, model: Path | None = None, network: bool = True
) -> list[Job]:
    """Return a job for each record, whose summary `study_report` takes."""
    inputs = (building,) if model is None else (building, model)
    versions = (ENGINE_VERSION, _CURVE_VERSION)
    work = partial(_curve_report, plan=plan, network=network, own_model=model is not None, versions=versions)
    folder = study_folder(building) / "records"
    return [
        Job(COMMAND, (*inputs, *shaking.sources), folder / shaking.name, partial(work, shaking=shaking), slow=True)
        for shaking in shakings
    ]


def study_report(building: Path, *, plan: IdaPlan, curves: Sequence[Mapping[str, Any]], plots: bool = True) -> Report:
    """Return the tables, fits and pictures of a study, from the `curve` entry of each record's summary."""
    study = assemble_study(plan, [_restored(curve) for curve in curves])
    runs = [run for curve in study.curves for run in curve.runs]
    methods, endings = Counter(run.method for run in runs), Counter(run.status for run in runs)
    if not endings["finished"] + endings["collapsed"]:
        raise NoAnswerError("No run reached an answer. Try lower --levels, and `simulate` one record to see why.")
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
    tally = (
        f"{len(runs)} runs of {len(study.curves)} records: {methods['surrogate']} by the network, "
        f"{len(runs) - methods['surrogate']} by finite elements; {endings['collapsed']} collapsed."
    )
    if endings["not converged"]:
        tally += f" {endings['not converged']} did not converge, and count neither as collapse nor as survival."
    return Report(summary, files, [tally, *fragility_display(study)])


def _refuse_repeats(shakings: Sequence[Shaking]) -> None:
    """Every record is scaled to every level, so one that is listed twice, at any scale, would count twice."""
    seen: dict[tuple[str, bytes], str] = {}
    for shaking in shakings:
        shape = np.concatenate([motion.acceleration for motion in shaking.components]) / (shaking.pga_g or 1.0)
        key = (shaking.direction, (shape.round(4) + 0.0).tobytes())
        if seen.setdefault(key, shaking.name) != shaking.name:
            raise InputError(f"{seen[key]} and {shaking.name} are one motion, which would count twice. Keep one.")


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
    surrogate = find_surrogate(structure, model)
    if surrogate is None:
        return "No bundled model fits this building."
    surrogate.answer(structure, [])  # loads it, so that the timings count solving alone
    return partial(surrogate.answer, structure)


def _curve_report(
    building: Path,
    *others: Path,
    shaking: Shaking,
    plan: IdaPlan,
    network: bool,
    own_model: bool,
    versions: tuple[int, int],
) -> Report:
    """The versions are part of the job, so that --resume never takes an older release's curve."""
    curve = _trace(building, others[0] if own_model else None, shaking, plan=plan, network=network)
    summary = {
        "method": "+".join(sorted({run.method for run in curve.runs})),
        "solve_seconds": curve.network_seconds + curve.engine_seconds,
        "engine_version": versions[0],
        "curve_version": versions[1],
        "curve": asdict(curve),
    }
    return Report(summary, {"runs.csv": runs_table([curve])})


def _restored(stored: Mapping[str, Any]) -> IdaCurve:
    """Return the curve that a summary holds; JSON's null stands for NaN."""
    runs = [IdaRun(**{**run, **{key: np.array(run[key], dtype=float) for key in _ARRAYS}}) for run in stored["runs"]]
    return IdaCurve(**{**stored, "runs": tuple(runs)})
