"""The default architecture: HGIN, the hysteretic core, and a Mechformer correction."""

import numpy as np
import torch
from torch import Tensor, nn

from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import BuildingGraph
from structsolve.seismic.network.cells import Cells
from structsolve.seismic.network.core import HystereticCore
from structsolve.seismic.network.correction import Correction
from structsolve.seismic.network.hgin import Hgin

_WIDTH, _CODES = 16, 8


class HybridNetwork(nn.Module):
    """HGIN's embeddings, pooled near each frame line, give that line's cell its code.

    Args:
        stride: The engine's steps in `dt`.
    """

    def __init__(self, graph: BuildingGraph, system: FloorSystem, dt: float, stride: int) -> None:
        super().__init__()
        self.hgin = Hgin(graph, _WIDTH)
        pooling = _pooling(graph, system, self.hgin.kinds)
        self.register_buffer("pooling", torch.tensor(pooling).float(), persistent=False)
        self.register_buffer("places", torch.tensor(_places(system)).float(), persistent=False)
        self.from_graph = nn.Linear(len(self.hgin.kinds) * _WIDTH, _CODES, bias=False)
        self.from_place = nn.Linear(self.get_buffer("places").shape[1], _CODES, bias=False)
        # A brace buckles one way only, and a wall at one end of a frame rocks unevenly.
        asymmetry = 0.25 if {"brace", "wall"} & set(self.hgin.kinds) else 0.03
        self.core = HystereticCore(system, dt, Cells(4 * system.floors, _CODES, asymmetry), stride)
        self.correction = Correction(system, dt, 4 * _CODES, _WIDTH)
        self.register_buffer("corrects", torch.tensor(False))

    def codes(self) -> Tensor:
        """Return each cell's code, (4F, codes)."""
        shares = self.get_buffer("pooling").split(self.hgin.counts, dim=1)
        embeddings = self.hgin().split(self.hgin.counts)
        pooled = torch.cat([share @ nodes for share, nodes in zip(shares, embeddings, strict=True)], dim=1)
        return (
            self.from_place(self.get_buffer("places")) + self.from_graph(pooled - pooled.mean(dim=0))
        ).tanh()

    def forward(self, ground: Tensor) -> tuple[Tensor, Tensor]:
        """Return the floors' displacement and acceleration relative to the ground, (records, steps, 3F).

        Args:
            ground: (records, steps, 2) m/s².
        """
        codes = self.codes()
        floors, accelerations = self.core(ground, codes)
        if self.get_buffer("corrects"):
            floors = self.correction(floors, codes.view(-1, 4 * _CODES))
        return floors, accelerations


def _pooling(graph: BuildingGraph, system: FloorSystem, kinds: list[str]) -> np.ndarray:
    """Return (4F, nodes) weights that average each type of node in a storey, favouring the cell's side."""
    positions = system.equivalent_lines()[0]
    blocks = []
    for kind in kinds:
        joints = np.arange(len(graph.xyz))[:, None] if kind == "joint" else graph.joints[kind]
        corners = np.ma.masked_array(graph.xyz[joints], np.repeat(joints[..., None] < 0, 3, axis=2))
        storey = np.append(graph.joint_floor, -1)[joints].max(axis=1)
        across = corners.mean(axis=1).data[:, 1::-1].T[None, :, None]
        distance = (across - positions[..., None]) / np.ptp(positions, axis=2)[..., None, None]
        weights = (storey == np.arange(system.floors)[:, None, None, None]) / (1 + (2 * distance) ** 2)
        # A beam, brace or wall works in its own plane.
        span = np.ptp(corners, axis=1).data[:, :2]
        along = (span + 1e-6) / (span + 1e-6).sum(axis=1, keepdims=True)
        weights = weights / np.maximum(weights.sum(axis=3, keepdims=True), 1e-12) * 2 * along.T[:, None]
        blocks.append(weights.reshape(4 * system.floors, -1))
    return np.hstack(blocks)


def _places(system: FloorSystem) -> np.ndarray:
    """Return what mechanics knows of each cell: direction, side, level and relative stiffness."""
    storey, axis, side = np.indices((system.floors, 2, 2)).reshape(3, -1)
    stiffness = np.log(system.equivalent_lines()[1].ravel())
    sides = [(2 * side - 1) * (axis == k) for k in (0, 1)]
    levels = [storey == 0, storey == 1, storey == system.floors - 1, (2 * storey + 1) / system.floors - 1]
    return np.column_stack([2 * axis - 1, *sides, *levels, stiffness - stiffness.mean()])
