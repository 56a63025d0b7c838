"""A trained model: it knows its building, its tested range and its accuracy, and answers or declines."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from structsolve.learning.model_file import ModelFile
from structsolve.mechanics.nonlinear.clock import analysis_ground
from structsolve.model.accuracy import Assessment, Score
from structsolve.model.building_response import Response
from structsolve.model.motion import GRAVITY, Shaking
from structsolve.model.structure import Structure
from structsolve.seismic.cases import Case
from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import BuildingGraph, building_graph
from structsolve.seismic.joints import JointModel
from structsolve.seismic.modal import ModalModel
from structsolve.seismic.scoring import Scorer, direction_of, roof_freedom
from structsolve.seismic.stride import Stride
from structsolve.seismic.validity import Validity

BLOCK = 16
"""The core integrates this many records in the time of one."""

KIND, VERSION = "seismic model", 1


@dataclass(frozen=True)
class Design:
    """Which network: ``default``, ``general`` or ``paper``, and the last one's size."""

    architecture: str = "default"
    size: str = "S32"

    def build(self, graph: BuildingGraph, stride: Stride) -> Any:
        """Return the untrained network."""
        if self.architecture == "paper":
            from structsolve.seismic.network.paper import PaperNetwork

            return PaperNetwork(graph, stride.system, stride.step, self.size)
        if self.architecture == "general":
            from structsolve.seismic.general.network import GeneralNetwork

            return GeneralNetwork(stride)
        from structsolve.seismic.network.hybrid import HybridNetwork

        return HybridNetwork(graph, stride.system, stride.step, stride.count)


@dataclass(frozen=True)
class Answer:
    """The network's response to one shaking, or the reason why the engine must take it.

    Attributes:
        error: The relative error of the history that nine validation runs in ten stayed under.
    """

    response: Response | None
    refusal: str | None = None
    error: float | None = None


