"""Random contest-sized designs, analysed by the frame mechanics, as data for the networks."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from structsolve.bridge.as_built import Workmanship, gluing_levels, simulate_builds
from structsolve.bridge.assessment import INTERVAL
from structsolve.bridge.capacity import capacity
from structsolve.bridge.networks.features import columns, parameter_rows
from structsolve.bridge.networks.hand_formulas import Array, hand_load, hand_mass
from structsolve.bridge.networks.samples import Samples
from structsolve.model.bridge import Bridge, Strand
from structsolve.model.bridge_frame import Skeleton, skeleton_of
from structsolve.model.bridge_trusses import TRUSS_TYPES, BeamParameters, Design, LoadTest
from structsolve.model.report import Progress
from structsolve.model.units import GRAVITY

_HEAVIEST = 1.2
_MOST_STRANDS = 64
_UNIFORM_SHARE = 0.25
_SPAGHETTI_SHARE = 0.3
_BUILDS = 400
_TOLERANCE = 5e-3
# Designs for early stopping, for the intervals and for the final test, as shares of those for training.
_HELD_OUT_SHARES = (0.05, 0.2, 0.2)
_FEWEST_HELD_OUT = 40
_CHUNK = 125

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[tuple[int, Any]]]
"""Applies a function to some items, and yields each one's position and result in any order."""


@dataclass(frozen=True)
class Simulations:
    """Simulated designs.

    Attributes:
        samples: Each design with the mechanics' answers. A design with one strand count throughout
            appears a second time, described by the paper's manual parameters alone.
        builds: (samples, 2) the mass and the failure load of one more random build of each.
    """

    samples: Samples
    builds: Array

    @classmethod
    def joined(cls, parts: Sequence[Simulations]) -> Simulations:
        """Return several sets as one."""
        rows, targets = (np.vstack([getattr(p.samples, name) for p in parts]) for name in ("rows", "targets"))
        return cls(Samples(rows, targets), np.vstack([part.builds for part in parts]))


def random_design(random: np.random.Generator) -> Design:
    """Draw a design of at most 1.2 kg that, by hand, carries its own weight with half-glued bundles."""

    def between(low: float, high: float) -> float:
        return math.exp(random.uniform(math.log(low), math.log(high)))

    truss_type = TRUSS_TYPES[random.integers(len(TRUSS_TYPES))]
    while True:
        span, rise, panels = between(0.15, 1.25), between(0.06, 0.6), int(between(2, 17))
        base = between(0.7, 24)
        shares = [between(0.7, 4), between(0.5, 2), between(0.3, 1.5), between(0.08, 1.2)]
        if random.random() < _UNIFORM_SHARE:
            shares = [1.0] * 4
        top, bottom, web, bracing = (min(max(round(base * s), 1), _MOST_STRANDS) for s in shares)
        strand = Strand(between(1.1e-3, 3e-3), between(2e9, 6e9), between(10e6, 40e6), between(1200, 1700))
        if random.random() < _SPAGHETTI_SHARE:
            strand = Strand()
        width = span * between(0.06, 0.4)
        design = Design(truss_type, span, rise * span, panels, width, top, bottom, web, bracing, strand)
        if 0.2 < rise * panels < (10 if truss_type == "spoked-arch" else 4):
            row = columns(parameter_rows([design]))
            mass = hand_mass(row)[0]
            if mass < _HEAVIEST and hand_load(row)[0] > GRAVITY * mass:
                return design


def beam_parameters(bridge: Bridge, skeleton: Skeleton) -> BeamParameters:
    """Describe a bridge with one strand count throughout by the paper's manual parameters."""
    angles = bridge.truss.angles
    sloping = (angles > 1e-6) & (angles < math.pi / 2 - 1e-6)
    diagonals = sloping & (np.array(bridge.groups) == "web")
    angle = float(angles[diagonals if diagonals.any() else sloping].mean())
    lengths = skeleton.lengths
    return BeamParameters(float(lengths.mean()), angle, len(lengths), bridge.bracing_strands, bridge.strand)


