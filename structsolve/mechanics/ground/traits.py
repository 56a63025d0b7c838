"""The few numbers that sum up a ground motion, and their joint distribution over a set of records."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from structsolve.mechanics.ground.intensity import energy_times
from structsolve.model.motion import Motion

BANDS = 0.1 * 2.0 ** np.arange(9)
"""Centres of the octave bands, Hz."""

_VERSION = 1
_LEVELS = np.linspace(0.01, 0.99, 15)
_SCORES = np.array([NormalDist().inv_cdf(level) for level in _LEVELS])
_SLOW_BANDS, _FAST_BANDS = slice(2, 4), slice(5, 7)  # two pairs of bands, three octaves apart
_SMALLEST_SHARE = 1e-7


@dataclass(frozen=True, eq=False)
class Traits:
    """A motion's size, timing and frequency content.

    Attributes:
        energy: ∫a² dt, m²/s³.
        duration: Time from 5% to 95% of the energy, s.
        evenness: Time from 5% to 75% of the energy, over `duration`; small for a burst with a long tail.
        stretch: Factor by which the duration grows per octave towards low frequencies.
        shares: Share of the energy in each of `BANDS`.
    """

    energy: float
    duration: float
    evenness: float
    stretch: float
    shares: NDArray[np.float64]


def band_weights(frequency: NDArray[np.floating]) -> NDArray[np.float64]:
    """Return overlapping weights, shape (bands, frequencies), whose sum is 1 between the outer bands."""
    octaves = np.log2(np.maximum(frequency, 1e-9) / BANDS[:, None])
    return np.maximum(1 - np.abs(octaves), 0)


def measure_traits(motion: Motion) -> Traits:
    """Return the traits of a recorded motion."""
    size = 2 * max(motion.npts, round(40 / motion.dt))
    transform = np.fft.rfft(motion.acceleration, size)
    weights = band_weights(np.fft.rfftfreq(size, motion.dt))
    power = weights @ np.abs(transform) ** 2

    def band_duration(bands: slice) -> float:
        part = np.fft.irfft(transform * weights[bands].sum(axis=0), size)[: motion.npts]
        return float(np.ptp(energy_times(Motion("", part, motion.dt), [0.05, 0.95])))

    start, most, end = energy_times(motion, [0.05, 0.75, 0.95])
    return Traits(
        energy=float(np.sum(motion.acceleration**2) * motion.dt),
        duration=end - start,
        evenness=(most - start) / (end - start),
        stretch=(band_duration(_SLOW_BANDS) / band_duration(_FAST_BANDS)) ** (1 / 3),
        shares=np.maximum(power / power.sum(), _SMALLEST_SHARE),
    )


@dataclass(frozen=True, eq=False)
class Population:
    """A Gaussian copula over the logarithms of the traits.

    Attributes:
        quantiles: Each logarithm's quantiles from 1% to 99%, shape (traits, levels).
        correlation: Correlation of their normal scores, shape (traits, traits).
    """

    quantiles: NDArray[np.float64]
    correlation: NDArray[np.float64]

    @classmethod
    def fit(cls, motions: Sequence[Motion]) -> Population:
        """Return the population of some recorded motions; it needs many more records than traits."""
        traits = [measure_traits(motion) for motion in motions]
        logs = np.log([[t.energy, t.duration, t.evenness, t.stretch, *t.shares] for t in traits]).T
        ranks = logs.argsort(axis=1).argsort(axis=1)
        scores = np.vectorize(NormalDist().inv_cdf)((ranks + 0.5) / len(traits))
        return cls(np.quantile(logs, _LEVELS, axis=1).T, np.corrcoef(scores))

    @classmethod
    def from_json(cls, text: str) -> Population:
        """Return the population that `to_json` wrote."""
        stored = json.loads(text)
        if stored["version"] != _VERSION:
            raise ValueError(f"population version {stored['version']} is not {_VERSION}")
        return cls(np.array(stored["quantiles"]), np.array(stored["correlation"]))

    def to_json(self) -> str:
        """Return the population as versioned JSON."""
        quantiles, correlation = self.quantiles.round(3).tolist(), self.correlation.round(4).tolist()
        return json.dumps({"version": _VERSION, "quantiles": quantiles, "correlation": correlation}) + "\n"

    def draw(self, rng: np.random.Generator, spread: float) -> Traits:
        """Return random traits; `spread` above 1 makes unusual ones more frequent than among the records."""
        scores = spread * np.linalg.cholesky(self.correlation) @ rng.standard_normal(len(self.correlation))
        values = np.exp(
            [np.interp(score, _SCORES, row) for score, row in zip(scores, self.quantiles, strict=True)]
        )
        energy, duration, evenness, stretch = values[:4].tolist()
        return Traits(energy, duration, evenness, stretch, values[4:] / values[4:].sum())
