"""The time step and the length of an analysis."""

import math

import numpy as np

from structsolve.mechanics.ground.resample import ground_acceleration
from structsolve.model.building_response import Modes
from structsolve.model.errors import InputError
from structsolve.model.motion import Shaking

LONGEST_STEP = 0.01  # s
MOST_STEPS = 2_000_000
_SAMPLES_A_PERIOD = 25
_STEPS_A_PERIOD = 100  # at 5% damping; a resonance is sharper with less, and needs more
_QUIET_PERIODS = 8


def default_step(modes: Modes) -> float:
    """Return the step of a record and its history: 0.01 s, or less for a very stiff building."""
    return _halved(modes, _SAMPLES_A_PERIOD)


def integration_step(modes: Modes, damping: float) -> float:
    """Return the longest step of the integration, at which peak drifts have settled to within 2%."""
    return _halved(modes, _STEPS_A_PERIOD * math.sqrt(0.05 / min(max(damping, 0.005), 0.05)))


def _halved(modes: Modes, count: float) -> float:
    """Halve the longest step until the stiffer direction's main period holds `count` of them."""
    period = min(modes.period_along("x"), modes.period_along("y"))
    return LONGEST_STEP / 2 ** min(max(math.ceil(math.log2(count * LONGEST_STEP / period)), 0), 4)


def quiet_seconds(modes: Modes) -> float:
    """Return how long the ground stays still after a record, so that residual drifts can be read."""
    return float(np.clip(math.ceil(_QUIET_PERIODS * modes.periods[0]), 2, 60))


def analysis_ground(shaking: Shaking, dt: float, quiet: float) -> np.ndarray:
    """Return (steps, 2) ground accelerations in m/s²: the whole record, then `quiet` seconds of rest."""
    if (shaking.duration + quiet) / dt > MOST_STEPS:
        raise InputError(
            f"A run is limited to {MOST_STEPS:,} steps. Give a longer --step or a shorter record."
        )
    return np.pad(ground_acceleration(shaking, dt), ((0, round(quiet / dt)), (0, 0)))
