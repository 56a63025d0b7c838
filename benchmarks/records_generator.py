"""Compare generated ground motions with recorded ones, and refit the generator's statistics.

python benchmarks/records_generator.py FOLDER [--split train|test] [--fit]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from structsolve.inputs.examples import DATA
from structsolve.inputs.records import read_folder
from structsolve.mechanics.ground.generator import generate_motion
from structsolve.mechanics.ground.intensity import intensity_measures
from structsolve.mechanics.ground.spectrum import spectral_acceleration
from structsolve.mechanics.ground.traits import Population
from structsolve.model.units import GRAVITY
from structsolve.report.folder import write_atomically

PERIODS = (0.1, 0.2, 0.5, 1, 2, 4)


def features(motion):
    measures = intensity_measures(motion)
    shape = spectral_acceleration(motion, PERIODS) / motion.pga
    return {
        "PGA [g]": measures.pga / GRAVITY,
        "PGV / PGA [s]": measures.pgv / measures.pga,
        "PGD / PGV [s]": measures.pgd / measures.pgv,
        "Arias / PGA² [s³/m]": measures.arias / measures.pga**2,
        "D5-95 [s]": measures.d5_95,
        "D5-75 [s]": measures.d5_75,
        "Mean period [s]": measures.mean_period,
        **{f"Sa({period:g} s) / PGA": value for period, value in zip(PERIODS, shape, strict=True)},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--fit", action="store_true", help="refit the bundled statistics on the train split")
    parser.add_argument("--count", type=int, default=500)
    arguments = parser.parse_args()
    if arguments.fit:
        population = Population.fit(read_folder(arguments.folder, split="train"))
        write_atomically(DATA / "motion_population.json", population.to_json().encode())

    started = time.process_time()
    motions = [generate_motion(0, index) for index in range(arguments.count)]
    each = (time.process_time() - started) / arguments.count
    generated = [features(motion) for motion in motions]
    recorded = [features(motion) for motion in read_folder(arguments.folder, split=arguments.split)]
    print(f"{len(recorded)} {arguments.split} records; {len(motions)} generated, {1000 * each:.1f} ms each")
    print(
        "| Measure | Recorded 5%, 50%, 95% | Generated 5%, 50%, 95% | Records inside the generated 1 to 99% |"
    )
    print("|---|---|---|---|")
    for name in recorded[0]:
        real, made = (np.array([row[name] for row in rows]) for rows in (recorded, generated))
        low, high = np.percentile(made, [1, 99])
        cells = [", ".join(f"{value:.2g}" for value in np.percentile(x, [5, 50, 95])) for x in (real, made)]
        print(f"| {name} | {cells[0]} | {cells[1]} | {np.mean((real >= low) & (real <= high)):.0%} |")


if __name__ == "__main__":
    main()
