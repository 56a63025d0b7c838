"""Decide whether a reading can be trusted, and what to tell the user if it cannot."""

from dataclasses import dataclass

import numpy as np

from structsolve.bridge.vision.evidence import Evidence
from structsolve.bridge.vision.geometry import distance_to_truss, mechanisms
from structsolve.bridge.vision.selection import Graph

LEAST_CONFIDENCE = 0.75
_FEWEST_MEMBERS = 3

_RETAKE = "Photograph the whole bridge from the side, level with it, against a plain background"
_CORRECT = "or correct the draft: edit bridge.yaml, or drag its joints in `structsolve bridge serve`."
NO_TRUSS = f"No truss was found in the picture. {_RETAKE}, or describe it in a bridge file."
CUT_OFF = f"The truss is cut off at the picture's {{}} edge. Step back so that every joint shows, {_CORRECT}"
UNSURE = f"The truss could not be read with confidence. {_RETAKE}, {_CORRECT}"


@dataclass(frozen=True)
class Verdict:
    """A confidence from 0 to 1, and the reason to refuse the reading, if there is one."""

    confidence: float
    refusal: str | None


def judge(graph: Graph, evidence: Evidence, size: tuple[int, int]) -> Verdict:
    """Return the verdict on a truss chosen from the evidence, in a picture of this width and height."""
    if len(graph.members) < _FEWEST_MEMBERS:
        return Verdict(0.0, NO_TRUSS)
    marked = np.concatenate([view.member_pixels(0.4) for view in evidence.views])
    stray = marked[distance_to_truss(graph.joints, graph.members, marked) > 1.6 * evidence.cell]
    explained = 1 - len(stray) / max(1, len(marked))
    loose = mechanisms(graph.joints, graph.members) / len(graph.joints)
    confidence = float(graph.support.mean() * explained * (1 - 0.3 * min(1, loose)))
    if confidence < 0.25:
        return Verdict(confidence, NO_TRUSS)
    for edge, gaps, joint_gaps in zip(
        ("left", "top", "right", "bottom"), _gaps(stray, size), _gaps(graph.joints, size), strict=True
    ):
        if (gaps < 1.5 * evidence.cell).sum() >= len(
            evidence.views
        ) or joint_gaps.min() < 0.1 * evidence.cell:
            return Verdict(confidence, CUT_OFF.format(edge))
    return Verdict(confidence, UNSURE if confidence < LEAST_CONFIDENCE else None)


def _gaps(points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return the distances (4, k) from points to the picture's left, top, right and bottom edge."""
    return np.hstack([points, np.subtract(size, 1) - points]).T
