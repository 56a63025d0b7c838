"""What a training run does: its length, learning rate schedule and stopping rule."""

import math
from dataclasses import dataclass
from typing import Literal

Schedule = Literal["constant", "cosine", "halving", "cyclic", "plateau"]

_WARM_UP_SHARE = 0.03
_COSINE_FLOOR = 0.01
_CYCLE_FLOOR = 0.1


@dataclass(frozen=True)
class Plan:
    """The settings of one run of `trainer.train`.

    Attributes:
        steps: Adam updates.
        learning_rate: The first rate, or the peak of a cosine or cyclic schedule.
        schedule: ``cosine`` warms up and then decays to 1%. ``halving`` halves after every fifth of
            the run. ``cyclic`` is a triangle between 10% and 100% whose height halves every cycle.
            ``plateau`` halves whenever the loss has not improved for `period` steps.
        period: Steps in one cycle, or the plateau's patience.
        weight_decay: Decoupled, as in AdamW.
        clip_norm: Largest norm of the gradient.
        lbfgs_steps: L-BFGS iterations after Adam. The loss must then not depend on the step.
        seconds: Ends Adam after this much wall time; cosine and halving schedules follow whichever
            of steps and time runs out first. Such a run is not repeatable.
        target: Stops as soon as the total loss is below this.
        record_every: Steps between rows of the history; a row is the mean of its steps.
        validate_every: Steps between validations.
        patience: Stops after this many validations in a row without a better one.
        seed: Of the random numbers that each step receives.
        optimizer: ``soap`` is Adam in a rotated basis: dearer steps, and far fewer of them.
    """

    steps: int
    learning_rate: float = 1e-3
    schedule: Schedule = "constant"
    period: int = 1000
    weight_decay: float = 0.0
    clip_norm: float | None = None
    lbfgs_steps: int = 0
    seconds: float | None = None
    target: float | None = None
    record_every: int = 1
    validate_every: int = 100
    patience: int | None = None
    seed: int = 0
    optimizer: Literal["adam", "soap"] = "adam"

    def rate_factor(self, step: int, share: float, plateaus: int) -> float:
        """Return the learning rate as a multiple of `learning_rate`.

        Args:
            step: Updates done.
            share: Of the run that is done, 0 to 1.
            plateaus: How often the loss has stalled for `period` steps.
        """
        match self.schedule:
            case "cosine":
                warm_up = min(1.0, 0.1 + share / _WARM_UP_SHARE)
                return warm_up * max(_COSINE_FLOOR, (1 + math.cos(math.pi * share)) / 2)
            case "halving":
                return 0.5 ** int(5 * share)
            case "cyclic":
                cycle, phase = divmod(step / self.period, 1)
                return _CYCLE_FLOOR + (1 - _CYCLE_FLOOR) * (1 - abs(2 * phase - 1)) * 0.5**cycle
            case "plateau":
                return 0.5**plateaus
            case "constant":
                return 1.0
