"""The corner pipeline of the spaghetti-bridge paper (section V-B), kept as the baseline.

The paper gives the blur, the threshold, FAST and the two nearest neighbours by Manhattan distance. It
does not give its zones or tolerances: here the zones are upright strips, and each keeps its top and bottom
corner.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import cdist

_WORKING_SIDE = 800
_EDGE_THRESHOLD = 30
_ZONES = 12
_TOLERANCE = 0.04  # of the picture's width: closer corners are one joint


@dataclass(frozen=True)
class CornerTruss:
    """Joints (n, 2) in the picture's pixels, members (m, 2), and the picture at each step, by title."""

    joints: np.ndarray
    members: np.ndarray
    steps: dict[str, np.ndarray]


def corner_truss(pixels: np.ndarray) -> CornerTruss:
    """Run the pipeline on an RGB picture."""
    scale = min(1.0, _WORKING_SIDE / max(pixels.shape))
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    blurred = cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), (5, 5), 0)
    edges = cv2.convertScaleAbs(cv2.Laplacian(blurred, cv2.CV_32F, ksize=3))
    mask = cv2.threshold(edges, _EDGE_THRESHOLD, 255, cv2.THRESH_BINARY)[1]
    # All corners of a binary mask score alike, so suppressing non-maxima would drop neighbours wholesale.
    found = cv2.FastFeatureDetector.create(nonmaxSuppression=False).detect(mask)
    corners = np.array([keypoint.pt for keypoint in found]).reshape(-1, 2)
    joints = _filtered(corners, _TOLERANCE * small.shape[1])
    members = np.zeros((0, 2), int)
    if len(joints) > 2:
        nearest = np.argsort(cdist(joints, joints, "cityblock"), axis=1)[:, 1:3]
        members = np.unique(np.sort([(i, j) for i, two in enumerate(nearest) for j in two]), axis=0)
    steps = {
        "Original": small,
        "Grey and Gaussian blur": blurred,
        "Laplacian of Gaussian": edges,
        "Binary edge mask": mask,
        f"FAST corners: {len(corners)}": _dotted(small, corners, 1),
        f"Filtered corners: {len(joints)}": _dotted(small, joints, 6),
    }
    return CornerTruss((joints + 0.5) / scale - 0.5, members, steps)


def _filtered(corners: np.ndarray, tolerance: float) -> np.ndarray:
    """Keep the highest and the lowest corner of each zone, unless a kept one is within the tolerance."""
    kept: list[np.ndarray] = []
    if len(corners):
        zones = ((corners[:, 0] - corners[:, 0].min()) / (np.ptp(corners[:, 0]) + 1) * _ZONES).astype(int)
        for zone in np.unique(zones):
            inside = corners[zones == zone]
            for corner in inside[[inside[:, 1].argmin(), inside[:, 1].argmax()]]:
                if all(np.abs(corner - other).sum() > tolerance for other in kept):
                    kept.append(corner)
    return np.reshape(kept, (-1, 2))


def _dotted(picture: np.ndarray, points: np.ndarray, radius: int) -> np.ndarray:
    marked = picture.copy()
    for point in points.astype(int).tolist():
        cv2.circle(marked, point, radius, (230, 30, 30), -1)
    return marked
