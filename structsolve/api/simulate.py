"""Nonlinear time histories, and the report of any history, from an engine or from the network."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from structsolve.api.records import load_shakings
from structsolve.batch.job import Job, failed_job
from structsolve.inputs.building_file import load_building
from structsolve.inputs.records import RecordOptions
from structsolve.mechanics.ground.scaling import scaling_suffix
from structsolve.mechanics.nonlinear import ENGINE_VERSION
from structsolve.mechanics.nonlinear.linear import natural_modes
from structsolve.mechanics.nonlinear.solver import Solver
from structsolve.model.building import building_of
from structsolve.model.building_response import Peaks, Response, storey_peaks
from structsolve.model.errors import InputError, NoAnswerError, StructsolveError, quoted, suggestion
from structsolve.model.motion import Scaling, Shaking
from structsolve.model.report import Progress, Report
from structsolve.model.structure import Structure
from structsolve.model.units import GRAVITY
from structsolve.report.building_tables import history_tables, joint_files, peak_display, peak_table
from structsolve.report.folder import file_hash

COMMAND = "seismic simulate"
ENGINES = ("builtin", "opensees")

_STEPS = (1e-5, 0.02)  # s
_MOST_JOINT_BYTES = 640e6
_NO_OPTIONS, _UNSCALED = RecordOptions(), Scaling()


@dataclass(frozen=True)
class Simulation:
    """How to run a record, and what to keep.

    Attributes:
        step: For the record, the integration and the results alike, s; by default it suits the building.
        joints: The names of joints for `joints.csv`.
        all_joints: Whether to keep every joint's history.
        version: Part of a job, so that --resume never takes an older engine's results.
    """

    engine: str = "builtin"
    step: float | None = None
    joints: tuple[str, ...] = ()
    all_joints: bool = True
    plots: bool = True
    version: int = ENGINE_VERSION

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise InputError(f"There is no engine {quoted(self.engine)}. {suggestion(self.engine, ENGINES)}")
        if self.step is not None and not _STEPS[0] <= self.step <= _STEPS[1]:
            raise InputError(f"--step {self.step:g} is out of range. Give {_STEPS[0]:g} to {_STEPS[1]:g} s.")
        if self.joints and not self.all_joints:
            raise InputError("--joint and --no-joints exclude each other. Give one.")

    def solver(self, structure: Structure) -> Solver:
        if self.engine == "opensees":
            from structsolve.mechanics.nonlinear.opensees import OpenSeesEngine

            return OpenSeesEngine(structure)
        from structsolve.mechanics.nonlinear.engine import Engine

        return Engine(structure)

    def check_size(self, seconds: float, dt: float, joints: int) -> None:
        """Refuse a history whose joints would not fit in memory."""
        size = seconds / dt * joints * 24
        if self.all_joints and size > _MOST_JOINT_BYTES:
            raise InputError(
                f"The joints' histories would take {size / 1e6:,.0f} MB, over the limit of "
                f"{_MOST_JOINT_BYTES / 1e6:.0f}. Add --no-joints, or give a longer --step."
            )

    def run(self, solver: Solver, shaking: Shaking, progress: Progress | None = None) -> Response:
        self.check_size(
            shaking.duration + solver.quiet, self.step or solver.dt, len(solver.system.mesh.names)
        )
        return solver.run(shaking, self.step, self.all_joints, progress)


def simulate(
    building: Structure | Path | str,
    record: Shaking | Path | str,
    *,
    direction: str = "x",
    scaling: Scaling = _UNSCALED,
    options: RecordOptions = _NO_OPTIONS,
    engine: str = "builtin",
    step: float | None = None,
    joints: bool = False,
) -> Response:
    """Return a building's finished history under one record, and write nothing.

    Args:
        record: A record file, or a `Shaking`, which is taken as it is.
        joints: Whether to keep every joint's history, for `Response.joints()`.

    Raises:
        NoAnswerError: The building collapsed, or the analysis did not converge.
    """
    structure = building if isinstance(building, Structure) else load_building(building)
    settings = Simulation(engine, step, all_joints=joints)
    if not isinstance(record, Shaking):
        shakings = load_shakings(
            [record], options, direction, scaling, sa_period(structure, scaling, direction)
        )
        if len(shakings) != 1:
            raise InputError(
                "This holds several runs. Simulate each of `load_shakings` in turn.", file=record
            )
        record = shakings[0]
    response = settings.run(settings.solver(structure), record)
    if response.status != "finished":
        raise NoAnswerError(_failure(structure, response))
    return response


def run_folder(building: Path, command: str, shaking: Shaking) -> Path:
    """Return where a run's results go, below the output folder."""
    return Path(building.stem, command, shaking.name)


def plan_runs(
    command: str,
    building: Path,
    records: Iterable[Path],
    options: RecordOptions = _NO_OPTIONS,
    direction: str = "x",
    scaling: Scaling = _UNSCALED,
) -> list[Shaking | Job]:
    """Return each run's shaking, or a job that fails for a record that cannot be read or scaled.

    Args:
        command: `simulate` or `predict`.
    """
    runs: list[Shaking | Job] = []
    period = None
    for record in dict.fromkeys(records):
        try:
            if scaling.sa and not period:
                period = sa_period(load_building(building), scaling, direction)
            runs += load_shakings([record], options, direction, scaling, period)
        except StructsolveError as error:
            folder = Path(building.stem, command, f"{record.stem}-{direction}{scaling_suffix(scaling)}")
            runs.append(failed_job(f"seismic {command}", (building, record), folder, error))
    return runs


