"""The rules that a regular truss obeys, and making exact those that hold within the reading's noise.

A rule is a unit row whose product with the flattened joints (n, 2) is zero. Joints are on a span of 1.
"""

from itertools import combinations

import numpy as np

from structsolve.bridge.vision.geometry import as_complex
from structsolve.model.bridge_outline import end_joints

_MIRROR_GATE = 5.0  # standard deviations within which a rule counts as holding
_SQUARE_GATE = 3.2
_SHAPE_GATE = 3.0
_MOST_SNAP = 0.012  # spans: a larger miss is the builder's, however noisy the reading


def made_regular(
    points: np.ndarray, members: np.ndarray, partner: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Return the joints moved so that each rule that plausibly holds is exact.

    Rules are tried from the commonest kind down, and each sharpens the test of the next.

    Args:
        points: The straightened joints (n, 2).
        members: Joint pairs (m, 2).
        partner: Each joint's mirror image, or -1.
        noise: The covariance (2n, 2n) of the flattened joints.
    """
    mirror = mirror_rules(points, partner)
    if len(mirror):  # how well the halves agree shows whether the noise is larger than stated
        noise = noise * np.clip(2 * np.mean((mirror @ points.ravel()) ** 2 / variances(mirror, noise)), 1, 6)
    points, noise = _imposed(mirror, _MIRROR_GATE, points, noise)
    points, noise = _imposed(square_rules(points, members, _MOST_SNAP), _SQUARE_GATE, points, noise)
    return _imposed(_shape_rules(points, members), _SHAPE_GATE, points, noise)[0]


def variances(rules: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Return the variance (k,) of each rule's miss."""
    return ((rules @ noise) * rules).sum(1)


def _imposed(
    rules: np.ndarray, gate: float, points: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Condition the joints and their covariance on the rules that pass the gate, best fitting first."""
    flat = points.ravel()
    for rule in rules[np.argsort(abs(rules @ flat))]:
        gain, miss = noise @ rule, rule @ flat
        variance = rule @ gain
        if variance > 1e-9 and abs(miss) < min(_MOST_SNAP, gate * np.sqrt(variance)):
            flat, noise = flat - gain * miss / variance, noise - np.outer(gain, gain) / variance
    return flat.reshape(-1, 2), noise


def mirror_rules(points: np.ndarray, partner: np.ndarray) -> np.ndarray:
    """Return the rules of symmetry about midspan or, with no symmetry, of level supports."""
    x, y = _coordinates(points)
    pairs = [(i, j) for i, j in enumerate(partner) if i <= j]
    rows = [y[i] - y[j] for i, j in pairs if i != j]
    if len(pairs) > 1:
        axis = np.mean([x[i] + x[j] for i, j in pairs], axis=0)
        rows += [x[i] + x[j] - axis for i, j in pairs]
    left, right = end_joints(points)
    if not pairs and abs(points[left, 1] - points[right, 1]) < 0.15:
        rows.append(y[left] - y[right])
    return _holding(rows, points, np.inf)


def square_rules(points: np.ndarray, members: np.ndarray, tolerance: float) -> np.ndarray:
    """Return the rules of level chords, upright posts and equal panels that hold within the tolerance."""
    (x, y), z = _coordinates(points), as_complex(points)
    run, rise = np.abs(points[members[:, 1]] - points[members[:, 0]]).T
    rows = [y[i] - y[j] for i, j in members[rise < 5 * tolerance * run]]
    rows += [x[i] - x[j] for i, j in members[run < 12 * tolerance * rise]]
    linked = {frozenset(member) for member in members.tolist()}
    for a, joint, b in _corners(members):
        in_line = abs(_turn(z, a, joint, b)) < 0.08
        is_apex = frozenset((a, b)) in linked and abs((z[a] - z[b]).imag) < 2 * tolerance
        if (in_line or is_apex) and abs((z[a] - z[b]).real) > 0.03:
            rows.append(x[a] + x[b] - 2 * x[joint])
    return _holding(rows, points, tolerance)


def _shape_rules(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Return the rules of straight runs, equal neighbours and parabolic chords, linearised at the joints."""
    (x, y), z = _coordinates(points), as_complex(points)
    w = x + 1j * y
    rows, arcs = [], []
    for a, joint, b in _corners(members):
        # The changes of the two members' log lengths and directions are the real and imaginary parts.
        first, second = (w[a] - w[joint]) / (z[a] - z[joint]), (w[b] - w[joint]) / (z[b] - z[joint])
        if abs(_turn(z, a, joint, b)) < 0.08:
            across = (z[b] - z[a]) * 1j
            share = abs(z[joint] - z[a]) / (abs(z[joint] - z[a]) + abs(z[b] - z[joint]))
            rows.append(((w[joint] - (1 - share) * w[a] - share * w[b]) / across).real)
        rows.append(first.real * abs(z[a] - z[joint]) - second.real * abs(z[b] - z[joint]))
        if abs(_turn(z, a, joint, b)) < 0.7 and abs((z[a] + z[b] - 2 * z[joint]).real) < 1e-4:
            arcs.append((a, joint, b) if z[a].real < z[b].real else (b, joint, a))
    rows += [y[a] - 3 * y[b] + 3 * y[c] - y[d] for a, b, c in arcs for *rest, d in arcs if rest == [b, c]]
    return _holding(rows, points, _MOST_SNAP)


def _coordinates(points: np.ndarray) -> np.ndarray:
    """Return the rows (2, n, 2n) that pick each joint's x and its y."""
    return np.eye(points.size).reshape(-1, 2, points.size).transpose(1, 0, 2)


def _corners(members: np.ndarray) -> list[tuple[int, int, int]]:
    """Return each two members that meet, as a far end, the common joint and the other far end."""
    found = []
    for joint in np.unique(members).tolist():
        meeting, end = np.nonzero(members == joint)
        found += [(a, joint, b) for a, b in combinations(members[meeting, 1 - end].tolist(), 2)]
    return found


def _turn(z: np.ndarray, a: int, joint: int, b: int) -> float:
    return float(np.angle((z[a] - z[joint]) / (z[joint] - z[b])))


def _holding(rows: list[np.ndarray], points: np.ndarray, tolerance: float) -> np.ndarray:
    table = np.reshape(rows, (-1, points.size))
    table = table / np.linalg.norm(table, axis=1, keepdims=True)
    return table[abs(table @ points.ravel()) < tolerance]
