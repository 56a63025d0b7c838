"""A decoded picture, and the truss read from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike

from structsolve.model.bridge_outline import end_joints


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright picture.

    Attributes:
        pixels: RGB bytes (rows, columns, 3); a large file is reduced.
        size: The upright file's own width and height in pixels.
        focal_length: In units of the picture's diagonal, if the camera recorded it.
    """

    pixels: np.ndarray
    size: tuple[int, int]
    focal_length: float | None = None

    @property
    def to_file(self) -> np.ndarray:
        """The homography from `pixels` to the file's own pixels; centres are whole numbers in both."""
        x, y = np.divide(self.size, self.pixels.shape[1::-1])
        return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class TrussReading:
    """The near truss of a bridge, as far as a picture shows it.

    Attributes:
        picture: RGB bytes (rows, columns, 3), upright and perhaps reduced.
        size: The upright file's own width and height in pixels.
        joints: Shape (n, 2) in the file's pixels, x right and y down, ordered from left to right.
        members: Shape (m, 2), joint indices.
        points: The joints straightened, shape (n, 2): x along the span, y up, the span 1.
        homography: Shape (3, 3), from the file's pixels to those straightened units.
        member_confidence: Shape (m,), from 0 to 1.
        confidence: In the truss as a whole, from 0 to 1.
        method: `network` or `corners`.
        span: In m, if the picture shows the printed marker.
        refusal: Why the reading is only a draft, with advice; None if it is accepted.
        warnings: What to check in an accepted reading.
        steps: The `corners` method's intermediate pictures, by title.
    """

    picture: np.ndarray
    size: tuple[int, int]
    joints: np.ndarray
    members: np.ndarray
    points: np.ndarray
    homography: np.ndarray
    member_confidence: np.ndarray
    confidence: float
    method: str = "network"
    span: float | None = None
    refusal: str | None = None
    warnings: tuple[str, ...] = ()
    steps: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        """The joints' names: A to Z, then A2 to Z2, and so on."""
        rounds = (divmod(index, 26) for index in range(len(self.joints)))
        return tuple(ascii_uppercase[letter] + (str(lap + 1) if lap else "") for lap, letter in rounds)

    @property
    def supports(self) -> tuple[int, ...]:
        """The joints at the two ends; none in an empty reading."""
        return end_joints(self.points)

    def straighten(self, pixels: ArrayLike) -> np.ndarray:
        """Return the straightened positions of the file's pixels (k, 2)."""
        return transformed(self.homography, pixels)


DOUBTFUL = 0.5
"""A member whose confidence is lower is pointed out to the user."""


def transformed(homography: np.ndarray, points: ArrayLike) -> np.ndarray:
    """Return points (..., 2) mapped by a homography (3, 3)."""
    mapped = np.asarray(points, float) @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / mapped[..., 2:]
