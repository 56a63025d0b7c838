"""Elastic response spectra."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from structsolve.model.motion import Motion, Spectrum

PERIODS = np.unique(np.outer([0.01, 0.1, 1], np.r_[1:2:0.05, 2:4:0.1, 4:10.1:0.25]).round(4))
"""Default periods, s: round values from 0.01 to 10."""

_POINTS_PER_CYCLE = 40  # a peak between two points is missed by at most 0.3%
_MOST_SUBSTEPS = 16  # stiffer oscillators follow the ground, whose peaks lie on samples


def spectral_acceleration(motion: Motion, periods: ArrayLike, damping: float = 0.05) -> NDArray[np.float64]:
    """Return the pseudo-spectral acceleration ω²·max|u| in m/s², with the shape of `periods`.

    The oscillator starts at rest and is solved exactly for acceleration that is linear between samples. Peaks
    between samples and in the free vibration after the record count.

    Args:
        motion: The ground motion.
        periods: Natural periods, s; 0 gives the peak ground acceleration.
        damping: Ratio to critical, from 0 to below 1.
    """
    wanted = np.asarray(periods, dtype=np.float64)
    peaks = np.full(wanted.shape, motion.pga)
    needed = _POINTS_PER_CYCLE * motion.dt / np.maximum(wanted, 1e-9)
    substeps = np.where(wanted > 0, 2 ** np.ceil(np.log2(np.clip(needed, 1, _MOST_SUBSTEPS))), 0)
    for count in np.unique(substeps[substeps > 0]):
        alike = substeps == count
        peaks[alike] = _peaks(motion, int(count), 2 * np.pi / wanted[alike], damping)
    return peaks


def response_spectrum(motion: Motion, periods: ArrayLike = PERIODS, damping: float = 0.05) -> Spectrum:
    """Return the response spectrum at `periods` (s) for a `damping` ratio."""
    return Spectrum(
        np.asarray(periods, dtype=np.float64), spectral_acceleration(motion, periods, damping), damping
    )


def _peaks(motion: Motion, substeps: int, omega: NDArray[np.float64], damping: float) -> NDArray[np.float64]:
    """Return ω²·max|u| from the complex modal coordinate z: ż = s·z − a, u = Im z / ω_d."""
    from structsolve.mechanics.ground.oscillators import sweep  # numba is slow to import

    pole = omega * complex(-damping, math.sqrt(1 - damping**2))
    exponent = pole * motion.dt / substeps
    growth = np.expm1(exponent)
    weight_new = (growth / exponent - 1) / pole
    terms = np.array([1 + growth, weight_new - growth / pole, -weight_new])
    real, imaginary, peak = sweep(motion.acceleration.copy(), substeps, terms.real.copy(), terms.imag.copy())
    # After the record, the largest excursion is the next turning point.
    last = real + 1j * imaginary
    until_turn = -np.angle(last * pole) % np.pi / pole.imag
    return np.maximum(peak, np.abs((last * np.exp(pole * until_turn)).imag)) * omega**2 / pole.imag
