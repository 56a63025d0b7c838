"""Render flat views: hand sketches, textbook figures, plots and CAD screens, with their annotations."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from structsolve.bridge.vision.synthetic.camera import Camera, Scene
from structsolve.bridge.vision.synthetic.canvas import (
    fill,
    fill_many,
    log_uniform,
    ring,
    stroke,
    textured,
    write,
)
from structsolve.bridge.vision.synthetic.layouts import Layout

_VIVID = np.array(
    [(220, 30, 30), (30, 60, 220), (20, 160, 50), (230, 150, 20), (200, 40, 200), (20, 190, 210)], float
)


@dataclass(frozen=True)
class Sheet:
    """A page or a screen, and the pen in use.

    Attributes:
        image: The RGB pixels drawn on.
        paper: The background's colour.
        ink: The main colour.
        pen: The width of a member's line in pixels.
        hand: How far lines wander, in pixels; 0 for a machine.
        text: The height of labels in pixels.
    """

    image: np.ndarray
    paper: np.ndarray
    ink: np.ndarray
    pen: float
    hand: float
    text: float

    def line(self, rng: Generator, ends: np.ndarray, colour: np.ndarray, width: float) -> None:
        """Draw a straight line, or a hand's attempt at one."""
        if self.hand:
            t = np.linspace(-0.01, 1.01, 7)[:, None]
            wander = rng.normal(0, self.hand, (3, 2))
            ends = (1 - t) * (ends[0] + wander[0]) + t * (ends[1] + wander[1]) + np.sin(np.pi * t) * wander[2]
        stroke(self.image, ends, colour, width)

    def arrow(
        self, rng: Generator, tail: np.ndarray, tip: np.ndarray, colour: np.ndarray, width: float
    ) -> None:
        """Draw a line with a head at its tip."""
        self.line(rng, np.array([tail, tip]), colour, width)
        back = (tail - tip) / (np.linalg.norm(tail - tip) + 1e-9) * (0.6 * self.text + width)
        side = back[::-1] * [0.35, -0.35]
        head = [tip + back + side, tip, tip + back - side]
        if self.hand:
            stroke(self.image, head, colour, width)
        else:
            fill(self.image, head, colour)

    def accent(self, rng: Generator) -> np.ndarray:
        """Return the colour of a kind of annotation."""
        faded = self.ink + (self.paper - self.ink) * rng.uniform(0, 0.5)
        return [self.ink, faded, _VIVID[rng.integers(6)]][rng.integers(3)]


def blank_sheet(rng: Generator, size: tuple[int, int], boldness: float = 1.0) -> Sheet:
    """Return plain, squared, ruled or dotted paper, or a dark screen. Boldness scales pen and text."""
    width, height = size
    by_hand = rng.random() < 0.38
    if by_hand:
        paper, ink = rng.uniform(165, 255) + rng.normal(0, 5, 3), rng.uniform(0, 110) + rng.normal(0, 10, 3)
    elif rng.random() < 0.25:
        paper, ink = (
            rng.uniform(0, 60) + rng.uniform(0, 18, 3),
            rng.choice([rng.uniform(170, 255), 255]) + np.zeros(3),
        )
    else:
        paper, ink = (
            rng.choice([255, 255, rng.uniform(200, 255)]) + np.zeros(3),
            rng.uniform(0, 70) + np.zeros(3),
        )
    if rng.random() < 0.25:
        ink = _VIVID[rng.integers(6)] * rng.uniform(0.7, 1.1)
    image = np.empty((height, width, 3), np.uint8)
    fill(image, ring((0, 0), 3 * width, 4), paper)
    hand = width * log_uniform(rng, 0.0003, 0.003) * by_hand
    pen = width * log_uniform(rng, 0.001, 0.007) * boldness
    sheet = Sheet(image, paper, ink, pen, hand, width * log_uniform(rng, 0.01, 0.036) * boldness)
    if rng.random() < 0.45:
        _grid(rng, sheet)
    if rng.random() < 0.3:
        low, high = rng.uniform(0, 0.08, 2) * size, rng.uniform(0.92, 1, 2) * size
        stroke(
            image,
            np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])[rng.choice([0, 2]) :],
            sheet.accent(rng),
            1,
        )
        for t in np.linspace(0, 1, rng.integers(4, 9)):
            write(
                rng,
                image,
                np.array([low[0] + t * (high - low)[0], high[1] + sheet.text]),
                sheet.text,
                ink,
                short=True,
            )
    for _ in range(rng.choice([0, 0, 2, 6])):
        write(rng, image, rng.random(2) * size, sheet.text * rng.uniform(0.8, 1.6), ink)
    return sheet


