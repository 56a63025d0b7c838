"""Virtual sensing (paper, section 6.1): where sensors go, and what their readings tell about the floors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from structsolve.mechanics.ground.resample import resample
from structsolve.model.measurement import Measurement, Sensor
from structsolve.model.motion import Motion
from structsolve.seismic.cases import Case
from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import BuildingGraph

PLACEMENTS = ("random", "uniform", "low", "high")
_SAME_SHAPE = 0.995  # correlation above which two ground motions are one record


@dataclass(frozen=True)
class Observation:
    """The joints whose simulated motion training may see.

    Attributes:
        share: Of the joints on floors, if `joints` is empty.
        placement: One of `PLACEMENTS`.
        joints: In canonical order.
        acceleration: Whether they give absolute acceleration instead of displacement.
    """

    share: float = 0.1
    placement: str = "random"
    joints: tuple[int, ...] = ()
    acceleration: bool = False

    def chosen(self, graph: BuildingGraph, seed: int) -> np.ndarray:
        """Return the observed joints of a graph in canonical order, which runs from the ground up."""
        if self.joints:
            return np.unique(self.joints)
        free = np.flatnonzero(graph.joint_floor >= 0)
        count = max(1, round(self.share * len(free)))
        places = {
            "random": np.random.default_rng(seed).permutation(len(free))[:count],
            "uniform": ((np.arange(count) + 0.5) * len(free) / count).astype(int),
            "low": np.arange(count),
            "high": np.arange(len(free) - count, len(free)),
        }
        return np.sort(free[places[self.placement]])

    def mask(self, graph: BuildingGraph, system: FloorSystem, seed: int, cases: Sequence[Case]) -> list[Case]:
        """Return the cases as the sensors would have recorded them, with everything else gone."""
        sensors = [
            Sensor(quantity, int(graph.joint_floor[joint]), tuple(graph.xyz[joint, :2]))
            for joint in self.chosen(graph, seed)
            for quantity in (("ax", "ay") if self.acceleration else ("ux", "uy"))
        ]
        rows = _rows(system, sensors)
        masked = []
        for case in cases:
            absolute = case.accelerations + case.ground @ system.sway
            readings = (absolute if self.acceleration else case.floors) @ rows.T
            masked.append(
                replace(
                    _case(system, case.name, case.earthquake, case.ground, sensors, readings),
                    status=case.status,
                )
            )
        return masked


def measured_cases(system: FloorSystem, dt: float, measurements: Sequence[Measurement]) -> list[Case]:
    """Return measurements on the model's clock. One record at several scales counts as one earthquake."""
    cases = []
    for event in measurements:

        def filtered(samples: np.ndarray, step: float = event.dt) -> np.ndarray:
            return resample(Motion("", samples, step), dt).acceleration

        ground = np.column_stack([filtered(column) for column in event.ground.T])
        time, recorded = np.arange(len(ground)) * dt, np.arange(len(event.ground)) * event.dt
        # A displacement ends at an offset, where a filter would ring. It may also start at one, from gravity.
        readings = [
            filtered(column) if sensor.quantity[0] == "a" else np.interp(time, recorded, column - column[0])
            for sensor, column in zip(event.sensors, event.readings.T, strict=True)
        ]
        case = _case(system, event.name, event.earthquake, ground, event.sensors, np.column_stack(readings))
        if case.seen is not None and case.fully_seen:
            case = _completed(case, case.seen[1], dt)
        cases.append(case)
    return _grouped(cases)


def _rows(system: FloorSystem, sensors: Sequence[Sensor]) -> np.ndarray:
    """Return the (sensors, 3F) map from the floors' freedoms to the readings."""
    floors = np.array([sensor.floor for sensor in sensors])
    maps = system.joint_map(np.array([sensor.point for sensor in sensors]), floors)
    twist = np.eye(len(system.mass))[3 * floors + 2]
    return np.array(
        [
            twist[k] if s.quantity == "rz" else maps[k, "xy".index(s.quantity[1])]
            for k, s in enumerate(sensors)
        ]
    )


def _case(
    system: FloorSystem,
    name: str,
    earthquake: str,
    ground: np.ndarray,
    sensors: Sequence[Sensor],
    readings: np.ndarray,
) -> Case:
    """Return the least kinetic motion of the floors that explains the readings."""
    rows, root = _rows(system, sensors), np.sqrt(system.mass)
    absolute = np.array([sensor.quantity[0] == "a" for sensor in sensors])
    relative = readings - absolute * (ground @ system.sway @ rows.T)
    histories, seen = [], []
    for kind in (~absolute, absolute):
        explain = np.linalg.pinv(rows[kind] / root, rcond=1e-6).T / root
        histories.append((relative[:, kind] @ explain).astype(np.float32))
        seen.append(rows[kind].T @ explain)
    return Case(name, earthquake, ground, histories[0], histories[1], np.array(seen))


def _completed(case: Case, seen: np.ndarray, dt: float) -> Case:
    """Take the accelerations that were not measured from the displacements, which all were."""
    derived = np.pad(np.diff(case.floors, 2, axis=0), ((1, 1), (0, 0)), mode="edge") / dt**2
    return replace(
        case, accelerations=(case.accelerations + derived - derived @ seen).astype(np.float32), seen=None
    )


def _grouped(cases: list[Case]) -> list[Case]:
    """Give one earthquake's name to all cases whose shaking has the same shape around its peak."""
    owners, shapes = [], []
    for index, case in enumerate(cases):
        for column in case.ground.T[case.ground.any(axis=0)]:
            around = np.pad(column, 100)[np.abs(column).argmax() :][:200]
            owners.append(index)
            shapes.append(around / np.linalg.norm(around))
    names = np.array([case.earthquake for case in cases], dtype=object)
    for first, second in np.argwhere(np.triu(np.abs(np.inner(shapes, shapes)) > _SAME_SHAPE, 1)):
        names[names == names[owners[second]]] = names[owners[first]]
    return [replace(case, earthquake=name) for case, name in zip(cases, names, strict=True)]
