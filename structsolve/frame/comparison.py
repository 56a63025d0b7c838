"""How far two solutions of one frame differ."""

import numpy as np

from structsolve.frame.stations import case_stations
from structsolve.model.frame_result import FrameResult

_STATIONS = 21


def differences(result: FrameResult, reference: FrameResult) -> dict[str, float]:
    """Return the largest difference in each kind of result, over the reference's largest such value."""
    structure = result.structure
    stations = case_stations(structure, _STATIONS, np.ones(len(structure.loads.cases), bool))
    length = structure.lengths.max()
    found: dict[str, list[float]] = {}
    for name, case in reference.cases.items():
        own, other = (solved.curves().at(*stations) for solved in (result.cases[name], case))
        gap, size = np.abs(own - other).max(axis=0), np.abs(other).max(axis=0)
        held = np.abs(result.cases[name].reactions - case.reactions).max(axis=0, initial=0)
        move = max(size[0], size[1], 1e-4 * case.move_size, 1e-300)
        force = max(size[3], size[4], size[5] / length / 100, case.force_size / 100)
        ratios = {
            "displacement": max(gap[0], gap[1]) / move,
            "rotation": gap[2] / max(size[2], move / length),
            "force": max(gap[3], gap[4], held[0], held[1]) / force,
            "moment": max(gap[5], held[2]) / max(size[5], force * length / 100),
        }
        for kind, ratio in ratios.items():
            found.setdefault(kind, []).append(ratio)
    pairs = [("buckling", result.buckling[name], shapes) for name, shapes in reference.buckling.items()]
    for kind, own_shapes, shapes in (*pairs, ("frequency", result.modes, reference.modes)):
        if len(own_shapes) != len(shapes):
            found.setdefault(kind, []).append(1.0)
        for own_shape, shape in zip(own_shapes, shapes, strict=False):
            found.setdefault(kind, []).append(abs(own_shape.value / shape.value - 1))
    return {kind: float(np.max(ratios)) for kind, ratios in found.items()}
