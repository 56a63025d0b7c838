"""Histories to learn from and to test on, and the cache of those that the engine simulates."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from structsolve.learning.model_file import ModelFile, read_model_file
from structsolve.mechanics.nonlinear import ENGINE_VERSION
from structsolve.model.errors import InputError
from structsolve.model.report import Progress
from structsolve.model.structure import Structure
from structsolve.seismic.graph import building_graph

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[tuple[int, Any]]]
"""Calls a function on every item, perhaps in parallel, and yields each position with its result."""

OUT_OF_PLANE = slice(2, 5)
"""A joint's uz, rx and ry: the freedoms that its rigid floor does not fix."""

_KIND, _VERSION = "simulated history", 1
_SNAPSHOTS = 32
ROUGH_PRECISION = 1e-7


@dataclass(frozen=True, eq=False)
class Run:
    """One shaking on the engine's clock.

    Attributes:
        ground: (steps, 2) in m/s², with any still tail included.
        rough: Whether the engine may stop iterating sooner, at errors near 0.1%. Never for a test.
    """

    name: str
    earthquake: str
    ground: np.ndarray
    rough: bool = False


@dataclass(frozen=True, eq=False)
class Case:
    """A run and the building's true response. Histories are (steps, 3F), relative to the ground.

    Attributes:
        ground: As long as the histories, which end early if the analysis did.
        seen: For measurements, (2, 3F, 3F): a row of displacements, or of accelerations, times its matrix
            is the part that the sensors determine. The histories hold that part only. None if all is known.
        snapshots: (count, joints, 3) `OUT_OF_PLANE` motions at `snapshot_steps`, in canonical joint order.
        seconds: Processor time of the simulation.
    """

    name: str
    earthquake: str
    ground: np.ndarray
    floors: np.ndarray
    accelerations: np.ndarray
    seen: np.ndarray | None = None
    snapshots: np.ndarray | None = None
    status: str = "finished"
    seconds: float = 0.0

    @property
    def fully_seen(self) -> bool:
        """Whether every floor's displacement is known."""
        return self.seen is None or np.allclose(self.seen[0], np.eye(self.floors.shape[1]), atol=1e-6)


def snapshot_steps(steps: int) -> np.ndarray:
    """Return the steps at which a case keeps every joint's motion."""
    return np.linspace(0, steps - 1, _SNAPSHOTS + 1).astype(int)[1:]


def simulate_cases(
    structure: Structure,
    runs: Sequence[Run],
    dt: float,
    cache: Path,
    mapper: Mapper,
    progress: Progress | None,
) -> list[Case]:
    """Return the engine's response to each run. Each is saved in `cache` as it ends, and never run twice."""
    building = building_graph(structure).digest()
    paths = []
    for run in runs:
        key = (
            f"{building} {ENGINE_VERSION} {dt:.9g} {run.rough}".encode()
            + run.ground.astype(np.float32).tobytes()
        )
        paths.append(cache / f"{hashlib.sha256(key).hexdigest()[:32]}.safetensors")
    work = partial(_simulate, _Shared(building, structure), dt)
    saved = through_cache(work, runs, paths, (_KIND, _VERSION), mapper, progress)
    return [
        Case(
            run.name,
            run.earthquake,
            run.ground[: len(entry.arrays["floors"])],
            **{**entry.arrays, **entry.metadata},
        )
        for run, entry in zip(runs, saved, strict=True)
    ]


def through_cache(
    work: Callable[[Any], ModelFile],
    items: Sequence[Any],
    paths: Sequence[Path],
    layout: tuple[str, int],
    mapper: Mapper,
    progress: Progress | None,
) -> list[ModelFile]:
    """Return each item's file of this kind and version. One that is missing or damaged is made and saved."""
    saved = {}
    for index, path in enumerate(paths):
        with suppress(InputError):
            saved[index] = read_model_file(path, *layout)
    missing = [index for index in range(len(paths)) if index not in saved]
    for done, (position, entry) in enumerate(mapper(work, [items[index] for index in missing]), 1):
        entry.save(paths[missing[position]])
        saved[missing[position]] = entry
        if progress:
            progress(done, len(missing))
    return [saved[index] for index in range(len(paths))]


@dataclass(frozen=True)
class _Shared:
    """A building that compares by its digest, so that a worker builds its engine once."""

    digest: str
    structure: Structure = field(compare=False)


@lru_cache(maxsize=2)
def _engine(building: _Shared, rough: bool) -> tuple[Any, np.ndarray]:
    from structsolve.mechanics.nonlinear.engine import PRECISION, Engine

    engine = Engine(building.structure, ROUGH_PRECISION if rough else PRECISION)
    return engine, np.argsort(building_graph(building.structure).rank)


def _simulate(building: _Shared, dt: float, run: Run) -> ModelFile:
    engine, order = _engine(building, run.rough)
    started = time.process_time()
    response = engine.integrate(run.ground.astype(np.float32).astype(float), dt, joints=True)
    steps = len(response.floors)
    arrays = {
        "floors": response.floors.reshape(steps, -1),
        "accelerations": response.accelerations.reshape(steps, -1),
        "snapshots": response.joints()[snapshot_steps(steps)][:, order, OUT_OF_PLANE],
    }
    metadata = {"status": response.status, "seconds": time.process_time() - started}
    return ModelFile(_KIND, _VERSION, metadata, {name: a.astype(np.float32) for name, a in arrays.items()})
