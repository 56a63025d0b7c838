"""Look inside a trained network: which parameters matter, and what each PIKAN branch computes."""

from __future__ import annotations

import numpy as np

from structsolve.bridge.networks.features import columns
from structsolve.bridge.networks.frozen import FrozenNetwork
from structsolve.bridge.networks.hand_formulas import Array, Parameters
from structsolve.bridge.networks.samples import TARGETS, Samples
from structsolve.model.bridge_results import Study
from structsolve.model.history import LossHistory

# Each column of `Parameters` after the kind: its label, and the factor from SI units to the label's.
_LABELS = {
    "span [mm]": 1e3,
    "height [mm]": 1e3,
    "panels": 1,
    "width [mm]": 1e3,
    "top strands": 1,
    "bottom strands": 1,
    "web strands": 1,
    "bracing strands": 1,
    "diameter [mm]": 1e3,
    "E [GPa]": 1e-9,
    "strength [MPa]": 1e-6,
    "density [kg/m3]": 1,
}
_SWEEP_POINTS = 41
_SHUFFLED_ROWS = 2000


def study_of(
    network: FrozenNetwork,
    history: LossHistory,
    samples: Samples,
    predicted: dict[str, Array],
    covered: np.ndarray | None,
) -> Study:
    """Gather what the training report shows.

    Args:
        predicted: Each model's held-out predictions for `samples`.
        covered: (samples, 3), where the intervals were tested on other data than they were set on.
    """
    known = {name: i for i, name in enumerate(TARGETS[:3]) if np.isfinite(samples.targets[:, i]).any()}
    rows = samples.rows
    varying = {label: i for i, label in enumerate(_LABELS, 1) if np.ptp(rows[:, i])}
    importance = np.array([_importance(network, rows, column) for column in varying.values()])
    return Study(
        history=_with_physics_total(history),
        actual={name: samples.targets[:, i] for name, i in known.items()},
        predicted={model: {name: v[:, i] for name, i in known.items()} for model, v in predicted.items()},
        manual=columns(rows).is_kind("manual"),
        covered={} if covered is None else {name: covered[:, i] for name, i in known.items()},
        features={label: rows[:, i] * _LABELS[label] for label, i in varying.items()},
        importance={name: importance.reshape(-1, len(TARGETS))[:, i] for name, i in known.items()},
        branches=_branch_sweeps(network, rows, varying) if network.recipe.network == "pikan" else {},
    )


def _importance(network: FrozenNetwork, rows: Array, column: int) -> Array:
    """Return the mean change in each target's logarithm when one column is shuffled."""
    rows = np.resize(rows, (_SHUFFLED_ROWS, rows.shape[1]))
    shuffled = rows.copy()
    shuffled[:, column] = np.random.default_rng(column).permutation(rows[:, column])
    return np.abs(np.log(network.predict(shuffled) / network.predict(rows))).mean(axis=0)


def _branch_sweeps(
    network: FrozenNetwork, rows: Array, varying: dict[str, int]
) -> dict[str, tuple[Array, Array]]:
    """Sweep each parameter over its range, with the others at their medians."""
    typical = np.quantile(rows, 0.5, axis=0, method="nearest")
    sweeps = {}
    for label, column in varying.items():
        swept = np.tile(typical, (_SWEEP_POINTS, 1))
        low, high = np.quantile(rows[:, column], (0.02, 0.98))
        swept[:, column] = np.geomspace(low, high, _SWEEP_POINTS)
        if Parameters._fields[column] == "panels":
            swept[:, column] = swept[:, column].round()
        sweeps[label] = swept[:, column] * _LABELS[label], network.branch_values(swept)
    return sweeps


def _with_physics_total(history: LossHistory) -> LossHistory:
    terms = history.terms
    totals = {"total": terms["total"], "data": terms["data"], "physics": terms["total"] - terms["data"]}
    return LossHistory(history.steps, totals | terms)
