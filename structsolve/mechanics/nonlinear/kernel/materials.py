"""Cyclic stress-strain laws. A stress depends only on the strain and on the history at the last equilibrium.

Tangents are never negative. That slows the iteration where a material softens, but keeps it going downhill,
towards the stable equilibrium.
"""

import numpy as np

from structsolve.mechanics.nonlinear.kernel.arrays import STEEL, STRUT
from structsolve.mechanics.nonlinear.kernel.lanes import Lanes, at, inlined, where
from structsolve.mechanics.nonlinear.laws import BUCKLED_SHARE, PINCH_STRAIN, PINCH_STRESS


@inlined
def concrete_constants(values: np.ndarray, b: int, start: int) -> tuple:
    """Return E, the strains at the peak and when crushed, E / (2·peak), and the slope of the fall."""
    modulus, peak, crushed = at(values, (b, start)), at(values, (b, start + 1)), at(values, (b, start + 2))
    return modulus, peak, crushed, at(values, (b, start + 3)), at(values, (b, start + 4))


@inlined
def steel_constants(values: np.ndarray, b: int) -> tuple:
    """Return E, the hardening modulus, and half the height of the elastic band."""
    return at(values, (b, STEEL)), at(values, (b, STEEL + 1)), at(values, (b, STEEL + 2))


@inlined
def concrete(law: tuple, shortening: Lanes, slope: Lanes, offset: Lanes) -> tuple:
    """Return the compressive stress, the tangent, and a value that is positive if the history changes.

    The stress is the lesser of the Kent-Park envelope and the unloading line, slope·shortening − offset.
    """
    modulus, peak, crushed, bow, fall = law
    closed = max(shortening, 0.0)
    rising = min(closed, peak)
    secant = modulus - bow * rising
    envelope = rising * secant - fall * (min(closed, crushed) - rising)
    line = slope * shortening - offset
    unloading = max(line, 0.0)
    tangent = where(envelope < unloading, max(secant - bow * rising, 0.0), where(line >= 0.0, slope, 0.0))
    return min(envelope, unloading), tangent, unloading - envelope


@inlined
def unloading_line(law: tuple, shortening: Lanes, stress: Lanes) -> tuple:
    """Return the slope and offset of Karsan and Jirsa's line from a point of the envelope."""
    modulus, peak, crushed, _, _ = law
    ratio = min(shortening, crushed) / peak
    permanent = peak * where(ratio < 2.0, ratio * (0.145 * ratio + 0.13), 0.707 * (ratio - 2.0) + 0.834)
    slope = min(stress / (shortening - permanent), modulus)
    return slope, slope * shortening - stress


@inlined
def steel(law: tuple, strain: Lanes, relief: Lanes) -> tuple:
    """Return the stress, the tangent, and what yielding adds to `relief`, which is E·plastic strain."""
    modulus, hardening, band = law
    elastic, centre = modulus * strain - relief, hardening * strain
    stress = max(min(elastic, centre + band), centre - band)
    excess = elastic - stress
    return stress, where(excess * excess > 0.0, hardening, modulus), excess


@inlined
def _reloading(gone: Lanes, way: Lanes, peak: tuple) -> tuple:
    """Return the stress and slope on the pinched path from zero stress to an earlier peak, `way` ahead.

    `peak` holds that peak's stress, and its elastic strain.
    """
    stress, elastic = peak
    knee = PINCH_STRAIN * (way - (1.0 - PINCH_STRESS) * elastic)
    early, late = PINCH_STRESS * stress / knee, (1.0 - PINCH_STRESS) * stress / (way - knee)
    bound = where(gone < knee, early * max(gone, 0.0), PINCH_STRESS * stress + late * (gone - knee))
    return bound, where(gone < knee, early, late)


@inlined
def brace(values: np.ndarray, b: int, strain: Lanes, step: Lanes, history: tuple) -> tuple:
    """Return a brace's stress and tangent.

    Args:
        step: The strain's change since the last equilibrium.
        history: The stress there; the largest stretch and shortening so far; and the strains at which the
            stress last came to zero from compression, and from tension.
    """
    modulus, hardening, band = steel_constants(values, b)
    buckling, buckled = at(values, (b, STRUT)), at(values, (b, STRUT + 1))
    before, stretch, shortening, from_below, from_above = history
    onset = buckling / modulus
    stretch, shortening = max(stretch, band / (modulus - hardening)), max(shortening, onset)

    reach = band + hardening * stretch
    upper, rise = _reloading(strain - from_below, stretch - from_below, (reach, reach / modulus))
    upper, rise = (
        where(strain < stretch, upper, band + hardening * strain),
        where(strain < stretch, rise, hardening),
    )

    beyond = 0.0 - strain
    lost = min((max(shortening, beyond) - onset) / (buckled - onset), 1.0)
    left = buckling * (1.0 - (1.0 - BUCKLED_SHARE) * lost)
    lower, fall = _reloading(from_above - strain, from_above + shortening, (left, left / modulus))
    lower, fall = where(beyond < shortening, lower, left), where(beyond < shortening, fall, 0.0)

    restrained = at(values, (b, STRUT + 2)) > 0.0
    upper, rise = where(restrained, band + hardening * strain, upper), where(restrained, hardening, rise)
    lower, fall = where(restrained, band - hardening * strain, lower), where(restrained, hardening, fall)
    elastic = before + modulus * step
    pulled = where(upper < elastic, rise, modulus)
    pushed = where(elastic + lower < 0.0, fall, modulus)
    stress = where(step < 0.0, max(elastic, 0.0 - lower), min(elastic, upper))
    return stress, where(step < 0.0, pushed, pulled)
