"""Run the network on several views of a picture, and pool what they say of joints and members."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

from structsolve.bridge.vision import network as net
from structsolve.model.truss_picture import transformed

# Each close view: the share of the input that the truss fills, and a shift in input pixels.
_FRAMINGS = ((0.93, 0, 0), (0.86, 2, 2), (0.9, 1, 3), (0.82, 3, 1), (0.95, 2, 1), (0.88, 0, 2))
_SAMPLES = 14
_MOST_JOINTS = 90


@dataclass(frozen=True)
class View:
    """The network's maps (CHANNELS, rows, columns), as probabilities, for one part of a picture."""

    maps: np.ndarray
    to_cells: np.ndarray
    """The homography from the picture's pixels to the maps' cells."""

    @cached_property
    def to_picture(self) -> np.ndarray:
        return np.linalg.inv(self.to_cells)

    @cached_property
    def members(self) -> np.ndarray:
        """The probability (rows, columns) of a member in any direction."""
        return self.maps[net.MEMBER].max(0)

    def member_pixels(self, least: float) -> np.ndarray:
        """Return the positions in the picture of the cells that probably lie on a member."""
        return transformed(self.to_picture, np.argwhere(self.members > least)[:, ::-1])


@dataclass(frozen=True)
class Joints:
    """Possible joints: pixels (n, 2), probabilities (n,), and offsets (n, 2) to the far truss."""

    positions: np.ndarray
    probability: np.ndarray
    twins: np.ndarray


@dataclass(frozen=True)
class Evidence:
    """Close views of the truss in a picture."""

    views: list[View]

    @property
    def cell(self) -> float:
        """The side of an output cell, in the picture's pixels."""
        return float(np.mean([abs(view.to_picture[0, 0]) for view in self.views]))

    @property
    def width(self) -> float:
        """The width of the truss, roughly, in the picture's pixels."""
        return max(float(np.ptp(_extent(self.views[0])[0][:, 0])), 10 * self.cell)

    @cached_property
    def joints(self) -> Joints:
        """The modes of the votes that cells near a joint cast for its position."""
        votes, weights, twins = [], [], []
        for view in self.views:
            rows, columns = np.nonzero(view.maps[net.JOINT] > 0.015)
            values = view.maps[:, rows, columns]
            votes.append(transformed(view.to_picture, (values[net.OFFSET] + [columns, rows]).T))
            twins.append(values[net.TWIN].T * np.diag(view.to_picture)[:2] * net.TWIN_UNIT / net.STRIDE)
            weights.append(values[net.JOINT] / (2 * np.pi * net.JOINT_SPREAD**2 * len(self.views)))
        vote, weight, twin = np.concatenate(votes), np.concatenate(weights), np.concatenate(twins)
        tree, free = KDTree(vote), weight.copy()
        found: list[tuple[float, ...]] = []
        for seed in np.argsort(-weight):
            if free[seed] and len(found) < 4 * _MOST_JOINTS:
                centre = vote[seed]
                for _ in range(3):
                    near = [seed, *tree.query_ball_point(centre, 0.8 * self.cell)]
                    centre = np.average(vote[near], 0, free[near] ** 2)
                near = [seed, *tree.query_ball_point(centre, 1.3 * self.cell)]
                found.append((*centre, free[near].sum(), *np.average(twin[near], 0, free[near] ** 2)))
                free[near] = 0
        table = np.array(sorted(found, key=lambda row: -row[2])).reshape(-1, 5)[:_MOST_JOINTS]
        table = table[table[:, 2] > 0.04]
        return Joints(table[:, :2], table[:, 2].clip(0, 1), table[:, 3:])

    def along(self, bars: np.ndarray) -> np.ndarray:
        """Return the probability (m, samples) of a member in each bar's (m, 2, 2) direction, along it."""
        steps = np.linspace(0.08, 0.92, _SAMPLES)[:, None]
        total = np.zeros((len(bars), _SAMPLES))
        for view in self.views:
            start, end = transformed(view.to_cells, bars).transpose(1, 0, 2)
            x, y = (start[:, None] + steps * (end - start)[:, None]).transpose(2, 0, 1)
            turn = np.arctan2(*(end - start).T[::-1]) / np.pi * net.DIRECTIONS
            direction = np.broadcast_to(turn.round()[:, None] % net.DIRECTIONS, x.shape)
            total += map_coordinates(view.maps[net.MEMBER], [direction, y, x], order=1, mode="nearest")
        return total / len(self.views)


