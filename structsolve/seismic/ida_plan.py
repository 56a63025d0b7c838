"""Choose and check the intensities of an incremental dynamic analysis."""

from collections.abc import Sequence

import numpy as np

from structsolve.mechanics.ground.scaling import intensity_of
from structsolve.model.building import Building
from structsolve.model.building_response import Modes
from structsolve.model.errors import InputError
from structsolve.model.ida import IdaPlan
from structsolve.model.motion import Shaking
from structsolve.model.units import GRAVITY

DRIFTS = (0.005, 0.01, 0.02, 0.04)
MOST_LEVELS = 200
HIGHEST_LEVEL = 30.0

# Round numbers, each about a quarter above the last.
_LADDER = np.outer([0.001, 0.01, 0.1, 1, 10], [1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8]).ravel().round(6)
_FIRST_SHARE = 0.4  # of the smallest limit: leaves room for higher modes and cracking


def plan_ida(
    building: Building,
    modes: Modes,
    shakings: Sequence[Shaking],
    *,
    measure: str = "sa",
    period: float | None = None,
    levels: Sequence[float] = (),
    drifts: Sequence[float] = (),
    stop_drift: float | None = None,
) -> IdaPlan:
    """Return a checked plan.

    Args:
        building: The building.
        modes: Its natural modes.
        shakings: The records.
        measure: `sa` or `pga`.
        period: The period of Sa, s; by default the first along the shaking.
        levels: Intensities, g; by default a ladder from below the smallest drift limit up to collapse.
        drifts: Drift limits, as ratios; by default those of `DRIFTS` that the runs can reach.
        stop_drift: The drift ratio past which a record climbs no further.
    """
    if measure not in ("sa", "pga"):
        raise InputError(f"{measure!r} is not an intensity measure. Use sa or pga.")
    if period is not None and (measure == "pga" or not 0.01 <= period <= 20):
        raise InputError("--period is the period of Sa, from 0.01 to 20 s. Correct it, or leave it out.")
    if len(levels) > MOST_LEVELS or not all(1e-4 <= level <= HIGHEST_LEVEL for level in levels):
        raise InputError(f"Give up to {MOST_LEVELS} --levels, in g, above 0 and up to {HIGHEST_LEVEL:g}.")
    drifts = _checked_drifts(building, drifts, stop_drift)
    axes = "".join(axis for axis in "xy" if any(axis in shaking.direction for shaking in shakings))
    first_period = round(modes.period_along(axes), 2) or 0.01
    sa_period = None if measure == "pga" else period or first_period
    if not levels:
        start = _first_level(building, modes, shakings, sa_period, _FIRST_SHARE * drifts[0])
        rung = max(int(np.searchsorted(_LADDER, min(start, 1.0), side="right")) - 1, 0)
        levels = [level for level in _LADDER[rung:].tolist() if level <= HIGHEST_LEVEL]
    return IdaPlan(tuple(sorted(set(levels))), sa_period, drifts, stop_drift)


def _checked_drifts(building: Building, drifts: Sequence[float], stop: float | None) -> tuple[float, ...]:
    collapse = building.collapse_drift
    for drift in (*drifts, *([] if stop is None else [stop])):
        if not 1e-5 <= drift < collapse:
            raise InputError(
                f"A drift of {100 * drift:g}% is not between 0 and the {100 * collapse:g}% that counts as "
                "collapse. Give ratios (0.02) or percentages (2%)."
            )
    if stop is not None and max(drifts, default=0) > stop:
        raise InputError("--stop-drift is below a drift limit, which no record would reach. Raise it.")
    usual = [drift for drift in DRIFTS if drift < collapse and drift <= (stop or collapse)]
    return tuple(sorted(set(drifts or usual or [stop or collapse / 2])))


def _first_level(
    building: Building, modes: Modes, shakings: Sequence[Shaking], period: float | None, drift: float
) -> float:
    """Return the lowest intensity, g, at which any record's first-mode response reaches a drift."""
    drift_matrix = building.drift_matrix()
    lowest = HIGHEST_LEVEL
    for axis in range(2):
        mode = modes.participation[:, axis].argmax()
        shape, own_period = modes.shapes[:, mode], float(modes.periods[mode])
        excitation = abs(shape[axis::3] @ building.floors.mass)
        drift_per_g = (
            np.abs(drift_matrix @ shape).max() * excitation * GRAVITY * (own_period / (2 * np.pi)) ** 2
        )
        for shaking in shakings:
            if (motion := (shaking.x, shaking.y)[axis]) and (own := intensity_of((motion,), own_period)):
                lowest = min(lowest, intensity_of(shaking.components, period) * drift / (drift_per_g * own))
    return lowest
