"""Incremental dynamic analysis: one record's climb through the intensities, and the study of many."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np

from structsolve.mechanics.ground.scaling import scale_factor
from structsolve.model.building import Building
from structsolve.model.building_response import Response, storey_peaks
from structsolve.model.ida import IdaCurve, IdaPlan, IdaRun, IdaStudy, Stripe
from structsolve.model.motion import LARGEST_PGA, Scaling, Shaking
from structsolve.seismic.fragility import fragility_of
from structsolve.seismic.surrogate import BLOCK, Answer

Network = Callable[[list[Shaking]], Sequence[Answer]]


def trace_curve(
    building: Building,
    shaking: Shaking,
    plan: IdaPlan,
    solve: Callable[[Shaking], Response],
    network: Network | str,
) -> IdaCurve:
    """Run one record at rising intensities until it collapses the building or passes the plan's stop.

    Args:
        building: The building.
        shaking: The record, at any size.
        plan: The intensities. Those that would take the ground past `LARGEST_PGA` are left out.
        solve: The finite-element engine, which takes every run that the network declines.
        network: Answers a batch of runs; or the reason why there is no network.
    """
    unit = Scaling(pga=1.0) if plan.period is None else Scaling(sa=1.0, period=plan.period)
    per_g = scale_factor(shaking.components, unit)
    levels = [level for level in plan.levels if level * per_g * shaking.pga_g <= LARGEST_PGA * (1 + 1e-9)]
    ladder = [shaking.scaled(level * per_g) for level in levels]
    runs: list[IdaRun] = []
    answers: list[Answer] = []
    network_seconds = engine_seconds = 0.0
    for rung, (level, scaled) in enumerate(zip(levels, ladder, strict=True)):
        response, reason = None, network if isinstance(network, str) else None
        started = time.process_time()
        if not isinstance(network, str):
            if rung == len(answers):
                answers += network(ladder[rung : rung + BLOCK])
            response, reason = answers[rung].response, answers[rung].refusal
        asked = time.process_time()
        network_seconds += asked - started
        if response is None:
            response = solve(scaled)
            engine_seconds += time.process_time() - asked
        peaks = storey_peaks(building, response)
        ground = [0.0 if motion is None else motion.pga for motion in (scaled.x, scaled.y)]
        accelerations = np.vstack([ground, peaks.acceleration])
        run = IdaRun(
            level,
            scaled.scale,
            response.method,
            response.status,
            reason or "",
            peaks.drift,
            peaks.residual,
            accelerations,
        )
        runs.append(run)
        if run.status == "collapsed" or run.drift >= (plan.stop_drift or math.inf):
            break
    return IdaCurve(shaking.name, shaking.direction, tuple(runs), network_seconds, engine_seconds)


def assemble_study(plan: IdaPlan, curves: Sequence[IdaCurve]) -> IdaStudy:
    """Return the curves with their percentiles and fragilities."""
    highest = max((run.intensity for curve in curves for run in curve.runs), default=0.0)
    stripes = [_stripe(curves, level) for level in plan.levels if level <= highest]
    # Stopping at a drift drops the records that are nearest to collapse, which would bias its fit.
    limits = plan.drifts if plan.stop_drift else (*plan.drifts, None)
    return IdaStudy(
        plan, tuple(curves), tuple(stripes), tuple(fragility_of(curves, drift) for drift in limits)
    )


def _stripe(curves: Sequence[IdaCurve], level: float) -> Stripe:
    drifts, reached_before = [], []
    for curve in curves:
        runs = [run for run in curve.runs if run.intensity <= level]
        if curve.collapse <= level:
            drifts.append(math.inf)
        elif runs and runs[-1].intensity == level and runs[-1].status == "finished":
            drifts.append(runs[-1].drift)
        else:
            reached_before.append(runs[-1].drift if runs else 0.0)
    # An unknown drift lies between the last that its record reached and collapse.
    low, high = _percentiles(drifts + reached_before), _percentiles(drifts + [math.inf] * len(reached_before))
    first, second, third = np.where(low == high, low, np.nan).tolist()
    collapsed = drifts.count(math.inf)
    return Stripe(level, len(drifts) - collapsed, collapsed, len(reached_before), (first, second, third))


def _percentiles(drifts: list[float]) -> np.ndarray:
    ordered = np.sort(drifts)
    place = np.array([0.16, 0.5, 0.84]) * (len(ordered) - 1)
    below, above, share = ordered[np.floor(place).astype(int)], ordered[np.ceil(place).astype(int)], place % 1
    return np.where(
        np.isinf(above), np.inf, np.nan_to_num(below) * (1 - share) + np.nan_to_num(above) * share
    )