def gather(network: net.TrussNetwork, pixels: np.ndarray) -> Evidence:
    """Find the truss in an RGB picture and look at it closely, plain and mirrored."""
    margin = np.median(pixels[::16, ::16], axis=(0, 1)).tolist()

    def look(box: np.ndarray, fill: float, shift: tuple[int, int] = (0, 0), mirrored: bool = False) -> View:
        return _look(network, pixels, margin, box, fill, shift, mirrored)

    whole = np.array([(0, 0), pixels.shape[1::-1]], float)
    # Overlapping bands suit a long truss in a tall picture, and the tiles a small one.
    parts = [(0, 0, 1, 1), (0, 0, 1, 0.6), (0, 0.2, 1, 0.8), (0, 0.4, 1, 1)]
    box, strength = max(
        (_extent(look(np.reshape(p, (2, 2)) * whole[1], 0.97)) for p in parts), key=lambda e: e[1]
    )
    if strength < 60:
        tiles = [
            np.array([(x, y), (x + 0.5, y + 0.4)]) * whole[1] for x in (0, 0.25, 0.5) for y in (0, 0.3, 0.6)
        ]
        box, strength = max(
            [(box, strength), *(_extent(look(tile, 0.97)) for tile in tiles)], key=lambda e: e[1]
        )
    for fill in (0.65, 0.8):
        closer, strength = _extent(look(box, fill))
        box = closer if strength else box
    return Evidence([look(box, fill, (x, y), flip) for fill, x, y in _FRAMINGS for flip in (False, True)])


def _look(
    network: net.TrussNetwork,
    pixels: np.ndarray,
    margin: list[float],
    box: np.ndarray,
    fill: float,
    shift: tuple[int, int],
    mirrored: bool,
) -> View:
    """Return the view in which a box (low and high corner) takes the share `fill` of the input."""
    size = np.array(pixels.shape[1::-1])
    box = box.clip(0, size)
    extent = np.maximum(box[1] - box[0], size.max() / 40)
    canvas = np.array(net.canvas_for(1.1 * extent[1] / extent[0]))
    scale = fill * (canvas / extent).min()
    corner = box.mean(0) - (canvas / 2 + shift) / scale
    low = np.floor(corner).clip(0, size - 1).astype(int)
    high = np.ceil(corner + canvas / scale).clip(low + 1, size).astype(int)
    reduced = np.maximum((high - low) * scale, 1).round().astype(int)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    part = cv2.resize(pixels[low[1] : high[1], low[0] : high[0]], reduced.tolist(), interpolation=method)
    place = np.column_stack([np.eye(2), ((low - corner) * scale).round()])
    if mirrored:
        place[0] = [0, 0, canvas[0] - 1] - place[0]
    image = cv2.warpAffine(part, place, canvas.tolist(), flags=cv2.INTER_NEAREST, borderValue=margin)
    with torch.inference_mode():
        maps = network(net.standardise(image[None]))[0]
        maps[: net.MEMBER.stop].sigmoid_()
    to_input = np.vstack([place, (0, 0, 1)]) @ _rescaling(reduced / (high - low), low)
    return View(maps.contiguous().numpy(), _rescaling(np.full(2, 1 / net.STRIDE), np.zeros(2)) @ to_input)


def _rescaling(scale: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Return the homography of a crop from `origin` and a resize, between pixel centres."""
    return np.vstack([np.column_stack([np.diag(scale), scale * (0.5 - origin) - 0.5]), (0, 0, 1)])


def _extent(view: View) -> tuple[np.ndarray, float]:
    """Return the box round the strongest cluster of members in a view, and that cluster's strength."""
    marked = view.members > 0.3
    count, labels = cv2.connectedComponents(cv2.dilate(marked.astype(np.uint8), np.ones((5, 5), np.uint8)))
    strengths = np.bincount(labels[marked], view.members[marked] ** 2, count)
    cells = np.argwhere((labels == strengths.argmax()) & (marked | (count == 1)))[:, ::-1]
    corners = transformed(view.to_picture, [cells.min(0), cells.max(0)])
    return np.sort(corners, axis=0), float(strengths.max())
