"""The engine's arrays. Elements are sorted into B blocks of sixteen, and the last axis is the lane."""

from __future__ import annotations

import math
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from structsolve.mechanics.nonlinear import laws
from structsolve.mechanics.nonlinear.fibres import Fibres
from structsolve.mechanics.nonlinear.kernel.lanes import WIDTH
from structsolve.mechanics.nonlinear.system import System
from structsolve.model.building import BEAM, BRACE

SECTIONS = len(laws.STATIONS)
# Where each group of values starts in `Blocks.values`.
LENGTH, LOAD, SHEAR, CARRIED, INITIAL, PLAIN, CORE, STEEL, STRUT = 0, 1, 2, 3, 8, 11, 16, 21, 24


class Blocks(NamedTuple):
    """What never changes. `freedoms`, `maps`, `stiffness` and `gravity` are those of `System`.

    Attributes:
        element: (B, 16) the mesh's element in each lane, or −1.
        rows, slots: (B,) how many deformations and freedoms are in use.
        spans: (B, 4) where the block's plain, core and steel fibres start in `fibres`, and where they end.
        fibres: (·, 3, 16) y, z and area.
        values: (B, ·, 16) the constants of elements and of their materials.
        freedoms: A held one has the number of the spare unknown, which is the last and stays zero.
    """

    element: np.ndarray
    is_brace: np.ndarray
    rows: np.ndarray
    slots: np.ndarray
    spans: np.ndarray
    fibres: np.ndarray
    values: np.ndarray
    freedoms: np.ndarray
    maps: np.ndarray
    stiffness: np.ndarray
    gravity: np.ndarray


class State(NamedTuple):
    """The elements at the last equilibrium, and their trial since.

    Attributes:
        memory: (5, fibres, 2, 16) each fibre's history. A brace keeps its own in its one fibre's.
        changed: (B, 5) whether the trial alters any fibre's history.
        strain: (B, 5, 3, 16) each section's (ε, κy, κz) at the last equilibrium.
        strain_step, strain_move: Its change since, and the direction of the latest iteration.
        strain_due: The change that balances each section with its element's forces, to first order.
        flexibility: (B, 5, 6, 16) the lower triangle of each section's inverse tangent.
        deformation, deformation_step, deformation_move: (B, 8, 16) likewise for the element.
        rate: The deformation's velocity at the last equilibrium, times Rayleigh's b.
        force, tangent: (B, 8, 16) and (B, 8, 8, 16).
    """

    memory: np.ndarray
    changed: np.ndarray
    strain: np.ndarray
    strain_step: np.ndarray
    strain_move: np.ndarray
    strain_due: np.ndarray
    flexibility: np.ndarray
    deformation: np.ndarray
    deformation_step: np.ndarray
    deformation_move: np.ndarray
    rate: np.ndarray
    force: np.ndarray
    tangent: np.ndarray
    scratch: np.ndarray


class Skyline(NamedTuple):
    """A Cholesky factor. Entry (i, j) is at `offset[i] + j`, for j from `first[i]`, a multiple of 16.

    Attributes:
        exact: The factor while it is computed.
        pieces: (·, 16) those parts of its rows that matter, in single precision, each from its `column` on.
        start: Where each row's pieces start.
        inverse: (tiles, 2, 16, 16) the inverse of each tile on the diagonal, and its transpose.
    """

    first: np.ndarray
    offset: np.ndarray
    exact: np.ndarray
    pieces: np.ndarray
    column: np.ndarray
    start: np.ndarray
    inverse: np.ndarray


def aligned(*shape: int) -> np.ndarray:
    """Return float32 zeros that start on a cache line."""
    size = math.prod(shape)
    room = np.zeros(size + WIDTH, np.float32)
    start = -room.ctypes.data // 4 % WIDTH
    return room[start : start + size].reshape(shape)


