"""StructGNN-N as published: HGIN, and a Mechformer that runs once for each joint (paper, section 4)."""

import numpy as np
import torch
from torch import Tensor, nn

from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import BuildingGraph
from structsolve.seismic.network.core import UNIT_DRIFT
from structsolve.seismic.network.hgin import Hgin
from structsolve.seismic.network.mechformer import Mechformer

SIZES = {"S16": 16, "S32": 32, "S64": 64}
_UNIT_ACCELERATION = 1.0  # m/s²


class PaperNetwork(nn.Module):
    """Maps a joint's embedding and the ground's acceleration to that joint's horizontal displacement.

    A floor's motion is the rigid motion that best fits the joints at its four extremes.
    """

    def __init__(self, graph: BuildingGraph, system: FloorSystem, dt: float, size: str = "S32") -> None:
        super().__init__()
        self.dt = dt
        self.unit = UNIT_DRIFT * float(system.heights.sum()) / 2
        self.hgin = Hgin(graph, SIZES[size])
        self.mechformer = Mechformer(2, SIZES[size], 2, width=SIZES[size])
        diagonals = graph.xyz[:, :2] @ np.array([[1, 1, -1, -1], [1.01, -1.01, 1.01, -1.01]])
        on_floor = graph.joint_floor[:, None] == np.arange(system.floors)
        corners = np.unique(np.where(on_floor[..., None], diagonals[:, None], -np.inf).argmax(axis=0))
        follow = system.joint_map(graph.xyz[corners], graph.joint_floor[corners]).reshape(
            2 * len(corners), -1
        )
        self.register_buffer("corners", torch.tensor(corners), persistent=False)
        self.register_buffer("to_floors", torch.tensor(np.linalg.pinv(follow).T).float(), persistent=False)

    def joint_histories(self, ground: Tensor, embeddings: Tensor) -> Tensor:
        """Return (samples, steps, 2) in m, for each sample's ground (steps, 2) and joint's embedding."""
        return self.unit * self.mechformer(ground / _UNIT_ACCELERATION, embeddings)

    def forward(self, ground: Tensor) -> tuple[Tensor, Tensor]:
        """Return the floors' displacement and acceleration relative to the ground, (records, steps, 3F)."""
        embeddings = self.hgin()[self.get_buffer("corners")]
        joints = [
            torch.cat([self.joint_histories(record[None], joint[None])[0] for joint in embeddings], dim=1)
            for record in ground
        ]
        floors = torch.stack(joints) @ self.get_buffer("to_floors")
        return floors, nn.functional.pad(floors.diff(n=2, dim=1), (0, 0, 1, 1)) / self.dt**2