def sa_period(structure: Structure, scaling: Scaling, direction: str) -> float | None:
    """Return the first period along the shaking, rounded as `ida` rounds it."""
    if not scaling.sa or direction.lower() not in ("x", "y", "xy"):
        return None
    return round(natural_modes(structure).period_along(direction.lower()), 2) or 0.01


def simulation_job(
    building: Path, shaking: Shaking, settings: Simulation, progress: Progress | None = None
) -> Job:
    """Return the job of one run."""
    work = partial(simulation_report, shaking=shaking, settings=settings, progress=progress)
    return Job(
        COMMAND, (building, *shaking.sources), run_folder(building, "simulate", shaking), work, slow=True
    )


@lru_cache(maxsize=1)
def _prepared(path: Path, _hash: str | None, settings: Simulation) -> tuple[Structure, Solver]:
    """Read a building and apply its gravity once in each process, however many records follow."""
    structure = load_building(path)
    joint_numbers(structure, settings.joints)
    try:
        return structure, settings.solver(structure)
    except NoAnswerError as error:
        error.file = str(path)
        raise


def simulation_report(
    building: Path, *_sources: Path, shaking: Shaking, settings: Simulation, progress: Progress | None = None
) -> Report:
    """Run one record, and return its report."""
    structure, solver = _prepared(building, file_hash(building), settings)
    response = settings.run(solver, shaking, progress)
    keep = {"plots": settings.plots, "all_joints": settings.all_joints}
    report = response_report(structure, shaking, response, joints=settings.joints, **keep)
    model = {"periods": solver.linear.modes.periods[:3], "rayleigh": solver.linear.rayleigh}
    return replace(report, summary={**report.summary, **model, "engine_version": settings.version})


def joint_numbers(structure: Structure, names: Sequence[str]) -> list[int]:
    """Return the indices of joints, and refuse a name that the building lacks."""
    numbers = {name: number for number, name in enumerate(structure.nodes.names)}
    for name in names:
        if name not in numbers:
            raise InputError(f"The building has no joint {quoted(name)}. {suggestion(name, numbers)}")
    return [numbers[name] for name in names]


def response_report(
    structure: Structure,
    shaking: Shaking,
    response: Response,
    *,
    plots: bool = True,
    joints: Sequence[str] = (),
    all_joints: bool = True,
) -> Report:
    """Return the tables, pictures and summary of a history.

    Args:
        joints: The names of joints for `joints.csv`.
        all_joints: Whether to write `joints.npz`.

    Raises:
        NoAnswerError: The history is unfinished. Its report holds it under names that begin `partial_`.
    """
    peaks, finished = storey_peaks(building_of(structure), response), response.status == "finished"
    files = history_tables(structure, response)
    if plots and len(response.floors) > 1:
        from structsolve.report.response_plots import response_plots

        ending = "" if finished else f": {response.status} at {response.time[-1]:.2f} s"
        files |= response_plots(structure, response, peaks, f"{structure.title}, {shaking.name}{ending}")
    summary = {
        "method": response.method,
        "ending": response.status,
        "end_time": response.time[-1],
        "record": shaking.name,
        "direction": shaking.direction,
        "scale": shaking.scale,
        "pga_g": shaking.pga_g,
        "dt": response.dt,
        "substeps": response.substeps,
        "halvings": response.halvings,
        "solve_seconds": response.solve_seconds,
    }
    if not finished:
        drafts = {f"partial_{name}": content for name, content in files.items()}
        raise NoAnswerError(_failure(structure, response), report=Report(summary, drafts))
    files["peaks.csv"] = peak_table(structure.units, peaks)
    if response.joints and (all_joints or joints):
        files |= joint_files(structure, response.time, response.joints(), joint_numbers(structure, joints))
    summary |= _headlines(structure, peaks)
    line = (
        f"{shaking.name}, PGA {shaking.pga_g:.3g} g: peak drift {summary['peak_drift']:.2%} in storey "
        f"{summary['peak_drift_storey']}, base shear {summary['peak_shear_over_weight']:.1%} of the weight."
    )
    return Report(summary, files, [line, peak_display(peaks)])


def _headlines(structure: Structure, peaks: Peaks) -> dict[str, Any]:
    units, weight = structure.units, building_of(structure).floors.mass.sum() * GRAVITY
    return {
        "peak_drift": peaks.drift.max(),
        "peak_drift_storey": int(peaks.drift.max(axis=1).argmax()) + 1,
        "residual_drift": peaks.residual.max(),
        "peak_acceleration_g": peaks.acceleration.max() / GRAVITY,
        "peak_roof_displacement": peaks.displacement[-1].max() / units.metres,
        "peak_base_shear": peaks.shear[0].max() / units.newtons,
        "peak_shear_over_weight": peaks.shear[0].max() / weight,
        "units": {"length": units.length, "force": units.force},
    }


def _failure(structure: Structure, response: Response) -> str:
    """Say how an unfinished history ended."""
    building = building_of(structure)
    drifts = storey_peaks(building, response).drift.max(axis=1)
    when, reached = (
        f"{response.time[-1]:.2f} s",
        f"storey {np.argmax(drifts) + 1} reached a drift of {drifts.max():.1%}",
    )
    if response.status == "not converged":
        return (
            f"The analysis did not converge at {when}, even in 1/256 of a step; by then {reached}. "
            "This is not a collapse. Try a smaller --step or the other --engine, and look for very short or "
            "weak members."
        )
    cause = reached if drifts.max() >= building.collapse_drift else "a joint lost its vertical support"
    return f"The building collapsed at {when}: {cause}. There is no finished history at this intensity."
