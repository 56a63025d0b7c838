"""A model bridge: two like trusses of glued strand bundles, braced together. SI units."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from structsolve.model.bridge_outline import end_joints, member_groups
from structsolve.model.errors import quoted

UNKNOWN_STRANDS = 0
"""The strand count of a member whose count is not known, as in a photo."""

MAX_JOINTS = 200
MAX_MEMBERS = 600
MAX_STRANDS = 1000
SPAN_LIMITS = (0.02, 20.0)
"""The shortest and the longest span in m; beyond them the unit is surely mistaken."""

_WIDEST, _TALLEST = 3.0, 10.0  # spans

BRACING_LAYOUTS = ("diagonal", "crossed", "struts")
WORKMANSHIP_LEVELS = ("unknown", "careful", "loose")


@dataclass(frozen=True)
class Strand:
    """One round strand. The defaults are dry spaghetti: 3.9 g/m, and 42 N in tension.

    Attributes:
        diameter: In m.
        elastic_modulus: In Pa.
        strength: The stress at which it breaks, in Pa, in tension and compression alike.
        density: In kg/m³.
        poisson_ratio: Gives the shear modulus.
        length: Of a strand as sold, in m. Only the cutting list uses it.
    """

    diameter: float = 1.8e-3
    elastic_modulus: float = 3.6e9
    strength: float = 42.0 / (math.pi / 4 * 1.8e-3**2)
    density: float = 3.9e-3 / (math.pi / 4 * 1.8e-3**2)
    poisson_ratio: float = 0.3
    length: float = 0.254

    @property
    def area(self) -> float:
        """The cross-section in m²."""
        return math.pi / 4 * self.diameter**2


@dataclass(frozen=True)
class Glue:
    """The glue and how well it is applied.

    Attributes:
        fraction: Its mass as a share of the strands' mass. Used when `mass` is None.
        mass: Its weighed mass in kg.
        joint_strength: The force in N that pulls one strand out of a joint. None stands for
            joints as strong as the strands.
        workmanship: One of `WORKMANSHIP_LEVELS`; it sets the spread of the as-built load.
    """

    fraction: float = 0.1
    mass: float | None = None
    joint_strength: float | None = None
    workmanship: str = "unknown"

    def mass_on(self, strand_mass: float) -> float:
        """Return the glue's mass in kg on a bridge whose strands weigh `strand_mass` kg."""
        return self.fraction * strand_mass if self.mass is None else self.mass


@dataclass(frozen=True, eq=False)
class Truss:
    """One side of a bridge.

    Attributes:
        node_names: One name a joint.
        nodes: Shape (joints, 2), x along the span and y up.
        member_names: One name a member.
        members: Shape (members, 2), joint indices.
    """

    node_names: tuple[str, ...]
    nodes: NDArray[np.float64]
    member_names: tuple[str, ...]
    members: NDArray[np.intp]

    @classmethod
    def from_points(cls, points: ArrayLike, members: ArrayLike, names: Sequence[str]) -> Truss:
        """Return a truss whose members are named after their joints, as in `A-B`."""
        ends = np.asarray(members, dtype=np.intp).reshape(-1, 2)
        return cls(
            node_names=tuple(names),
            nodes=np.asarray(points, dtype=float).reshape(-1, 2),
            member_names=tuple(f"{names[i]}-{names[j]}" for i, j in ends),
            members=ends,
        )

    @property
    def vectors(self) -> NDArray[np.float64]:
        """Each member's second joint less its first, shape (members, 2)."""
        return self.nodes[self.members[:, 1]] - self.nodes[self.members[:, 0]]

    @property
    def lengths(self) -> NDArray[np.float64]:
        """Each member's length from joint centre to joint centre."""
        return np.linalg.norm(self.vectors, axis=1)

    @property
    def angles(self) -> NDArray[np.float64]:
        """Each member's slope to the horizontal in radians, from 0 to π/2."""
        run, rise = np.abs(self.vectors).T
        return np.arctan2(rise, run)


