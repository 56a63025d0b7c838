"""Set the default spaghetti and the as-built loads beside real strand tests and tested bridges.

    python benchmarks/bridge_real_tests.py FOLDER

FOLDER holds strand_tension.csv, strand_buckling.csv and strand_bending.csv. The bridges are listed below; no
source gives their strands, so each is tried with one count throughout and with the optimiser's counts.
"""

import csv
import math
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from structsolve.bridge.assessment import assess
from structsolve.bridge.optimiser import optimise
from structsolve.model.bridge import Glue, Strand
from structsolve.model.bridge_frame import skeleton_of
from structsolve.model.bridge_trusses import Design
from structsolve.model.units import GRAVITY


def shape(truss_type, span, height, panels, width):
    return Design(truss_type, span, height, panels, width, 1, 1, 1, 1).bridge()


TESTED = {
    "bowstring, 16 kgf": (replace(shape("bowstring", 0.5, 0.168, 4, 0.05), bracing="struts"), 0.249),
    "Pratt, 10 kgf": (shape("pratt", 1.0, 0.2, 6, 0.15), 0.98),
}
CONTEST_SHAPES = [
    ("warren", 8),
    ("pratt", 10),
    ("bowstring", 12),
    *(("spoked-arch", n) for n in (12, 16, 24)),
]


def strand_tests(folder):
    modulus, strength = Strand().elastic_modulus / 1e6, Strand().strength / 1e6

    def inertia(row):
        return math.pi / 64 * row["diameter_mm"] ** 4

    ratios = {
        "tension": lambda row: row["failure_N"] / (strength * math.pi / 4 * row["diameter_mm"] ** 2),
        "buckling": lambda row: (
            row["buckling_N"] * row["length_mm"] ** 2 / (math.pi**2 * modulus * inertia(row))
        ),
        "bending": lambda row: row["slope_N_per_mm"] * row["span_mm"] ** 3 / (48 * modulus * inertia(row)),
    }
    for name, ratio in ratios.items():
        with open(folder / f"strand_{name}.csv") as file:
            values = [
                ratio({k: float(v) for k, v in r.items() if k != "source"}) for r in csv.DictReader(file)
            ]
        print(f"| {name} | {len(values)} | {np.mean(values):.2f} | {min(values):.2f} to {max(values):.2f} |")


def show(name, bridge):
    result, careful = assess(bridge), assess(replace(bridge, glue=Glue(workmanship="careful")))
    loads = ("{:.3g} ({:.3g} to {:.3g})".format(*r.as_built.times(1 / GRAVITY)) for r in (result, careful))
    size = f"{result.mass.value * 1e3:.0f} g, {bridge.height * 1e3:.0f} mm high"
    print(f"| {name} | {size} | {result.ideal.load / GRAVITY:.3g} | {' | '.join(loads)} |", flush=True)


def main():
    print("| Strand test | Count | Measured / ours | Range |")
    strand_tests(Path(sys.argv[1]))
    print("| Bridge | Size | Ideal [kgf] | As built, unknown | As built, careful |")
    for name, (bridge, mass) in TESTED.items():
        show(f"{name}, uniform", bridge.with_strands(round(mass / skeleton_of(bridge).mass(bridge))))
        show(f"{name}, optimised", optimise(bridge, mass, (bridge.height, bridge.height)))
    for strands in (2, 4, 8):
        show(f"Howe, 3.96 kgf, {strands} strands", shape("howe", 0.8, 0.08, 10, 0.08).with_strands(strands))
    for truss_type, panels in CONTEST_SHAPES:
        show(
            f"{truss_type} {panels}", optimise(shape(truss_type, 1.0, 0.3, panels, 0.12), 0.75, (0.04, 0.75))
        )


if __name__ == "__main__":
    main()
