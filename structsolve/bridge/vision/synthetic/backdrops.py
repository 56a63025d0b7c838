"""Cluttered rooms to stand a bridge in: furniture, screens, cables, shelves, tiles and loose sticks."""

import cv2
import numpy as np
from numpy.random import Generator

from structsolve.bridge.vision.synthetic.canvas import (
    fill,
    log_uniform,
    ring,
    room_colour,
    stroke,
    textured,
    write,
)

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def room(rng: Generator, size: tuple[int, int], things: int) -> np.ndarray:
    """Return an RGB picture (width, height = size) of a wall, a table and so many things."""
    width, height = size
    image = np.empty((height, width, 3), np.uint8)
    fill(image, _SQUARE * 2 * max(size), room_colour(rng))
    scatter(rng, image, things // 2)
    if rng.random() < 0.8:
        edge = height * (rng.uniform(0.2, 0.85) + rng.normal(0, 0.05, 2))
        fill(image, [(0, edge[0]), (width, edge[1]), (width, height), (0, height)], room_colour(rng))
    image = textured(rng, image, log_uniform(rng, 0.03, 0.7))
    if rng.random() < 0.5:
        image[...] = cv2.GaussianBlur(image, (0, 0), log_uniform(rng, 0.001, 0.004) * width)
    scatter(rng, image, things - things // 2)
    return textured(rng, image, log_uniform(rng, 0.02, 0.3))


def scatter(rng: Generator, image: np.ndarray, things: int, largest: float = 0.3) -> None:
    """Draw things on the image, up to `largest` of its width in half-size."""
    size = np.array(image.shape[1::-1])
    for _ in range(things):
        centre, colour = rng.random(2) * size, room_colour(rng)
        half = size[0] * np.array([log_uniform(rng, 0.008, largest), log_uniform(rng, 0.008, largest)])
        angle = rng.normal(0, 0.06) if rng.random() < 0.65 else rng.uniform(0, np.pi)
        axes = half[:, None] * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        thin = size[0] * log_uniform(rng, 0.001, 0.012)
        kind = rng.random()
        if kind < 0.3:
            corners = centre + _SQUARE @ axes
            fill(
                image,
                corners + axes[0] * rng.normal(0, 0.2) + rng.normal(0, thin, 2),
                colour * rng.uniform(0.3, 0.9),
            )
            fill(image, corners, colour)
            if rng.random() < 0.3:
                stroke(image, corners, room_colour(rng), thin, closed=True)
        elif kind < 0.45:
            fill(image, centre + ring((0, 0), 1, 18) @ axes, colour * 0.7)
            fill(image, centre + ring((0.08, -0.08), 0.85, 18) @ axes, colour)
        elif kind < 0.55:
            for _ in range(8):
                blob = ring(
                    centre + rng.normal(0, 0.4, 2) @ axes, half.min() * rng.uniform(0.1, 0.6, 2), 7, angle
                )
                fill(image, blob, colour * rng.uniform(0.4, 1.2))
        elif kind < 0.72:
            ends = centre + np.outer([-1, 1], axes[np.argmax(half)] * rng.uniform(1, 2))
            stroke(image, ends, colour * 0.6, thin * 1.4)
            stroke(image, ends - thin * 0.2, colour, thin)
        elif kind < 0.8:
            t = np.linspace(0, 1, 16)[:, None]
            a, b, c, d = centre + rng.normal(0, half.max(), (4, 2))
            stroke(
                image, (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d, colour, thin / 2
            )
        elif kind < 0.93:
            steps = np.linspace(-1, 1, rng.integers(3, 14))[:, None, None]
            for along, across in (axes, axes[::-1])[: rng.integers(1, 3)]:
                stroke(image, centre + 1.5 * (steps * along + np.outer([-1, 1], across)), colour, thin / 2)
        else:
            for _ in range(rng.integers(1, 8)):
                write(rng, image, centre + rng.uniform(-1, 1, 2) @ axes, 6 + 3 * thin, colour, angle)
