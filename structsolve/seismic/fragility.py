"""Lognormal fragility curves from IDA curves, by maximum likelihood with censoring."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr, stdtrit

from structsolve.model.ida import Fragility, IdaCurve

FEWEST_RECORDS = 3


def capacity_bounds(curve: IdaCurve, drift: float | None) -> tuple[float, float]:
    """Return the intensities, g, between which a record first reaches a drift limit, or collapse for None.

    Between two finished neighbours the crossing is interpolated, and both bounds are that value. A collapse
    passes every limit, but only brackets it. A run that did not converge counts only if it passed the limit
    before it stopped; otherwise it widens the bracket.
    """
    intensity_below, drift_below, adjacent = 0.0, 0.0, False
    for run in curve.runs:
        if run.status == "collapsed":
            return intensity_below, run.intensity
        if drift is not None and run.drift >= drift:
            if run.status != "finished" or not adjacent:
                return intensity_below, run.intensity
            # Drift grows roughly as a power of intensity.
            share = math.log(drift / drift_below) / math.log(run.drift / drift_below)
            crossing = intensity_below * (run.intensity / intensity_below) ** share
            return crossing, crossing
        adjacent = run.status == "finished" and run.drift > 0
        if adjacent:
            intensity_below, drift_below = run.intensity, run.drift
    return intensity_below, math.inf


def fragility_of(curves: Sequence[IdaCurve], drift: float | None) -> Fragility:
    """Return the fragility for a drift limit, or for collapse with None."""
    return fit_fragility(np.array([capacity_bounds(curve, drift) for curve in curves]), drift)


def fit_fragility(bounds: np.ndarray, drift: float | None = None) -> Fragility:
    """Return the most likely lognormal distribution of capacities known only to lie within `bounds`.

    Args:
        bounds: (records, 2) as `capacity_bounds` gives them.
        drift: The limit, for the result's name.
    """
    if problem := _why_not(bounds):
        return Fragility(drift, bounds, problem=problem)
    with np.errstate(divide="ignore"):
        lower, upper = np.log(bounds[(bounds[:, 0] > 0) | np.isfinite(bounds[:, 1])]).T
    exact = lower == upper

    def cost(parameters: np.ndarray) -> float:
        centre, log_spread = parameters
        low, high = (lower - centre) / math.exp(log_spread), (upper - centre) / math.exp(log_spread)
        points = np.sum(low[exact] ** 2 / 2 + log_spread)
        # Mirroring a bracket into the lower tail keeps the difference of its two probabilities accurate.
        low, high = np.where(low > 0, (-high, -low), (low, high))[:, ~exact]
        brackets = log_ndtr(high) + np.log(-np.expm1(log_ndtr(low) - log_ndtr(high)))
        return float(points - brackets.sum())

    ends = np.concatenate([lower, upper])
    ends = ends[np.isfinite(ends)]
    start = np.array([ends.mean(), math.log(ends.std())])
    options = {"initial_simplex": start + 0.2 * np.eye(3, 2), "xatol": 1e-8, "fatol": 1e-12}
    best = minimize(cost, start, method="Nelder-Mead", options=options).x

    steps = 1e-3 * np.diag([math.exp(best[1]), 1.0])
    curvature = [
        [cost(best + a + b) - cost(best + a - b) - cost(best - a + b) + cost(best - a - b) for b in steps]
        for a in steps
    ] / (4 * np.outer(steps.diagonal(), steps.diagonal()))
    # With every crossing known, this is Student's exact interval for a mean.
    count = lower.size
    margin = stdtrit(count - 1, 0.95) * math.sqrt(np.linalg.inv(curvature)[0, 0] * count / (count - 1))
    median, dispersion = np.exp(best).tolist()
    return Fragility(
        drift, bounds, median, dispersion, (median / math.exp(margin), median * math.exp(margin))
    )


def _why_not(bounds: np.ndarray) -> str:
    """Return why the likelihood has no trustworthy peak, or nothing."""
    lower, upper = bounds.T
    if len(bounds) < FEWEST_RECORDS:
        return f"needs at least {FEWEST_RECORDS} records"
    if (reached := np.isfinite(upper).sum()) < FEWEST_RECORDS:
        return f"{reached} of {len(bounds)} records reached it: add higher levels"
    if (np.isfinite(upper) & (lower > 0)).sum() < FEWEST_RECORDS:
        return "the first level already passes it: add lower levels"
    if lower.max() <= upper.min() * (1 + 1e-6):
        return "all records may reach it at one intensity: add closer levels or other records"
    return ""
