"""A seeded generator of non-stationary ground motions, with near-fault pulses and soft-soil resonance.

Each motion draws its traits from the statistics of recorded ones. Noise in each octave band gets its own
envelope, so that long periods come later and last longer, and the sum is shaped to the drawn spectrum.
"""

import math
from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from structsolve.mechanics.ground.resample import resample
from structsolve.mechanics.ground.traits import BANDS, Population, Traits, band_weights
from structsolve.model.errors import InputError
from structsolve.model.motion import Motion

SHORTEST = 8.0
"""The least `max_duration`, s."""

_DT = 0.01
_LONGEST = 100.0  # s
_SPREAD = 1.1  # training wants the rare records more often than they occur
_PULSE_SHARE = 0.2
_RESONANCE_SHARE = 0.25
_LEAD, _TAIL = 1.0, 3.0  # s of quiet before and after the strong part
_CODA = 1.7  # length of the shaking over its significant duration
_ROUGHNESS = 0.3  # standard deviation of the envelope's logarithm: bursts from separate asperities
_EXTRA_STRETCH = 1.1  # partly makes up for the slow bands' tails, which the record's end fades out
_DRIFT_TERMS = 5  # two bring the ground to rest; the others remove swings as long as the record
_Z75, _Z95 = 0.6745, 1.6449

_Array = NDArray[np.floating]


def generate_motion(
    seed: int,
    index: int = 0,
    dt: float = _DT,
    max_duration: float | None = None,
    *,
    pulse: bool | None = None,
) -> Motion:
    """Return a simulated horizontal motion that starts and ends at rest.

    Args:
        seed: Names a series of motions.
        index: The motion's place in the series; each is an independent earthquake.
        dt: Time step, s.
        max_duration: Longest length, s, at least `SHORTEST`. A longer one is drawn shorter, not cut off.
        pulse: Whether it has a near-fault velocity pulse; by default one in five has.
    """
    return resample(_generate(seed, index, max_duration, pulse, 1)[0], dt)


def generate_pair(seed: int, index: int = 0) -> tuple[Motion, Motion]:
    """Return `generate_motion`'s motion and one at right angles to it: the same earthquake, with no pulse."""
    first, second = _generate(seed, index, None, None, 2)
    return first, replace(second, name=f"{second.name}-2")


def _generate(
    seed: int, index: int, max_duration: float | None, pulse: bool | None, count: int
) -> list[Motion]:
    limit = _LONGEST if max_duration is None else min(max_duration, _LONGEST)
    if not limit >= SHORTEST:
        raise InputError(f"The longest duration must be at least {SHORTEST:g} s.")
    rng = np.random.default_rng([seed, index])
    traits = _population().draw(rng, _SPREAD)
    drawn = rng.random() < _PULSE_SHARE
    has_pulse = drawn if pulse is None else pulse
    pulse_period, cycles = _pulse_shape(traits, rng, limit) if has_pulse else (0.0, 0.0)
    lead = max(_LEAD, 0.4 * pulse_period * cycles)
    duration = min(traits.duration, (limit - lead - _TAIL) / _CODA)
    traits = replace(traits, duration=duration, energy=traits.energy * duration / traits.duration)

    length = max(lead + _CODA * duration + _TAIL, 1.3 * pulse_period * cycles, SHORTEST)
    time = np.arange(int(min(length, limit) / _DT)) * _DT
    size = 1 << math.ceil(math.log2(time.size + 20 / _DT))  # room for the ringing of the lowest band
    frequency = np.fft.rfftfreq(size, _DT)
    power = _power_spectrum(traits, frequency, rng)
    forward: _Array = np.zeros(time.size)
    if has_pulse:
        centre = max(lead + rng.uniform(0.6, 0.95) * _envelope_shape(traits)[1], 0.5 * pulse_period * cycles)
        forward = _pulse(time - centre, pulse_period, cycles, power, frequency, rng)
        # The statistics include pulse-like records, so the pulse replaces energy instead of adding to it.
        power = np.maximum(power - _energy_spectrum(forward, size), 0.1 * power)

    name, motions = f"generated-{seed}-{index}", []
    for pulsed in (has_pulse, False)[:count]:
        noise = _noise(traits, time - lead, frequency, rng)
        shaped = np.fft.irfft(noise * np.sqrt(power), size)[: time.size]
        shaped *= math.sqrt(power.sum() / (np.sum(shaped**2) * _DT))
        samples = _at_rest(shaped + forward * pulsed, time)
        motions.append(Motion(name, samples, _DT, "pulse" if pulsed else "ordinary", name))
    return motions


@cache
def _population() -> Population:
    return Population.from_json((files("structsolve") / "data" / "motion_population.json").read_text())


def _energy_spectrum(samples: _Array, size: int) -> _Array:
    """Return each Fourier line's part of ∫a² dt."""
    return np.abs(np.fft.rfft(samples, size)) ** 2 * (2 * _DT / size)


