"""Incremental dynamic analysis: its plan, its runs and the fragility fitted to them. Intensities are in g."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from structsolve.model.building_response import Status


@dataclass(frozen=True)
class IdaPlan:
    """What to run each record at.

    Attributes:
        levels: Rising intensities, g.
        period: The period of Sa, s; None when the intensity is the PGA.
        drifts: Rising storey drift ratios to fit fragility curves for.
        stop_drift: A record climbs no further once its drift has passed this; None climbs to collapse.
    """

    levels: tuple[float, ...]
    period: float | None
    drifts: tuple[float, ...]
    stop_drift: float | None = None

    @property
    def measure(self) -> str:
        """The intensity measure's name."""
        return "PGA" if self.period is None else f"Sa({self.period:.3g} s)"


@dataclass(frozen=True, eq=False)
class IdaRun:
    """One record at one intensity. Unless it finished, its peaks are those up to where it stopped.

    Attributes:
        scale: The factor on the recorded values.
        method: "surrogate", "builtin" or "opensees".
        reason: Why the network did not take the run; empty if it did.
        drifts: (F, 2) peak storey drift ratios along x and y.
        residuals: (F, 2) residual drift ratios; NaN unless it finished.
        accelerations: (F + 1, 2) peak absolute accelerations from the ground up, m/s².
    """

    intensity: float
    scale: float
    method: str
    status: Status
    reason: str
    drifts: np.ndarray
    residuals: np.ndarray
    accelerations: np.ndarray

    @property
    def drift(self) -> float:
        """The largest storey drift ratio."""
        return float(self.drifts.max())


@dataclass(frozen=True, eq=False)
class IdaCurve:
    """One record's runs, by rising intensity. Only the last can be a collapse.

    Attributes:
        network_seconds, engine_seconds: CPU time, loading aside; the network's includes runs it declined.
    """

    record: str
    direction: str
    runs: tuple[IdaRun, ...]
    network_seconds: float = 0.0
    engine_seconds: float = 0.0

    @property
    def collapse(self) -> float:
        """The first intensity at which the building collapsed; infinite if it never did."""
        return next((run.intensity for run in self.runs if run.status == "collapsed"), np.inf)


@dataclass(frozen=True, eq=False)
class Fragility:
    """P(limit reached | intensity) = Φ(ln(intensity / median) / dispersion).

    Attributes:
        drift: The drift limit, or None for collapse.
        bounds: (records, 2) intensities between which each record reaches the limit. They are equal where the
            crossing is known, and the upper is infinite where it was never reached.
        median, dispersion: NaN when the runs cannot determine them.
        interval: The median's 90% confidence interval, for the finite number of records.
        problem: Why there is no fit.
    """

    drift: float | None
    bounds: np.ndarray
    median: float = np.nan
    dispersion: float = np.nan
    interval: tuple[float, float] = (np.nan, np.nan)
    problem: str = ""

    @property
    def name(self) -> str:
        """The limit in words."""
        return "collapse" if self.drift is None else f"drift {100 * self.drift:g}%"

    @property
    def reached(self) -> int:
        """How many records reached the limit."""
        return int(np.isfinite(self.bounds[:, 1]).sum())


@dataclass(frozen=True, eq=False)
class Stripe:
    """Every record's outcome at one intensity.

    Attributes:
        collapsed: Records that collapsed here or lower.
        unknown: Records that did not converge here, or were not run this high.
        percentiles: The 16th, 50th and 84th percentile of the largest drift, with collapse as infinite. NaN
            where the unknown records could change it.
    """

    intensity: float
    finished: int
    collapsed: int
    unknown: int
    percentiles: tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class IdaStudy:
    """A finished analysis: a fragility for each drift limit, and last that of collapse if it was sought."""

    plan: IdaPlan
    curves: tuple[IdaCurve, ...]
    stripes: tuple[Stripe, ...]
    fragilities: tuple[Fragility, ...]
