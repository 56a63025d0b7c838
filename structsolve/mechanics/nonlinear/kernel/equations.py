"""The building's equations: forces on the unknowns, products with the tangent, and a Cholesky factor."""

import math

import numpy as np

from structsolve.mechanics.nonlinear.kernel.arrays import Blocks, Skyline, State
from structsolve.mechanics.nonlinear.kernel.lanes import WIDTH, at, compiled, inlined, lanes, put, total

_FORCES, _DEFORMATIONS = 12, 20  # rows of the scratch array, after one for each freedom
_SLACK = 1e-7
_NEGLIGIBLE = 3e-3  # of a row's diagonal. Most fill-in is smaller, and reading it costs more than it saves
_SUBNORMAL = 1e-12  # of a row's diagonal; smaller entries would only breed slow subnormal numbers


@inlined
def _deform(blocks: Blocks, scratch: np.ndarray, b: int, unknowns: np.ndarray) -> None:
    for slot in range(blocks.slots[b]):
        for lane in range(WIDTH):
            scratch[slot, lane] = unknowns[blocks.freedoms[b, slot, lane]]
    for row in range(blocks.rows[b]):
        deformation = lanes(0.0)
        for slot in range(blocks.slots[b]):
            deformation += at(blocks.maps, (b, row, slot)) * at(scratch, slot)
        put(scratch, _DEFORMATIONS + row, deformation)


@inlined
def _scatter(blocks: Blocks, scratch: np.ndarray, b: int, forces: np.ndarray) -> None:
    for slot in range(blocks.slots[b]):
        force = lanes(0.0)
        for row in range(blocks.rows[b]):
            force += at(blocks.maps, (b, row, slot)) * at(scratch, _FORCES + row)
        put(scratch, slot, force)
    for lane in range(WIDTH):
        for slot in range(blocks.slots[b]):
            forces[blocks.freedoms[b, slot, lane]] += scratch[slot, lane]


@inlined
def _coupled(row: int, rows: int) -> range:
    """Return the columns in which a row of an element's stiffness has entries."""
    alone = row == 0 or row >= 6
    return range(row if alone else 1, row + 1 if alone else min(rows, 6))


@compiled
def set_direction(blocks: Blocks, state: State, unknowns: np.ndarray) -> None:
    """Set the elements' `deformation_move` from a change of the unknowns."""
    for b in range(len(blocks.rows)):
        _deform(blocks, state.scratch, b, unknowns)
        for row in range(blocks.rows[b]):
            put(state.deformation_move, (b, row), at(state.scratch, _DEFORMATIONS + row))


@compiled
def unbalanced(blocks: Blocks, state: State, gravity: float, viscosity: float, forces: np.ndarray) -> None:
    """Write the gravity loads less the elements' resisting and damping forces."""
    for i in range(0, len(forces), WIDTH):
        put(forces, i, gravity * at(blocks.gravity, i))
    for b in range(len(blocks.rows)):
        for row in range(blocks.rows[b]):
            force = at(state.force, (b, row))
            for column in _coupled(row, blocks.rows[b]):
                rate = viscosity * at(state.deformation_step, (b, column)) - at(state.rate, (b, column))
                force += at(blocks.stiffness, (b, row, column)) * rate
            put(state.scratch, _FORCES + row, 0.0 - force)
        _scatter(blocks, state.scratch, b, forces)


@compiled
def multiply(
    blocks: Blocks, state: State, viscosity: float, unknowns: np.ndarray, forces: np.ndarray
) -> None:
    """Write (K + viscosity·K₀)·unknowns."""
    for i in range(0, len(forces), WIDTH):
        put(forces, i, 0.0)
    for b in range(len(blocks.rows)):
        _deform(blocks, state.scratch, b, unknowns)
        for row in range(blocks.rows[b]):
            force = lanes(0.0)
            for column in _coupled(row, blocks.rows[b]):
                entry = at(state.tangent, (b, row, column)) + viscosity * at(
                    blocks.stiffness, (b, row, column)
                )
                force += entry * at(state.scratch, _DEFORMATIONS + column)
            put(state.scratch, _FORCES + row, force)
        _scatter(blocks, state.scratch, b, forces)


