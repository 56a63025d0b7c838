"""Force-based beam-columns and braces.

An element has no iteration of its own. Its sections' strains are unknowns of the building's Newton
iteration, and are eliminated here, so that each iteration visits every fibre once.
"""

import numpy as np

from structsolve.mechanics.nonlinear.kernel.arrays import (
    CARRIED,
    INITIAL,
    LENGTH,
    LOAD,
    SECTIONS,
    SHEAR,
    STEEL,
    Blocks,
    State,
)
from structsolve.mechanics.nonlinear.kernel.lanes import (
    Lanes,
    at,
    compiled,
    inlined,
    lanes,
    put,
    total,
    where,
)
from structsolve.mechanics.nonlinear.kernel.materials import brace
from structsolve.mechanics.nonlinear.kernel.sections import remember, respond
from structsolve.mechanics.nonlinear.laws import STATIONS, WEIGHTS

# Element forces 1 to 5 each load one component of a section, by these factors at the five sections.
_COMPONENT = np.array([2, 2, 0, 1, 1])
_FACTOR = np.column_stack([1 - STATIONS, STATIONS, np.ones(SECTIONS), 1 - STATIONS, STATIONS]).astype(
    np.float32
)
_TRIANGLE = np.array([[0, 1, 3], [1, 2, 4], [3, 4, 5]])[np.ix_(_COMPONENT, _COMPONENT)]


@inlined
def _three(array: np.ndarray, b: int, s: int) -> tuple:
    return at(array, (b, s, 0)), at(array, (b, s, 1)), at(array, (b, s, 2))


@inlined
def _put_three(array: np.ndarray, b: int, s: int, values: tuple) -> None:
    put(array, (b, s, 0), values[0])
    put(array, (b, s, 1), values[1])
    put(array, (b, s, 2), values[2])


@inlined
def _plus(first: tuple, factor: float, second: tuple) -> tuple:
    return first[0] + factor * second[0], first[1] + factor * second[1], first[2] + factor * second[2]


@inlined
def _dot(first: tuple, second: tuple) -> Lanes:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@inlined
def _flexed(state: State, b: int, s: int, forces: tuple) -> tuple:
    """Return the strains that some forces cause in a section, by its tangent."""
    f00, f10, f11 = _three(state.flexibility, b, s)
    f20, f21, f22 = (
        at(state.flexibility, (b, s, 3)),
        at(state.flexibility, (b, s, 4)),
        at(state.flexibility, (b, s, 5)),
    )
    return _dot((f00, f10, f20), forces), _dot((f10, f11, f21), forces), _dot((f20, f21, f22), forces)


@inlined
def _at_section(forces: tuple, s: int) -> tuple:
    """Return a section's share of element forces 1 to 5."""
    start, end = _FACTOR[s, 0], _FACTOR[s, 1]
    return forces[2], start * forces[3] + end * forces[4], start * forces[0] + end * forces[1]


@inlined
def _five(array: np.ndarray, b: int) -> tuple:
    return at(array, (b, 1)), at(array, (b, 2)), at(array, (b, 3)), at(array, (b, 4)), at(array, (b, 5))


@inlined
def _row(state: State, b: int, row: int, deformations: tuple) -> Lanes:
    force = lanes(0.0)
    for column in range(5):
        force += at(state.tangent, (b, row, column + 1)) * deformations[column]
    return force


@inlined
def _resisted(state: State, b: int, d: tuple) -> tuple:
    """Return the forces that deformations 1 to 5 cause, by the element's tangent."""
    return (
        _row(state, b, 1, d),
        _row(state, b, 2, d),
        _row(state, b, 3, d),
        _row(state, b, 4, d),
        _row(state, b, 5, d),
    )


@inlined
def _deformation(state: State, b: int, row: int) -> Lanes:
    return at(state.deformation, (b, row)) + at(state.deformation_step, (b, row))


