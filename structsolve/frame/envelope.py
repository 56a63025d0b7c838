"""Envelopes over combinations, with each patterned case placed where it does most harm."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from structsolve.frame.solve import first_order
from structsolve.model.curves import QUANTITIES
from structsolve.model.errors import listing
from structsolve.model.frame_digest import ENVELOPED, Bounds, Envelope, Stations
from structsolve.model.loads import Loads
from structsolve.model.structure import Structure
from structsolve.model.studies import Pattern

_NO_EFFECT = 1e-10  # of a pattern's largest effect on that quantity


class _Patterned:
    """What a pattern can add to each value, and which groups are loaded to do so, for both signs."""

    def __init__(self, structure: Structure, pattern: Pattern, stations: Stations, solver: str) -> None:
        self.case = pattern.case
        columns = [QUANTITIES.index(name) for name in ENVELOPED]
        parts = replace(structure, loads=_by_group(structure, pattern))
        self.sums: dict[int, Any] = {-1: 0.0, 1: 0.0}
        signs = []
        for case in first_order(parts, np.eye(len(pattern.groups)), solver)[0].cases:
            blocks = (case.curves().at(*stations)[:, columns], case.reactions)
            real = [
                np.where(abs(b) > _NO_EFFECT * abs(b).max(axis=0, initial=0), b, 0.0).ravel() for b in blocks
            ]
            effect = np.concatenate(real)
            self.sums = {-1: self.sums[-1] + effect.clip(max=0), 1: self.sums[1] + effect.clip(min=0)}
            signs.append(np.sign(effect).astype(np.int8))
        names = np.array([", ".join(structure.members.names[m] for m in group) for group in pattern.groups])
        self.labels = {}
        for sign in (-1, 1):
            loaded, which = np.unique(np.equal(signs, sign).T, axis=0, return_inverse=True)
            case_name = structure.loads.cases[self.case]
            texts = [f" ({case_name} on {listing(names[row], 12) or 'no member'})" for row in loaded]
            self.labels[sign] = np.array(texts, object)[which]


def _by_group(structure: Structure, pattern: Pattern) -> Loads:
    """Return the pattern's case as one load case for each group."""
    group_of = np.zeros(len(structure.lengths), int)
    for number, group in enumerate(pattern.groups):
        group_of[list(group)] = number
    tables: dict[str, Any] = {}
    for name in ("lines", "points", "thermal", "weights"):
        table = getattr(structure.loads, name)
        tables[name] = rows = table[table["case"] == pattern.case]
        rows["case"] = group_of[rows["member"]]
    return Loads(tuple(map(str, range(len(pattern.groups)))), formulas=structure.loads.formulas, **tables)


class EnvelopeBuilder:
    """Takes one combination at a time, so that memory does not grow with their number."""

    def __init__(self, structure: Structure, stations: Stations, solver: str) -> None:
        self._stations = stations
        self._patterns = [_Patterned(structure, p, stations, solver) for p in structure.analysis.patterns]
        self._size = len(stations.member) * len(ENVELOPED)
        size = self._size + 3 * len(structure.supports.nodes)
        self._bound = {sign: np.full(size, -sign * np.inf) for sign in (-1, 1)}
        self._cause = {sign: np.empty(size, object) for sign in (-1, 1)}

    def add(self, name: str, factors: np.ndarray, members: np.ndarray, reactions: np.ndarray) -> None:
        """Add a combination, given its factor on each case and its values with all loads present."""
        for sign in (-1, 1):
            values = np.concatenate([members.ravel(), reactions.ravel()])
            acting = [(p, sign if factors[p.case] > 0 else -sign) for p in self._patterns if factors[p.case]]
            for pattern, harmful in acting:
                relief = factors[pattern.case] * pattern.sums[-harmful]
                values = np.where(abs(values - relief) > _NO_EFFECT * abs(relief), values - relief, 0.0)
            worse = sign * values > sign * self._bound[sign]
            self._bound[sign][worse] = values[worse]
            self._cause[sign][worse] = name
            for pattern, harmful in acting:
                self._cause[sign][worse] += pattern.labels[harmful][worse]

    def envelope(self) -> Envelope:
        fields = (self._bound[-1], self._cause[-1], self._bound[1], self._cause[1])
        members = Bounds(*(field[: self._size].reshape(-1, len(ENVELOPED)) for field in fields))
        reactions = Bounds(*(field[self._size :].reshape(-1, 3) for field in fields))
        return Envelope(self._stations, ENVELOPED, members, reactions)
