"""Settings for training every layer of a frame's networks."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Schedule = Literal["plateau", "cyclic", "constant", "cosine"]


class LossWeights(NamedTuple):
    """Factors on squared residuals, each made dimensionless by its member's L, EI and EA.

    Attributes:
        beam, rod: The members' equations.
        beam_boundary, rod_boundary: Conditions at supports and free ends.
        displacement, rotation, force, moment: Coupling conditions.
    """

    beam: float = 1.0
    rod: float = 1.0
    beam_boundary: float = 1.0
    rod_boundary: float = 1.0
    displacement: float = 1.0
    rotation: float = 1.0
    force: float = 1.0
    moment: float = 1.0


@dataclass(frozen=True)
class Training:
    """What a file's `training:` block sets.

    Attributes:
        neurons: In each tanh network.
        epochs: Adam updates.
        period: Epochs in one cycle, or the plateau's patience.
        lbfgs: The most L-BFGS iterations after Adam.
        precondition: Whether the output layers move in coordinates that even out the loss's curvature.
        weights: None for automatic weights.
    """

    neurons: int = 10
    epochs: int = 400
    learning_rate: float = 0.03
    schedule: Schedule = "plateau"
    period: int = 40
    lbfgs: int = 200
    precondition: bool = True
    weights: LossWeights | None = None
