"""Undo the perspective: find the camera that makes the truss regular.

Trusses are mostly symmetric, with level chords, upright posts and equal panels, and the cross members to the
far truss point along the plane's normal. Each such rule that nearly holds helps to fix the camera; a robust
loss lets the others go.
"""

from itertools import combinations

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from structsolve.bridge.vision.geometry import as_complex
from structsolve.bridge.vision.selection import Graph
from structsolve.bridge.vision.symmetry import find_mirror, partners
from structsolve.model.bridge_outline import end_joints
from structsolve.model.truss_picture import Picture, transformed

# Each round of the fit: how nearly a rule must hold to be tried, and the noise of a joint, both in spans.
_ROUNDS = ((0.0, 0.004), (0.02, 0.002), (0.008, 0.0012))
_TWIN_NOISE = 0.006
_SNAP = 0.005  # a rule that holds this closely, in spans, is made exact
_USUAL_FOCAL_LENGTH = 1.0  # diagonals
_CAMERA_SHAPES = np.array([4 / 3, 3 / 2, 16 / 9])


def straighten(graph: Graph, picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """Return the joints (n, 2) seen square-on with y up and a span of 1, and the homography from pixels."""
    fit = _CameraFit(graph, picture)
    mirror = find_mirror(graph.joints, graph.members)
    partner = np.full(len(graph.joints), -1) if mirror is None else partners(graph.joints, mirror)
    camera = fit.expected
    # A drawing with no symmetry to show a slant is taken as it is, so that no near miss bends it.
    fixed = not fit.solid and (partner < 0).mean() > 0.2
    for tolerance, noise in _ROUNDS:
        rules = _rules(transformed(fit.homography(camera), graph.joints), graph.members, partner, tolerance)
        if not fixed:
            settings = {"x_scale": 0.1, "max_nfev": 30, "ftol": 1e-4}
            camera = least_squares(fit.residuals, camera, args=(rules / noise,), **settings).x
    homography = fit.homography(camera)
    points = transformed(homography, graph.joints)
    held = rules[abs(rules @ points.ravel()) < _SNAP]
    if len(held):
        points = points - (np.linalg.pinv(held, 1e-6) @ (held @ points.ravel())).reshape(-1, 2)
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


def _rules(points: np.ndarray, members: np.ndarray, partner: np.ndarray, tolerance: float) -> np.ndarray:
    """Return unit rows (k, 2n) whose products with the flattened joints are zero in a regular truss.

    Symmetry is always among them; the other rules only if they hold within the tolerance, in spans.
    """
    x, y = np.eye(points.size).reshape(-1, 2, points.size).transpose(1, 0, 2)
    pairs = [(i, j) for i, j in enumerate(partner) if i <= j]
    rows = [y[i] - y[j] for i, j in pairs if i != j]
    rows += [
        x[i] + x[j] - np.mean([x[a] + x[b] for a, b in pairs], axis=0) for i, j in pairs if len(pairs) > 1
    ]
    z = as_complex(points)
    if not pairs:
        left, right = end_joints(points)
        rows += [y[left] - y[right]] if abs(z[left].imag - z[right].imag) < 0.15 else []

    run, rise = np.abs(points[members[:, 1]] - points[members[:, 0]]).T
    level, upright = members[rise < 2.5 * tolerance * run], members[run < 6 * tolerance * rise]
    guesses = [y[i] - y[j] for i, j in level] + [x[i] - x[j] for i, j in upright]
    linked = {frozenset(member) for member in members.tolist()}
    for joint in range(len(points)):
        meeting, end = np.nonzero(members == joint)
        for a, b in combinations(members[meeting, 1 - end], 2):
            in_line = abs(np.angle((z[a] - z[joint]) / (z[joint] - z[b]))) < 0.08
            is_apex = frozenset((a, b)) in linked and abs((z[a] - z[b]).imag) < 2 * tolerance
            if (in_line or is_apex) and abs((z[a] - z[b]).real) > 0.03:
                guesses.append(x[a] + x[b] - 2 * x[joint])  # equal panels, or an isosceles triangle
    rows += [row for row in guesses if abs(row @ points.ravel()) < tolerance * np.linalg.norm(row)]
    table = np.reshape(rows, (-1, points.size))
    return table / np.linalg.norm(table, axis=1, keepdims=True)
