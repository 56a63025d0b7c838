"""Accuracy of predicted histories against true ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from structsolve.model.accuracy import Score
from structsolve.model.motion import GRAVITY
from structsolve.seismic.cases import Case, snapshot_steps
from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import BuildingGraph
from structsolve.seismic.joints import JointModel

STRONG_DRIFT = 0.01
_MEASURES = ("history", "peak_drift", "peak_sway", "with_ground", "peak_acceleration", "twist", "vertical")


class Scorer:
    """Scores predictions for one building, on all joints or on those that `among` marks."""

    def __init__(
        self, graph: BuildingGraph, system: FloorSystem, dt: float, among: np.ndarray | None = None
    ) -> None:
        self.system, self.dt = system, dt
        self.norm = system.joint_norm(
            graph.xyz, np.where(True if among is None else among, graph.joint_floor, -1)
        )
        self.sway = system.sway

    def __call__(
        self,
        case: Case,
        floors: np.ndarray,
        accelerations: np.ndarray | None = None,
        joints: JointModel | None = None,
    ) -> Score:
        """Score (steps, 3F) histories. Measurements that miss some freedoms are scored on what they saw."""
        shaken = np.abs(case.ground).max(axis=0) > 0
        if accelerations is None:
            accelerations = np.pad(np.diff(floors, 2, axis=0), ((1, 1), (0, 0))) / self.dt**2
        drifts = np.stack([self.system.peak_drifts(history) for history in (case.floors, floors)])
        ground = case.ground @ self.sway
        peaks = [
            np.abs(a + ground).max(axis=0).reshape(-1, 3)[:, :2] for a in (case.accelerations, accelerations)
        ]
        measures = dict.fromkeys(_MEASURES, np.nan)
        if joints is not None and case.snapshots is not None:
            vertical = joints.histories(floors, steps=snapshot_steps(len(floors)))[:, :, 2]
            measures["vertical"] = _accuracy(vertical, case.snapshots[:, :, 0])
        if case.seen is None:
            sways = [np.abs(u).max(axis=0).reshape(-1, 3)[:, :2] for u in (case.floors, floors)]
            moved = _ground_displacement(case.ground, self.dt) @ self.sway
            measures |= {
                "history": _accuracy(floors @ self.norm, case.floors @ self.norm),
                "with_ground": _accuracy((floors + moved) @ self.norm, (case.floors + moved) @ self.norm),
                "peak_drift": 1 - np.abs(drifts[1][:, shaken] / drifts[0][:, shaken] - 1).mean(),
                "peak_sway": 1 - np.abs(sways[1][:, shaken] / sways[0][:, shaken] - 1).mean(),
                "peak_acceleration": 1 - np.abs(peaks[1][:, shaken] / peaks[0][:, shaken] - 1).mean(),
            }
            # A symmetric building barely twists, and an error relative to nothing means nothing.
            twist = np.linalg.norm((case.floors * (1 - self.sway.sum(axis=0))) @ self.norm)
            if twist > 0.01 * np.linalg.norm(case.floors @ self.norm):
                measures["twist"] = _accuracy(floors[:, 2::3], case.floors[:, 2::3])
        else:
            drifts[0] = np.nan
            floors = floors @ case.seen[0]
            found, true = floors, case.floors
            if not case.seen[0].any():
                found, true = (
                    (accelerations + ground) @ case.seen[1],
                    case.accelerations + ground @ case.seen[1],
                )
            measures["history"] = _accuracy(found @ self.norm, true @ self.norm)
        roof = roof_freedom(case.ground)
        return Score(
            case.name,
            case.earthquake,
            direction_of(case.ground),
            float(np.abs(case.ground).max() / GRAVITY),
            case.status,
            drifts=drifts,
            roof=np.stack([case.floors[:, roof], floors[:, roof]]),
            **{name: float(value) for name, value in measures.items()},  # type: ignore[arg-type]
        )


def direction_of(ground: np.ndarray) -> str:
    """Return "x", "y" or "xy" for a (steps, 2) ground motion."""
    return "".join(axis for axis, column in zip("xy", ground.T, strict=True) if column.any())


def roof_freedom(ground: np.ndarray) -> int:
    """Return the column of a history that holds the roof's sway along the stronger shaking."""
    return int(np.square(ground).sum(axis=0).argmax()) - 3


def summarise(scores: Sequence[Score]) -> dict[str, Any]:
    """Return each accuracy's mean over the runs, for JSON. What could not be measured is None."""

    def mean(name: str, among: Sequence[Score] = scores) -> float | None:
        values = [value for score in among if not np.isnan(value := getattr(score, name))]
        return float(np.mean(values)) if values else None

    strong = [score for score in scores if score.true_drift > STRONG_DRIFT]
    answered = [score for score in scores if score.refusal is None and np.isfinite(score.true_drift)]
    close = [abs(score.predicted_drift / score.true_drift - 1) <= 0.15 for score in answered]
    worst = min(scores, key=lambda score: score.history)
    return {
        "runs": len(scores),
        "earthquakes": len({score.earthquake for score in scores}),
        "share_past_1%_drift": len(strong) / len(scores),
        **{name: mean(name) for name in _MEASURES},
        "history_past_1%_drift": mean("history", strong),
        "answered": float(np.mean([score.refusal is None for score in scores])),
        "answers_within_15%_of_largest_drift": float(np.mean(close)) if close else None,
        "within_estimate": float(np.mean([1 - score.history <= score.estimate for score in scores])),
        "worst_history": worst.history,
        "worst_run": worst.name,
    }


def _accuracy(found: np.ndarray, true: np.ndarray) -> float:
    """A prediction that is not finite scores 0, as predicting no motion would."""
    error = np.linalg.norm(found - true) / max(float(np.linalg.norm(true)), 1e-30)
    return float(1 - error) if np.isfinite(error) else 0.0


def _ground_displacement(ground: np.ndarray, dt: float) -> np.ndarray:
    """Integrate twice, and take out the parabola that a record's baseline error leaves."""
    moved = np.cumsum(np.cumsum(ground, axis=0), axis=0) * dt**2
    trend = np.linspace(0, 1, len(ground))[:, None] ** [1, 2]
    return moved - trend @ np.linalg.lstsq(trend, moved)[0]
