"""Generated buildings with their simulated responses, and the cache of them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import yaml

from structsolve.inputs.building_file import read_building
from structsolve.inputs.document import parse_document
from structsolve.learning.model_file import ModelFile
from structsolve.mechanics.nonlinear import ENGINE_VERSION
from structsolve.model.errors import NoAnswerError
from structsolve.model.motion import Motion
from structsolve.model.report import Progress
from structsolve.seismic import runs
from structsolve.seismic.blank import blank_model
from structsolve.seismic.cases import ROUGH_PRECISION, Case, Mapper, Run, through_cache
from structsolve.seismic.general.population import Sample, sample_building
from structsolve.seismic.modal import ModalModel
from structsolve.seismic.surrogate import Design, Surrogate

TRAINING, VALIDATION, TEST = range(3)
RUNS = {TRAINING: 4, VALIDATION: 4, TEST: 3}
"""For each building."""

_KIND, _VERSION = "simulated building", 1
_PERIODS_A_RUN = {TRAINING: 9, VALIDATION: 18}
_SHORTEST, _LONGEST = 0.9, 2.6  # s; the bounds on the period that sets a run's length
_HISTORIES = ("ground", "floors", "accelerations")


@dataclass(frozen=True, eq=False)
class Order:
    """One building to simulate. Each `part` has its own series of buildings and of generated motions.

    Attributes:
        records: For a test, the recorded motions of its ladder. Without them it takes generated ones.
    """

    seed: int
    part: int
    index: int
    records: Sequence[Motion] = ()

    @property
    def sample(self) -> Sample:
        return sample_building(3 * self.seed + self.part, self.index)

    def key(self) -> str:
        digest = hashlib.sha256(
            repr((ENGINE_VERSION, self.seed, self.part, self.index, self.sample)).encode()
        )
        for motion in self.records:
            digest.update(motion.acceleration.tobytes())
        return digest.hexdigest()[:32]


@dataclass(frozen=True, eq=False)
class Specimen:
    """A building's untrained general model, and the engine's responses."""

    sample: Sample
    blank: Surrogate
    cases: Sequence[Case]


def simulate_specimens(
    orders: Sequence[Order], cache: Path, mapper: Mapper, progress: Progress | None
) -> list[Specimen]:
    """Return the buildings that came out plausible. Each is saved as it ends, and never run twice."""
    paths = [cache / f"building-{order.key()}.safetensors" for order in orders]
    saved = through_cache(_simulate, orders, paths, (_KIND, _VERSION), mapper, progress)
    return [_specimen(order, entry) for order, entry in zip(orders, saved, strict=True) if entry.arrays]


def _specimen(order: Order, entry: ModelFile) -> Specimen:
    blank = Surrogate.from_file(replace(entry, metadata=entry.metadata["model"]))
    cases = [Case(**about | entry.group(f"case {k}/")) for k, about in enumerate(entry.metadata["cases"])]
    return Specimen(order.sample, blank, cases)


def _simulate(order: Order) -> ModelFile:
    from structsolve.mechanics.nonlinear.engine import PRECISION, Engine

    name, rejected = f"building {order.index}", ModelFile(_KIND, _VERSION, {}, {})
    structure = read_building(parse_document(yaml.safe_dump(order.sample.document).encode(), name))
    try:
        engine = Engine(structure, PRECISION if order.part == TEST else ROUGH_PRECISION)
    except NoAnswerError:
        return rejected
    blank = blank_model(structure, Design("general"), name, engine)
    # No code would pass a building this flexible.
    if 2 * np.pi / blank.system.frequencies[0] > 0.9 + 0.25 * blank.system.floors:
        return rejected
    if np.isnan(blank.weights["traits"]).any():
        return rejected
    model, cases = blank.to_file(), []
    arrays = dict(model.arrays)
    for number, run in enumerate(_runs(order, blank)):
        response = engine.integrate(run.ground, blank.dt)
        cases.append({"name": f"{name}, {run.name}", "earthquake": run.earthquake, "status": response.status})
        for kind in _HISTORIES:
            history = getattr(response, kind)
            arrays[f"case {number}/{kind}"] = history.reshape(len(history), -1).astype(np.float32)
    return ModelFile(_KIND, _VERSION, {"model": model.metadata, "cases": cases}, arrays)


def _runs(order: Order, blank: Surrogate) -> list[Run]:
    linear, count = ModalModel(blank.system, blank.dt), RUNS[order.part]
    rungs = range(count * order.index, count * (order.index + 1))
    if order.part == TEST:
        motions = order.records or runs.generated(order.seed, TEST, rungs, 60.0)
        return runs.ladder(linear, motions, blank.quiet, rungs)
    period = np.clip(blank.system.periods.max(), _SHORTEST, _LONGEST)
    seconds = round(_PERIODS_A_RUN[order.part] * period)
    motions = runs.generated(order.seed, order.part, rungs, 2 * seconds)
    return runs.learning_runs(linear, motions, count, seconds, rungs.start)
