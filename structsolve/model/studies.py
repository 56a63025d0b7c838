"""Loads that move or come and go, and the responses that can be watched or measured."""

from dataclasses import dataclass

import numpy as np

from structsolve.model import units as u

DIMENSIONS = {
    "u": u.LENGTH,
    "w": u.LENGTH,
    "rotation": u.NUMBER,
    "N": u.FORCE,
    "V": u.FORCE,
    "M": u.MOMENT,
    "ux": u.LENGTH,
    "uy": u.LENGTH,
    "rz": u.NUMBER,
    "fx": u.FORCE,
    "fy": u.FORCE,
    "mz": u.MOMENT,
    "strain_top": u.NUMBER,
    "strain_bottom": u.NUMBER,
}
MOVEMENTS, REACTIONS, STRAINS = ("ux", "uy", "rz"), ("fx", "fy", "mz"), ("strain_top", "strain_bottom")


@dataclass(frozen=True)
class Response:
    """One quantity at one place.

    Attributes:
        index: A node for `MOVEMENTS` and `REACTIONS` with no `at`, otherwise a member.
        at: Metres from the member's first node.
    """

    name: str
    quantity: str
    index: int
    at: float | None = None


@dataclass(frozen=True, eq=False)
class Route:
    """Members end to end, and whether each is travelled from its second node to its first."""

    members: np.ndarray
    backwards: np.ndarray


@dataclass(frozen=True)
class Influence:
    """The responses whose influence lines are wanted, for a unit weight on a route."""

    route: Route
    responses: tuple[Response, ...]


@dataclass(frozen=True, eq=False)
class Train:
    """Axles that travel a route, facing either way.

    Attributes:
        weights: N, downward.
        offsets: Metres behind the first axle.
        beside: The case or combination that acts all the while, if any.
    """

    name: str
    route: Route
    weights: np.ndarray
    offsets: np.ndarray
    beside: str | None = None


@dataclass(frozen=True)
class Pattern:
    """A load case whose loads on each group of members may be present or absent."""

    case: int
    groups: tuple[tuple[int, ...], ...]
