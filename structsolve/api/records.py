"""Load, scale, analyse and generate ground motions."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from structsolve.batch.job import Job, failed_job
from structsolve.inputs.records import RecordOptions, read_folder, read_shakings
from structsolve.inputs.records.channel import STEPS
from structsolve.inputs.records.fema import names_fema
from structsolve.inputs.records.file import RecordFile
from structsolve.inputs.records.folder import record_files, split_motions
from structsolve.inputs.records.shakings import DIRECTIONS, shaking_of
from structsolve.inputs.records.suite import MOST_RECORDS, is_suite, read_suite
from structsolve.inputs.records.text import RecordText
from structsolve.mechanics.ground.generator import generate_motion, generate_pair
from structsolve.mechanics.ground.intensity import analyse_motion
from structsolve.mechanics.ground.resample import resample
from structsolve.mechanics.ground.scaling import scale_factor, scale_shaking
from structsolve.mechanics.ground.spectrum import PERIODS
from structsolve.model.errors import InputError
from structsolve.model.motion import LARGEST_PGA, Motion, MotionAnalysis, Scaling, Shaking
from structsolve.model.report import Progress, Report
from structsolve.report.csv_table import csv_bytes
from structsolve.report.record_at2 import at2_bytes
from structsolve.report.record_tables import (
    channel_summary,
    history_table,
    measure_columns,
    measures_display,
    record_tables,
)

_NO_OPTIONS, _UNSCALED = RecordOptions(), Scaling()
_MOST_RESAMPLED = 2_000_000
_MOST_SHOWN = 30


def load_shakings(
    sources: Iterable[Path | str],
    options: RecordOptions = _NO_OPTIONS,
    direction: str = "x",
    scaling: Scaling = _UNSCALED,
    first_period: float | None = None,
) -> list[Shaking]:
    """Return the scaled runs of some record arguments, under names that differ.

    Args:
        sources: Record files, suites, folders, `fema-p695[:SET][:normalized]` or `generated:COUNT[:SEED]`.
        options: What the files do not say.
        direction: `x`, `y` or `xy`.
        scaling: The target. A PGA or Sa holds after a suite's own scales, and a factor multiplies them.
        first_period: The building's first period, s, at which Sa is taken by default.
    """
    shakings, taken = [], set()
    for source in sources:
        for shaking in _read(source, options, direction):
            scaled = scale_shaking(shaking, scaling, first_period)
            if round(scaled.pga_g, 9) > LARGEST_PGA:
                problem = (
                    f"Scaling takes {shaking.name} to {scaled.pga_g:.3g} g. Scale it less, or leave it out."
                )
                raise InputError(problem, file=source)
            names = (scaled.name + (f"-{number}" if number > 1 else "") for number in itertools.count(1))
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
            shakings.append(replace(scaled, name=name))
    return shakings


def load_motions(
    source: Path | str, options: RecordOptions = _NO_OPTIONS, split: str | None = None
) -> list[Motion]:
    """Return the motions of a folder, a suite or a named set, or of its `train` or `test` split."""
    if not is_named_set(source):
        return read_folder(source, options, split)
    motions = [shaking.components[0] for shaking in _read(source, options, "x")]
    return motions if split is None else split_motions(motions, split)


def is_named_set(source: Path | str) -> bool:
    """Return whether a record argument names a set of records instead of a file."""
    return (names_fema(str(source)) or str(source).lower().startswith("generated:")) and not Path(
        source
    ).exists()


def _read(source: Path | str, options: RecordOptions, direction: str) -> list[Shaking]:
    direction = direction.lower()
    if not is_named_set(source) or names_fema(str(source)) or direction not in DIRECTIONS:
        return read_shakings(source, options, direction)
    match = re.fullmatch(r"generated:(\d{1,9})(?::(\d{1,18}))?", str(source).lower())
    if not match or not 0 < int(match[1]) <= MOST_RECORDS:
        raise InputError(
            f"Write generated:COUNT or generated:COUNT:SEED, with 1 to {MOST_RECORDS:,} records.", file=source
        )
    seed = int(match[2] or 0)
    records = (
        generate_pair(seed, index) if direction == "xy" else (generate_motion(seed, index),)
        for index in range(int(match[1]))
    )
    return [shaking_of(motions[0].name, motions, direction) for motions in records]


def record_jobs(sources: Iterable[Path], **choices: Any) -> list[Job]:
    """Return a job for each file, suite or named set, and for each file of a folder.

    The `choices` are those of `record_report`.
    """
    command, work = "seismic record", partial(record_report, **choices)
    jobs = {}
    for source in sources:
        if is_named_set(source):
            jobs[source] = Job(command, (), Path(source.name.replace(":", "-")), partial(work, str(source)))
            continue
        try:
            for path in record_files(source) if source.is_dir() else [source]:
                listed = _listed_by(path)
                jobs[path] = Job(command, (path, *listed), Path(path.stem), work, local=bool(listed))
        except InputError as error:
            jobs[source] = failed_job(command, (source,), Path(source.stem), error)
    return list(jobs.values())


def _listed_by(path: Path) -> list[Path]:
    """Return the records of a suite, on which its results depend. A fault is left to the file's own job."""
    try:
        entries = read_suite(path) if path.is_file() and is_suite(RecordText.read(path)) else []
    except InputError:
        return []
    return list(dict.fromkeys(file for entry in entries for file in entry.files.values()))


