"""Which shakings a model learns from, is validated on and is tested on, and how strong each is.

Strength is set by the peak drift of the linear building, so the same recipe suits any building.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from structsolve.mechanics.ground.generator import generate_motion
from structsolve.mechanics.ground.resample import resample
from structsolve.mechanics.nonlinear.clock import analysis_ground
from structsolve.model.motion import GRAVITY, Motion, Shaking
from structsolve.seismic.cases import Run
from structsolve.seismic.modal import ModalModel

# Linear peak drift at evenly spaced ranks. Most of what there is to learn lies past yield.
_LEARNING_DRIFTS = (0.0001, 0.0008, 0.002, 0.0035, 0.0055, 0.008, 0.011, 0.015, 0.02, 0.032)
_TEST_DRIFTS = (0.001, 0.004, 0.0095, 0.02)
_LEARNING_PGA, _TEST_PGA = 3.5, 2.5  # g: a weak, sharp record is not scaled beyond all reason
_PERIODS_A_RUN, _SHORTEST, _LONGEST = 11, 12.0, 40.0
_FADE = 1.0  # s
_ACROSS = 0.85  # a test's second component, over the first, in PGA
_GOLDEN = (5**0.5 - 1) / 2


def hold_out(earthquakes: Sequence[str], share: float) -> set[str]:
    """Return whole earthquakes that make up about `share` of the entries, and never all of them.

    The choice follows a hash of the names, so neither the order nor the seed changes it.
    """
    names = sorted(set(earthquakes), key=lambda name: hashlib.sha256(f"held {name}".encode()).digest())
    held: set[str] = set()
    count, wanted = 0, share * len(earthquakes)
    for name in names[:-1]:
        size = earthquakes.count(name)
        if count + size <= 1.2 * wanted:
            held.add(name)
            count += size
    return held or set(sorted(names, key=earthquakes.count)[: len(names) > 1])


def generated(seed: int, part: int, numbers: range, seconds: float | None) -> list[Motion]:
    """Return simulated motions. Each `part` (training, validation, test) has a series of its own."""
    return [generate_motion(3 * seed + part + 1000, index, max_duration=seconds) for index in numbers]


def run_seconds(linear: ModalModel) -> float:
    """Return the length of a training run. Many short runs teach more than a few long ones."""
    return float(np.clip(round(_PERIODS_A_RUN * linear.system.periods.max()), _SHORTEST, _LONGEST))


def learning_runs(
    linear: ModalModel, motions: Sequence[Motion], count: int, seconds: float, first: int = 0
) -> list[Run]:
    """Return runs from barely felt to near collapse: along x, along y, and half of them along both.

    Motions are used in turn, cut to their strongest `seconds`. Asking for more runs keeps the first ones,
    so the cache still serves. `first` skips that many.
    """
    steps, runs = round(seconds / linear.dt), []
    for index in range(first, first + count):
        motion, other = motions[index % len(motions)], motions[index // 2 % len(motions) - (index == 0)]
        axis, both = (index + index // len(motions)) % 2, index % 4 in (1, 2)
        ground = np.zeros((steps, 2))
        ground[:, axis] = _strongest(motion, linear.dt, steps)
        ground *= _rounded(1 / linear.peak_drift(ground))
        if both:
            across = np.zeros((steps, 2))
            across[:, 1 - axis] = _strongest(other, linear.dt, steps)
            ground += across * _rounded((0.3 + 0.7 * (index * 2**0.5 % 1)) / linear.peak_drift(across))
        # The two ends of the range come first; then the golden ratio fills it evenly at any count.
        rank = (1, 1, 0)[index] if index < 3 else index * _GOLDEN % 1
        ground = _scaled(linear, ground, _between(_LEARNING_DRIFTS, rank), _LEARNING_PGA)
        runs.append(Run(f"{motion.name}-{index}", motion.earthquake, ground, rough=True))
    return runs


def validation_runs(linear: ModalModel, motions: Sequence[Motion], count: int, seconds: float) -> list[Run]:
    """Return runs that span the range which the model will answer for, from as many earthquakes as may be.

    The two strongest go to the sharpest motion and the smoothest, which set the limits of PGA and of drift.
    """

    def sharpness(motion: Motion) -> float:
        samples = resample(motion, linear.dt).acceleration
        return motion.pga / linear.peak_drift(np.column_stack([samples, samples]))

    motions = in_turn(motions)
    ends = dict.fromkeys([max(motions, key=sharpness), min(motions, key=sharpness)])
    return learning_runs(linear, [*ends, *(m for m in motions if m not in ends)], count, 1.5 * seconds)


def in_turn(motions: Sequence[Motion]) -> list[Motion]:
    """Order motions so that every earthquake has its first one before any has its second."""
    taken: Counter[str] = Counter()
    turns = []
    for motion in motions:
        taken[motion.earthquake] += 1
        turns.append(taken[motion.earthquake])
    return [motions[index] for index in np.argsort(turns, kind="stable")]


def ladder(
    linear: ModalModel, motions: Sequence[Motion], quiet: float, rungs: range | None = None
) -> list[Run]:
    """Return a test run for each whole record, from light shaking to well past yield.

    In turn they act along x, along y, and along x with the next record of the same earthquake along y. The
    scaling has no regard to any network. The first few runs already span the earthquakes and the range.

    Args:
        rungs: Takes these runs alone. Past the last record, the ladder goes on from the first.
    """
    runs, ordered = [], in_turn(motions)
    for index in range(len(motions)) if rungs is None else rungs:
        motion = ordered[index % len(ordered)]
        kin = [other for other in motions if other.earthquake == motion.earthquake]
        x, y = ((motion, None), (None, motion), (motion, kin[(kin.index(motion) + 1) % len(kin)]))[index % 3]
        if x and y:
            y = y.scaled(_ACROSS * x.pga / y.pga)
        ground = analysis_ground(Shaking(motion.name, x, y), linear.dt, quiet)
        drift = _between(_TEST_DRIFTS, (0.5 + index * _GOLDEN) % 1)
        runs.append(Run(motion.name, motion.earthquake, _scaled(linear, ground, drift, _TEST_PGA)))
    return runs


def _between(levels: Sequence[float], rank: float) -> float:
    return float(np.exp(np.interp(rank, np.linspace(0, 1, len(levels)), np.log(levels))))


def _rounded(factor: float) -> float:
    """Keep three digits, so that round-off in the linear model does not change a run and miss the cache."""
    return float(f"{factor:.3g}")


def _scaled(linear: ModalModel, ground: np.ndarray, drift: float, most_pga: float) -> np.ndarray:
    return ground * _rounded(
        min(drift / linear.peak_drift(ground), most_pga * GRAVITY / np.abs(ground).max())
    )


def _strongest(motion: Motion, dt: float, steps: int) -> np.ndarray:
    """Return the stretch with the most energy, faded at both ends and followed by free vibration."""
    samples = resample(motion, dt).acceleration
    if len(samples) > steps:
        kept = int(0.88 * steps)
        energy = np.cumsum(samples**2)
        start = int((energy[kept:] - energy[:-kept]).argmax())
        edge = np.minimum(np.arange(kept), np.arange(kept)[::-1]) * dt / _FADE
        samples = samples[start : start + kept] * np.sin(np.pi / 2 * np.minimum(edge, 1)) ** 2
    return np.pad(samples, (0, steps - len(samples)))
