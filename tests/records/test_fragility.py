import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from structsolve.model.ida import IdaCurve, IdaPlan, IdaRun
from structsolve.seismic.fragility import capacity_bounds, fit_fragility
from structsolve.seismic.ida import assemble_study


def curve(*points):
    runs = [
        IdaRun(level, 1, "builtin", status, "", np.full((1, 2), drift), np.zeros((1, 2)), np.ones((2, 2)))
        for level, drift, status in ((*point, "finished")[:3] for point in points)
    ]
    return IdaCurve("a", "x", tuple(runs))


@pytest.mark.parametrize(
    ("points", "limit", "expected"),
    [
        ([(0.1, 0.005), (0.4, 0.02)], 0.01, (0.2, 0.2)),
        ([(0.1, 0.002), (0.4, 0.032)], 0.008, (0.2, 0.2)),
        # The first crossing counts, though the curve weaves back.
        ([(0.1, 0.005), (0.4, 0.02), (0.8, 0.009), (1.6, 0.03)], 0.01, (0.2, 0.2)),
        ([(0.1, 0.005), (0.2, 0.1, "collapsed")], 0.02, (0.1, 0.2)),
        ([(0.1, 0.005), (0.2, 0.1, "collapsed")], None, (0.1, 0.2)),
        ([(0.1, 0.05)], 0.01, (0, 0.1)),
        ([(0.1, 0.005), (0.2, 0.009)], 0.01, (0.2, math.inf)),
        ([(0.1, 0.005), (0.2, 0.001, "not converged")], None, (0.1, math.inf)),
        ([(0.1, 0.005), (0.2, 0.001, "not converged"), (0.4, 0.02)], 0.01, (0.1, 0.4)),
        ([(0.1, 0.005), (0.2, 0.03, "not converged")], 0.01, (0.1, 0.2)),
    ],
)
def test_where_a_record_reaches_a_limit(points, limit, expected):
    assert capacity_bounds(curve(*points), limit) == pytest.approx(expected)


@given(st.integers(0, 1000), st.integers(3, 60), st.floats(0.01, 1))
def test_known_crossings_give_the_moments_and_students_interval(seed, count, spread):
    logs = np.random.default_rng(seed).normal(-0.5, spread, count)
    fit = fit_fragility(np.exp(np.c_[logs, logs]))
    assert (math.log(fit.median), fit.dispersion) == pytest.approx((logs.mean(), logs.std()), rel=1e-5)
    assert np.log(fit.interval) == pytest.approx(
        stats.ttest_1samp(logs, 0).confidence_interval(0.9), abs=1e-4
    )


def bracketed(capacities, levels):
    edges = np.array([0, *levels, np.inf])
    above = np.searchsorted(edges, capacities)
    return np.c_[edges[above - 1], edges[above]]


def test_censored_fit_matches_scipy():
    capacities = np.random.default_rng(1).lognormal(0, 0.4, 40)
    bounds = bracketed(capacities, [0.6, 0.8, 1.0, 1.3])
    bounds[:10] = capacities[:10, None]
    with np.errstate(divide="ignore"):
        centre, spread = stats.norm.fit(stats.CensoredData.interval_censored(*np.log(bounds).T))
    fit = fit_fragility(bounds)
    assert (fit.median, fit.dispersion) == pytest.approx((math.exp(centre), spread), rel=1e-3)


def test_a_study_that_stops_near_the_median_is_not_biased():
    capacities = np.random.default_rng(2).lognormal(math.log(1.5), 0.4, 4000)
    fit = fit_fragility(bracketed(capacities, [0.5, 0.8, 1.0, 1.25, 1.6]))
    assert (fit.median, fit.dispersion) == pytest.approx((1.5, 0.4), rel=0.03)
    assert np.median(capacities[capacities < 1.6]) < 1.25  # what dropping the survivors would give


@pytest.mark.parametrize(
    ("bounds", "problem"),
    [
        ([(1, 1), (2, 2)], "at least 3"),
        ([(1, math.inf)] * 4 + [(0.5, 0.5)], "higher levels"),
        ([(0, 0.1)] * 4 + [(0.1, math.inf)], "lower levels"),
        ([(1, 2)] * 5, "closer levels"),
    ],
)
def test_no_fit_is_made_up(bounds, problem):
    fit = fit_fragility(np.array(bounds, dtype=float))
    assert problem in fit.problem and math.isnan(fit.median)


def test_percentiles_count_collapse_as_infinite_and_unknowns_as_unknown():
    curves = [
        curve((1, 0.01), (2, 0.02), (3, 0.05)),
        curve((1, 0.02), (2, 0.03), (3, 0.001, "not converged")),
        curve((1, 0.03), (2, 0.1, "collapsed")),
    ]
    first, second, third = assemble_study(IdaPlan((1, 2, 3, 4), 1.0, (0.02,)), curves).stripes
    assert first.percentiles == pytest.approx(np.percentile([0.01, 0.02, 0.03], [16, 50, 84]))
    assert second.percentiles[1:] == (0.03, math.inf)
    assert (third.finished, third.collapsed, third.unknown) == (1, 1, 1)
    assert math.isnan(third.percentiles[1])
