"""The named trusses, and the few parameters that describe a bridge made of one."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from structsolve.model.bridge import Bridge, Strand, Truss

TRUSS_TYPES = ("warren", "pratt", "howe", "bowstring", "spoked-arch")
PANEL_LIMITS = (2, 60)

_Point = tuple[float, float]
_Layout = tuple[dict[str, _Point], dict[tuple[str, str], str]]


@dataclass(frozen=True)
class Design:
    """A named truss with one strand count a group.

    Attributes:
        truss_type: One of `TRUSS_TYPES`.
        span: In m.
        height: In m.
        panels: Along the deck; for a spoked arch, segments of the arch.
        width: In m.
        top: Strands in the top chord. `bottom`, `web` and `bracing` are alike.
    """

    truss_type: str
    span: float
    height: float
    panels: int
    width: float
    top: int
    bottom: int
    web: int
    bracing: int
    strand: Strand = field(default_factory=Strand)

    def bridge(self) -> Bridge:
        """Return the bridge that these parameters describe."""
        truss, groups = named_truss(self.truss_type, self.span, self.height, self.panels)
        counts = {"top": self.top, "bottom": self.bottom, "web": self.web}
        return Bridge(
            truss=truss,
            groups=groups,
            strands=np.array([counts[group] for group in groups]),
            bracing_strands=self.bracing,
            width=self.width,
            supports=truss_ends(truss),
            strand=self.strand,
        )


@dataclass(frozen=True)
class BeamParameters:
    """The paper's manual parameters, which leave the type and the width of the truss open.

    Attributes:
        beam_length: The mean length of all beams in m.
        angle: The mean slope of the sloping web members to the horizontal, in radians.
        beams: How many beams the whole bridge has: both trusses and the bracing.
        strands: In every beam.
    """

    beam_length: float
    angle: float
    beams: int
    strands: int = 1
    strand: Strand = field(default_factory=Strand)


@dataclass(frozen=True)
class LoadTest:
    """A bridge that was weighed (kg) and broken (N). The mass may be missing."""

    name: str
    design: Design | BeamParameters
    mass: float | None
    failure_load: float


def named_truss(truss_type: str, span: float, height: float, panels: int) -> tuple[Truss, tuple[str, ...]]:
    """Return a named truss and its members' groups. Lower joints are L0, L1...; upper, U1..."""
    if truss_type == "warren":
        points, members = _warren(panels)
    elif truss_type == "spoked-arch":
        points, members = _spoked_arch(panels)
    else:
        points, members = _posted(truss_type, panels)
    nodes = np.array(list(points.values()))
    nodes *= span, height / nodes[:, 1].max()
    index = {name: place for place, name in enumerate(points)}
    ends = [(index[first], index[second]) for first, second in members]
    return Truss.from_points(nodes, ends, list(points)), tuple(members.values())


def truss_ends(truss: Truss) -> tuple[int, int]:
    """Return the two joints on which a named truss rests."""
    return int(truss.nodes[:, 0].argmin()), int(truss.nodes[:, 0].argmax())


def _deck(panels: int) -> _Layout:
    points = {f"L{i}": (i / panels, 0.0) for i in range(panels + 1)}
    return points, {(f"L{i}", f"L{i + 1}"): "bottom" for i in range(panels)}


def _warren(panels: int) -> _Layout:
    points, members = _deck(panels)
    points |= {f"U{i}": ((i - 0.5) / panels, 1.0) for i in range(1, panels + 1)}
    members |= {(f"U{i}", f"U{i + 1}"): "top" for i in range(1, panels)}
    for i in range(1, panels + 1):
        members |= {(f"L{i - 1}", f"U{i}"): "web", (f"U{i}", f"L{i}"): "web"}
    return points, members


def _over_the_top(inner_joints: int, right_end: str) -> dict[tuple[str, str], str]:
    chain = ["L0", *(f"U{i + 1}" for i in range(inner_joints)), right_end]
    return dict.fromkeys(pairwise(chain), "top")


def _posted(truss_type: str, panels: int) -> _Layout:
    """Pratt, Howe and bowstring: a post at every inner deck joint, and a diagonal a panel."""
    points, members = _deck(panels)
    for i in range(1, panels):
        x = i / panels
        points[f"U{i}"] = (x, x * (1 - x) if truss_type == "bowstring" else 1.0)
    members |= _over_the_top(panels - 1, f"L{panels}")
    members |= {(f"L{i}", f"U{i}"): "web" for i in range(1, panels)}
    for i in range(1, panels - 1):
        falls = (2 * i + 1 <= panels) != (truss_type == "howe")
        members[(f"U{i}", f"L{i + 1}") if falls else (f"L{i}", f"U{i + 1}")] = "web"
    return points, members


def _spoked_arch(segments: int) -> _Layout:
    """Half an ellipse, with a spoke from each of its joints to a hub at midspan."""
    points, members = _deck(2)
    for i in range(1, segments):
        angle = math.pi * i / segments
        points[f"U{i}"] = ((1 - math.cos(angle)) / 2, math.sin(angle))
    members |= _over_the_top(segments - 1, "L2")
    members |= {("L1", f"U{i}"): "web" for i in range(1, segments)}
    return points, members