def padded(size: int) -> int:
    """Return the length of a vector of unknowns: whole lanes, with room for the spare unknown."""
    return (size // WIDTH + 1) * WIDTH


def _packed(values: np.ndarray) -> np.ndarray:
    array = aligned(*values.shape)
    array[...] = values
    return array


def build_blocks(system: System) -> Blocks:
    """Sort the elements so that those in a block are of one kind and have much the same fibres."""
    elements = system.mesh.elements

    @cache
    def groups(fibres: Fibres, kind: int) -> tuple[np.ndarray, ...]:
        if kind == BRACE:
            return fibres.plain, fibres.core, np.array([[0, 0, fibres.steel[:, 2].sum()]])
        return fibres.plain, fibres.core, fibres.steel

    moving = np.flatnonzero(system.maps.any(axis=(1, 2))).tolist()
    moving.sort(key=lambda k: (elements[k].kind, *map(len, groups(elements[k].fibres, elements[k].kind))))
    runs = [list(run) for _, run in groupby(moving, lambda k: elements[k].kind)]
    table = np.concatenate([run + [-1] * (-len(run) % WIDTH) for run in runs]).reshape(-1, WIDTH)
    used, filled = table >= 0, np.where(table >= 0, table, table[:, :1])

    tables = []
    for block in filled:
        for alike in zip(*(groups(elements[k].fibres, elements[k].kind) for k in block), strict=True):
            tables.append(np.zeros((max(map(len, alike)), 3, WIDTH)))
            for lane, fibres in enumerate(alike):
                tables[-1][: len(fibres), :, lane] = fibres
    bounds = np.cumsum([0, *map(len, tables)])

    def in_lanes(values: np.ndarray) -> np.ndarray:
        return _packed(np.moveaxis(values, 1, -1))

    values = _values(system)[filled]
    values[~used, LOAD] = 0
    kinds, spare = np.array([elements[k].kind for k in table[:, 0]]), padded(system.size) - 1
    freedoms = np.where(used[:, :, None] & (system.freedoms[filled] >= 0), system.freedoms[filled], spare)
    return Blocks(
        element=table,
        is_brace=kinds == BRACE,
        rows=np.where(kinds == BEAM, 3, 8),
        slots=np.where(kinds == BEAM, 6, 12),
        spans=bounds[3 * np.arange(len(table))[:, None] + np.arange(4)],
        fibres=_packed(np.concatenate(tables)),
        values=in_lanes(values),
        freedoms=np.ascontiguousarray(np.moveaxis(freedoms, 1, -1), np.uint32),
        maps=in_lanes(system.maps[filled] * used[:, :, None, None]),
        stiffness=in_lanes(system.stiffness[filled]),
        gravity=_packed(np.pad(system.gravity, (0, spare + 1 - system.size))),
    )


def _values(system: System) -> np.ndarray:
    @cache
    def of_section(fibres: Fibres, length: float, kind: int) -> list[float]:
        values = fibres.stiffness().diagonal().tolist()
        for confined in (False, True):
            concrete = laws.Concrete(1.0, 1.0, 2.0)
            if fibres.concrete_material:
                concrete = laws.concrete_law(fibres.concrete_material, length, confined=confined)
            fall = (
                (1 - laws.CRUSHED_SHARE)
                * concrete.strength
                / (concrete.crushed_strain - concrete.peak_strain)
            )
            values += [*concrete, concrete.modulus / (2 * concrete.peak_strain), fall]
        steel = laws.steel_law(fibres.steel_material)
        values += [steel.modulus, steel.hardening * steel.modulus, (1 - steel.hardening) * steel.strength]
        return values + list(laws.buckling_law(fibres, length) if kind == BRACE else (0.0, 0.0))

    rows = [
        [
            e.length,
            e.load,
            1 / (e.shear_stiffness * e.length),
            *carried,
            *of_section(e.fibres, e.length, e.kind),
        ]
        for e, carried in zip(system.mesh.elements, system.carried[:, 1:].tolist(), strict=True)
    ]
    return np.column_stack([rows, [e.restrained for e in system.mesh.elements]])


def new_state(blocks: Blocks) -> State:
    """Return the state before any load."""
    count = len(blocks.element)
    memory = aligned(SECTIONS, len(blocks.fibres), 2, WIDTH)
    for (start, _, steel, _), values in zip(blocks.spans, blocks.values, strict=True):
        memory[:, start:steel, 0] = values[PLAIN]
    sections = [aligned(count, SECTIONS, size, WIDTH) for size in (3, 3, 3, 3, 6)]
    vectors = [aligned(count, 8, WIDTH) for _ in range(5)]
    changed = np.zeros((count, SECTIONS), bool)
    return State._make([memory, changed, *sections, *vectors, _packed(blocks.stiffness), aligned(28, WIDTH)])


def new_skyline(system: System) -> Skyline:
    """Return room for the factor of a system's matrix."""
    freedoms = np.where(system.freedoms < 0, system.size, system.freedoms)
    first = np.arange(system.size + 1)
    np.minimum.at(first, freedoms, freedoms.min(axis=1, keepdims=True))
    first[system.joint_size :] = first[system.joint_size :].clip(max=system.joint_size)
    first = first[:-1] // WIDTH * WIDTH
    ends = np.cumsum((np.arange(system.size) // WIDTH + 1) * WIDTH - first)
    offset = np.append(0, ends[:-1]) - first
    inverse = aligned(math.ceil(system.size / WIDTH), 2, WIDTH, WIDTH)
    room = ends[-1] // WIDTH
    pieces = aligned(room, WIDTH), np.zeros(room, np.uint32), np.zeros(system.size + 1, int)
    return Skyline(first, offset, np.zeros(ends[-1]), *pieces, inverse)