def _power_spectrum(traits: Traits, frequency: _Array, rng: np.random.Generator) -> _Array:
    """Return each Fourier line's expected part of ∫a² dt."""
    octave = np.log2(np.maximum(frequency, 1e-9))
    weights = band_weights(frequency)
    # Beyond the outer bands the spectrum falls steeply, as that of a processed record does.
    edges = np.minimum(frequency / BANDS[0], 1) ** 8 / np.maximum(frequency / BANDS[-1], 1) ** 8
    if rng.random() < _RESONANCE_SHARE:
        site = rng.choice(np.log2(BANDS), p=traits.shares) + rng.uniform(-0.5, 0.5)
        edges = edges * (1 + rng.uniform(2, 8) * np.exp(-0.5 * ((octave - site) / 0.15) ** 2))
    density = traits.shares / weights.sum(axis=1)
    for _ in range(3):  # overlapping bands blur the spectrum; sharpen it until it measures as drawn
        power = np.exp(np.interp(octave, np.log2(BANDS), np.log(density))) * edges
        density = density * np.clip(traits.shares / (weights @ power), 0.5, 2)
    return power * (traits.energy / power.sum())


def _envelope_shape(traits: Traits) -> tuple[float, float]:
    """Return the log standard deviation and the median, s, of the time at which the energy arrives."""
    skews = np.linspace(1.3, 0.3, 21)
    widths = np.exp(_Z95 * skews) - np.exp(-_Z95 * skews)
    skew = float(np.interp(traits.evenness, (np.exp(_Z75 * skews) - np.exp(-_Z95 * skews)) / widths, skews))
    return skew, traits.duration / (2 * math.sinh(_Z95 * skew))


def _noise(
    traits: Traits, time: _Array, frequency: _Array, rng: np.random.Generator
) -> NDArray[np.complex128]:
    """Return the transform of white noise whose bands rise and decay lognormally in time, from `time` = 0."""
    skew, median = _envelope_shape(traits)
    octaves_below = traits.shares @ np.log2(BANDS) - np.log2(BANDS)
    medians = median * np.clip((_EXTRA_STRETCH * traits.stretch) ** octaves_below, 0.5, 2.5)[:, None]
    since = np.maximum(time, 1e-6)
    envelopes = np.exp(-(np.log(since / medians) ** 2) / (4 * skew**2)) / np.sqrt(since)
    envelopes += 0.04 * envelopes.max(axis=1, keepdims=True) * (time < median)  # the earlier P waves
    knots = np.arange(time[0], time[-1] + 1, np.clip(traits.duration / 12, 0.3, 2.0))
    envelopes *= np.exp(_ROUGHNESS * np.interp(time, knots, rng.standard_normal(knots.size)))
    envelopes /= np.linalg.norm(envelopes, axis=1, keepdims=True)

    size = 2 * (frequency.size - 1)
    white = np.fft.rfft(rng.standard_normal(size))
    bands = np.fft.irfft(white * band_weights(np.clip(frequency, BANDS[0], BANDS[-1])), size)[:, : time.size]
    return np.fft.rfft((bands * envelopes).sum(axis=0), size)


def _pulse_shape(traits: Traits, rng: np.random.Generator, limit: float) -> tuple[float, float]:
    """Return a pulse's period, s, near where the velocity's energy lies, and its number of cycles."""
    velocity_shares = traits.shares / BANDS**2
    period = math.exp(np.average(-np.log(BANDS), weights=velocity_shares) + rng.normal(0.1, 0.25))
    cycles = rng.uniform(1.3, 3.0)
    return min(max(period, 0.4), 10.0, 0.6 * limit / cycles), cycles


def _pulse(
    time: _Array, period: float, cycles: float, power: _Array, frequency: _Array, rng: np.random.Generator
) -> _Array:
    """Return the acceleration of a cosine-windowed velocity pulse centred on `time` = 0.

    It takes 40 to 80% of the ∫v² dt that `power` implies.
    """
    phase = 2 * np.pi * time / period
    window = 1 + np.cos(np.clip(phase / cycles, -np.pi, np.pi))
    velocity = window * np.cos(phase + rng.uniform(0, 2 * np.pi))
    velocity_energy = np.sum(power[1:] / (2 * np.pi * frequency[1:]) ** 2)
    velocity *= math.sqrt(rng.uniform(0.4, 0.8) * velocity_energy / (np.sum(velocity**2) * _DT))
    return np.gradient(velocity, _DT)


def _at_rest(samples: _Array, time: _Array) -> NDArray[np.float64]:
    """Fade both ends, and take out the smooth drift that would leave the ground moving or displaced."""
    fade = np.sin(np.pi / 2 * np.minimum(np.minimum(time / 0.5, (time[-1] - time) / 2.0), 1)) ** 2
    share = time / time[-1]
    moments = np.stack([share**power for power in range(_DRIFT_TERMS)])
    drifts = moments * np.sin(np.pi * share)
    faded = samples * fade
    return faded - np.linalg.solve(moments @ drifts.T, moments @ faded) @ drifts