def _grid(rng: Generator, sheet: Sheet) -> None:
    reach = sheet.image.shape[1]
    pitch, turn = reach * log_uniform(rng, 0.01, 0.12), rng.normal(0, 0.015) * bool(sheet.hand)
    steps = np.arange(-0.1 * reach + rng.random() * pitch, 1.1 * reach, pitch)
    axes = np.array([[1, turn], [-turn, 1]])
    tint = sheet.ink if rng.random() < 0.6 else np.array([60, rng.uniform(110, 200), rng.uniform(120, 230)])
    strength, kind = rng.uniform(0.08, 0.45), rng.random()
    if kind < 0.15:
        dots = steps[steps > 0].astype(int)
        sheet.image[np.ix_(dots[dots < sheet.image.shape[0]], dots[dots < reach])] = sheet.ink.clip(0, 255)
        return
    for every, weight in ((1, 1), (5, 1.5))[: rng.integers(1, 3)]:
        for along, across in (axes, axes[::-1])[: 1 if kind < 0.27 else 2]:
            lines = steps[::every, None, None] * across + np.outer([-0.1, 1.1], along) * reach
            stroke(
                sheet.image,
                lines,
                sheet.paper + (tint - sheet.paper) * strength * weight,
                min(sheet.pen, weight),
            )


def draw(rng: Generator, sheet: Sheet, layout: Layout, camera: Camera) -> Scene:
    """Draw an annotated truss on the sheet."""
    points = layout.points
    if sheet.hand and rng.random() < 0.5:
        points = points + rng.normal(0, 0.004, points.shape)
    joints = camera.project(points)
    if rng.random() < 0.55:
        _dimensions(rng, sheet, points, camera)
    if rng.random() < 0.55:
        _supports(rng, sheet, joints[[points[:, 0].argmin(), np.lexsort((-points[:, 1], points[:, 0]))[-1]]])
    if rng.random() < 0.2:
        _aligned_dimensions(rng, sheet, joints[layout.members])
    _members(rng, sheet, joints[layout.members], layout.chord)
    _joints(rng, sheet, joints)
    _labels(rng, sheet, joints, layout.members)
    if rng.random() < 0.6:
        colour, width = sheet.accent(rng), sheet.pen * rng.uniform(0.5, 1.6)
        for joint in joints[rng.permutation(len(joints))[: rng.choice([1, 2, 3, 6])]]:
            way = np.array([(0, 1), (0, 1), (0, -1), (0, -1), (1, 0), (-1, 0)][rng.integers(6)])
            end = joint + way * sheet.image.shape[1] * rng.uniform(0.04, 0.2)
            tail, tip = (joint, end) if rng.random() < 0.5 else (end, joint)
            sheet.arrow(rng, tail, tip, colour, width)
            write(rng, sheet.image, end + way * sheet.text, sheet.text, colour)
    image = sheet.image
    if sheet.hand:
        image = textured(rng, textured(rng, image, rng.uniform(0, 0.4), smooth=True), rng.uniform(0, 0.12))
    return Scene(image, joints, layout.members, points, joints, camera.focal_length)


