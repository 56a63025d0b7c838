"""Elastic response spectra."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from structsolve.mechanics.ground.resample import resample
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
    refined: dict[int, Motion] = {}
    for where, period in np.ndenumerate(wanted):
        if period > 0:
            substeps = min(
                1 << max(0, math.ceil(math.log2(_POINTS_PER_CYCLE * motion.dt / period))), _MOST_SUBSTEPS
            )
            if substeps not in refined:
                refined[substeps] = resample(motion, motion.dt / substeps)
            peaks[where] = _peak(refined[substeps], 2 * math.pi / period, damping)
    return peaks


def response_spectrum(motion: Motion, periods: ArrayLike = PERIODS, damping: float = 0.05) -> Spectrum:
    """Return the response spectrum at `periods` (s) for a `damping` ratio."""
    return Spectrum(
        np.asarray(periods, dtype=np.float64), spectral_acceleration(motion, periods, damping), damping
    )


def _peak(motion: Motion, omega: float, damping: float) -> float:
    """Return ω²·max|u| from the complex modal coordinate z: ż = s·z − a, u = Im z / ω_d."""
    from scipy.signal import lfilter  # slow to import, and most runs never need a spectrum

    pole = omega * complex(-damping, math.sqrt(1 - damping**2))
    growth = np.expm1(pole * motion.dt)
    weight_new = (growth / (pole * motion.dt) - 1) / pole
    weight_old = growth / pole - weight_new
    ground = motion.acceleration
    z, _ = lfilter([-weight_new, -weight_old], [1, -1 - growth], ground, zi=[weight_new * ground[0]])
    # After the record, the largest excursion is the next turning point.
    until_turn = (-np.angle(z[-1] * pole)) % math.pi / pole.imag
    free = abs((z[-1] * np.exp(pole * until_turn)).imag)
    return float(max(np.abs(z.imag).max(), free) * omega**2 / pole.imag)
