"""Render a three-dimensional model bridge: two trusses, bracing, deck, glue, shadow and a test rig."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from structsolve.bridge.vision.synthetic.backdrops import scatter
from structsolve.bridge.vision.synthetic.camera import Camera, Scene
from structsolve.bridge.vision.synthetic.canvas import (
    fill,
    fill_many,
    log_uniform,
    ring,
    room_colour,
    stroke,
    textured,
)
from structsolve.bridge.vision.synthetic.layouts import Layout


@dataclass(frozen=True)
class _Finish:
    """What the bars are made of and how they are lit."""

    colour: np.ndarray
    section: np.ndarray  # corners (k, 2) of a bar of unit size: in the truss's plane, out of it
    light: np.ndarray
    ambient: float
    variation: float
    outline: np.ndarray | None
    palette: np.ndarray | None  # for straws of several colours
    slop: float  # how far a bar's end misses its joint, as a share of its size


def photograph(
    rng: Generator, image: np.ndarray, layout: Layout, camera: Camera, *, cad: bool = False
) -> Scene:
    """Draw a bridge over the image, as a built model or as a CAD program's solid view."""
    points, members = layout.points, layout.members
    near = np.column_stack([points, np.zeros(len(points))])
    width = 0.0 if rng.random() < 0.06 else rng.uniform(0.07, 0.26)
    far = near - [0, 0, width]
    if rng.random() < 0.14:  # the trusses lean together
        far[:, 2] *= 1 - min(0.99, rng.uniform(0.3, 1.2)) * abs(points[:, 1]) / abs(points[:, 1]).max()
    finish = _finish(rng, cad=cad)
    typical = np.median(np.linalg.norm(points[members[:, 0]] - points[members[:, 1]], axis=1))
    chord = min(log_uniform(rng, 0.006, 0.045), 0.27 * typical)
    web = chord * rng.choice([1, rng.uniform(0.5, 1), log_uniform(rng, 0.1, 0.6)])
    sizes = np.where(layout.chord, chord, web)
    if rng.random() < 0.3:
        sizes = sizes * rng.uniform(0.6, 1.3, len(sizes))
    if rng.random() < 0.2:
        level = np.all(abs(points[members, 1]) < 1e-6, axis=1)
        sizes[level] = rng.choice([web, chord * 1.5])
    # A deck chord often runs on past its last joint, to rest on the abutment.
    overrun = rng.uniform(0.01, 0.06) * (rng.random() < 0.22)
    if not cad or rng.random() < 0.3:
        _ground(rng, image, camera, near, far, members, chord)
    if width:
        built = far if cad else far + rng.normal(0, 0.0015, far.shape)
        dim = rng.uniform(0.6, 1.08) if rng.random() < 0.7 else 1.0
        _truss(rng, image, camera, _lengthened(built[members], overrun), sizes, finish, dim)
        if rng.random() < 0.06:  # a third truss, midway
            _truss(rng, image, camera, (near + built)[members] / 2, sizes, finish, dim)
        glue = None if cad and rng.random() < 0.8 else _glue(rng, finish, chord)
        _blobs(rng, image, camera, built, glue, dim)
        _between(
            rng, image, camera, layout, near, built, rng.uniform(0.4, 1) * (web + chord) / 2, finish, dim
        )
    else:
        glue = _glue(rng, finish, chord)
    if not cad and rng.random() < 0.35:
        _load(rng, image, camera, width)
    if not cad and rng.random() < 0.2:  # a shallow depth of field
        image = cv2.blur(image, (3, 3))
    _truss(rng, image, camera, _lengthened(near[members], overrun), sizes, finish, 1.0)
    _blobs(rng, image, camera, near, glue, 1.0)
    if not cad and rng.random() < 0.2:  # smears of glue, and tape round the bundles
        share = rng.random((2 * len(members), 1))
        a, b = near[members[rng.integers(len(members), size=len(share))]].transpose(1, 0, 2)
        smear = finish.colour * rng.uniform(0.5, 1) + rng.uniform(0, 70), 0.7 * web, 7
        _blobs(rng, image, camera, a + share * (b - a), smear, 1.0)
    if not cad:
        if rng.random() < 0.25:
            scatter(rng, image, int(rng.integers(1, 4)), largest=0.025)
        image = textured(rng, image, log_uniform(rng, 0.03, 0.4))
    return Scene(image, camera.project(near), members, points, camera.project(far), camera.focal_length)


def _lengthened(bars: np.ndarray, overrun: float) -> np.ndarray:
    """Return bars (n, 2, 3) with the level ones at the span's two ends carried on outwards."""
    x, level = bars[..., 0], abs(bars[:, :1, 1] - bars[:, 1:, 1]) < 0.01
    return bars + (overrun * np.sign(x - 0.5) * (level & (abs(x - 0.5) > 0.49)))[..., None] * [1, 0, 0]


