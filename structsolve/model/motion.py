"""Ground motions: one channel, the shaking of one run, and how to scale it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from structsolve.model.errors import InputError
from structsolve.model.units import GRAVITY

LARGEST_PGA = 10.0
"""The largest peak, g: over twice any recorded one, so only a wrong unit or scale reaches it."""


@dataclass(frozen=True, eq=False)
class Motion:
    """One channel of ground acceleration at equal time steps.

    Attributes:
        name: The record's name, usually its file's stem.
        acceleration: m/s², shape (npts,); sample i is at time i·dt. Read-only.
        dt: Time step, s.
        channel: The channel's name in its file.
        earthquake: The earthquake or sequence; empty when unknown. Records that share it are not independent.
        vertical: Whether the file marks the channel as vertical.
    """

    name: str
    acceleration: NDArray[np.float64]
    dt: float
    channel: str = ""
    earthquake: str = ""
    vertical: bool = False

    def __post_init__(self) -> None:
        """Keep a private, read-only copy of the samples."""
        samples = np.array(self.acceleration, dtype=np.float64)
        if samples.ndim != 1 or samples.size < 2 or not np.isfinite(samples).all():
            raise ValueError("a motion needs a one-dimensional array of at least two finite samples")
        if not 0 < self.dt < np.inf:
            raise ValueError("a motion needs a positive time step")
        samples.flags.writeable = False
        object.__setattr__(self, "acceleration", samples)

    @property
    def npts(self) -> int:
        """Number of samples."""
        return self.acceleration.size

    @property
    def duration(self) -> float:
        """Time of the last sample, s."""
        return (self.npts - 1) * self.dt

    @property
    def time(self) -> NDArray[np.float64]:
        """Time of each sample, s."""
        return np.arange(self.npts, dtype=np.float64) * self.dt

    @property
    def pga(self) -> float:
        """Peak absolute acceleration, m/s²."""
        return float(np.abs(self.acceleration).max())

    @property
    def pga_g(self) -> float:
        """Peak absolute acceleration, g."""
        return self.pga / GRAVITY

    def scaled(self, factor: float) -> Motion:
        """Return the motion with every sample multiplied by `factor`."""
        return replace(self, acceleration=self.acceleration * factor)


@dataclass(frozen=True, eq=False)
class Shaking:
    """The ground motion of one run, along a building's x axis, its y axis or both.

    Attributes:
        name: The run's name, which is also its result folder's.
        x: Motion along x, already scaled, or None.
        y: Motion along y, already scaled, or None.
        scale: The factor that has been applied to the recorded values.
        sources: The files that it was read from.
    """

    name: str
    x: Motion | None = None
    y: Motion | None = None
    scale: float = 1.0
    sources: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        """Refuse what cannot shake a building sideways."""
        if not self.components or any(motion.vertical for motion in self.components):
            raise ValueError("a shaking needs one or two horizontal motions")

    @property
    def components(self) -> tuple[Motion, ...]:
        """The one or two motions, x first."""
        return tuple(motion for motion in (self.x, self.y) if motion is not None)

    @property
    def direction(self) -> str:
        """`x`, `y` or `xy`."""
        return "x" * (self.x is not None) + "y" * (self.y is not None)

    @property
    def dt(self) -> float:
        """The finer time step of the components, s."""
        return min(motion.dt for motion in self.components)

    @property
    def duration(self) -> float:
        """The longer duration of the components, s."""
        return max(motion.duration for motion in self.components)

    @property
    def earthquake(self) -> str:
        """The first component's earthquake."""
        return self.components[0].earthquake

    @property
    def pga_g(self) -> float:
        """The larger peak acceleration of the components, g."""
        return max(motion.pga_g for motion in self.components)

    def scaled(self, factor: float) -> Shaking:
        """Return the shaking with both components multiplied by `factor`, under the same name."""
        x, y = (None if motion is None else motion.scaled(factor) for motion in (self.x, self.y))
        return replace(self, x=x, y=y, scale=self.scale * factor)


@dataclass(frozen=True)
class Scaling:
    """How to scale a record: by at most one of `pga`, `sa` and `factor`.

    Attributes:
        pga: Target peak ground acceleration, g; of the larger component of a pair.
        sa: Target 5%-damped pseudo-spectral acceleration, g; the geometric mean of a pair.
        period: The period of `sa`, s; by default the building's first.
        factor: A plain multiplier.
    """

    pga: float | None = None
    sa: float | None = None
    period: float | None = None
    factor: float | None = None

    def __post_init__(self) -> None:
        """Refuse targets that exclude each other, or that no earthquake reaches."""
        if sum(target is not None for target in (self.pga, self.sa, self.factor)) > 1:
            raise InputError("--pga, --sa and --scale exclude each other. Give one.")
        if self.period is not None and self.sa is None:
            raise InputError("--period says where --sa applies. Give --sa too.")
        limits = {
            "--pga": (self.pga, LARGEST_PGA, " g"),
            "--sa": (self.sa, 30, " g"),
            "--period": (self.period, 20, " s"),
        }
        for option, (value, most, unit) in limits.items():
            if value is not None and not 1e-6 <= value <= most:
                raise InputError(
                    f"{option} {value:g} is out of range. Give a value above 0 and up to {most:g}{unit}."
                )
        if self.factor is not None and not 0 < abs(self.factor) <= 1e4:
            raise InputError(f"--scale {self.factor:g} is out of range. Give a factor up to 10,000, not 0.")


@dataclass(frozen=True, eq=False)
class Spectrum:
    """An elastic response spectrum.

    Attributes:
        periods: s, shape (n,).
        acceleration: Pseudo-spectral acceleration ω²·Sd, m/s², shape (n,).
        damping: Ratio to critical.
    """

    periods: NDArray[np.float64]
    acceleration: NDArray[np.float64]
    damping: float

    @property
    def velocity(self) -> NDArray[np.float64]:
        """Pseudo-spectral velocity ω·Sd, m/s."""
        return self.acceleration * self.periods / (2 * np.pi)

    @property
    def displacement(self) -> NDArray[np.float64]:
        """Peak displacement relative to the ground, m."""
        return self.velocity * self.periods / (2 * np.pi)


@dataclass(frozen=True)
class IntensityMeasures:
    """Scalar measures of one motion, in SI units.

    Attributes:
        pga: Peak ground acceleration, m/s².
        pgv: Peak ground velocity, m/s, integrated from rest with no baseline correction.
        pgd: Peak ground displacement, m, likewise.
        arias: Arias intensity π/(2g)·∫a² dt, m/s.
        cav: Cumulative absolute velocity ∫|a| dt, m/s.
        d5_75: Time from 5% to 75% of the Arias intensity, s.
        d5_95: Time from 5% to 95% of the Arias intensity, s.
        mean_period: Mean of 1/f from 0.25 to 20 Hz, weighted by squared Fourier amplitude, s.
        housner: Housner intensity, the 5%-damped pseudo-velocity integrated from 0.1 to 2.5 s, m.
    """

    pga: float
    pgv: float
    pgd: float
    arias: float
    cav: float
    d5_75: float
    d5_95: float
    mean_period: float
    housner: float


@dataclass(frozen=True, eq=False)
class MotionAnalysis:
    """What `structsolve seismic record` finds for one channel.

    Attributes:
        motion: The channel, scaled as asked.
        velocity: m/s, shape (npts,).
        displacement: m, shape (npts,).
        spectrum: Its response spectrum.
        measures: Its intensity measures.
    """

    motion: Motion
    velocity: NDArray[np.float64]
    displacement: NDArray[np.float64]
    spectrum: Spectrum
    measures: IntensityMeasures
