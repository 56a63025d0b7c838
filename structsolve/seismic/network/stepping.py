"""The hysteretic core's time loop and its adjoint, compiled for sixteen records at a time.

One step, for the state s = (predicted displacement, predicted velocity) of n modal coordinates:

    inputs of every cell = gather · s, limited to ±LIMIT
    each layer of a cell = units(weights · all earlier rows of that cell)
    acceleration         = solve · (s, ground acceleration, outputs of every cell)
    s                    ← Newmark's predictor for the next step

A layer has three kinds of unit, in this order, and all give zero at rest:

- a spring is elastic-plastic: its stress follows its input and yields at ±1;
- a peak remembers the largest squashed input so far;
- a neuron is squash(input + bias) − squash(bias), where squash(x) = x / √(1 + x²).

`layers` has a row for each layer: its first row in the cell, its springs, peaks and neurons, and where
its weights start. The last row is the linear output. `weights` holds each cell's matrices, flattened.
Inputs, layers and the columns of `solve` come in multiples of sixteen. Every last axis is the records.
"""

import numpy as np

from structsolve.seismic.network.lanes import (
    LANES,
    compiled,
    if_less,
    load,
    multiply,
    splat,
    sqrt,
    store,
    transpose,
)

LIMIT = 32.0
"""Far past collapse. It bounds the cells' force, so that a run which topples in training stays finite."""


@compiled
def step_forward(
    ground: np.ndarray,
    dt: np.float32,
    gather: np.ndarray,
    solve: np.ndarray,
    layers: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    tape: np.ndarray,
    loads: np.ndarray,
    scratch: np.ndarray,
    motion: np.ndarray,
) -> None:
    """Integrate from rest.

    Args:
        ground: (steps, 2, 16) accelerations along x and y.
        gather: (cells, inputs, 2n).
        solve: (n, columns).
        bias: (2, cells, rows): the bias and its squash, read on the neurons' rows.
        tape: (kept, cells, rows, 16) receives the cells' rows. Step t goes to (t + 1) % kept, and the first
            must be zero. The adjoint needs steps + 1 kept; otherwise 2 do.
        loads: (kept, columns, 16) receives what `solve` multiplies, likewise. Padding must be zero.
        scratch: (2, at least cells·rows, 16), zero.
        motion: (steps, 2, n, 16) receives the predicted displacement and the acceleration.
    """
    kept, cells, rows, _ = tape.shape
    n, columns = solve.shape
    inputs, outputs = layers[0, 0], layers[-1, 3]
    one, minus_one, step = splat(np.float32(1)), splat(np.float32(-1)), splat(dt)
    high, low = splat(np.float32(LIMIT)), splat(np.float32(-LIMIT))
    slips, state = scratch[0], scratch[1]
    for t in range(len(ground)):
        now, before = (t + 1) % kept, t % kept
        for c in range(cells):
            cell, earlier = (now * cells + c) * rows, (before * cells + c) * rows
            multiply(gather, (c * inputs * 2 * n, inputs, 2 * n, 2 * n, 1), state, 0, tape, cell, False)
            for r in range(cell, cell + inputs):
                drive = load(tape, r)
                store(tape, r, if_less(drive, low, low, if_less(high, drive, high, drive)))
            for k in range(len(layers) - 1):
                seen, springs, peaks, neurons = layers[k, 0], layers[k, 1], layers[k, 2], layers[k, 3]
                layout = (c * weights.shape[1] + layers[k, 4], springs + peaks + neurons, seen, seen, 1)
                multiply(weights, layout, tape, cell, tape, cell + seen, False)
                for r in range(seen, seen + springs):
                    drive = load(tape, cell + r)
                    stress = drive - load(slips, c * rows + r)
                    stress = if_less(stress, minus_one, minus_one, if_less(one, stress, one, stress))
                    store(slips, c * rows + r, drive - stress)
                    store(tape, cell + r, stress)
                for r in range(seen + springs, seen + springs + peaks):
                    drive, peak = load(tape, cell + r), load(tape, earlier + r)
                    squashed = drive / sqrt(one + drive * drive)
                    store(tape, cell + r, if_less(peak, squashed, squashed, peak))
                for r in range(seen + springs + peaks, layers[k + 1, 0]):
                    drive = load(tape, cell + r) + splat(bias[0, c, r])
                    store(tape, cell + r, drive / sqrt(one + drive * drive) - splat(bias[1, c, r]))
            layout = (c * weights.shape[1] + layers[-1, 4], outputs, rows, rows, 1)
            multiply(weights, layout, tape, cell, loads, now * columns + 2 * n + 2 + c * outputs, False)
        for r in range(2 * n):
            store(loads, now * columns + r, load(state, r))
        for r in range(2):
            store(loads, now * columns + 2 * n + r, load(ground, 2 * t + r))
        multiply(solve, (0, n, columns, columns, 1), loads, now * columns, motion, (2 * t + 1) * n, False)
        for r in range(n):
            displacement = load(state, r)
            velocity = load(state, n + r) + step * load(motion, (2 * t + 1) * n + r)
            store(motion, 2 * t * n + r, displacement)
            store(state, r, displacement + step * velocity)
            store(state, n + r, velocity)