def _finish(rng: Generator, *, cad: bool) -> _Finish:
    kind = rng.random()
    if kind < 0.38:  # pasta
        colour = rng.uniform(170, 255) * np.array([1, rng.uniform(0.66, 0.92), rng.uniform(0.12, 0.6)])
    elif kind < 0.7:  # wood and card
        colour = rng.uniform(150, 255) * np.array([1, 0.85, 0.65]) ** rng.uniform(0.4, 1.6)
    else:
        colour = room_colour(rng)
    flat = np.array([1, rng.choice([1, 1, 0.25])])
    section = ring((0, 0), 0.5, 8) if rng.random() < 0.5 else ring((0, 0), 0.707, 4, np.pi / 4) * flat
    light = rng.normal([0, 0.8, 0.7], 0.5)
    outline = colour * rng.uniform(0, 0.85) if rng.random() < (0.6 if cad else 0.15) else None
    variation = 0.0 if cad else rng.choice([0.02, 0.05, 0.1])
    palette = rng.uniform(30, 255, (4, 3)) if rng.random() < 0.07 else None
    light /= np.linalg.norm(light)
    slop = 0.0 if cad else rng.choice([0, 0.1, 0.22])
    return _Finish(colour, section, light, rng.uniform(0.35, 0.85), variation, outline, palette, slop)


def _truss(
    rng: Generator,
    image: np.ndarray,
    camera: Camera,
    bars: np.ndarray,
    sizes: np.ndarray,
    finish: _Finish,
    dim: float,
) -> None:
    """Draw bars (n, 2, 3) as shaded prisms, the thickest last."""
    order = np.argsort(sizes * rng.uniform(0.9, 1.1, len(sizes)))
    bars, sizes = bars[order], sizes[order, None, None]
    bars = bars + rng.normal(0, finish.slop, bars.shape) * sizes
    along = bars[:, 1] - bars[:, 0]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    across = np.cross(along, [1e-3, 0, 1])
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    corner = finish.section @ np.stack([across, np.cross(along, across)], axis=1)
    following = np.roll(corner, -1, axis=1)
    overhang = along[:, None] * sizes * rng.uniform(0.1, 0.7)
    start, end = bars[:, :1] - overhang, bars[:, 1:] + overhang
    faces = np.stack(
        [start + sizes * corner, start + sizes * following, end + sizes * following, end + sizes * corner],
        axis=2,
    )
    normal = corner + following
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    seen = (normal * (camera.position - faces[:, :, 0])).sum(2) > 0
    shade = finish.ambient + (1.1 - finish.ambient) * np.clip(normal @ finish.light + 0.15, 0, 1)
    shade *= (
        dim
        * rng.normal(1, finish.variation, (len(bars), 1))
        * rng.normal(1, finish.variation / 2, shade.shape)
    )
    colours = shade[..., None] * finish.colour
    if finish.palette is not None:
        colours = shade[..., None] * finish.palette[rng.integers(4, size=(len(bars), 1))]
    fill_many(image, camera.project(faces[seen]), colours[seen], finish.outline)


def _glue(rng: Generator, finish: _Finish, chord: float) -> tuple[np.ndarray, float, int] | None:
    """Return the colour, radius and corner count of glue, tape or gussets, if the joints have any."""
    if rng.random() < 0.35:
        return None
    colour = [finish.colour * rng.uniform(0.6, 1.1), finish.colour * 0.4 + 140, room_colour(rng)][
        rng.integers(3)
    ]
    reach = rng.uniform(0.5, 1.3) if rng.random() < 0.85 else rng.uniform(1.3, 2.5)
    return colour, min(0.036, chord * reach + 0.003), int(rng.choice([4, 9, 9]))


def _blobs(
    rng: Generator,
    image: np.ndarray,
    camera: Camera,
    joints: np.ndarray,
    glue: tuple[np.ndarray, float, int] | None,
    dim: float,
) -> None:
    if glue is not None:
        colour, radius, sides = glue
        outline = np.column_stack([ring((0, 0), radius, sides, np.pi / 4), np.zeros(sides)])
        for scale, shade in ((1, 0.8), (0.7, 1)):
            lumps = rng.uniform(0.75, 1.2, (len(joints), sides if sides > 4 else 1, 1))
            corners = (
                joints[:, None] + rng.normal(0, radius / 7, (len(joints), 1, 3)) + scale * lumps * outline
            )
            fill_many(
                image, camera.project(corners), colour * dim * shade * rng.normal(1, 0.06, (len(joints), 1))
            )


