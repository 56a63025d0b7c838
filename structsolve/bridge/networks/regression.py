"""The baselines that are not networks: linear regression, and a power law."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from structsolve.bridge.networks.features import log_inputs, plain_inputs
from structsolve.bridge.networks.hand_formulas import Array
from structsolve.bridge.networks.samples import Samples

Predictor = Callable[[Array], Array]
"""Maps design rows to the columns of `TARGETS`."""

_PENALTIES = np.logspace(-6, 2, 9)


def fit_regression(training: Samples, validation: Samples, *, power_law: bool) -> Predictor:
    """Fit each target by ridge regression, with the penalty that does best on `validation`.

    Args:
        training: The samples to fit.
        validation: Other samples.
        power_law: Regress logarithms on logarithms.
    """
    inputs_of = log_inputs if power_law else plain_inputs
    raw = inputs_of(training.rows)
    centre = raw.mean(axis=0)
    scale = np.where(np.ptp(raw, axis=0) > 0, raw.std(axis=0), np.inf)

    def standard(rows: Array) -> Array:
        return np.column_stack([(inputs_of(rows) - centre) / scale, np.ones(len(rows))])

    inputs, held_out = standard(training.rows), standard(validation.rows)
    targets, held_out_targets = (
        np.log(side.targets) if power_law else side.targets for side in (training, validation)
    )
    weights = np.full((inputs.shape[1], targets.shape[1]), np.nan)
    ridge = np.diag([1.0] * len(centre) + [0.0])
    for index, target in enumerate(targets.T):
        known = np.isfinite(target)
        if not known.any():
            continue
        gram, moment = inputs[known].T @ inputs[known], inputs[known].T @ target[known]
        fits = np.array([np.linalg.solve(gram + p * known.sum() * ridge, moment) for p in _PENALTIES])
        errors = np.nansum(np.abs(fits @ held_out.T - held_out_targets[:, index]), axis=1)
        weights[:, index] = fits[errors.argmin()]

    def predict(rows: Array) -> Array:
        values = standard(rows) @ weights
        return np.exp(values) if power_law else values

    return predict
