"""Stiffness and mass at any place on any member, for many members at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from structsolve.model.formula import Formula
from structsolve.model.section import SHAPES, Properties
from structsolve.model.structure import Structure


class Local(NamedTuple):
    """EA (N), EI (N·m²), 1/GAs (1/N, zero without shear deformation), mass (kg/m) and the section."""

    axial: np.ndarray
    bending: np.ndarray
    shear_flexibility: np.ndarray
    mass: np.ndarray
    section: Properties


class MemberProperties:
    """A structure's sections, grouped so that all tapers of one shape are evaluated together."""

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        sections = structure.sections
        self._constant = np.full((5, len(sections)), np.nan)
        self._group = np.full(len(sections), -1)
        self._row = np.zeros(len(sections), int)
        groups: dict[tuple[object, ...], list[int]] = {}
        for index, section in enumerate(sections):
            if section.is_uniform:
                self._constant[:, index] = section.properties()
            elif any(isinstance(profile, Formula) for profile in section.dimensions.values()):
                groups[(index,)] = [index]
            else:
                groups.setdefault((section.shape, *section.dimensions), []).append(index)
        self._leaders = [sections[group[0]] for group in groups.values()]
        self._tapers: list[np.ndarray | None] = []
        for number, (key, group) in enumerate(groups.items()):
            self._group[group], self._row[group] = number, np.arange(len(group))
            profiles = [
                [p if type(p) is tuple else (p, p) for p in sections[i].dimensions.values()] for i in group
            ]
            self._tapers.append(np.array(profiles) if len(key) > 1 else None)
        self.uniform = self._group[structure.members.section] < 0
        self.uniform[list(structure.members.losses)] = False
        self._elastic, self._shear, self._density = (
            structure.member_material(name)[:, None]
            for name in ("elastic_modulus", "shear_modulus", "density")
        )

    def sections(self, member: np.ndarray, share: np.ndarray) -> Properties:
        """Return (n, k) section properties at (n, k) shares of the lengths of (n,) members."""
        section = self.structure.members.section[member]
        values = np.repeat(self._constant[:, section, None], share.shape[1], axis=2)
        group = self._group[section]
        order = np.flatnonzero(group >= 0)
        order = order[np.argsort(group[order], kind="stable")]
        for rows in np.split(order, np.flatnonzero(np.diff(group[order])) + 1) if len(order) else ():
            leader, tapers = self._leaders[group[rows[0]]], self._tapers[group[rows[0]]]
            if tapers is None:
                length = self.structure.lengths[member[rows], None]
                found = leader.properties(share[rows] * length, length)
            else:
                ends = tapers[self._row[section[rows]]].transpose(1, 2, 0)[..., None]
                sizes = ends[:, 0] + (ends[:, 1] - ends[:, 0]) * share[rows]
                found = SHAPES[leader.shape].properties(**dict(zip(leader.dimensions, sizes, strict=True)))
            for target, value in zip(values, found, strict=True):
                target[rows] = value
        return Properties(*values)

    def at(self, member: np.ndarray, share: np.ndarray) -> Local:
        """Return (n, k) values. Each row of `share` must lie within one piece."""
        section = self.sections(member, share)
        bending = self._elastic[member] * section.inertia
        for weakened, zones in self.structure.members.losses.items():
            rows = np.flatnonzero(member == weakened)
            zone = np.minimum((share[rows].mean(axis=1) * len(zones)).astype(int), len(zones) - 1)
            bending[rows] *= 1 - np.array(zones)[zone, None]
        sheared = self.structure.analysis.shear_deformation
        flexibility = 1 / (self._shear[member] * section.shear_area) if sheared else np.zeros_like(bending)
        mass = self._density[member] * section.area
        return Local(self._elastic[member] * section.area, bending, flexibility, mass, section)
