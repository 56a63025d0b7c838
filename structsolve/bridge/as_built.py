"""Simulated builds of a bridge: strand scatter, crooked members and imperfect gluing.

docs/bridges.md says what each assumption rests on.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from structsolve.bridge.capacity import Capacity, buckling_failure, capacity
from structsolve.model.bridge import Bridge
from structsolve.model.bridge_frame import LOAD_CASE, Skeleton
from structsolve.model.units import GRAVITY


class Workmanship(NamedTuple):
    """The ranges from which each build draws, uniformly.

    Attributes:
        gluing: The exponent of `bridge_structure`: 0 loose, 1 solid.
        joints: The joints' strength over the strands'.
        glue: The mass of glue over the planned mass.
    """

    gluing: tuple[float, float]
    joints: tuple[float, float]
    glue: tuple[float, float] = (0.5, 1.5)


WORKMANSHIP = {
    "unknown": Workmanship(gluing=(0.0, 1.0), joints=(0.3, 1.0)),
    "careful": Workmanship(gluing=(0.8, 1.0), joints=(0.7, 1.0)),
    "loose": Workmanship(gluing=(0.0, 0.2), joints=(0.3, 0.6)),
}

# Standard deviations of logarithms. The first three are shared by all members of a build.
PACKET_STIFFNESS = 0.12
PACKET_STRENGTH = 0.08
PACKET_MASS = 0.04
STRAND_STRENGTH = 0.08
JOINT_STRENGTH = 0.10
BOW = 1 / 300
"""The standard deviation of a member's bow, over its length."""

_GLUING_LEVELS = (0.0, 0.5, 1.0)
_TOLERANCE = 5e-3


@dataclass(frozen=True, eq=False)
class Builds:
    """One value for each simulated build: kg, N, the mode's name and the index of the member at fault."""

    masses: np.ndarray
    loads: np.ndarray
    modes: np.ndarray
    members: np.ndarray


class _Draws(NamedTuple):
    """Uniform and normal numbers for whole builds, (3, builds), and normal ones (3, builds, members)."""

    uniform: np.ndarray
    packet: np.ndarray
    member: np.ndarray


@lru_cache(maxsize=8)
def _draws(count: int, members: int, seed: int) -> _Draws:
    random = np.random.default_rng(seed)
    # One draw in each of `count` equal strata steadies the quantiles.
    strata = random.permuted(np.tile(np.arange(count), (3, 1)), axis=1)
    uniform = (strata + random.random((3, count))) / count
    packet = random.standard_normal((3, count))
    return _Draws(uniform, packet, random.standard_normal((3, count, members), dtype=np.float32))


def gluing_levels(bridge: Bridge, skeleton: Skeleton, ideal: Capacity) -> list[Capacity]:
    """Return the bridge's limits with loose, half-glued and solid bundles. The last is `ideal`."""
    if skeleton.counts(bridge).max() == 1:
        return [ideal] * len(_GLUING_LEVELS)
    looser = [capacity(bridge, skeleton, gluing=level, tolerance=_TOLERANCE) for level in _GLUING_LEVELS[:-1]]
    return [*looser, ideal]


