"""The compiled loop behind response spectra."""

import numpy as np
from numba import njit


@njit(cache=True, fastmath=True)
def sweep(ground: np.ndarray, substeps: int, real: np.ndarray, imaginary: np.ndarray) -> np.ndarray:
    """Run z ← c₀·z + c₁·a_old + c₂·a_new from zero, for many oscillators at once.

    Args:
        ground: Samples of a, which is linear between them.
        substeps: Steps of the recurrence between two samples.
        real, imaginary: The parts of c, each of shape (3, oscillators).

    Returns:
        Shape (3, oscillators): the last real and imaginary parts of z, and its largest |Im z|.
    """
    count = real.shape[1]
    x, y, peak = np.zeros(count), np.zeros(count), np.zeros(count)
    for sample in range(ground.size - 1):
        rise = (ground[sample + 1] - ground[sample]) / substeps
        for substep in range(substeps):
            old = ground[sample] + rise * substep
            new = old + rise
            for k in range(count):
                x_next = real[0, k] * x[k] - imaginary[0, k] * y[k] + real[1, k] * old + real[2, k] * new
                y[k] = (
                    real[0, k] * y[k] + imaginary[0, k] * x[k] + imaginary[1, k] * old + imaginary[2, k] * new
                )
                x[k] = x_next
                peak[k] = max(peak[k], abs(y[k]))
    state = np.empty((3, count))
    for k in range(count):
        state[0, k], state[1, k], state[2, k] = x[k], y[k], peak[k]
    return state
