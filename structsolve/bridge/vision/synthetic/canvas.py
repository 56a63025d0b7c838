"""Sub-pixel drawing, random colours and textures, shared by the renderers."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

_SHIFT = 4
_WORDS = (  # noqa: SIM905
    "A B C D E F G H J K L 1 2 3 4 5 6 7 8 9 10 12 15 P W Ax Ay R1 F2 m3 J4 L/2 45° 60° 0.0 12.5 -8.31 "
    "90mm 135 2m 1.5m 20cm 10kN 250N 14.14kN 4in (T) (C) 0.707P -1.50W Load Span Truss Figure Bridge x y"
).split()


def fixed(points: ArrayLike) -> np.ndarray:
    """Return pixel coordinates in the fixed-point form that OpenCV draws with."""
    return (np.asarray(points).clip(-2e4, 2e4) * (1 << _SHIFT)).round().astype(np.int32)


def stroke(
    image: np.ndarray, points: ArrayLike, colour: ArrayLike, width: float, *, closed: bool = False
) -> None:
    """Draw one polyline (k, 2) or many (n, k, 2)."""
    lines = fixed(points)
    lines = lines.reshape(-1, *lines.shape[-2:])
    cv2.polylines(image, list(lines), closed, _ink(colour), max(1, round(width)), cv2.LINE_8, _SHIFT)


def fill(image: np.ndarray, points: ArrayLike, colour: ArrayLike) -> None:
    """Fill a convex polygon (k, 2)."""
    cv2.fillConvexPoly(image, fixed(points), _ink(colour), cv2.LINE_8, _SHIFT)


def fill_many(
    image: np.ndarray, polygons: np.ndarray, colours: np.ndarray, outline: ArrayLike | None = None
) -> None:
    """Fill convex polygons (n, k, 2) in order, each with its colour (n, 3) and perhaps an outline."""
    edge = None if outline is None else _ink(outline)
    for polygon, colour in zip(fixed(polygons), colours.tolist(), strict=True):
        cv2.fillConvexPoly(image, polygon, colour, cv2.LINE_8, _SHIFT)
        if edge is not None:
            cv2.polylines(image, [polygon], True, edge, 1, cv2.LINE_8, _SHIFT)


def _ink(colour: ArrayLike) -> list[float]:
    return np.asarray(colour, float).tolist()


def ring(centre: ArrayLike, radius: ArrayLike, sides: int = 14, turn: float = 0.0) -> np.ndarray:
    """Return the corners of a regular polygon or, with two radii, an ellipse."""
    angles = turn + np.arange(sides) * (2 * np.pi / sides)
    return np.asarray(centre) + np.asarray(radius) * np.column_stack([np.cos(angles), np.sin(angles)])


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """Return a number whose logarithm is uniform."""
    return low * (high / low) ** rng.random()


def room_colour(rng: Generator) -> np.ndarray:
    """Return an RGB colour of an indoor scene: mostly greys and browns, some vivid."""
    kind = rng.random()
    if kind < 0.5:
        return np.clip(rng.uniform(10, 250) + rng.normal(0, 7, 3), 0, 255)
    if kind < 0.75:
        return rng.uniform(60, 240) * np.array([1, 0.8, 0.55]) ** rng.uniform(0.3, 1.6)
    return rng.uniform(0, 255, 3)


@cache
def _noise(kind: int) -> np.ndarray:
    """Return one of a few tiles of fractal noise around 128, some streaked like wood."""
    rng = np.random.default_rng(kind)
    total = np.zeros((512, 512), np.float32)
    streak, slope = (1, 1, 8, 16)[kind % 4], rng.uniform(0, 0.8)
    for cells in (4, 8, 16, 32, 64, 128, 256):
        octave = rng.standard_normal((cells, max(2, cells // streak)), np.float32)
        total += (
            np.asarray(cv2.resize(octave, (512, 512), interpolation=cv2.INTER_CUBIC), np.float32)
            / cells**slope
        )
    tile = np.clip(128 + 40 * total / total.std(), 0, 255).astype(np.uint8)
    return cv2.cvtColor(tile.T.copy() if kind % 5 == 0 else tile, cv2.COLOR_GRAY2RGB)


def textured(rng: Generator, image: np.ndarray, strength: float, *, smooth: bool = False) -> np.ndarray:
    """Return the image times a noise whose standard deviation is about 0.3 * strength."""
    tile = _noise(int(rng.integers(24)))
    side = int(rng.integers(200, 500))
    x, y = rng.integers(512 - side, size=2)
    patch = tile[y : y + side, x : x + side]
    if smooth:
        patch = patch[:: side // 3, :: side // 4]
    patch = cv2.convertScaleAbs(patch, alpha=strength, beta=128 * (1 - strength))
    return cv2.multiply(image, cv2.resize(patch, image.shape[1::-1]), scale=1 / 128)


@cache
def _word(index: int, font: int) -> np.ndarray:
    fonts = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_SCRIPT_SIMPLEX)
    sprite = np.zeros((48, 220), np.uint8)
    cv2.putText(sprite, _WORDS[index], (4, 34), fonts[font], 1.0, (255,), 1 + font % 2)
    x, y, width, height = cv2.boundingRect(sprite)
    return sprite[y : y + height, x : x + width]


def write(
    rng: Generator,
    image: np.ndarray,
    centre: np.ndarray,
    size: float,
    colour: ArrayLike,
    angle: float = 0.0,
    box: ArrayLike | None = None,
    *,
    short: bool = False,
) -> None:
    """Write a random label, `size` pixels tall and turned by `angle` radians, perhaps on a box."""
    sprite = _word(int(rng.integers(23 if short else len(_WORDS))), int(rng.integers(3)))
    half = np.array(sprite.shape[::-1]) / 2
    turn = size / 22 * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    corners = centre + ((half + 6) * [(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ turn.T
    if box is not None:
        fill(image, corners, box)
        if rng.random() < 0.6:
            stroke(image, corners, colour, 1, closed=True)
    low = np.maximum(corners.min(0), 0).astype(int)
    high = np.minimum(corners.max(0), image.shape[1::-1]).astype(int)
    if (high > low).all():
        place = np.column_stack([turn, centre - low - turn @ half])
        image[low[1] : high[1], low[0] : high[0]][
            cv2.warpAffine(sprite, place, (high - low).tolist()) > 90
        ] = colour
