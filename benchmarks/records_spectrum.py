"""Time response spectra beside eqsig and pyRotd, on one core (pip install eqsig pyrotd "setuptools<80").

python benchmarks/records_spectrum.py FOLDER [--count 10]
"""

import argparse
import time
from pathlib import Path

import eqsig
import numpy as np
import pyrotd

from structsolve.inputs.records import read_folder
from structsolve.mechanics.ground.spectrum import PERIODS, spectral_acceleration

pyrotd.processes = 1
PROGRAMS = {
    "structsolve": lambda m: spectral_acceleration(m, PERIODS),
    "eqsig": lambda m: eqsig.sdof.pseudo_response_spectra(m.acceleration, m.dt, PERIODS, 0.05)[2],
    "pyRotd": lambda m: pyrotd.calc_spec_accels(m.dt, m.acceleration, 1 / PERIODS, 0.05).spec_accel,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=10)
    arguments = parser.parse_args()
    motions = read_folder(arguments.folder)
    motions = motions[:: max(1, len(motions) // arguments.count)][: arguments.count]
    ours = np.array([spectral_acceleration(motion, PERIODS) for motion in motions])
    print(f"{len(motions)} records, {PERIODS.size} periods")
    for name, program in PROGRAMS.items():
        started = time.process_time()
        spectra = np.array([program(motion) for motion in motions])
        each = (time.process_time() - started) / len(motions)
        difference = np.abs(spectra / ours - 1)[:, PERIODS >= 0.2]
        agreement = f"median {np.median(difference):.3%}, largest {difference.max():.1%}"
        print(f"{name}: {1000 * each:.0f} ms of CPU a record; difference from 0.2 s up: {agreement}")


if __name__ == "__main__":
    main()