@dataclass(frozen=True, eq=False)
class Surrogate:
    """A network for one building.

    Attributes:
        graph: Of the building, in canonical order.
        quiet: Seconds of still ground that follow a record, as in `simulate`.
        baseline: The factors of the best-fit `ModalModel`.
        facts: For people: the building's title, how the model was trained, and its measured accuracy.
    """

    design: Design
    graph: BuildingGraph
    system: FloorSystem
    dt: float
    quiet: float
    weights: Mapping[str, np.ndarray]
    joints: JointModel
    baseline: Sequence[float]
    validity: Validity
    facts: Mapping[str, Any]
    device: str = "cpu"

    @property
    def stride(self) -> Stride:
        return Stride(self.system, self.dt)

    @cached_property
    def network(self) -> Any:
        from structsolve.learning.weights import load_weights

        network = self.design.build(self.graph, self.stride)
        load_weights(network, self.weights)
        return network.to(self.device).eval()

    def describe(self) -> dict[str, Any]:
        """Return what a summary says about the model."""
        facts = {name: value for name, value in self.facts.items() if name != "earthquakes_seen"}
        return {"method": "surrogate", **asdict(self.design), **facts, "range": asdict(self.validity)}

    def respond(self, grounds: Sequence[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the network's own (steps, 3F) displacements and accelerations, whatever the range."""
        import torch

        results = {}
        order = sorted(range(len(grounds)), key=lambda index: len(grounds[index]))
        for start in range(0, len(order), BLOCK):
            block = order[start : start + BLOCK]
            coarse = [self.stride.ground(grounds[index]) for index in block]
            tensors = [torch.tensor(ground, dtype=torch.float32) for ground in coarse]
            with torch.no_grad():
                outputs = self.network(
                    torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True).to(self.device)
                )
            for row, (index, ground) in enumerate(zip(block, coarse, strict=True)):
                histories = (output[row, : len(ground)].cpu().numpy() for output in outputs)
                results[index] = self.stride.refine(grounds[index], ground, *histories)
        return [results[index] for index in range(len(grounds))]

    def judge(self, ground: np.ndarray, floors: np.ndarray) -> tuple[str | None, float]:
        """Return why a prediction lies outside the tested range, or None, and its expected error."""
        drift = float(self.system.peak_drifts(floors).max())
        linear = ModalModel(self.system, self.dt).peak_drift(ground)
        pga_g = float(np.abs(ground).max() / GRAVITY)
        error = self.validity.error(drift, floors[:, roof_freedom(ground)])
        return self.validity.refusal(direction_of(ground), pga_g, linear, drift, error), error

    def misfit(self, graph: BuildingGraph) -> str | None:
        """Return how a building differs from the model's own, or None if it is the same."""
        difference = self.graph.difference(graph)
        return difference and f"The model is for another building: the two differ in {difference}."

    def answer(self, structure: Structure, shakings: Sequence[Shaking]) -> list[Answer]:
        """Predict each shaking, or decline it. A batch is far faster than its runs one by one."""
        graph = building_graph(structure)
        if misfit := self.misfit(graph) or self.validity.objection:
            return [Answer(None, misfit)] * len(shakings)
        self.respond([np.zeros((4, 2))])  # loading the network is not solving
        started = time.perf_counter()
        grounds = [analysis_ground(shaking, self.dt, self.quiet) for shaking in shakings]
        histories = self.respond(grounds)
        verdicts = [
            self.judge(ground, floors) for ground, (floors, _) in zip(grounds, histories, strict=True)
        ]
        seconds = (time.perf_counter() - started) / max(1, len(shakings))
        answers = []
        for ground, history, (refusal, error) in zip(grounds, histories, verdicts, strict=True):
            floors, accelerations = (part.astype(float).reshape(len(ground), -1, 3) for part in history)
            joints = partial(self.joints.histories, history[0], graph.rank)
            response = Response(
                "surrogate", self.dt, ground, floors, accelerations, self.quiet, seconds, joints=joints
            )
            answers.append(Answer(None, refusal) if refusal else Answer(response, None, error))
        return answers

    def assess(self, cases: Sequence[Case], among: np.ndarray | None = None) -> Assessment:
        """Score the network's own output on every case, also on those that it would decline.

        Args:
            among: (joints,) marks those whose histories count; all by default.
        """
        score = Scorer(self.graph, self.system, self.dt, among)
        linear = ModalModel(self.system, self.dt, tuple(self.baseline))
        scores: list[Score] = []
        for case, history in zip(cases, self.respond([case.ground for case in cases]), strict=True):
            refusal, estimate = self.judge(case.ground, history[0])
            scores.append(replace(score(case, *history, self.joints), refusal=refusal, estimate=estimate))
        return Assessment(self.dt, tuple(scores), tuple(score(c, linear.floors(c.ground)) for c in cases))

    def to_file(self) -> ModelFile:
        groups = {
            "graph": self.graph.to_arrays(),
            "system": {field.name: getattr(self.system, field.name) for field in fields(self.system)},
            "joints": {"recovery": self.joints.recovery, "learned": self.joints.learned},
            "network": self.weights,
        }
        arrays = {
            f"{group}/{name}": array for group, named in groups.items() for name, array in named.items()
        }
        metadata = {name: getattr(self, name) for name in ("dt", "quiet", "baseline", "facts")}
        metadata |= {"design": asdict(self.design), "validity": asdict(self.validity)}
        return ModelFile(KIND, VERSION, metadata, arrays)

    @classmethod
    def from_file(cls, saved: ModelFile) -> Surrogate:
        metadata, system = dict(saved.metadata), FloorSystem(**saved.group("system/"))
        return cls(
            design=Design(**metadata.pop("design")),
            validity=Validity(**metadata.pop("validity")),
            graph=BuildingGraph.from_arrays(saved.group("graph/")),
            system=system,
            weights=saved.group("network/"),
            joints=JointModel(system, **saved.group("joints/")),
            **metadata,
        )
