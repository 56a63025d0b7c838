"""The range of shaking in which a model was tested, and the error to expect there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from structsolve.model.accuracy import Score

CONFIDENCE = 0.9
WORST_ERROR = 0.25
"""A model that expects a larger error than this declines the run."""

_ELASTIC, _YIELDED = 0.003, 0.008  # drifts


def exposure(roof: np.ndarray, drift: float) -> float:
    """Return how much a record's shape magnifies the error of a history that yields.

    Such an error is mostly an offset, which stays from the peak to the end. So it weighs most in a record
    with one short pulse and a long tail.
    """
    sizes = np.abs(roof)
    after = len(sizes) - sizes.argmax()
    crest = sizes.max() * np.sqrt(after) / (np.linalg.norm(sizes) + 1e-30)
    return float(np.fmax(crest, 1) ** np.interp(np.nan_to_num(drift), (_ELASTIC, _YIELDED), (0, 1)))


@dataclass(frozen=True)
class Validity:
    """What the validation runs showed. They are earthquakes that training did not see.

    Attributes:
        directions: Those of the shakings: "x", "y", "xy".
        pga_g: The largest peak ground acceleration.
        linear_drift: The largest peak drift of the linear building. It does not rest on the network, so it
            also catches a network that underestimates far stronger shaking.
        drift: The least and the largest peak drift that the network predicted.
        error_curve: ln(error) as a polynomial in ln(predicted peak drift), highest power first,
            before the record's `exposure`.
        objection: Why the model declines every run on this building, if it does.
    """

    directions: Sequence[str] = ()
    pga_g: float = 0.0
    linear_drift: float = 0.0
    drift: Sequence[float] = (0.0, 0.0)
    error_curve: Sequence[float] = (0.0,)
    objection: str | None = None

    @classmethod
    def of(cls, scores: Sequence[Score], linear_drifts: Sequence[float]) -> "Validity":
        """Fit the error's trend, and raise it until `CONFIDENCE` of the runs lie under it."""
        drifts = np.array([score.predicted_drift for score in scores])
        finished = np.array([score.status == "finished" for score in scores]) & np.isfinite(drifts)
        # From the first collapse on, only the engine can tell whether the building stands.
        kept = finished & (drifts < np.nan_to_num(drifts, nan=np.inf)[~finished].min(initial=np.inf))
        if not kept.any():
            return cls()
        scores = [score for score, keep in zip(scores, kept, strict=True) if keep]
        x, y = np.log(drifts[kept]), np.log([max(1 - score.history, 1e-6) for score in scores])
        y -= np.log([exposure(score.roof[1], score.predicted_drift) for score in scores])
        degree = min(2, len(scores) // 6)
        curve = np.polyfit(x, y, degree)
        # The split-conformal rank, widened for the degrees of freedom that the fit used up.
        rank = min(1.0, CONFIDENCE * (1 + 1 / len(scores)))
        spread = np.quantile(y - np.polyval(curve, x), rank, method="higher")
        curve[-1] += spread * np.sqrt(len(scores) / max(1, len(scores) - degree - 1))
        return cls(
            sorted({score.direction for score in scores}),
            max(score.pga_g for score in scores),
            float(np.array(linear_drifts)[kept].max()),
            (float(drifts[kept].min()), float(drifts[kept].max())),
            curve.tolist(),
        )

    def error(self, drift: float, roof: np.ndarray) -> float:
        """Return the relative error of the history that nine runs in ten stay under, for a prediction."""
        within = np.clip(np.nan_to_num(drift, nan=np.inf), self.drift[0], self.drift[1])
        return float(np.exp(np.polyval(self.error_curve, np.log(max(within, 1e-12))))) * exposure(roof, drift)

    def refusal(
        self, direction: str, pga_g: float, linear_drift: float, drift: float, error: float
    ) -> str | None:
        """Return why a run lies outside the range, or None if it lies inside."""
        low, high = self.drift
        if self.objection:
            return self.objection
        if direction not in self.directions:
            return f"The model was not tested for shaking along {direction or 'neither axis'}."
        if pga_g > self.pga_g:
            return f"The PGA of {pga_g:.3g} g is above the {self.pga_g:.3g} g that the model was tested to."
        if linear_drift > self.linear_drift:
            return (
                f"The shaking would drift the linear building by {linear_drift:.2%}, above the "
                f"{self.linear_drift:.2%} that the model was tested to."
            )
        if not low <= drift <= high:
            return f"The predicted drift of {drift:.3%} is outside the tested {low:.3%} to {high:.2%}."
        if not error <= WORST_ERROR:
            return f"At {drift:.2%} drift the model's error can reach {error:.0%}."
        return None
