"""Fit the mechanics to a class's load tests, so that their workmanship carries over to any shape."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import stdtrit

from structsolve.bridge.as_built import Workmanship, gluing_levels, simulate_builds
from structsolve.bridge.assessment import INTERVAL
from structsolve.bridge.capacity import capacity
from structsolve.model.bridge import Bridge
from structsolve.model.bridge_frame import skeleton_of
from structsolve.model.bridge_results import Estimate
from structsolve.model.units import GRAVITY

FEWEST_TESTS = 5
_SKILLS = list(product((0.0, 0.2, 0.4, 0.6, 0.8, 1.0), (0.25, 0.5, 1.0)))
_BUILDS = 100
_FACTOR_PENALTY = 0.05  # prefers the skill that explains the tests with a factor near 1


@dataclass(frozen=True)
class Calibration:
    """A class's workmanship.

    Attributes:
        gluing: The exponent of `bridge_structure` that fits their tests best.
        joints: Their joints' strength over the strands'.
        load: Tested over calculated load with those two, and its 90% interval for a new bridge.
        mass: Likewise for the mass; None if too few bridges were weighed.
    """

    gluing: float
    joints: float
    load: Estimate
    mass: Estimate | None

    def failure_load(self, bridge: Bridge) -> Estimate:
        """Return the load in N at which a bridge would fail if this class built it."""
        return self.load.times(_median_loads(bridge, [(self.gluing, self.joints)])[0])


def prediction_margin(errors: np.ndarray) -> float:
    """Return the half-width of Student's 90% interval for one more of these held-out errors."""
    return float(stdtrit(len(errors) - 1, INTERVAL[1]) * np.sqrt(np.mean(errors**2)))


def calibrate(
    bridges: Sequence[Bridge], measured: np.ndarray, parents: np.ndarray
) -> tuple[Calibration, np.ndarray]:
    """Fit the workmanship to some tests.

    Args:
        measured: (tests, 2) mass in kg, which may be NaN, and failure load in N.
        parents: Each test's design; tests of one design are left out together.

    Returns:
        The calibration, and (tests, 2) predictions, each from a fit to the other designs.
    """
    masses = np.array([skeleton_of(bridge).mass(bridge) for bridge in bridges])
    loads = np.array([_median_loads(bridge, _SKILLS) for bridge in bridges])
    loads = np.maximum(loads, 0.1 * GRAVITY * masses[:, None])
    load_ratios, mass_ratios = np.log(measured[:, 1:] / loads), np.log(measured[:, 0] / masses)
    weighed = np.isfinite(mass_ratios)
    fits_mass = len(set(parents[weighed])) >= FEWEST_TESTS

    def fit(used: np.ndarray) -> tuple[int, float, float]:
        means = load_ratios[used].mean(axis=0)
        skill = int((load_ratios[used].var(axis=0) + _FACTOR_PENALTY * means**2).argmin())
        return (
            skill,
            math.exp(means[skill]),
            math.exp(mass_ratios[used & weighed].mean()) if fits_mass else 1.0,
        )

    held_out = np.empty_like(measured)
    for parent in np.unique(parents):
        own = parents == parent
        skill, load_factor, mass_factor = fit(~own)
        held_out[own] = np.column_stack([mass_factor * masses[own], load_factor * loads[own, skill]])

    def with_interval(factor: float, errors: np.ndarray) -> Estimate:
        spread = math.exp(prediction_margin(errors))
        return Estimate(factor, factor / spread, factor * spread)

    skill, load_factor, mass_factor = fit(np.ones(len(bridges), dtype=bool))
    mass_errors, load_errors = np.log(measured / held_out).T
    mass = with_interval(mass_factor, mass_errors[weighed]) if fits_mass else None
    return Calibration(*_SKILLS[skill], with_interval(load_factor, load_errors), mass), held_out


def _median_loads(bridge: Bridge, skills: Sequence[tuple[float, float]]) -> list[float]:
    skeleton = skeleton_of(bridge)
    levels = gluing_levels(bridge, skeleton, capacity(bridge, skeleton))
    every = (
        simulate_builds(bridge, skeleton, levels, count=_BUILDS, workmanship=Workmanship((g, g), (j, j)))
        for g, j in skills
    )
    return [float(np.median(builds.loads)) for builds in every]
