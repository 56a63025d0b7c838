"""A section's forces and flexibility, summed over its fibres."""

from structsolve.mechanics.nonlinear.kernel.arrays import CORE, INITIAL, PLAIN, Blocks, State
from structsolve.mechanics.nonlinear.kernel.lanes import Lanes, at, inlined, lanes, put, total, where
from structsolve.mechanics.nonlinear.kernel.materials import (
    concrete,
    concrete_constants,
    steel,
    steel_constants,
    unloading_line,
)

_LEAST_STIFFNESS = 1e-5  # of the initial one, so that a tangent can always be inverted


@inlined
def _added(sums: tuple, y: Lanes, z: Lanes, force: Lanes, stiffness: Lanes) -> tuple:
    n, my, mz, k00, k10, k11, k20, k21, k22 = sums
    ky, kz = stiffness * y, stiffness * z
    forces = (n + force, my + force * y, mz + force * z)
    return forces + (k00 + stiffness, k10 + ky, k11 + ky * y, k20 + kz, k21 + kz * y, k22 + kz * z)  # noqa: RUF005


@inlined
def inverse(k00: Lanes, k10: Lanes, k11: Lanes, k20: Lanes, k21: Lanes, k22: Lanes) -> tuple:
    """Invert a positive-definite 3 × 3 matrix by LDLᵀ. Both are given as lower triangles, row by row."""
    d0 = 1.0 / k00
    l10, l20 = k10 * d0, k20 * d0
    d1, rest = 1.0 / (k11 - l10 * k10), k21 - l20 * k10
    l21 = rest * d1
    d2, m20 = 1.0 / (k22 - l20 * k20 - l21 * rest), l21 * l10 - l20
    f20, f21 = m20 * d2, 0.0 - l21 * d2
    return d0 + l10 * l10 * d1 + m20 * f20, m20 * f21 - l10 * d1, d1 - l21 * f21, f20, f21, d2


@inlined
def respond(blocks: Blocks, state: State, b: int, s: int, strain: tuple) -> tuple:
    """Return section s's three forces and its flexibility, and note whether its history would change."""
    fibres, memory, values = blocks.fibres, state.memory, blocks.values
    axial, bend_y, bend_z = strain
    zero = change = lanes(0.0)
    k00, k11, k22 = at(values, (b, INITIAL)), at(values, (b, INITIAL + 1)), at(values, (b, INITIAL + 2))
    least = _LEAST_STIFFNESS
    sums = (zero, zero, zero, least * k00, zero, least * k11, zero, zero, least * k22)
    for group in range(2):
        law = concrete_constants(values, b, CORE if group else PLAIN)
        for f in range(blocks.spans[b, group], blocks.spans[b, group + 1]):
            y, z, area = at(fibres, (f, 0)), at(fibres, (f, 1)), at(fibres, (f, 2))
            shortening = (zero - axial) - y * bend_y - z * bend_z
            stress, tangent, excess = concrete(law, shortening, at(memory, (s, f, 0)), at(memory, (s, f, 1)))
            change = max(change, excess)
            sums = _added(sums, y, z, stress * area, tangent * area)
    sums = (zero - sums[0], zero - sums[1], zero - sums[2]) + sums[3:]  # noqa: RUF005
    bars = steel_constants(values, b)
    for f in range(blocks.spans[b, 2], blocks.spans[b, 3]):
        y, z, area = at(fibres, (f, 0)), at(fibres, (f, 1)), at(fibres, (f, 2))
        stress, tangent, excess = steel(bars, axial + y * bend_y + z * bend_z, at(memory, (s, f, 0)))
        change = max(change, excess * excess)
        sums = _added(sums, y, z, stress * area, tangent * area)
    state.changed[b, s] = total(change) > 0
    return sums[:3], inverse(sums[3], sums[4], sums[5], sums[6], sums[7], sums[8])


@inlined
def remember(blocks: Blocks, state: State, b: int, s: int, strain: tuple) -> None:
    """Write a strain into the history of section s's fibres."""
    fibres, memory = blocks.fibres, state.memory
    axial, bend_y, bend_z = strain
    for group in range(2):
        law = concrete_constants(blocks.values, b, CORE if group else PLAIN)
        for f in range(blocks.spans[b, group], blocks.spans[b, group + 1]):
            shortening = (0.0 - axial) - at(fibres, (f, 0)) * bend_y - at(fibres, (f, 1)) * bend_z
            slope, offset = at(memory, (s, f, 0)), at(memory, (s, f, 1))
            stress, _, excess = concrete(law, shortening, slope, offset)
            new_slope, new_offset = unloading_line(law, shortening, stress)
            put(memory, (s, f, 0), where(excess > 0.0, new_slope, slope))
            put(memory, (s, f, 1), where(excess > 0.0, new_offset, offset))
    bars = steel_constants(blocks.values, b)
    for f in range(blocks.spans[b, 2], blocks.spans[b, 3]):
        relief = at(memory, (s, f, 0))
        _, _, excess = steel(bars, axial + at(fibres, (f, 0)) * bend_y + at(fibres, (f, 1)) * bend_z, relief)
        put(memory, (s, f, 0), relief + excess)
