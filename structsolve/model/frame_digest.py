"""A solved frame as it is reported: values at stations, extremes, envelopes and checks. SI units."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from structsolve.model.curves import Curves
from structsolve.model.frame_result import Balance, FrameResult
from structsolve.model.studies import Response

ENVELOPED = ("N", "V", "M", "w")
"""The quantities that have extremes and envelopes."""
UNDER_TRAIN = ("N", "V", "M")


class Stations(NamedTuple):
    """Places along members, in order. A jump has two, and the first has `before` set."""

    member: np.ndarray
    share: np.ndarray
    before: np.ndarray


@dataclass(frozen=True, eq=False)
class CaseDigest:
    """One case or combination, with round-off set to zero.

    Attributes:
        values: (stations, 6) u, w, rotation, N, V, M.
        extremes: (members, 4, 4) for each of `ENVELOPED`: min, its share of the length, max, its share.
    """

    displacements: np.ndarray
    reactions: np.ndarray
    stations: Stations
    values: np.ndarray
    extremes: np.ndarray
    balance: Balance


class Bounds(NamedTuple):
    """The least and greatest values, and text that says what causes each."""

    low: np.ndarray
    low_cause: np.ndarray
    high: np.ndarray
    high_cause: np.ndarray


@dataclass(frozen=True, eq=False)
class Envelope:
    """Bounds at (stations, quantities) and at (supports, 3)."""

    stations: Stations
    quantities: tuple[str, ...]
    members: Bounds
    reactions: Bounds


@dataclass(frozen=True, eq=False)
class InfluenceLines:
    """Responses to a weight of 1 N.

    Attributes:
        lines: One quantity for each response, on a single "member": the route, `length` metres long.
        stations: Places on the route's own members, in the order travelled.
        distance: Each station's distance along the route, m.
        values: (stations, responses).
    """

    responses: tuple[Response, ...]
    lines: Curves
    length: float
    stations: Stations
    distance: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class FrameDigest:
    """Everything that a frame run reports.

    Attributes:
        envelope: Over the combinations, or the cases if there are none, with load patterns.
        trains: Each train's envelope of `UNDER_TRAIN`.
        reference: The other solver's result, when the two were compared.
        differences: The largest relative difference from it, for each kind of result.
    """

    result: FrameResult
    cases: dict[str, CaseDigest]
    envelope: Envelope | None = None
    influence: InfluenceLines | None = None
    trains: dict[str, Envelope] = field(default_factory=dict)
    reference: FrameResult | None = None
    differences: dict[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
