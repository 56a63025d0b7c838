"""The load that breaks a bridge whose members are straight, of nominal strength and evenly glued."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from structsolve.mechanics.space_frame import Buckling, SpaceFrame, Statics
from structsolve.model.bridge import Bridge
from structsolve.model.bridge_frame import LOAD_CASE, WEIGHT_CASE, Skeleton, bridge_structure
from structsolve.model.bridge_results import Failure

_NEGLIGIBLE = 1e-12


@dataclass(frozen=True, eq=False)
class Capacity:
    """A bridge's limits. Each is a test load in N, carried on top of the bridge's own weight.

    Attributes:
        axial_stress: (2, members) in Pa, from the own weight and from a test load of 1 N.
        bending_stress: (2, members) likewise, at the outer fibre of the worse end.
        breaking: (members,) where each one's worst fibre reaches the strength.
        joints: (members,) where the tension in a fibre at either end reaches the joint's strength.
        buckling: None if it was not looked for, or nothing is in compression.
    """

    frame: SpaceFrame
    statics: Statics
    axial_stress: np.ndarray
    bending_stress: np.ndarray
    breaking: np.ndarray
    joints: np.ndarray
    buckling: Buckling | None

    @property
    def buckling_load(self) -> float:
        return self.buckling.factor if self.buckling else math.inf

    @property
    def failure(self) -> Failure:
        """The least of the limits."""
        broken, pulled_out = int(self.breaking.argmin()), int(self.joints.argmin())
        candidates = [
            Failure(float(self.breaking[broken]), self.breaking_mode(broken), broken),
            Failure(float(self.joints[pulled_out]), "joint", pulled_out),
        ]
        if self.buckling:
            candidates.append(buckling_failure(self.buckling))
        return min(candidates, key=lambda failure: failure.load)

    def breaking_mode(self, member: int) -> str:
        """Name what stresses a member most: `bending`, `tension` or `crushing`."""
        axial = self.axial_stress[LOAD_CASE, member]
        if self.bending_stress[LOAD_CASE, member] > abs(axial):
            return "bending"
        return "tension" if axial > 0 else "crushing"


def buckling_failure(buckling: Buckling) -> Failure:
    """Name a buckling mode by whether members bow between still joints, or the joints move."""
    member = int((buckling.bowing + buckling.swaying).argmax())
    if buckling.bowing.sum() >= buckling.swaying.sum():
        return Failure(buckling.factor, "member buckling", member)
    x, y, z = np.square(buckling.shape[:, :3]).sum(axis=0)
    return Failure(buckling.factor, "sideways buckling" if z > x + y else "in-plane buckling", member)


def capacity(
    bridge: Bridge,
    skeleton: Skeleton,
    *,
    gluing: float = 1.0,
    joint_efficiency: float = 1.0,
    tolerance: float = 1e-7,
    governing_only: bool = False,
) -> Capacity:
    """Analyse a bridge as a rigid-jointed 3D frame.

    Args:
        gluing: From 0 for loose bundles to 1 for solid ones; see `bridge_structure`.
        joint_efficiency: The joints' strength over the strands', if the bridge does not give it.
        tolerance: Of the buckling load, relative.
        governing_only: Skip the search for the buckling load if something breaks before it.
    """
    frame = SpaceFrame(bridge_structure(bridge, skeleton, gluing))
    statics = frame.statics()
    axial = statics.axial / frame.area
    bending = statics.moments.max(axis=2) * frame.radius / frame.inertia
    strand, pull_out = bridge.strand, bridge.glue.joint_strength
    breaking = _load_at(strand.strength, np.abs(axial) + bending)
    joint_strength = joint_efficiency * strand.strength if pull_out is None else pull_out / strand.area
    joints = _load_at(joint_strength, (axial + bending).clip(min=0))

    constant, scaled = statics.axial[WEIGHT_CASE], statics.axial[LOAD_CASE]
    skip = governing_only and frame.is_stable(constant + min(breaking.min(), joints.min()) * scaled)
    buckling = None if skip else frame.buckling(constant, scaled, tolerance=tolerance)
    return Capacity(frame, statics, axial, bending, breaking, joints, buckling)


def _load_at(strength: float, stress: np.ndarray) -> np.ndarray:
    """Return the test load that brings each member's stress, own weight included, to the strength."""
    return (strength - stress[WEIGHT_CASE]).clip(min=0) / stress[LOAD_CASE].clip(min=_NEGLIGIBLE)