def record_report(
    source: Path | str,
    *_listed: Path,
    options: RecordOptions = _NO_OPTIONS,
    scaling: Scaling = _UNSCALED,
    damping: float = 0.05,
    step: float | None = None,
    plots: bool = True,
) -> Report:
    """Return the histories, spectra and intensity measures of a record file, a suite or a named set.

    Args:
        source: The record argument.
        options: What the files do not say.
        scaling: The target. All channels of a file share one factor, found from its horizontal ones.
        damping: The spectrum's ratio to critical.
        step: A time step to resample to, s.
        plots: Whether to draw pictures.
    """
    if not 0 <= damping < 1:
        raise InputError(f"--damping {damping:g} is out of range. Give a ratio below 1, such as 0.05 for 5%.")
    summary: dict[str, Any] = {
        "method": "exact response to piecewise-linear acceleration",
        "damping": damping,
    }
    text = None if is_named_set(source) or Path(source).is_dir() else RecordText.read(Path(source))
    if text is None or is_suite(text):
        runs = load_shakings([source], options, "x", scaling)
        motions = [replace(_resampled(m, step), channel=m.name) for run in runs for m in run.components]
        summary |= {"format": "suite", "scale": [run.scale for run in runs for _ in run.components]}
    else:
        record = RecordFile(text, options)
        motions = [_resampled(motion, step) for motion in record.motions()]
        factor = scale_factor(_scaled_by(motions, scaling), scaling)
        motions = [motion.scaled(factor) for motion in motions]
        summary |= {"format": record.format, "scale": factor}

    periods = np.union1d(PERIODS, [scaling.period]) if scaling.period else PERIODS
    analyses = [analyse_motion(motion, damping, periods) for motion in motions]
    names = [motion.channel for motion in motions]
    files = record_tables(analyses, names)
    for number, analysis in enumerate(analyses, start=1):
        files[f"history{f'_{number}' * (len(analyses) > 1)}.csv"] = history_table(analysis)
    if plots:
        files |= _plots(analyses, names, Path(source).name)
    summary["channels"] = [channel_summary(analysis) for analysis in analyses]
    display = measures_display(analyses, names) if len(names) <= _MOST_SHOWN else f"{len(names)} channels."
    return Report(summary, files, [display])


def _scaled_by(motions: list[Motion], scaling: Scaling) -> tuple[Motion, ...]:
    horizontal = tuple(motion for motion in motions if not motion.vertical) or tuple(motions)
    if scaling.sa and len(horizontal) > 2:
        raise InputError("--sa scales one channel or a horizontal pair. Choose them, as in --channel 1,2.")
    return horizontal


def _resampled(motion: Motion, step: float | None) -> Motion:
    if step is None:
        return motion
    shortest, longest = max(STEPS[0], motion.duration / _MOST_RESAMPLED), STEPS[1]
    if not shortest <= step <= longest:
        raise InputError(f"--resample {step:g} is out of range. Give {shortest:.2g} to {longest:g} s.")
    return resample(motion, step)


def _plots(analyses: Sequence[MotionAnalysis], names: Sequence[str], title: str) -> dict[str, bytes]:
    from structsolve.report.record_plots import MOST_HISTORIES, history_plot, spectrum_plot

    files = {"spectrum.png": spectrum_plot(analyses, names, title)}
    if len(analyses) <= MOST_HISTORIES:
        files["history.png"] = history_plot(analyses, names, title)
    return files


def generate_report(
    *,
    count: int,
    seed: int = 0,
    scaling: Scaling = _UNSCALED,
    max_duration: float | None = None,
    pulse: bool | None = None,
    plots: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Return `count` simulated AT2 records and their index. The options are `generate_motion`'s."""
    files, analyses = {}, []
    for index in range(count):
        motion = generate_motion(seed, index, max_duration=max_duration, pulse=pulse)
        motion = motion.scaled(scale_factor((motion,), scaling))
        files[f"{motion.name}.AT2"] = at2_bytes(motion, "SIMULATED BY STRUCTSOLVE, NOT A RECORDED EARTHQUAKE")
        analyses.append(analyse_motion(motion))
        if progress:
            progress(index + 1, count)
    names, kinds = [a.motion.name for a in analyses], [a.motion.channel for a in analyses]
    files["index.csv"] = csv_bytes(
        {"file": list(files), "sequence": names, "kind": kinds, **measure_columns(analyses)}
    )
    if plots:
        files |= _plots(analyses, names, "Simulated motions")
    pulses = kinds.count("pulse")
    summary = {"method": "stochastic simulation", "seed": seed, "count": count, "pulses": pulses}
    return Report(summary, files, [f"{count} simulated records, {pulses} of them with a pulse."])
