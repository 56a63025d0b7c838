"""All that mechanics says of one bridge: mass, forces, the ideal load and the as-built load."""

from __future__ import annotations

from collections import Counter

import numpy as np

from structsolve.bridge.as_built import gluing_levels, simulate_builds
from structsolve.bridge.capacity import Capacity, buckling_failure, capacity
from structsolve.model.bridge import Bridge
from structsolve.model.bridge_frame import LOAD_CASE, WEIGHT_CASE, skeleton_of
from structsolve.model.bridge_results import Assessment, Estimate

BUILDS = 1000
INTERVAL = (0.05, 0.95)


def assess(bridge: Bridge, *, seed: int = 0, rough: bool = False) -> Assessment:
    """Analyse a bridge that has no unknowns. One that cannot carry itself has an ideal load of 0.

    Args:
        seed: Of the simulated builds.
        rough: In half the time, with the ideal load to 1% and a quarter of the builds.
    """
    skeleton = skeleton_of(bridge)
    ideal = capacity(bridge, skeleton, tolerance=1e-2 if rough else 1e-6)
    total = BUILDS // 4 if rough else BUILDS
    builds = simulate_builds(bridge, skeleton, gluing_levels(bridge, skeleton, ideal), count=total, seed=seed)
    failure, statics = ideal.failure, ideal.statics

    def at_failure(by_case: np.ndarray) -> np.ndarray:
        return by_case[WEIGHT_CASE] + failure.load * by_case[LOAD_CASE]

    # A member and its twin in the far truss count as one.
    owners = skeleton.owners[builds.members]
    culprits = np.where(owners < len(bridge.strands), owners, builds.members)
    return Assessment(
        bridge=bridge,
        skeleton=skeleton,
        strand_mass=float(skeleton.strand_masses(bridge).sum()),
        mass=Estimate(skeleton.mass(bridge), *np.quantile(builds.masses, INTERVAL).tolist()),
        ideal=failure,
        buckling_load=ideal.buckling_load,
        as_built=Estimate(*np.quantile(builds.loads, (0.5, *INTERVAL)).tolist()),
        as_built_modes={mode: count / total for mode, count in Counter(builds.modes).most_common()},
        as_built_member=int(np.bincount(culprits).argmax()),
        deflection=-float(at_failure(statics.displacements)[:, 1] @ skeleton.shares),
        axial=at_failure(statics.axial),
        moment=at_failure(statics.moments).max(axis=1),
        stress=at_failure(np.abs(ideal.axial_stress) + ideal.bending_stress),
        utilisation=_utilisation(ideal),
    )


def _utilisation(ideal: Capacity) -> np.ndarray:
    """Return the failure load over each member's own limit.

    The frame's buckling load counts for the member that leads the mode, and for the others in proportion
    to their compression over their Euler load.
    """
    limits = np.minimum(ideal.breaking, ideal.joints)
    if ideal.buckling:
        leader = buckling_failure(ideal.buckling).member
        nearness = (-ideal.statics.axial[LOAD_CASE] / ideal.frame.euler_loads).clip(min=1e-300)
        nearness[leader] = nearness.max()
        limits = np.minimum(limits, ideal.buckling.factor / (nearness / nearness.max()).clip(min=1e-12))
    load = ideal.failure.load
    return np.divide(load, limits, out=np.ones_like(limits), where=limits > load)