def simulate_designs(count: int, seed: int | Sequence[int]) -> Simulations:
    """Analyse `count` random designs. One whose weaker builds collapse unloaded is drawn again."""
    random = np.random.default_rng(seed)
    designs: list[Design | BeamParameters] = []
    values = []
    done = 0
    while done < count:
        design = random_design(random)
        bridge = design.bridge()
        skeleton = skeleton_of(bridge)
        ideal = capacity(bridge, skeleton, tolerance=_TOLERANCE)
        levels = gluing_levels(bridge, skeleton, ideal)
        builds = simulate_builds(bridge, skeleton, levels, count=_BUILDS)
        mass = skeleton.mass(bridge)
        median, low, high = np.quantile(builds.loads, (0.5, *INTERVAL))
        if low < 0.1 * GRAVITY * mass:
            continue
        one = simulate_builds(bridge, skeleton, levels, count=1, seed=int(random.integers(2**62)))
        uniform = design.top == design.bottom == design.web == design.bracing
        designs += [design, beam_parameters(bridge, skeleton)] if uniform else [design]
        values += [(mass, median, ideal.failure.load, low, high, *one.masses, *one.loads)] * (1 + uniform)
        done += 1
    table = np.array(values)
    return Simulations(Samples(parameter_rows(designs), table[:, :5]), table[:, 5:])


def simulated_sets(designs: int, seed: int, mapper: Mapper, progress: Progress) -> list[Simulations]:
    """Simulate four separate sets of designs: to train, to stop early, to set intervals and to test.

    The result does not depend on how `mapper` shares out the work.
    """
    sizes = [designs, *(max(round(share * designs), _FEWEST_HELD_OUT) for share in _HELD_OUT_SHARES)]
    chunks = [
        (min(_CHUNK, size - start), (seed, part, start))
        for part, size in enumerate(sizes)
        for start in range(0, size, _CHUNK)
    ]
    done: dict[int, Simulations] = {}
    for index, simulations in mapper(_simulate_chunk, chunks):
        done[index] = simulations
        progress(len(done), len(chunks))
    return [
        Simulations.joined([done[index] for index, (_, key) in enumerate(chunks) if key[1] == part])
        for part in range(len(sizes))
    ]


def _simulate_chunk(chunk: tuple[int, tuple[int, ...]]) -> Simulations:
    return simulate_designs(*chunk)


def simulate_class(count: int, seed: int) -> list[LoadTest]:
    """Simulate the load tests of one class: varied spaghetti bridges of 20 to 200 g, as in the paper.

    The class has a level of workmanship of its own, about which its builds scatter.
    """
    random = np.random.default_rng(seed)
    gluing, joints, glue = random.uniform(0.1, 0.9), random.uniform(0.4, 0.9), random.uniform(0.7, 2)
    skill = Workmanship((gluing - 0.1, gluing + 0.1), (joints - 0.1, joints + 0.1), (glue - 0.3, glue + 0.3))
    tests: list[LoadTest] = []
    while len(tests) < count:
        design = replace(random_design(random), strand=Strand(diameter=random.uniform(1.8e-3, 2e-3)))
        if not 0.02 < hand_mass(columns(parameter_rows([design])))[0] < 0.2:
            continue
        bridge = design.bridge()
        skeleton = skeleton_of(bridge)
        levels = gluing_levels(bridge, skeleton, capacity(bridge, skeleton, tolerance=_TOLERANCE))
        build_seed = int(random.integers(2**62))
        build = simulate_builds(bridge, skeleton, levels, count=1, seed=build_seed, workmanship=skill)
        if build.loads[0] > GRAVITY * build.masses[0]:
            tests.append(LoadTest(f"bridge {len(tests) + 1}", design, build.masses[0], build.loads[0]))
    return tests
