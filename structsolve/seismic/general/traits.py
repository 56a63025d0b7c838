"""What the general network reads of a building: how each storey resists a few static pushes.

The pushes cost about as much as two seconds of shaking. They say in the same terms, for any material and
system, how a storey cracks, yields, unloads and leans on its neighbours. Every trait is free of units.
"""

from typing import TYPE_CHECKING

import numpy as np

from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import FEATURES, BuildingGraph

if TYPE_CHECKING:
    from structsolve.mechanics.nonlinear.engine import Engine

# Drift ratios, in per cent.
_RISE = (0.04, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5)
_RETURN = (1.1, 0.6, 0.0, -0.5, -1.0)
_BRIEF = (0.1, 0.3, 0.6, 1.0, 1.5)
_USUAL_STRENGTH = 0.3  # the elastic drift at yield of an untrained cell, in per cent

STRENGTH = 0
"""The trait that holds the logarithm of a cell's strength over the usual one."""
COUNT = 49


def cell_traits(engine: "Engine", graph: BuildingGraph, system: FloorSystem) -> np.ndarray:
    """Return (4F, COUNT), in the cells' order. It holds NaN if a push finds no equilibrium."""
    rows = [np.concatenate([_pushes(engine, system, a), _setting(graph, system, a)], axis=2) for a in (0, 1)]
    return np.stack(rows, axis=1).reshape(4 * system.floors, COUNT).astype(np.float32)


def _pushes(engine: "Engine", system: FloorSystem, axis: int) -> np.ndarray:
    """Return (F, 2, traits) from the elastic part of each line's drift, as the floors move along an axis."""
    lines = system.drift_map(system.equivalent_lines()[0])[:, axis]
    flexibility = system.modes / system.frequencies**2 @ system.modes.T

    def elastic(shape: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
        return lines @ flexibility @ engine.resistance(np.outer(levels, shape) / 100).T * 100

    def sway(drifts: np.ndarray) -> np.ndarray:
        return np.outer(np.cumsum(drifts * system.heights), np.eye(3)[axis]).ravel()

    even, odd = sway(np.ones(system.floors)), np.arange(system.floors) % 2
    cycle = elastic(even, (*_RISE, *_RETURN))
    rise, back = cycle[..., : len(_RISE)], cycle[..., len(_RISE) :]
    strength = np.clip(rise[..., -2:].mean(axis=2, keepdims=True), 0.06, 1.5)
    pulled = elastic(-even, (0.3, 1.0))
    lopsided = (rise[..., 6] + pulled[..., 1])[..., None] / strength
    # Every second storey drifts while the others stand, which takes the columns' strength.
    alternate = np.stack([elastic(sway(odd == k), _BRIEF) for k in (0, 1)])
    alone, idle = (alternate[turn, np.arange(system.floors)] for turn in (odd, 1 - odd))
    # The shape under a uniform sideways load has the twist, and the bending of walls.
    leaning = flexibility @ (system.mass * system.sway[axis])
    leaning /= np.abs(lines @ leaning).max()
    shares = (lines @ leaning)[..., None]
    traits = [
        np.log(strength / _USUAL_STRENGTH),
        rise / _RISE,
        rise[..., 2:] / strength / 2,
        back / strength / 2,
        lopsided,
        alone / _BRIEF,
        idle[..., 1::2] / _BRIEF[1::2],
        shares,
        elastic(leaning, _BRIEF) / _BRIEF / np.maximum(shares, 0.1),
    ]
    return np.concatenate(traits, axis=2).clip(-3, 3)


def _setting(graph: BuildingGraph, system: FloorSystem, axis: int) -> np.ndarray:
    """Return (F, 2, traits): where a line stands, what it is made of, and the periods and damping."""
    storey = np.arange(system.floors)
    stiffness = np.log(system.equivalent_lines()[1][:, :, 0])
    mode = np.abs(system.participation[:, axis]).argmax()
    damping = system.damping.diagonal() / (2 * system.frequencies)

    def mean_by_storey(kind: str, values: np.ndarray) -> np.ndarray:
        level = graph.joint_floor[graph.joints[kind]].max(axis=1, initial=0)
        return np.array([values[level == k].mean() if (level == k).any() else 0.0 for k in storey])

    def feature(kind: str, name: str) -> np.ndarray:
        return graph.features[kind][:, FEATURES[kind].index(name)]

    def present(kind: str, factor: np.ndarray | float = 1.0) -> np.ndarray:
        along = feature(kind, f"span_{'xy'[axis]}") > feature(kind, f"span_{'yx'[axis]}")
        return mean_by_storey(kind, along * factor) > 0

    columns = [
        storey == 0,
        storey == 1,
        storey == system.floors - 1,
        (storey + 0.5) / system.floors,
        np.log(system.floors / 6),
        np.log(system.heights / 3.5),
        (stiffness[:, axis] - stiffness[:, axis].mean()) / 2,
        (stiffness[:, axis] - stiffness[:, 1 - axis]) / 3,
        np.log(system.periods[axis] / system.periods.mean()),
        20 * damping[mode],
        20 * system.damping[-1, -1] / system.frequencies[-1] ** 2 * system.frequencies[mode],
        mean_by_storey("column", feature("column", "concrete")),
        present("wall"),
        present("brace", 1 - feature("brace", "restrained")),
        present("brace", feature("brace", "restrained")),
    ]
    return np.stack(np.broadcast_arrays(*columns), axis=1)[:, None].repeat(2, axis=1)
