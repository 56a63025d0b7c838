"""Compose whole pictures: a truss or none, its surroundings, and a camera's flaws."""

from dataclasses import replace
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from structsolve.bridge.vision.synthetic.backdrops import room, scatter
from structsolve.bridge.vision.synthetic.camera import Scene, Shot, aim
from structsolve.bridge.vision.synthetic.canvas import log_uniform, stroke, textured, write
from structsolve.bridge.vision.synthetic.drawings import blank_sheet, draw
from structsolve.bridge.vision.synthetic.layouts import Layout, random_layout
from structsolve.bridge.vision.synthetic.photos import photograph

Kind = Literal["photo", "solid", "drawing", "nothing"]


def render(
    rng: Generator, kind: Kind, layout: Layout, shot: Shot, backdrop: np.ndarray | None = None
) -> Scene:
    """Return a picture of the layout.

    Args:
        rng: The source of every choice of style.
        kind: A photo of a model, a solid CAD view, a flat drawing, or a picture with no truss.
        layout: The truss.
        shot: The camera. The picture is drawn at twice its size and reduced, which smooths edges.
        backdrop: The room of a photo, at twice the shot's size; a new cluttered one by default.
    """
    size = (2 * shot.size[0], 2 * shot.size[1])
    camera = aim(rng, replace(shot, size=size), layout.points)
    if kind == "drawing":
        # A small truss is often a small part of a page, and so comes magnified.
        boldness = rng.uniform(1, max(1, 14 / len(layout.points)))
        scene = draw(rng, blank_sheet(rng, size, boldness), layout, camera)
    elif kind == "solid":
        plain = np.full((size[1], size[0], 3), rng.choice([255, int(rng.integers(30, 255))]), np.uint8)
        scene = photograph(
            rng, textured(rng, plain, rng.choice([0, 0.2]), smooth=True), layout, camera, cad=True
        )
    elif kind == "nothing" and rng.random() < 0.4:
        scene = Scene(_page(rng, size))
    else:
        image = room(rng, size, int(rng.integers(15, 60))) if backdrop is None else backdrop
        scene = Scene(image) if kind == "nothing" else photograph(rng, image, layout, camera)
    image = cv2.resize(scene.image, shot.size, interpolation=cv2.INTER_AREA)
    if kind == "photo":
        image = textured(rng, image, rng.uniform(0, 0.5), smooth=True)
    return Scene(
        image,
        (scene.joints - 0.5) / 2,
        scene.members,
        scene.points,
        (scene.twins - 0.5) / 2,
        scene.focal_length / 2,
    )


def _page(rng: Generator, size: tuple[int, int]) -> np.ndarray:
    """Return a page of text, graphs and boxes."""
    sheet = blank_sheet(rng, size)
    for _ in range(rng.integers(3)):
        count = rng.integers(4, 30)
        graph = np.column_stack([np.linspace(0.1, 0.9, count), rng.normal(0.5, 0.12, count)])
        stroke(sheet.image, graph * size, sheet.accent(rng), sheet.pen)
    scatter(rng, sheet.image, int(rng.integers(6)))
    for _ in range(rng.integers(30)):
        write(rng, sheet.image, rng.random(2) * size, sheet.text, sheet.ink)
    return sheet.image


def trial_scene(
    seed: int, kind: Kind = "photo", size: tuple[int, int] = (1200, 800), tilt: float = 20.0
) -> Scene:
    """Return a whole picture as a user would take it, with sensor noise.

    Args:
        seed: Names the picture. Training draws from other streams, so it never sees one of these.
        kind: What the picture shows.
        size: Width and height in pixels.
        tilt: The camera is anywhere within so many degrees of side-on, but not below the deck's level.
    """
    rng = np.random.default_rng([1, seed])
    angle, bearing = tilt * np.sqrt(rng.random()), rng.uniform(0, np.pi)
    shot = Shot(
        size,
        fill=rng.uniform(0.6, 0.93),
        yaw=angle * np.cos(bearing),
        pitch=angle * np.sin(bearing),
        roll=rng.normal(0, 2),
        distance=log_uniform(rng, 0.9, 2.5),
    )
    scene = render(
        rng, kind, random_layout(rng), Shot(size, shot.fill, distance=50) if kind == "drawing" else shot
    )
    noise = rng.standard_normal(scene.image.shape, np.float32) * rng.uniform(0, 5) * (kind == "photo")
    return replace(scene, image=np.clip(scene.image + noise, 0, 255).astype(np.uint8))
