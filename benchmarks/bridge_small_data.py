"""The paper's setting: 15 tested bridges, augmented to 100 samples, and scored on unseen bridges.

    python benchmarks/bridge_small_data.py [--seeds 20] [--first-seed 0]

Each seed is one simulated class with a workmanship of its own. Every model sees the same 15 bridges, and is
scored on one build each of 60 more. Settings were chosen on seeds from 100 on.
"""

import argparse
from collections import defaultdict

import numpy as np
import torch

from structsolve.api.bridge import bundled_model
from structsolve.bridge.calibration import calibrate
from structsolve.bridge.networks.features import columns
from structsolve.bridge.networks.fitting import fit_to_tests, split_and_augment
from structsolve.bridge.networks.frozen import PLAIN_NETWORK, Recipe
from structsolve.bridge.networks.hand_formulas import hand_load, hand_mass
from structsolve.bridge.networks.regression import fit_regression
from structsolve.bridge.networks.samples import Samples, parent_ids
from structsolve.bridge.networks.simulation import simulate_class
from structsolve.model.bridge_frame import skeleton_of

TESTED, UNSEEN = 15, 60
RECIPES = {
    "PIKAN": Recipe("pikan"),
    "PIKAN, no physics terms": Recipe("pikan", physics=False),
    "PINN": Recipe("pinn"),
    "PIKAN as published": Recipe("pikan", as_published=True),
    "PIKAN as published, no physics terms": Recipe("pikan", as_published=True, physics=False),
    "PINN as published": Recipe("pinn", as_published=True),
    "plain network": PLAIN_NETWORK,
}
ABLATIONS = [(name, f"{name}, no physics terms") for name in ("PIKAN", "PIKAN as published")]
ABLATIONS.append(("PINN as published", "plain network"))


def by_hand(rows):
    return np.column_stack([hand_mass(columns(rows)), hand_load(columns(rows))])


def errors_of_one_class(seed):
    """Return each model's mean absolute error in mass (g) and in failure load (N)."""
    tests = simulate_class(TESTED + UNSEEN, seed)
    known, unseen = Samples.from_tests(tests[:TESTED]), Samples.from_tests(tests[TESTED:])
    data, rows = split_and_augment(known, seed), unseen.rows
    predicted = {
        name: fit_to_tests(recipe, *data, seed=seed)[0].predict(rows) for name, recipe in RECIPES.items()
    }
    adjusted, _ = fit_to_tests(Recipe(), *data, seed=seed, start=bundled_model("pikan").network)
    predicted["bundled PIKAN, adjusted"] = adjusted.predict(rows)
    predicted["linear regression"] = fit_regression(*data, power_law=False)(rows)
    predicted["power law"] = fit_regression(*data, power_law=True)(rows)
    factors = np.exp(np.log(known.targets[:, :2] / by_hand(known.rows)).mean(axis=0))
    predicted["hand formulas times one factor"] = factors * by_hand(rows)
    bridges = [test.design.bridge() for test in tests]
    fit, _ = calibrate(bridges[:TESTED], known.targets[:, :2], parent_ids(known))
    estimates = [(fit.mass.times(skeleton_of(b).mass(b)), fit.failure_load(b)) for b in bridges[TESTED:]]
    value, low, high = np.array(estimates).transpose(2, 0, 1)
    predicted["calibrated mechanics"] = value
    actual = unseen.targets[:, :2]
    errors = {
        name: np.abs(values[:, :2] - actual).mean(axis=0) * (1e3, 1) for name, values in predicted.items()
    }
    return errors, ((low <= actual) & (actual <= high)).mean(axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    errors, coverage = defaultdict(list), []
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
        of_class, covered = errors_of_one_class(seed)
        coverage.append(covered)
        for name, values in of_class.items():
            errors[name].append(values)
    print("| Model | Mass MAE [g] | Load MAE [N] | Median over seeds [N] |")
    for name, values in errors.items():
        mass, load = np.mean(values, axis=0)
        print(f"| {name} | {mass:.1f} | {load:.1f} | {np.median(values, axis=0)[1]:.1f} |")
    for physical, plain in ABLATIONS:
        gain = (np.array(errors[plain]) - errors[physical])[:, 1]
        spread = gain.std(ddof=1) / len(gain) ** 0.5
        print(
            f"{physical}: physics gains {gain.mean():.1f} ± {spread:.1f} N, and wins {(gain > 0).sum()} seeds"
        )
    print(
        "Calibrated mechanics: intervals cover {:.1%} of masses, {:.1%} of loads".format(
            *np.mean(coverage, 0)
        )
    )


if __name__ == "__main__":
    main()
