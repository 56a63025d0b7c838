"""How well `identify` finds three stiffnesses from 12 simulated readings with 1% noise.

python benchmarks/frame_identify.py [DRAWS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from structsolve import identify, load_frame, solve_frame

FRAME = """
units: {length: m, force: kN}
materials: {steel: {E: 210 GPa}}
sections:
  left: {A: 80 cm2, I: 10000 cm4}
  beam: {A: 80 cm2, I: 10000 cm4}
  right: {A: 80 cm2, I: 10000 cm4}
nodes: {A: [0, 0], B: [0, 4], C: [7, 4], D: [7, 0]}
members:
  left: {nodes: [A, B], section: left}
  beam: {nodes: [B, C], section: beam}
  right: {nodes: [D, C], section: right}
supports: {A: fixed, D: fixed}
loads:
  push: [{node: B, fx: 20}]
  hang: [{member: beam, force: -50, at: 3.5}]
identify: [sections.left.I, sections.beam.I, sections.right.I]
"""
TRUTH = {"left": 5700, "beam": 23000, "right": 14900}  # cm4
PLACES = [
    ("left", 2, "w"),
    ("right", 2, "w"),
    ("beam", 0, "rotation"),
    ("beam", 7, "rotation"),
    ("beam", 2, "w"),
]
READINGS = [(case, *place) for case in ("push", "hang") for place in PLACES]
READINGS += [("push", "left", 4, "w"), ("hang", "beam", 3.5, "w")]

if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    with tempfile.TemporaryDirectory() as folder:
        frame, table = Path(folder, "portal.yaml"), Path(folder, "readings.csv")
        frame.write_text(FRAME)
        real = solve_frame(
            load_frame(frame, [f"sections.{k}.I={v} cm4" for k, v in TRUTH.items()]), solver="fem"
        )
        exact = np.array([real.along(member, x, case)[quantity] for case, member, x, quantity in READINGS])
        truth, random = np.array(list(TRUTH.values())), np.random.default_rng(0)
        for label, heading, sigma in (("stated", ",sigma", ",1%"), ("estimated", "", "")):
            errors, covered = [], []
            for _ in range(draws):
                noisy = exact * (1 + 0.01 * random.standard_normal(len(exact)))
                rows = [
                    f"{','.join(map(str, where))},{value}{sigma}"
                    for where, value in zip(READINGS, noisy, strict=True)
                ]
                table.write_text("\n".join([f"case,member,at,quantity,value{heading}", *rows]))
                found = identify(frame, table)
                errors.append(np.abs(found.estimates / truth - 1))
                covered.append((found.low <= truth) & (truth <= found.high))
            worst = np.max(errors, axis=1)
            print(
                f"noise {label}: worst error {np.median(worst):.1%} in the median draw, "
                f"{worst.max():.1%} at most; coverage {np.mean(covered, axis=0)}"
            )