@inlined
def _invert_flexibility(blocks: Blocks, state: State, b: int) -> None:
    """Integrate the sections' flexibility, and sweep it into the tangent on the forces that are carried."""
    values, k = blocks.values, state.tangent
    for i in range(5):
        for j in range(i + 1):
            entry = lanes(0.0)
            for s in range(SECTIONS):
                entry += (
                    WEIGHTS[s]
                    * _FACTOR[s, i]
                    * _FACTOR[s, j]
                    * at(state.flexibility, (b, s, _TRIANGLE[i, j]))
                )
            entry *= at(values, (b, LENGTH))
            if j >= 3:
                entry += (1.0 if i == j else -1.0) * at(values, (b, SHEAR))
            put(k, (b, i + 1, j + 1), entry)
            put(k, (b, j + 1, i + 1), entry)
    for p in range(1, 6):
        # A released force has a pivot of zero, which also clears its row and column.
        pivot = at(values, (b, CARRIED + p - 1)) / at(k, (b, p, p))
        put(k, (b, p, p), 1.0)
        for j in range(1, 6):
            put(k, (b, p, j), at(k, (b, p, j)) * pivot)
        for i in range(1, 6):
            if i != p:
                factor = at(k, (b, i, p))
                put(k, (b, i, p), 0.0)
                for j in range(1, 6):
                    put(k, (b, i, j), at(k, (b, i, j)) - factor * at(k, (b, p, j)))


@inlined
def _beam_column(blocks: Blocks, state: State, b: int, move: float, fresh: bool, gravity: float) -> tuple:
    """Move the sections, and return the three energies that `evaluate` describes."""
    values, length = blocks.values, at(blocks.values, (b, LENGTH))
    forces, moved = _five(state.force, b), _resisted(state, b, _five(state.deformation_move, b))
    sag = 0.5 * gravity * at(values, (b, LOAD)) * length * length
    initial = at(values, (b, INITIAL)), at(values, (b, INITIAL + 1)), at(values, (b, INITIAL + 2))
    shear = at(values, (b, SHEAR)) * (forces[3] - forces[4])
    gap0, gap1, gap2 = _deformation(state, b, 1), _deformation(state, b, 2), _deformation(state, b, 3)
    gap3, gap4 = _deformation(state, b, 4) - shear, _deformation(state, b, 5) + shear
    unbalance = downhill = size = lanes(0.0)
    for s in range(SECTIONS):
        if fresh:
            direction = _plus(
                _three(state.strain_due, b, s), 1.0, _flexed(state, b, s, _at_section(moved, s))
            )
            _put_three(state.strain_move, b, s, direction)
        step = _plus(_three(state.strain_step, b, s), move, _three(state.strain_move, b, s))
        _put_three(state.strain_step, b, s, step)
        strain = _plus(_three(state.strain, b, s), 1.0, step)
        resisting, flexibility = respond(blocks, state, b, s, strain)
        for k in range(6):
            put(state.flexibility, (b, s, k), flexibility[k])
        start, end, weight = _FACTOR[s, 0], _FACTOR[s, 1], WEIGHTS[s] * length
        n, my, mz = _plus(_at_section(forces, s), -1.0, resisting)
        short = (n, my, mz - start * end * sag)
        _put_three(state.strain_due, b, s, short)
        axial, bend_y, bend_z = _plus(strain, 1.0, _flexed(state, b, s, short))
        gap0, gap1 = gap0 - start * weight * bend_z, gap1 - end * weight * bend_z
        gap3, gap4 = gap3 - start * weight * bend_y, gap4 - end * weight * bend_y
        gap2 -= weight * axial
        size += weight * _dot(initial, (strain[0] * strain[0], strain[1] * strain[1], strain[2] * strain[2]))
    _invert_flexibility(blocks, state, b)
    correction = _resisted(state, b, (gap0, gap1, gap2, gap3, gap4))
    for k in range(5):
        put(state.force, (b, k + 1), forces[k] + correction[k])
    for s in range(SECTIONS):
        short = _plus(_three(state.strain_due, b, s), 1.0, _at_section(correction, s))
        due = _flexed(state, b, s, short)
        _put_three(state.strain_due, b, s, due)
        unbalance += WEIGHTS[s] * length * _dot(short, due)
        downhill += WEIGHTS[s] * length * _dot(short, _three(state.strain_move, b, s))
    return unbalance, downhill, size