def _between(
    rng: Generator,
    image: np.ndarray,
    camera: Camera,
    layout: Layout,
    near: np.ndarray,
    far: np.ndarray,
    size: float,
    finish: _Finish,
    dim: float,
) -> None:
    """Draw the deck, the cross members and the diagonal bracing."""
    if rng.random() < 0.3:
        reach = rng.choice([0.5, 0.5, rng.uniform(0.04, 0.2)])
        deck = np.array(
            [(0.5 + x * reach, size / 2, z * far[0, 2]) for x, z in ((-1, 0), (1, 0), (1, 1), (-1, 1))]
        )
        fill(
            image,
            camera.project(deck),
            finish.colour * rng.uniform(0.6, 1) if rng.random() < 0.6 else room_colour(rng),
        )
    bars = [np.stack([near, far], axis=1)[rng.random(len(near)) < rng.choice([0.6, 1, 1, 1])]]
    chords = layout.members[layout.chord]
    for _ in range(rng.choice([0, 0, 1, 1, 2, 2])):
        chords = np.where(rng.random() < 0.5, chords, chords[:, ::-1]) if len(bars) == 1 else chords[:, ::-1]
        bars.append(np.stack([near[chords[:, 0]], far[chords[:, 1]]], axis=1))
    if rng.random() < 0.2:
        x = np.linspace(0, 1, rng.integers(8, 30))
        ties = np.column_stack([x, 0 * x, 0 * x])
        bars.append(np.stack([ties, ties + far[0] * [0, 0, 1]], axis=1))
    if rng.random() < 0.15:  # a roadway of strands or planks along the span
        depth = np.linspace(0, far[0, 2], rng.integers(3, 12))[1:, None, None]
        bars.append(np.array([(0, 0, 0), (1, 0, 0)]) + depth * [0, 0, 1])
    every = np.concatenate(bars)
    if len(every):
        _truss(rng, image, camera, every, np.full(len(every), size), finish, (1 + dim) / 2)


def _ground(
    rng: Generator,
    image: np.ndarray,
    camera: Camera,
    near: np.ndarray,
    far: np.ndarray,
    members: np.ndarray,
    chord: float,
) -> None:
    """Draw a table or two abutments, and the bridge's shadow on the table or on a wall."""
    level, colour, kind = near[:, 1].min() - chord / 2, room_colour(rng), rng.random()
    gap = rng.uniform(0.02, 0.08)
    reach = rng.uniform(0.05, 0.6, 2)
    tops = (
        [(-reach[0], 1 + reach[1])]
        if kind < 0.35
        else [(-reach[0], gap), (1 - gap, 1 + reach[1])] * (kind < 0.65)
    )
    front, back, drop = (
        rng.uniform(0.01, 0.25),
        far[0, 2] - rng.uniform(0.02, 0.4),
        log_uniform(rng, 0.02, 0.5),
    )
    for left, right in tops:
        top = np.array(
            [(left, level, front), (right, level, front), (right, level, back), (left, level, back)]
        )
        fill(image, camera.project(top), colour)
        fill(image, camera.project(np.vstack([top[:2], top[1::-1] - [0, drop, 0]])), colour * 0.7)
    if rng.random() < 0.55:
        bars = np.concatenate([near[members], far[members]])
        if rng.random() < 0.6:
            bars = bars - (bars[..., 1:2] - level) * [rng.normal(0, 0.5), 1, rng.normal(0.2, 0.6)]
        else:
            bars = bars - (bars[..., 2:] - far[0, 2] + rng.uniform(0, 0.1)) * [*rng.normal(0.1, 0.3, 2), 1]
        pixels = camera.project(bars) / 2
        shadow = np.full((image.shape[0] // 2, image.shape[1] // 2), 255, np.uint8)
        stroke(shadow, pixels, [rng.uniform(120, 230)], chord * np.ptp(camera.project(near)[:, 0]) / 2)
        blur = 1 + 2 * int(log_uniform(rng, 0.001, 0.008) * image.shape[1])
        shade = cv2.cvtColor(
            cv2.resize(cv2.blur(shadow, (blur, blur)), image.shape[1::-1]), cv2.COLOR_GRAY2RGB
        )
        cv2.multiply(image, shade, image, scale=1 / 255)


def _load(rng: Generator, image: np.ndarray, camera: Camera, width: float) -> None:
    """Draw a loading block with a rope below it or a ram above it."""
    half, tall = rng.uniform(0.015, 0.09), rng.uniform(0.01, 0.08)
    block = np.array([(0.5 + x * half, y * tall, -width / 2) for x, y in ((-1, 0), (1, 0), (1, 1), (-1, 1))])
    fill(image, camera.project(block), room_colour(rng))
    for _ in range(rng.integers(1, 3)):
        rope = np.array(
            [(0.5, 0, -width / 2), (rng.normal(0.5, 0.06), rng.choice([-0.7, -0.7, 0.8]), -width / 2)]
        )
        stroke(image, camera.project(rope), room_colour(rng), image.shape[1] * log_uniform(rng, 0.002, 0.02))
