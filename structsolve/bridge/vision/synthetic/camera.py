"""A pinhole camera aimed at a truss, and the labelled picture that it takes."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation


@dataclass(frozen=True)
class Scene:
    """A simulated picture and its truth. With no truss the arrays are empty.

    Attributes:
        image: RGB (height, width, 3).
        joints: The near truss's joints (n, 2), in pixels whose centres are whole numbers.
        members: Joint pairs (m, 2).
        points: The joints' true positions (n, 2), on a span of 1.
        twins: The far truss's joints (n, 2) in pixels; equal to `joints` in a flat drawing.
        focal_length: In pixels.
    """

    image: np.ndarray
    joints: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    members: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), int))
    points: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    twins: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    focal_length: float = 0.0


@dataclass(frozen=True)
class Shot:
    """How to take a picture.

    Attributes:
        size: Width and height in pixels.
        fill: The share of the picture's width or height, whichever is tighter, that the truss takes.
        yaw: Degrees from side-on, about the vertical.
        pitch: Degrees from side-on, positive looking down.
        roll: Degrees about the line of sight.
        distance: From the truss, in spans.
        cropped: Whether the picture is a crop, whose centre need not be the optical axis.
    """

    size: tuple[int, int]
    fill: float = 0.8
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    distance: float = 1.5
    cropped: bool = False


@dataclass(frozen=True)
class Camera:
    """Sees a world with x along the span, y up and z towards the viewer; the near truss is at z = 0."""

    rotation: np.ndarray
    position: np.ndarray
    focal_length: float
    centre: np.ndarray

    def project(self, points: np.ndarray) -> np.ndarray:
        """Return the pixels (..., 2) of points (..., 3), or of points (..., 2) in the near truss's plane."""
        if points.shape[-1] == 2:
            points = np.concatenate([points, np.zeros_like(points[..., :1])], axis=-1)
        local = (points - self.position) @ self.rotation
        return self.centre + self.focal_length * local[..., :2] * [1, -1] / np.maximum(-local[..., 2:], 0.05)


def aim(rng: Generator, shot: Shot, points: np.ndarray) -> Camera:
    """Return a camera that frames the joints (n, 2) as the shot asks."""
    rotation = Rotation.from_euler("YXZ", [shot.yaw, -shot.pitch, shot.roll], degrees=True).as_matrix()
    target = np.append((points.min(0) + points.max(0)) / 2 + rng.normal(0, [0.03, 0.05]), 0)
    position = target + shot.distance * rotation[:, 2]
    seen = Camera(rotation, position, 1.0, np.zeros(2)).project(points)
    size, low, high = np.array(shot.size), seen.min(0), seen.max(0)
    if not shot.cropped:
        return Camera(
            rotation, position, shot.fill * (size / 2 / np.maximum(-low, high)).min(), (size - 1) / 2
        )
    focal_length = shot.fill * (size / (high - low)).min()
    slack = size - focal_length * (high - low)
    return Camera(rotation, position, focal_length, slack * rng.uniform(0.15, 0.85, 2) - focal_length * low)
