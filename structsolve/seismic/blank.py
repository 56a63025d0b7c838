"""An untrained model: all that mechanics gives."""

from typing import TYPE_CHECKING

import numpy as np

from structsolve.mechanics.nonlinear import ENGINE_VERSION
from structsolve.model.structure import Structure
from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.general.traits import cell_traits
from structsolve.seismic.graph import building_graph
from structsolve.seismic.joints import JointModel
from structsolve.seismic.surrogate import Design, Surrogate
from structsolve.seismic.validity import Validity

if TYPE_CHECKING:
    from structsolve.mechanics.nonlinear.engine import Engine


def blank_model(structure: Structure, design: Design, name: str, engine: "Engine | None" = None) -> Surrogate:
    """Return a model of the building as gravity leaves it. A general one's only weights are its traits."""
    from structsolve.mechanics.nonlinear.engine import Engine

    engine, graph = engine or Engine(structure), building_graph(structure)
    settled = engine.settled_model()
    system = FloorSystem.of(engine.building, settled)
    joints = JointModel.fit(system, settled.recovery[np.argsort(graph.rank)], ())
    weights = {"traits": cell_traits(engine, graph, system)} if design.architecture == "general" else {}
    facts = {"building": name, "engine_version": ENGINE_VERSION}
    clock = engine.dt, engine.quiet
    return Surrogate(design, graph.canonical(), system, *clock, weights, joints, (1, 1, 1), Validity(), facts)
