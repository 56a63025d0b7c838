"""Undo the perspective: find the camera that makes the truss regular.

Trusses are mostly symmetric, with level chords, upright posts and equal panels, and the cross members to the
far truss point along the plane's normal. Each such rule that nearly holds helps to fix the camera; a robust
loss lets the others go.
"""

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from structsolve.bridge.vision.regularity import (
    made_regular,
    mirror_rules,
    square_rules,
    variances,
)
from structsolve.bridge.vision.selection import Graph
from structsolve.bridge.vision.symmetry import find_mirror, partners
from structsolve.model.bridge_outline import end_joints
from structsolve.model.truss_picture import Picture, transformed

# Each round of the fit: how nearly a rule must hold to be tried, and the slack that it has, both in spans.
_ROUNDS = ((0.0, 0.003), (0.02, 0.0015), (0.008, 0.0003))
_TWIN_NOISE = 0.01
_LEAST_NOISE = 0.0005  # spans: no joint is known better
_USUAL_FOCAL_LENGTH = 0.8  # diagonals: between a phone's main lens and its 2x zoom
_CAMERA_SHAPES = np.array([4 / 3, 3 / 2, 16 / 9])


def straighten(graph: Graph, covariance: np.ndarray, picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """Return the joints (n, 2) seen square-on with y up and a span of 1, and the homography from pixels.

    Args:
        graph: The truss in the picture.
        covariance: Of each joint's position (n, 2, 2), in pixels squared.
        picture: For its size and its lens.
    """
    fit = _CameraFit(graph, picture)
    mirror = find_mirror(graph.joints, graph.members)
    partner = np.full(len(graph.joints), -1) if mirror is None else partners(graph.joints, mirror)
    noise = block_diag(*(covariance * [[1, -1], [-1, 1]] / fit.width**2 + _LEAST_NOISE**2 * np.eye(2)))
    camera = fit.expected
    # A drawing with no symmetry to show a slant is taken as it is, so that no near miss bends it.
    fixed = not fit.solid and (partner < 0).mean() > 0.2
    for tolerance, slack in () if fixed else _ROUNDS:
        points = transformed(fit.homography(camera), graph.joints)
        rules = np.vstack([mirror_rules(points, partner), square_rules(points, graph.members, tolerance)])
        scaled = rules / np.sqrt(slack**2 + variances(rules, noise))[:, None]
        camera = least_squares(fit.residuals, camera, args=(scaled,), x_scale=0.1, max_nfev=30, ftol=1e-4).x
    homography = fit.homography(camera)
    points = made_regular(transformed(homography, graph.joints), graph.members, partner, noise)
    unit = to_unit_span(points)
    return transformed(unit, points).round(9), unit @ homography


def to_unit_span(points: np.ndarray) -> np.ndarray:
    """Return the homography that puts the left support at the origin and the right one at x = 1."""
    left, right = points[list(end_joints(points))]
    return np.array([[1, 0, -left[0]], [0, 1, -left[1]], [0, 0, max(right[0] - left[0], 1e-9)]])


class _CameraFit:
    """A camera is yaw, pitch, roll, the log of its focal length, and its optical centre's offset."""

    def __init__(self, graph: Graph, picture: Picture) -> None:
        self.joints = graph.joints
        size = np.array(picture.pixels.shape[1::-1])
        self.diagonal, self.centre = float(np.hypot(*size)), (size - 1) / 2
        self.width = np.ptp(graph.joints[:, 0])
        seen = np.isfinite(graph.twins[:, 0])
        self.near, self.twins = graph.joints[seen], graph.twins[seen]
        self.solid = seen.any() and np.abs(self.twins).mean() > 0.004 * self.width
        uncropped = abs(size.max() / size.min() / _CAMERA_SHAPES - 1).min() < 0.005
        self.expected = np.array([0, 0, 0, np.log(picture.focal_length or _USUAL_FOCAL_LENGTH), 0, 0])
        tilt, offset = 0.3 if self.solid else 0.04, 0.005 if uncropped else 0.08
        self.spread = np.array(
            [tilt, tilt, 0.2, 0.03 if picture.focal_length and uncropped else 0.5, offset, offset]
        )

    def _rays(self, camera: np.ndarray) -> np.ndarray:
        """Return the matrix from pixels to rays in the truss's axes, z pointing away from the camera."""
        x, y = self.centre + camera[4:] * self.diagonal
        to_camera = np.array([[1, 0, -x], [0, -1, y], [0, 0, self.diagonal * np.exp(camera[3].clip(-3, 5))]])
        return Rotation.from_euler("YXZ", camera[:3]).as_matrix() @ to_camera

    def homography(self, camera: np.ndarray) -> np.ndarray:
        rays = self._rays(camera)
        return np.diag([1, 1, np.ptp(transformed(rays, self.joints)[:, 0])]) @ rays

    def residuals(self, camera: np.ndarray, rules: np.ndarray) -> np.ndarray:
        points = transformed(self.homography(camera), self.joints)
        # Foreshortening the truss to a line must not count as making it regular.
        height = np.ptp(points[:, 1]) / (np.ptp(self.joints[:, 1]) / self.width + 1e-9)
        misfits = [_robust(rules @ (points / [1, min(1, height)]).ravel(), 2)]
        if self.solid:
            # The far truss is the near one, shrunk towards the vanishing point of the plane's normal.
            rays = self._rays(camera)
            near = transformed(rays, self.near)
            shifts = transformed(rays, self.near + self.twins) - near
            shrink = -np.linalg.norm(shifts) / np.linalg.norm(near)
            scale = np.ptp(transformed(rays, self.joints)[:, 0]) * _TWIN_NOISE * np.sqrt(len(near) / 4)
            misfits.append(_robust((shifts - shrink * near).ravel() / scale, 4))
        return np.concatenate([*misfits, _robust((camera - self.expected) / self.spread, 3)])


def _robust(misfit: np.ndarray, knee: float) -> np.ndarray:
    """Return residuals whose squares are Cauchy's loss."""
    return np.sign(misfit) * knee * np.sqrt(np.log1p((misfit / knee) ** 2))
