"""Put ground motions on another time step."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from structsolve.model.motion import Motion, Shaking

_PASSBAND = 0.8  # share of the new Nyquist frequency that passes unchanged
_PADDING = 256  # new steps of silence, so that the filter's tails do not wrap round
_FINE_STEPS = 32  # points per new step; straight lines between them lose under 0.1% in the passband
_SAME = 1e-9


def resample(motion: Motion, dt: float) -> Motion:
    """Return the motion on the step `dt` (s), at least as long as it was.

    A finer step interpolates linearly, as finite-element programs and response spectra read a record. A
    coarser step first filters without phase shift: content below 80% of the new Nyquist frequency is kept,
    and content above that frequency is dropped instead of folding back.
    """
    ratio = dt / motion.dt
    if abs(ratio - 1) < _SAME:
        return motion
    time = np.arange(math.ceil(motion.duration / dt - _SAME) + 1) * dt
    if ratio < 1:
        # One silent sample closes the record, for a last step that overshoots its end.
        samples, step = np.append(motion.acceleration, 0.0), motion.dt
    else:
        refinement = 1 if abs(ratio - round(ratio)) < _SAME else math.ceil(_FINE_STEPS / ratio)
        samples, step = _low_pass(motion, dt, refinement), motion.dt / refinement
    return replace(motion, acceleration=np.interp(time, np.arange(samples.size) * step, samples), dt=dt)


def ground_acceleration(shaking: Shaking, dt: float) -> NDArray[np.float64]:
    """Return x and y on the step `dt` (s), m/s², shape (steps, 2); a shorter component ends in zeros."""
    columns = [
        np.zeros(0) if motion is None else resample(motion, dt).acceleration
        for motion in (shaking.x, shaking.y)
    ]
    steps = max(column.size for column in columns)
    return np.column_stack([np.pad(column, (0, steps - column.size)) for column in columns])


def _low_pass(motion: Motion, dt: float, refinement: int) -> NDArray[np.float64]:
    """Return the samples filtered for the step `dt`, `refinement` to an old step, then silence."""
    size = 1 << math.ceil(math.log2(motion.npts + _PADDING * dt / motion.dt))
    share_of_nyquist = np.fft.rfftfreq(size, motion.dt) * 2 * dt
    gain = 0.5 + 0.5 * np.cos(np.pi * np.clip((share_of_nyquist - _PASSBAND) / (1 - _PASSBAND), 0, 1))
    return np.fft.irfft(np.fft.rfft(motion.acceleration, size) * gain, size * refinement) * refinement