def _members(rng: Generator, sheet: Sheet, bars: np.ndarray, chord: np.ndarray) -> None:
    colours = np.tile(sheet.ink, (len(bars), 1))
    if rng.random() < 0.3:
        colours = np.vstack([sheet.ink, rng.permutation(_VIVID)])[
            rng.integers(rng.integers(2, 6), size=len(bars))
        ]
    if sheet.hand or sheet.pen < 1.5:
        colours = colours + (sheet.paper - colours) * rng.uniform(0, 0.25, (len(bars), 1)) * rng.uniform(0, 2)
    widths = sheet.pen * np.where(chord, rng.choice([1, 1, 1, 2]), 1)
    if rng.random() < 0.2:
        widths = widths * rng.uniform(0.5, 2, len(bars))
    if rng.random() < 0.22:  # each member as an outline
        shortest = np.linalg.norm(bars[:, 1] - bars[:, 0], axis=1).min()
        thick = min(0.25 * shortest, sheet.image.shape[1] * rng.uniform(0.006, 0.022) + sheet.pen / 2)
        edge = max(1, min(sheet.pen, thick * rng.uniform(0.2, 0.9)))
        inside = sheet.paper + (sheet.accent(rng) - sheet.paper) * rng.choice([0, 0, rng.uniform(0.2, 0.7)])
        for group in [bars] if rng.random() < 0.4 else bars[np.argsort(chord)]:
            stroke(sheet.image, group, sheet.ink, thick + 2 * edge)
            for bar in group.reshape(-1, 2, 2):
                sheet.line(rng, bar, inside, thick)
        if rng.random() < 0.2:
            stroke(sheet.image, bars, sheet.accent(rng), 1)
        return
    dashed = rng.random(len(bars)) < rng.choice([0, 0.15], p=[0.92, 0.08])
    passes = 1 + (bool(sheet.hand) and rng.random() < 0.25)
    for bar, colour, width, broken in zip(bars, colours, widths, dashed, strict=True):
        if broken:
            stroke(sheet.image, np.linspace(bar[0], bar[1], 16).reshape(8, 2, 2), colour, width)
        for _ in range(0 if broken else passes):
            sheet.line(rng, bar, colour, width)


def _joints(rng: Generator, sheet: Sheet, joints: np.ndarray) -> None:
    kind, colour = rng.random(), sheet.accent(rng)
    if kind < 0.55:
        radius = sheet.pen / 2 + sheet.image.shape[1] * log_uniform(rng, 0.002, 0.016)
        marks = joints[:, None] + ring((0, 0), radius, rng.choice([4, 14, 14, 14]), np.pi / 4)
        fill_many(sheet.image, marks, np.tile(colour if kind < 0.3 else sheet.paper, (len(joints), 1)))
        stroke(sheet.image, marks, colour, min(sheet.pen, radius / 2), closed=True)
        if kind > 0.3 and radius > 0.011 * sheet.image.shape[1]:
            for joint in joints:
                write(rng, sheet.image, joint, radius, colour, short=True)


def _labels(rng: Generator, sheet: Sheet, joints: np.ndarray, members: np.ndarray) -> None:
    size = sheet.text * min(1, 4 / len(joints) ** 0.5)
    if rng.random() < 0.5:
        colour = sheet.accent(rng)
        for joint in joints:
            write(
                rng,
                sheet.image,
                joint + ring((0, 0), 1.4 * size, 1, rng.uniform(0, 7))[0],
                size,
                colour,
                short=True,
            )
    if rng.random() < 0.5:
        colour, turned, boxed, share = (
            sheet.accent(rng),
            rng.random() < 0.5,
            rng.random() < 0.25,
            rng.uniform(0.4, 1.6),
        )
        shift = 0 if boxed else rng.choice([0, 0.9, 0.9])
        for a, b in joints[members[rng.random(len(members)) < share]]:
            angle = np.arctan((b - a)[1] / ((b - a)[0] + 1e-9))
            centre = (a + b) / 2 + shift * size * np.array([np.sin(angle), -np.cos(angle)])
            write(
                rng,
                sheet.image,
                centre,
                0.8 * size,
                colour,
                angle * turned,
                sheet.paper if boxed else None,
                short=boxed,
            )
    if rng.random() < 0.2:  # angle marks, or arrows for the member forces
        colour, arcs = sheet.accent(rng), rng.random() < 0.5
        for a, b in joints[members[rng.random(len(members)) < 0.5]]:
            if arcs:
                stroke(
                    sheet.image, ring(a, 2 * size, 24, np.arctan2(*(b - a)[::-1]))[:4], colour, sheet.pen / 2
                )
            else:
                sheet.arrow(rng, a, a + 0.3 * (b - a), colour, sheet.pen)


