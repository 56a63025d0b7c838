"""A building's plan: the grid, named points, and the bays that an outline holds."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.building import TOLERANCE

MAX_LINES = 100
MAX_CORNERS = 200
MAX_EXTENT = 2000.0  # m
_CLOSEST_LINES = 0.05  # m


def coordinate(item: Item) -> float:
    """Return a coordinate in m."""
    return item.number(u.LENGTH, minimum=-MAX_EXTENT, maximum=MAX_EXTENT)


def line_letter(index: int) -> str:
    """Return the name of a y line: A to Z, then AA, AB and so on."""
    return (line_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


class Plan:
    """Points in plan by name. The x lines are 1, 2, 3... and the y lines A, B, C..."""

    def __init__(self, grid: Item | None) -> None:
        fields = grid.fields(("x", "y")) if grid else {}
        self.x, self.y = (_lines(fields[axis]) if grid else [] for axis in "xy")
        self._grid = {
            f"{line_letter(row)}{column + 1}": (row, column)
            for row in range(len(self.y))
            for column in range(len(self.x))
        }
        self._names = {place: name for name, place in self._grid.items()}
        self.points = {name: (self.x[column], self.y[row]) for name, (row, column) in self._grid.items()}

    def point(self, item: Item) -> str:
        """Return the name of an existing point."""
        item.lookup(self.points, "point in plan")
        return item.text()

    def pair(self, item: Item) -> tuple[str, str]:
        """Return the names of two different points."""
        first, second = map(self.point, item.items(2))
        if math.dist(self.points[first], self.points[second]) < _CLOSEST_LINES:
            raise item.error("These two points coincide. Name two different ones.")
        return first, second

    def spans(self, first: str, second: str) -> list[tuple[str, str]]:
        """Return the line between two points, divided at each grid point if it follows a grid line."""
        if first in self._grid and second in self._grid:
            (row, column), (last_row, last_column) = self._grid[first], self._grid[second]
            if row == last_row or column == last_column:
                down, along = int(np.sign(last_row - row)), int(np.sign(last_column - column))
                count = abs(last_row - row) + abs(last_column - column)
                return list(
                    pairwise(self._names[row + k * down, column + k * along] for k in range(count + 1))
                )
        return [(first, second)]

    def bays(self, outline: Item | None) -> list[tuple[str, ...]]:
        """Return the corners, counter-clockwise, of each bay inside an outline, or in the whole grid."""
        inside = np.ones((max(len(self.y) - 1, 0), max(len(self.x) - 1, 0)), bool)
        if outline is not None:
            inside = self._inside(outline)
        return [
            tuple(self._names[row + down, column + along] for down, along in ((0, 0), (0, 1), (1, 1), (1, 0)))
            for row, column in np.argwhere(inside).tolist()
        ]

    def panel(self, item: Item) -> tuple[str, ...]:
        """Return the corners, counter-clockwise, of a convex slab panel."""
        names = [self.point(corner) for corner in _corners(item, 3, 12)]
        corners = np.array([self.points[name] for name in names])
        edges = np.roll(corners, -1, axis=0) - corners
        offsets = corners[None] - corners[:, None]
        sides = edges[:, None, 0] * offsets[..., 1] - edges[:, None, 1] * offsets[..., 0]
        flat = np.abs(sides).max() < TOLERANCE or np.hypot(*edges.T).min() < _CLOSEST_LINES
        if flat or (sides.min() < -TOLERANCE and sides.max() > TOLERANCE):
            raise item.error("A panel must be convex, with its corners in order. Divide it into such panels.")
        return tuple(names if sides.sum() > 0 else names[::-1])

    def _inside(self, outline: Item) -> np.ndarray:
        corners = _corners(outline, 4, MAX_CORNERS)
        places = [corner.lookup(self._grid, "grid point") for corner in corners]
        winding = np.zeros((len(self.y) - 1, len(self.x) - 1), int)
        for index, (row, column) in enumerate(places):
            last_row, last_column = places[index - 1]
            if row != last_row and column != last_column:
                raise corners[index].error(
                    f"The edge from {corners[index - 1].text()} to here leaves the grid lines. List the "
                    "corners in order, and build skew parts from `nodes`, `beams` and `panels`."
                )
            winding[min(row, last_row) : max(row, last_row), :column] += np.sign(row - last_row)
        if np.ptp(np.append(winding, 0)) != 1:
            raise outline.error("This outline crosses itself or holds no bay. List its corners in order.")
        return winding != 0


def _corners(item: Item, fewest: int, most: int) -> list[Item]:
    corners = item.items()
    if len(corners) > 1 and corners[0].text() == corners[-1].text():
        corners = corners[:-1]
    if not fewest <= len(corners) <= most:
        raise item.error(f"From {fewest} to {most} corners are needed here, like [A1, A4, C4, C1].")
    return corners


def _lines(item: Item) -> list[float]:
    entries = item.items()
    if not 2 <= len(entries) <= MAX_LINES:
        raise item.error(f"From 2 to {MAX_LINES} grid lines are needed along each axis.")
    lines = [coordinate(entry) for entry in entries]
    if np.diff(lines).min() < _CLOSEST_LINES:
        raise item.error("Grid lines must rise, at least 50 mm apart. Give their positions, not bay widths.")
    return lines
