"""Compare a reading with the truth."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from structsolve.model.truss_picture import TrussReading

_REACH = 0.025  # of the truss's width: a joint this near a true one matches it


@dataclass(frozen=True)
class Score:
    """How well a reading matches.

    Attributes:
        f1: The harmonic mean of precision and recall over members. A member matches when both its joints do.
        length_error: The largest relative error of a member's length, at equal span; infinite unless `f1`
            is 1 and the true shape is known.
    """

    f1: float
    length_error: float


def score(
    reading: TrussReading, joints: np.ndarray, members: np.ndarray, points: np.ndarray | None = None
) -> Score:
    """Score a reading against true joints (n, 2) in pixels, members (m, 2) and `Scene.points`."""
    gaps = cdist(reading.joints, joints) / (_REACH * np.ptp(joints[:, 0]))
    found, true = linear_sum_assignment(np.minimum(gaps, 1.001))
    match = np.full(len(reading.joints), -1)
    match[found] = np.where(gaps[found, true] <= 1, true, -1)
    pairs = match[reading.members]
    hits = {frozenset(pair) for pair in pairs.tolist()} & {frozenset(pair) for pair in members.tolist()}
    f1 = 2 * len(hits) / (len(pairs) + len(members))
    if f1 < 1 or points is None:
        return Score(f1, np.inf)
    read, real = (
        np.linalg.norm(np.diff(ends, axis=1), axis=2)
        for ends in (reading.points[reading.members], points[pairs])
    )
    return Score(f1, float(abs(read / real - 1).max()))
