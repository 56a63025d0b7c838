"""Plane geometry of joints (n, 2) and members (m, 2)."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def as_complex(points: np.ndarray) -> np.ndarray:
    """Return points (..., 2) as x + iy."""
    return points[..., 0] + 1j * points[..., 1]


def member_axes(joints: np.ndarray, members: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's (k, 2) place in each member's axes, both (m, k).

    Returns:
        The share of the member's length from its first joint, and the signed distance across it.
    """
    start, end = as_complex(joints[members]).T[..., None]
    local = (as_complex(points) - start) / (end - start)
    return local.real, local.imag * abs(end - start)


def distance_to_truss(joints: np.ndarray, members: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the distance from each point (k, 2) to the nearest member."""
    share, across = member_axes(joints, members, points)
    lengths = abs(np.diff(as_complex(joints[members])))
    return np.hypot((share - share.clip(0, 1)) * lengths, across).min(0, initial=np.inf)


def crossings(joints: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Return whether each two members (m, m) cross away from their ends."""
    across = member_axes(joints, members, joints)[1]
    straddles = across[:, members[:, 0]] * across[:, members[:, 1]] < -1e-6
    return straddles & straddles.T


def largest_part(count: int, members: np.ndarray) -> np.ndarray:
    """Return which members (m,) belong to the connected part that has the most."""
    if not len(members):
        return np.zeros(0, bool)
    labels = connected_components(coo_array((np.ones(len(members)), members.T), (count, count)), False)[1]
    parts = labels[members[:, 0]]
    return parts == np.bincount(parts).argmax()


def mechanisms(joints: np.ndarray, members: np.ndarray) -> int:
    """Return in how many ways the truss could fold if its joints were pins."""
    rigidity = np.zeros((len(members), len(joints), 2))
    along = joints[members[:, 1]] - joints[members[:, 0]]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    rows = np.arange(len(members))
    rigidity[rows, members[:, 0]], rigidity[rows, members[:, 1]] = -along, along
    return 2 * len(joints) - 3 - int(np.linalg.matrix_rank(rigidity.reshape(len(members), -1), 0.02))