@dataclass(frozen=True, eq=False)
class Bridge:
    """Two copies of a truss, joined by a strut at every joint and braced round the outline.

    The span, the width and the strand counts may be unknown; see `unknowns`.

    Attributes:
        truss: One side, in m if `to_scale`.
        groups: Each member's group: `top`, `bottom`, `web` or a name of the user's.
        strands: Each member's strand count, or `UNKNOWN_STRANDS`.
        bracing_strands: The count in every strut and brace, or `UNKNOWN_STRANDS`.
        width: Between the two trusses' centre planes in m, or None.
        supports: The joints that rest on the table.
        load_at: The joints that share the load equally. Empty means midspan.
        to_scale: False when only the truss's shape is known.
        bracing: One of `BRACING_LAYOUTS`.
    """

    truss: Truss
    groups: tuple[str, ...]
    strands: NDArray[np.int64]
    bracing_strands: int
    width: float | None
    supports: tuple[int, ...]
    load_at: tuple[int, ...] = ()
    to_scale: bool = True
    bracing: str = "diagonal"
    strand: Strand = field(default_factory=Strand)
    glue: Glue = field(default_factory=Glue)
    title: str = ""

    @classmethod
    def from_side_view(
        cls,
        truss: Truss,
        *,
        supports: Sequence[int] | None = None,
        span: float | None = None,
        title: str = "",
    ) -> Bridge:
        """Return what a picture tells: the shape, and the span in m if it had a scale."""
        ends = tuple(map(int, supports)) if supports else end_joints(truss.nodes)
        bridge = cls(
            truss=truss,
            groups=member_groups(truss.nodes, truss.members, ends),
            strands=np.full(len(truss.members), UNKNOWN_STRANDS),
            bracing_strands=UNKNOWN_STRANDS,
            width=None,
            supports=ends,
            to_scale=False,
            title=title,
        )
        return bridge.with_span(span) if span and bridge.span else bridge

    @property
    def span(self) -> float:
        """The horizontal distance between the outermost supports."""
        return float(np.ptp(self.truss.nodes[list(self.supports), 0])) if self.supports else 0.0

    @property
    def height(self) -> float:
        """From the lowest joint to the highest."""
        return float(np.ptp(self.truss.nodes[:, 1]))

    @property
    def unknowns(self) -> tuple[str, ...]:
        """Which of `span`, `strands` and `width` are still to be given."""
        missing = {
            "span": not self.to_scale,
            "strands": UNKNOWN_STRANDS in (*self.strands, self.bracing_strands),
            "width": self.width is None,
        }
        return tuple(name for name, is_missing in missing.items() if is_missing)

    def with_span(self, span: float) -> Bridge:
        """Return the bridge with its truss scaled to a span in m. The width stays."""
        nodes = self.truss.nodes * (span / self.span)
        return replace(self, truss=replace(self.truss, nodes=nodes), to_scale=True)

    def with_height(self, height: float) -> Bridge:
        """Return the bridge stretched vertically, about its first support, to a height in m."""
        nodes = self.truss.nodes.copy()
        base = nodes[self.supports[0], 1]
        nodes[:, 1] = base + (nodes[:, 1] - base) * (height / self.height)
        return replace(self, truss=replace(self.truss, nodes=nodes))

    def with_strands(self, count: int) -> Bridge:
        """Return the bridge with `count` for every unknown count; if none is, for all counts."""
        counts = np.append(self.strands, self.bracing_strands)
        unknown = counts == UNKNOWN_STRANDS
        counts[unknown if unknown.any() else slice(None)] = count
        return replace(self, strands=counts[:-1], bracing_strands=int(counts[-1]))


def impossibility(bridge: Bridge) -> str | None:
    """Return why a bridge with no unknowns cannot be built, with a remedy; None if it can."""
    assert bridge.width is not None
    thickness = bridge.strand.diameter * np.sqrt(bridge.strands)
    room = np.minimum(bridge.truss.lengths, bridge.width)
    worst = int((thickness / room).argmax())
    if thickness[worst] > room[worst]:
        what = "the bridge's width" if room[worst] == bridge.width else "its length"
        return (
            f"The member {quoted(bridge.truss.member_names[worst])} would be {thickness[worst] * 1e3:.3g} mm "
            f"thick, more than {what} of {room[worst] * 1e3:.3g} mm. Check the strands and the units."
        )
    if bridge.strand.diameter * math.sqrt(bridge.bracing_strands) > bridge.width:
        return "The struts would be thicker than they are long. Check the bracing's strands and the width."
    if bridge.width > _WIDEST * bridge.span or bridge.height > _TALLEST * bridge.span:
        return (
            f"A span of {bridge.span * 1e3:.4g} mm cannot go with a width of {bridge.width * 1e3:.4g} mm "
            f"and a height of {bridge.height * 1e3:.4g} mm. Check the units."
        )
    return None
