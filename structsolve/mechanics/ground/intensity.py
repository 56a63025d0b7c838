"""Ground velocity, displacement and intensity measures."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from structsolve.mechanics.ground.spectrum import PERIODS, response_spectrum
from structsolve.model.motion import IntensityMeasures, Motion, MotionAnalysis
from structsolve.model.units import GRAVITY

_HOUSNER_PERIODS = np.linspace(0.1, 2.5, 49)
_MEAN_PERIOD_BAND = (0.25, 20.0)  # Hz
_MEAN_PERIOD_RESOLUTION = 0.05  # Hz


def integrate(samples: NDArray[np.float64], dt: float) -> NDArray[np.float64]:
    """Return the running trapezoidal integral from zero, with the shape of `samples`."""
    return np.concatenate([[0.0], np.cumsum(samples[1:] + samples[:-1]) * (dt / 2)])


def energy_times(motion: Motion, shares: ArrayLike) -> NDArray[np.float64]:
    """Return the times, s, at which the Arias intensity reaches `shares` of its final value."""
    energy = integrate(motion.acceleration**2, motion.dt)
    return np.interp(np.asarray(shares) * energy[-1], energy, motion.time)


def intensity_measures(motion: Motion) -> IntensityMeasures:
    """Return the motion's peaks, energy, durations and mean period."""
    velocity = integrate(motion.acceleration, motion.dt)
    start, most, end = energy_times(motion, [0.05, 0.75, 0.95])
    return IntensityMeasures(
        pga=motion.pga,
        pgv=float(np.abs(velocity).max()),
        pgd=float(np.abs(integrate(velocity, motion.dt)).max()),
        arias=float(np.pi / (2 * GRAVITY) * np.trapezoid(motion.acceleration**2, dx=motion.dt)),
        cav=float(np.trapezoid(np.abs(motion.acceleration), dx=motion.dt)),
        d5_75=float(most - start),
        d5_95=float(end - start),
        mean_period=_mean_period(motion),
        housner=float(np.trapezoid(response_spectrum(motion, _HOUSNER_PERIODS).velocity, _HOUSNER_PERIODS)),
    )


def analyse_motion(motion: Motion, damping: float = 0.05, periods: ArrayLike = PERIODS) -> MotionAnalysis:
    """Return the motion's velocity, displacement, intensity measures, and spectrum for a `damping` ratio."""
    velocity = integrate(motion.acceleration, motion.dt)
    spectrum = response_spectrum(motion, periods, damping)
    return MotionAnalysis(
        motion, velocity, integrate(velocity, motion.dt), spectrum, intensity_measures(motion)
    )


def _mean_period(motion: Motion) -> float:
    """Return the mean period, s; 0 for a motion with nothing in the band."""
    size = max(motion.npts, round(1 / (_MEAN_PERIOD_RESOLUTION * motion.dt)))
    frequency = np.fft.rfftfreq(size, motion.dt)
    band = (frequency >= _MEAN_PERIOD_BAND[0]) & (frequency <= _MEAN_PERIOD_BAND[1])
    power = np.abs(np.fft.rfft(motion.acceleration, size)[band]) ** 2
    return float(np.average(1 / frequency[band], weights=power)) if power.any() else 0.0
