"""The printed marker that gives a photo its scale: an ArUco square of known size."""

import cv2
import numpy as np

from structsolve.model.truss_picture import transformed

MARKER_SIDE = 0.08
"""The black square's side in m."""
_DICTIONARY, _IDENTITY = cv2.aruco.DICT_5X5_50, 23
_SQUARENESS = 0.06


def marker_cells() -> np.ndarray:
    """Return which of the marker's 7 × 7 cells are black, top row first."""
    return cv2.aruco.generateImageMarker(cv2.aruco.getPredefinedDictionary(_DICTIONARY), _IDENTITY, 7) == 0


def find_marker(pixels: np.ndarray) -> np.ndarray | None:
    """Return the marker's corners (4, 2) in an RGB picture, if it shows one."""
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(_DICTIONARY), settings)
    corners, identities, _ = detector.detectMarkers(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    ours = [] if identities is None else np.flatnonzero(np.ravel(identities) == _IDENTITY).tolist()
    return corners[ours[0]].reshape(4, 2).astype(float) if ours else None


def span_from_marker(corners: np.ndarray, homography: np.ndarray) -> float | None:
    """Return the span in m, or None if straightening leaves the marker skewed: it is then out of the plane.

    Args:
        corners: The marker's corners in pixels.
        homography: From pixels to the truss's plane, where the span is 1.
    """
    square = transformed(homography, corners)
    sides = np.linalg.norm(square - np.roll(square, 1, axis=0), axis=1)
    lengths = np.append(sides, np.linalg.norm(square[:2] - square[2:], axis=1) / np.sqrt(2))
    return MARKER_SIDE / float(sides.mean()) if np.ptp(lengths) < _SQUARENESS * lengths.mean() else None
