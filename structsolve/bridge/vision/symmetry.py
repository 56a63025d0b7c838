"""Find a truss's mirror symmetry about midspan, as seen in perspective."""

from itertools import product

import cv2
import numpy as np

from structsolve.bridge.vision.geometry import as_complex
from structsolve.model.truss_picture import transformed

_REACH = 0.015  # of the truss's width: how far a mirrored joint may land from its partner


def find_mirror(joints: np.ndarray, members: np.ndarray) -> np.ndarray | None:
    """Return the homography that swaps the truss's halves, or None if most of it has no mirror image.

    Two pairs of partners fix such a map. One pair is sought at the ends, and every plausible second is tried.
    """
    z = as_complex(joints)
    order, width = np.argsort(z.real), np.ptp(z.real)
    linked = np.zeros((len(z) + 1, len(z) + 1), bool)
    linked[members[:, 0], members[:, 1]] = linked[members[:, 1], members[:, 0]] = True
    best, best_score = None, 0.6 * len(members)
    for left, right in product(order[:2], order[-2:]):
        if left == right:
            continue
        local = (z - z[left]) / (z[right] - z[left])
        x, y = local.real[:, None], local.imag[:, None]
        plausible = (x.T - x > 0.04) & (abs(x + x.T - 1) < 0.45) & (abs(y) > 0.03)
        for i, j in np.argwhere(plausible & (abs(y - y.T) < 0.3 * abs(y + y.T) * (x.T - x) + 0.01)):
            four = joints[[left, i, j, right]].astype(np.float32)
            mirror = cv2.getPerspectiveTransform(four, four[::-1].copy())
            partner = partners(joints, mirror, 1.5 * _REACH * width)
            score = linked[partner[members[:, 0]], partner[members[:, 1]]].sum()
            if score > best_score:
                best, best_score = partner, score
    if best is None or (best >= 0).sum() < 4:
        return None
    fitted = cv2.findHomography(joints[best >= 0], joints[best[best >= 0]])[0]
    return None if fitted is None or not np.isfinite(fitted).all() else fitted


def partners(joints: np.ndarray, mirror: np.ndarray, reach: float | None = None) -> np.ndarray:
    """Return each joint's mirror partner (itself on the axis), or -1 where none lies within reach."""
    with np.errstate(all="ignore"):
        gaps = abs(as_complex(transformed(mirror, joints))[:, None] - as_complex(joints))
    nearest = gaps.argmin(1)
    close = gaps.min(1) < (_REACH * np.ptp(joints[:, 0]) if reach is None else reach)
    return np.where(close & (nearest[nearest] == np.arange(len(joints))), nearest, -1)
