"""Member axes."""

import numpy as np


def plane_rotation(cosine: np.ndarray, sine: np.ndarray) -> np.ndarray:
    """Return (..., 3, 3) matrices that take global (x, y, rz) into axes turned counter-clockwise."""
    rotation = np.zeros((*np.shape(cosine), 3, 3))
    rotation[..., 0, 0] = rotation[..., 1, 1] = cosine
    rotation[..., 0, 1] = sine
    rotation[..., 1, 0] = -sine
    rotation[..., 2, 2] = 1.0
    return rotation


def space_axes(chords: np.ndarray, up: tuple[float, float, float] = (0.0, 0.0, 1.0)) -> np.ndarray:
    """Return (m, 3, 3) matrices whose rows are each member's x, y and z axes in global terms.

    x runs along the chord, and z lies as near to `up` as it can. A member along `up` has its y along
    global x.
    """
    along = chords / np.linalg.norm(chords, axis=1, keepdims=True)
    across = np.cross(up, along)
    across[np.linalg.norm(across, axis=1) < 1e-9] = (1.0, 0.0, 0.0)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return np.stack([along, across, np.cross(along, across)], axis=1)
