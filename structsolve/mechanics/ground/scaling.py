"""Scale ground motions to a target intensity."""

from dataclasses import replace
from statistics import geometric_mean

from structsolve.mechanics.ground.spectrum import spectral_acceleration
from structsolve.model.errors import InputError
from structsolve.model.motion import Motion, Scaling, Shaking
from structsolve.model.units import GRAVITY


def intensity_of(motions: tuple[Motion, ...], period: float | None) -> float:
    """Return the intensity of one or two components in g.

    Args:
        motions: The components.
        period: For the geometric mean of their 5%-damped Sa at this period, s. None gives their larger PGA.
    """
    if period is None:
        return max(motion.pga_g for motion in motions)
    values = [float(spectral_acceleration(motion, period)) / GRAVITY for motion in motions]
    return geometric_mean(values) if all(values) else 0.0


def scale_factor(motions: tuple[Motion, ...], scaling: Scaling, first_period: float | None = None) -> float:
    """Return the one factor that brings the components to the target; `first_period` (s) is Sa's default."""
    target = scaling.pga or scaling.sa
    if target is None:
        return scaling.factor or 1.0
    period = (scaling.period or first_period) if scaling.sa else None
    if scaling.sa and period is None:
        raise InputError("--sa needs the period at which it applies. Give --period SECONDS.")
    intensity = intensity_of(motions, period)
    if not intensity > 1e-12:
        raise InputError(f"The record {motions[0].name} is all zeros, so it cannot be scaled. Leave it out.")
    return target / intensity


def scale_shaking(shaking: Shaking, scaling: Scaling, first_period: float | None = None) -> Shaking:
    """Return the shaking at the target, with the scaling appended to its name."""
    scaled = shaking.scaled(scale_factor(shaking.components, scaling, first_period))
    return replace(scaled, name=shaking.name + scaling_suffix(scaling))


def scaling_suffix(scaling: Scaling) -> str:
    """Return what a scaling adds to a folder's name, such as `-pga0.4g`."""
    parts = {
        "-pga{:g}g": scaling.pga,
        "-sa{:g}g": scaling.sa,
        "-T{:g}s": scaling.period,
        "-scale{:g}": scaling.factor,
    }
    return "".join(form.format(value) for form, value in parts.items() if value is not None)