def simulate_builds(
    bridge: Bridge,
    skeleton: Skeleton,
    levels: Sequence[Capacity],
    *,
    count: int,
    seed: int = 0,
    workmanship: Workmanship | None = None,
) -> Builds:
    """Weigh and break `count` random builds. None counts as stronger than the ideal bridge.

    Args:
        levels: From `gluing_levels`. A build's limits are interpolated between them.
        workmanship: In place of the bridge's own.
    """
    skill = workmanship or WORKMANSHIP[bridge.glue.workmanship]
    draws = _draws(count, len(skeleton.lengths), seed)
    gluing, efficiency, glue = (
        low + (high - low) * u for (low, high), u in zip(skill, draws.uniform, strict=True)
    )
    stiffness, strength, heaviness = np.exp(
        draws.packet.T * (PACKET_STIFFNESS, PACKET_STRENGTH, PACKET_MASS)
    ).T
    strand_mass = float(skeleton.strand_masses(bridge).sum())
    glue_mass = bridge.glue.mass_on(strand_mass) * (glue if bridge.glue.mass is None else 1.0)

    weights = np.stack([np.interp(gluing, _GLUING_LEVELS, unit) for unit in np.eye(len(levels))], axis=1)
    own_weight = GRAVITY * strand_mass

    def blend(values: Sequence[np.ndarray], offset: float = 0.0) -> np.ndarray:
        """Interpolate as a power law. The offset admits a limit that the own weight uses up."""
        return (np.exp(weights @ np.log(np.array(values) + offset)) - offset).clip(min=1e-12)

    highest = 1e6 * max(levels[-1].failure.load, own_weight)
    buckling = blend([np.array([min(level.buckling_load, highest)]) for level in levels], own_weight)
    buckling *= stiffness[:, None]
    # A bundle averages the scatter of its strands.
    scatter = STRAND_STRENGTH / np.sqrt(skeleton.counts(bridge))
    force = levels[-1].statics.axial[LOAD_CASE]
    modulus = blend([level.frame.inertia / level.frame.radius for level in levels])
    euler = blend([level.frame.euler_loads for level in levels]) * stiffness[:, None]
    straight = blend([level.breaking for level in levels], own_weight)
    breaking = _bowed_limit(
        straight=straight,
        strength=strength[:, None] * np.exp(scatter * draws.member[0]),
        bow_stress=np.abs(force * BOW * skeleton.lengths * draws.member[1])
        / (modulus * bridge.strand.strength),
        # Rigid joints hold a member until the frame buckles, if that is later than its Euler load.
        softening=np.minimum(-force / euler, 1 / buckling),
    )
    joints = blend([level.joints for level in levels], own_weight) * np.exp(JOINT_STRENGTH * draws.member[2])
    if bridge.glue.joint_strength is None:
        joints *= efficiency[:, None]

    limits = np.stack([breaking.min(axis=1), joints.min(axis=1), buckling[:, 0]])
    modes, members = _causes(
        levels, weights.argmax(axis=1), limits, breaking.argmin(axis=1), joints.argmin(axis=1)
    )
    # A strut that loses most of its strength to its bow has buckled, to anyone watching.
    weakest = np.arange(count), members
    modes[(modes == "crushing") & (breaking[weakest] < 0.6 * straight[weakest])] = "member buckling"
    loads = limits.min(axis=0).clip(max=levels[-1].failure.load)
    return Builds(strand_mass * heaviness + glue_mass, np.where(loads < 1e-9, 0.0, loads), modes, members)


def _bowed_limit(
    *, straight: np.ndarray, strength: np.ndarray, bow_stress: np.ndarray, softening: np.ndarray
) -> np.ndarray:
    """Solve Perry's equation, P/straight + P·bow_stress/(1 − P·softening) = strength, for the load P.

    Stresses are over the nominal strength. `softening` is negative in tension, which straightens a bow.
    """
    middle = 1 / straight + bow_stress + strength * softening
    root = np.sqrt((middle**2 - 4 * softening * strength / straight).clip(min=0))
    return 2 * strength / (middle + root).clip(min=1e-300)


def _causes(
    levels: Sequence[Capacity],
    nearest: np.ndarray,
    limits: np.ndarray,
    broken: np.ndarray,
    pulled: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Name each build's mode and member, from the level of gluing nearest to its own."""
    # Some bowed member always breaks just short of the frame's buckling load, which is the real cause.
    cause = (limits * np.array([[1.0], [1.0], [0.8]])).argmin(axis=0)
    modes = np.full(len(cause), "joint", dtype=object)
    members = np.where(cause == 0, broken, pulled)
    for index, level in enumerate(levels):
        for member in np.unique(broken[(nearest == index) & (cause == 0)]):
            modes[(nearest == index) & (cause == 0) & (broken == member)] = level.breaking_mode(member)
        if level.buckling:
            buckled = (nearest == index) & (cause == 2)
            _, modes[buckled], members[buckled] = buckling_failure(level.buckling)
    return modes, members