@compiled
def assemble(blocks: Blocks, state: State, viscosity: float, skyline: Skyline) -> None:
    """Write K + viscosity·K₀ into the skyline. P-Delta is left out, which keeps it positive definite."""
    matrix, size = skyline.exact, len(skyline.first)
    for k in range(len(matrix)):
        matrix[k] = 0.0
    for b in range(len(blocks.rows)):
        rows = min(blocks.rows[b], 6)
        for slot in range(blocks.slots[b]):
            for other in range(blocks.slots[b]):
                entry = lanes(0.0)
                for row in range(rows):
                    for column in _coupled(row, rows):
                        own = at(state.tangent, (b, row, column)) + viscosity * at(
                            blocks.stiffness, (b, row, column)
                        )
                        entry += at(blocks.maps, (b, row, slot)) * own * at(blocks.maps, (b, column, other))
                put(state.scratch, 0, entry)
                for lane in range(WIDTH):
                    i, j = blocks.freedoms[b, slot, lane], blocks.freedoms[b, other, lane]
                    if j <= i < size:
                        matrix[skyline.offset[i] + j] += state.scratch[0, lane]


@compiled
def factorize(skyline: Skyline) -> None:
    """Replace the matrix by its factor. A pivot that round-off has eaten is restored, as this only guides."""
    first, offset, matrix = skyline.first, skyline.offset, skyline.exact
    for i in range(len(first)):
        for j in range(first[i], i + 1):
            start = max(first[i], first[j])
            row, other = matrix[offset[i] + start : offset[i] + j], matrix[offset[j] + start : offset[j] + j]
            entry = rest = matrix[offset[i] + j]
            for k in range(len(row)):
                rest -= row[k] * other[k]
            matrix[offset[i] + j] = (
                rest / matrix[offset[j] + j] if j < i else math.sqrt(max(rest, _SLACK * entry))
            )
    for i in range(len(first)):
        _store_row(skyline, i)


@inlined
def _store_row(skyline: Skyline, i: int) -> None:
    """Copy a row to single precision, and find its part of the inverse of its diagonal tile."""
    offset, matrix, tile, row = skyline.offset, skyline.exact, i // WIDTH, i % WIDTH
    group, diagonal = i - row, matrix[offset[i] + i]
    piece = skyline.start[i]
    for column in range(skyline.first[i], group, WIDTH):
        largest = 0.0
        for lane in range(WIDTH):
            entry = matrix[offset[i] + column + lane]
            skyline.pieces[piece, lane] = entry if abs(entry) > _SUBNORMAL * diagonal else 0.0
            largest = max(largest, abs(entry))
        skyline.column[piece] = column
        piece += largest > _NEGLIGIBLE * diagonal
    skyline.start[i + 1] = piece
    put(skyline.inverse, (tile, 0, row), 0.0)
    skyline.inverse[tile, 0, row, row] = 1.0
    inverse = at(skyline.inverse, (tile, 0, row))
    for j in range(row):
        inverse -= matrix[offset[i] + group + j] * at(skyline.inverse, (tile, 0, j))
    put(skyline.inverse, (tile, 0, row), inverse / diagonal)
    for j in range(WIDTH):
        skyline.inverse[tile, 1, j, row] = skyline.inverse[tile, 0, row, j]


@inlined
def _through_tile(skyline: Skyline, tile: int, side: int, unknowns: np.ndarray) -> None:
    even = odd = lanes(0.0)
    for j in range(0, WIDTH, 2):
        even += unknowns[tile * WIDTH + j] * at(skyline.inverse, (tile, side, j))
        odd += unknowns[tile * WIDTH + j + 1] * at(skyline.inverse, (tile, side, j + 1))
    put(unknowns, tile * WIDTH, even + odd)


@compiled
def substitute(skyline: Skyline, forces: np.ndarray, unknowns: np.ndarray) -> None:
    """Solve with the factor, sixteen rows at a time, so that no row waits for the one before."""
    start, pieces, size, tiles = skyline.start, skyline.pieces, len(skyline.first), len(skyline.inverse)
    for tile in range(tiles):
        group = tile * WIDTH
        for i in range(group, min(group + WIDTH, size)):
            known = lanes(0.0)
            for piece in range(start[i], start[i + 1]):
                known += at(pieces, piece) * at(unknowns, skyline.column[piece])
            unknowns[i] = forces[i] - total(known)
        _through_tile(skyline, tile, 1, unknowns)
    for tile in range(tiles - 1, -1, -1):
        group = tile * WIDTH
        _through_tile(skyline, tile, 0, unknowns)
        for i in range(min(group + WIDTH, size) - 1, group - 1, -1):
            value = unknowns[i]
            for piece in range(start[i + 1] - 1, start[i] - 1, -1):
                j = skyline.column[piece]
                put(unknowns, j, at(unknowns, j) - value * at(pieces, piece))