@inlined
def _brace(blocks: Blocks, state: State, b: int) -> tuple:
    """Return the strain, the stress and the tangent."""
    f, length, memory = blocks.spans[b, 2], at(blocks.values, (b, LENGTH)), state.memory
    strain, step = _deformation(state, b, 3) / length, at(state.deformation_step, (b, 3)) / length
    before, stretch, shortening = at(memory, (0, f, 0)), at(memory, (1, f, 0)), at(memory, (2, f, 0))
    history = before, stretch, shortening, at(memory, (3, f, 0)), at(memory, (4, f, 0))
    stress, tangent = brace(blocks.values, b, strain, step, history)
    return strain, stress, tangent


@compiled
def evaluate(blocks: Blocks, state: State, move: float, fresh: bool, gravity: float) -> tuple:
    """Go `move` times the latest direction, and update every element's force and tangent.

    Args:
        fresh: Whether `deformation_move` is new, so that the sections' direction must follow from it.
        gravity: The share of the gravity load that is applied.

    Returns:
        Three energies in J: that of the sections' unbalanced forces; the work of those forces along the
        direction; and that of the strains at the initial stiffness, which sets the size of round-off.
    """
    unbalance = downhill = size = lanes(0.0)
    for b in range(len(blocks.rows)):
        length = at(blocks.values, (b, LENGTH))
        for row in range(blocks.rows[b]):
            step = at(state.deformation_step, (b, row)) + move * at(state.deformation_move, (b, row))
            put(state.deformation_step, (b, row), step)
        if blocks.is_brace[b]:
            strain, stress, tangent = _brace(blocks, state, b)
            area = at(blocks.fibres, (blocks.spans[b, 2], 2))
            put(state.force, (b, 3), stress * area)
            put(state.tangent, (b, 3, 3), tangent * area / length + 1e-5 * at(blocks.stiffness, (b, 3, 3)))
            size += at(blocks.values, (b, INITIAL)) * strain * strain * length
        else:
            own = _beam_column(blocks, state, b, move, fresh, gravity)
            unbalance, downhill, size = _plus((unbalance, downhill, size), 1.0, own)
        put(state.force, (b, 0), at(state.tangent, (b, 0, 0)) * _deformation(state, b, 0))
        for row in range(6, blocks.rows[b]):
            geometric = at(state.force, (b, 3)) / length
            put(state.tangent, (b, row, row), geometric)
            put(state.force, (b, row), geometric * _deformation(state, b, row))
    return total(unbalance), total(downhill), total(size)


@inlined
def _remember_brace(blocks: Blocks, state: State, b: int) -> None:
    f, memory = blocks.spans[b, 2], state.memory
    strain, stress, _ = _brace(blocks, state, b)
    unloaded = strain - stress / at(blocks.values, (b, STEEL))
    put(memory, (0, f, 0), stress)
    put(memory, (1, f, 0), max(at(memory, (1, f, 0)), strain))
    put(memory, (2, f, 0), max(at(memory, (2, f, 0)), 0.0 - strain))
    put(memory, (3, f, 0), where(stress < 0.0, unloaded, at(memory, (3, f, 0))))
    put(memory, (4, f, 0), where(stress > 0.0, unloaded, at(memory, (4, f, 0))))


@compiled
def conclude(blocks: Blocks, state: State, accepted: bool, viscosity: float) -> None:
    """Make the trial the new equilibrium, or drop it. `viscosity` is 2b / dt."""
    for b in range(len(blocks.rows)):
        if accepted and blocks.is_brace[b]:
            _remember_brace(blocks, state, b)
        for s in range(SECTIONS):
            if accepted:
                strain = _plus(_three(state.strain, b, s), 1.0, _three(state.strain_step, b, s))
                _put_three(state.strain, b, s, strain)
                if state.changed[b, s]:
                    remember(blocks, state, b, s, strain)
            _put_three(state.strain_step, b, s, (0.0, 0.0, 0.0))
            _put_three(state.strain_move, b, s, (0.0, 0.0, 0.0))
        for row in range(8):
            if accepted:
                step = at(state.deformation_step, (b, row))
                put(state.deformation, (b, row), _deformation(state, b, row))
                put(state.rate, (b, row), viscosity * step - at(state.rate, (b, row)))
            else:
                put(state.force, (b, row), 0.0)
            put(state.deformation_step, (b, row), 0.0)
            put(state.deformation_move, (b, row), 0.0)
