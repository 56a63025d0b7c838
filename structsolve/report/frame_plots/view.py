"""Where a frame lies on its pictures, and how much room its members leave each other."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from structsolve.model.structure import Structure
from structsolve.report.frame_plots.canvas import Canvas
from structsolve.report.frame_plots.wording import short

WIDTH = 844
"""Of every picture but those of large frames."""
_BORDER = 92.0  # around the frame, for loads, diagrams and their labels
_SIDE_BORDER = 122.0  # wider, since text is
_HEADING = 58.0
_CROWDED = 32.0  # members closer than this, on average, leave no room for diagrams between them


class View:
    """A frame at the largest scale that fits, the same in x and y.

    Attributes:
        scale: Canvas units to a metre.
        nodes, ends, lengths: On the canvas: (nodes,) points, and the members' (m, 2) ends and (m,) lengths.
        along: (m,) each member's x axis, as a complex number. Its y axis is `1j * along`.
        reach: How far a diagram or a load may stand off its member.
        crowded: Whether values are better shown by colour.
        samples: How many points on a piece of a member make a smooth curve.
        roomy: Whether there is room for most peak values, and for rings at another solver's.
    """

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        xy = structure.nodes.xyz[:, :2] - structure.nodes.xyz[:, :2].min(axis=0)
        span = xy.max(axis=0)
        count = len(structure.lengths)
        most = np.array([600, 400] if count <= 12 else [820, 620] if count <= 60 else [1020, 1020])
        self.scale = float(1 / (span / most).max())
        wide, high = span * self.scale
        self.width = round(max(wide + 2 * _SIDE_BORDER, WIDTH))
        self.height = round(high + 2 * _BORDER + _HEADING)
        self.nodes = (xy @ [1, 1j]) * self.scale + complex((self.width - wide) / 2, _BORDER)
        self.ends = self.nodes[structure.members.nodes]
        self.lengths = structure.lengths * self.scale
        self.along = (structure.chords[:, :2] @ [1, 1j]) / structure.lengths
        spacing = 2 * (wide + _BORDER) * (high + _BORDER) / self.lengths.sum()
        self.reach = float(min(0.27 * spacing, 62))
        self.crowded = bool(spacing < _CROWDED)
        self.pen = float(np.clip(spacing / 45, 0.5, 2.4))
        self.text_size = 12.0 if spacing > 150 else 10.0
        self.samples = int(np.clip(self.lengths.max() / 4, 3, 49))
        self.roomy = bool(spacing > 2 * _CROWDED and count <= 300)

    def canvas(self) -> Canvas:
        return Canvas(self.width, self.height)

    def point(self, member: np.ndarray | int, share: np.ndarray | float) -> np.ndarray:
        """Return the points at shares of members' lengths."""
        return self.ends[member, 0] + share * self.lengths[member] * self.along[member]

    @cached_property
    def symbol(self) -> float:
        """The size of a support's symbol: smaller where the members at supports, or their gaps, are short."""
        held = self.nodes[self.structure.supports.nodes]
        gaps = np.abs(np.diff(np.sort(held)))
        return float(np.clip(0.4 * np.median(gaps), 2.5, 15)) if len(gaps) > 3 else 15.0

    @cached_property
    def above(self) -> np.ndarray:
        """(m,) the normal of each member that points up, or left for an upright one."""
        normal = 1j * self.along
        return np.where((normal * (0.01 + 1j)).real < 0, normal, -normal)

    @cached_property
    def leaving(self) -> np.ndarray:
        """(m, 2) the direction in which each member leaves each of its nodes."""
        return self.along[:, None] * [1, -1]

    @cached_property
    def open_sides(self) -> np.ndarray:
        """(nodes,) the diagonal direction that each node's members and support leave most open."""
        diagonals = np.exp(1j * np.radians([135, 45, -135, -45]))
        blocked = np.zeros((len(self.nodes), 4))
        blocked[self.structure.supports.nodes, 2:] = 0.9
        nearness = (self.leaving.reshape(-1, 1) / diagonals).real
        np.maximum.at(blocked, self.structure.members.nodes.ravel(), nearness)
        return diagonals[blocked.round(6).argmin(axis=1)]

    @cached_property
    def ring_places(self) -> tuple[np.ndarray, np.ndarray]:
        """The members and shares at which another solver's values are marked."""
        counts = np.ceil(self.lengths / 26).astype(int)
        shares = np.concatenate([(np.arange(count) + 0.5) / count for count in counts])
        return np.repeat(np.arange(len(counts)), counts), shares

    def case_suffix(self, name: str) -> str:
        """Return what a title ends with to name a case, unless it is a plain list of loads."""
        return "" if self.structure.loads.names == ("load",) else f": {short(name)}"