@compiled
def step_backward(
    d_motion: np.ndarray,
    dt: np.float32,
    gather: np.ndarray,
    solve: np.ndarray,
    layers: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    tape: np.ndarray,
    loads: np.ndarray,
    scratch: np.ndarray,
    d_solve: np.ndarray,
    d_weights: np.ndarray,
    d_bias: np.ndarray,
) -> None:
    """Carry a loss's gradient in `motion` back through `step_forward`.

    Args:
        scratch: (5, at least cells·rows, 16), zero.
        d_solve: (columns / 16, n, 16), zero: receives the gradient in strips of sixteen columns.
        d_weights: Shaped as `weights`, zero: receives each matrix's gradient in such strips.
        d_bias: (cells, rows, 16), zero: receives each record's gradient.
    """
    _, cells, rows, _ = tape.shape
    n, columns = solve.shape
    inputs, outputs = layers[0, 0], layers[-1, 3]
    zero, one, step = splat(np.float32(0)), splat(np.float32(1)), splat(dt)
    limit = splat(np.float32(LIMIT**2))
    d_memory, d_state, d_loads, d_rows, strip = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for t in range(len(d_motion) - 1, -1, -1):
        for r in range(n):  # the acceleration's gradient follows the state's in `d_state`
            d_velocity = load(d_state, n + r) + step * load(d_state, r)
            store(d_state, r, load(d_state, r) + load(d_motion, 2 * t * n + r))
            store(d_state, n + r, d_velocity)
            store(d_state, 2 * n + r, step * d_velocity + load(d_motion, (2 * t + 1) * n + r))
        for j in range(columns // LANES):
            transpose(loads, (t + 1) * columns + j * LANES, strip)
            multiply(d_state, (2 * n * LANES, n, LANES, LANES, 1), strip, 0, d_solve, j * n, True)
        multiply(solve, (0, columns, n, 1, columns), d_state, 2 * n, d_loads, 0, False)
        for r in range(2 * n):
            store(d_state, r, load(d_state, r) + load(d_loads, r))
        for c in range(cells):
            cell, own = ((t + 1) * cells + c) * rows, c * weights.shape[1]
            for r in range(outputs):
                store(d_rows, rows + r, load(d_loads, 2 * n + 2 + c * outputs + r))
            multiply(weights, (own + layers[-1, 4], rows, outputs, 1, rows), d_rows, rows, d_rows, 0, False)
            # Each unit's row turns from the gradient in its value into the gradient in its input.
            for k in range(len(layers) - 2, -1, -1):
                seen, springs, peaks, neurons = layers[k, 0], layers[k, 1], layers[k, 2], layers[k, 3]
                for r in range(seen, seen + springs):
                    stress, d_stress, d_slip = (
                        load(tape, cell + r),
                        load(d_rows, r),
                        load(d_memory, c * rows + r),
                    )
                    store(d_rows, r, if_less(stress * stress, one, d_stress, d_slip))
                    store(d_memory, c * rows + r, if_less(stress * stress, one, d_slip - d_stress, zero))
                for r in range(seen + springs, seen + springs + peaks):
                    peak, before = load(tape, cell + r), load(tape, cell - cells * rows + r)
                    d_peak, room = load(d_rows, r) + load(d_memory, c * rows + r), one - peak * peak
                    slope = if_less(zero, room, room * sqrt(room), zero)
                    store(d_rows, r, if_less(before, peak, d_peak * slope, zero))
                    store(d_memory, c * rows + r, if_less(before, peak, zero, d_peak))
                for r in range(seen + springs + peaks, layers[k + 1, 0]):
                    rest, d_value = splat(bias[1, c, r]), load(d_rows, r)
                    squashed = load(tape, cell + r) + rest
                    room, room_at_rest = one - squashed * squashed, one - rest * rest
                    d_drive = d_value * if_less(zero, room, room * sqrt(room), zero)
                    d_rest = d_value * room_at_rest * sqrt(room_at_rest)
                    store(d_rows, r, d_drive)
                    store(d_bias, c * rows + r, load(d_bias, c * rows + r) + d_drive - d_rest)
                layout = (own + layers[k, 4], seen, springs + peaks + neurons, 1, seen)
                multiply(weights, layout, d_rows, seen, d_rows, 0, True)
            for j in range(rows // LANES):
                transpose(tape, cell + j * LANES, strip)
                for k in range(len(layers)):
                    seen, units = layers[k, 0], layers[k, 1] + layers[k, 2] + layers[k, 3]
                    if j * LANES < seen:
                        row = (own + layers[k, 4]) // LANES + j * units
                        multiply(
                            d_rows, (seen * LANES, units, LANES, LANES, 1), strip, 0, d_weights, row, True
                        )
            for r in range(inputs):
                drive = load(tape, cell + r)
                store(d_rows, r, if_less(drive * drive, limit, load(d_rows, r), zero))
            multiply(gather, (c * inputs * 2 * n, 2 * n, inputs, 1, 2 * n), d_rows, 0, d_state, 0, True)