def _supports(rng: Generator, sheet: Sheet, ends: np.ndarray) -> None:
    size, colour = sheet.image.shape[1] * rng.uniform(0.01, 0.035), sheet.accent(rng)
    solid, width = rng.random() < 0.35, sheet.pen * rng.uniform(0.4, 1)
    for end in ends:
        shape = end + size * (
            ring((0, 0.75), 0.75) if rng.random() < 0.2 else np.array([(0, 0), (1, 1.5), (-1, 1.5)])
        )
        if solid:
            fill(sheet.image, shape, colour)
        stroke(sheet.image, shape, colour, width, closed=True)
        ground = end + size * np.column_stack([np.linspace(-1.5, 1.5, 7), np.full(7, rng.choice([1.5, 1.9]))])
        stroke(sheet.image, ground[::6], colour, width)
        if rng.random() < 0.6:
            stroke(
                sheet.image,
                np.stack([ground, ground + np.array([-0.4, 0.5]) * size], axis=1),
                colour,
                width / 2,
            )


def _dimensions(rng: Generator, sheet: Sheet, points: np.ndarray, camera: Camera) -> None:
    """Draw chains of dimensions beside the truss, with extension lines that may reach its joints."""
    colour, width = sheet.accent(rng), sheet.pen * rng.choice([0.4, 0.6, 1, 1])
    for _ in range(rng.integers(1, 5)):
        axis, side = int(rng.random() < 0.35), rng.choice([-1, -1, 1])
        ordered = points[np.argsort(-side * points[:, 1 - axis])]
        stations = ordered[np.unique(ordered[:, axis].round(1 + (axis == 0)), return_index=True)[1]]
        if rng.random() < 0.5 or len(stations) > 11:
            stations = stations[[0, -1]]
        feet = stations.copy()
        feet[:, 1 - axis] = ordered[0, 1 - axis] + side * rng.uniform(0.025, 0.13 + 0.4 / len(points))
        starts, marks = camera.project(stations), camera.project(feet)
        gap, arrows = rng.choice([0, 0.15, 0.8]), rng.random() < 0.7
        for start, mark in zip(starts, marks, strict=True):
            sheet.line(rng, start + np.outer([gap, 1.12], mark - start), colour, width)
        for a, b in pairwise(marks):
            if arrows:
                sheet.arrow(rng, (a + b) / 2, a, colour, width)
                sheet.arrow(rng, (a + b) / 2, b, colour, width)
            else:
                sheet.line(rng, np.array([a, b]), colour, width)
            write(
                rng,
                sheet.image,
                (a + b) / 2 - np.eye(2)[1 - axis] * sheet.text * 0.8,
                0.8 * sheet.text,
                colour,
            )
    if rng.random() < 0.2:  # a centre line
        line = np.linspace((0.5, points[:, 1].min() - 0.08), (0.5, points[:, 1].max() + 0.08), 24)
        stroke(sheet.image, camera.project(line).reshape(12, 2, 2), colour, width / 2)


def _aligned_dimensions(rng: Generator, sheet: Sheet, bars: np.ndarray) -> None:
    """Draw dimensions parallel to some members, and perhaps wide angle marks or a compass's arc."""
    colour, width = sheet.accent(rng), sheet.pen * rng.choice([0.4, 0.7, 1])
    reach, angles = sheet.image.shape[1], rng.random() < 0.4
    for a, b in bars[rng.permutation(len(bars))[: rng.integers(1, 9)]]:
        length, turn = np.linalg.norm(b - a), np.arctan2(*(b - a)[::-1])
        shift = np.array([np.sin(turn), -np.cos(turn)]) * reach * rng.uniform(0.015, 0.05)
        for end in (a, b):
            sheet.line(rng, end + np.outer([0.2, 1.2], shift), colour, width)
            sheet.arrow(rng, (a + b) / 2 + shift, end + shift, colour, width)
        write(rng, sheet.image, (a + b) / 2 + 1.4 * shift, 0.7 * sheet.text, colour, turn)
        if angles:
            arc = ring(a, length * rng.uniform(0.2, 0.7), 60, turn)[: rng.integers(4, 12)]
            stroke(sheet.image, arc, colour, width)
