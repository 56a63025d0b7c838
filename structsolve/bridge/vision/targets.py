"""The maps that the network should give for a labelled picture, and the loss against them."""

import numba
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from structsolve.bridge.vision import network
from structsolve.bridge.vision.network import DIRECTIONS, JOINT_SPREAD, STRIDE, TWIN_UNIT, to_cells
from structsolve.bridge.vision.synthetic.camera import Scene


def target_maps(scene: Scene) -> np.ndarray:
    """Return the ideal output (CHANNELS, h/4, w/4), with probabilities in place of logits."""
    height, width = scene.image.shape[:2]
    maps = np.zeros((network.CHANNELS, height // STRIDE, width // STRIDE), np.float32)
    near, far = to_cells(scene.joints), to_cells(scene.twins)
    _mark_members(maps[network.MEMBER], near[scene.members])
    _mark_members(maps[network.FAR_MEMBER][None], far[scene.members])
    twins = (scene.twins - scene.joints) / TWIN_UNIT
    _mark_joints(maps[network.JOINT], near, maps[network.OFFSET.start :], twins)
    _mark_joints(maps[network.FAR_JOINT], far, np.empty_like(maps[:4]), twins)
    return maps


@numba.njit(cache=True)
def _mark_joints(heat: np.ndarray, joints: np.ndarray, vectors: np.ndarray, twins: np.ndarray) -> None:
    for index, (x, y) in enumerate(joints):
        for row in range(max(0, int(y) - 3), min(heat.shape[0], int(y) + 5)):
            for column in range(max(0, int(x) - 3), min(heat.shape[1], int(x) + 5)):
                value = np.exp(-((x - column) ** 2 + (y - row) ** 2) / (2 * JOINT_SPREAD**2))
                if value > heat[row, column]:
                    heat[row, column] = value
                    vectors[0, row, column], vectors[1, row, column] = x - column, y - row
                    vectors[2, row, column], vectors[3, row, column] = twins[index]


@numba.njit(cache=True)
def _mark_members(maps: np.ndarray, bars: np.ndarray) -> None:
    """Mark bars (m, 2, 2) with flat-topped ridges, so that a reading along a bar's axis gives 1."""
    count = len(maps)
    for bar in bars:
        (x0, y0), (x1, y1) = bar[0], bar[1]
        dx, dy = x1 - x0, y1 - y0
        turns = np.abs(
            (np.arctan2(dy, dx) / np.pi * count - np.arange(count) + count / 2) % count - count / 2
        )
        for row in range(max(0, int(min(y0, y1)) - 1), min(maps.shape[1], int(max(y0, y1)) + 3)):
            for column in range(max(0, int(min(x0, x1)) - 1), min(maps.shape[2], int(max(x0, x1)) + 3)):
                t = min(1.0, max(0.0, ((column - x0) * dx + (row - y0) * dy) / (dx * dx + dy * dy)))
                ridge = min(1.0, (1.3 - np.hypot(x0 + t * dx - column, y0 + t * dy - row)) / 0.8)
                for k in range(count if ridge > 0 else 0):
                    maps[k, row, column] = max(maps[k, row, column], ridge * min(1.0, 2 - 2 * turns[k]))


def map_losses(output: Tensor, target: Tensor) -> dict[str, Tensor]:
    """Return the weighted loss terms of a batch (n, CHANNELS, rows, columns)."""
    marks = slice(network.MEMBER.stop)
    entropy = functional.binary_cross_entropy_with_logits(
        output[:, marks], target[:, marks], reduction="none"
    )
    by_map = entropy.mean((0, 2, 3))
    heat = target[:, network.JOINT]
    at = torch.nonzero(heat > 0.1, as_tuple=True)
    errors = (output.permute(0, 2, 3, 1)[at] - target.permute(0, 2, 3, 1)[at]).abs()
    by_vector = (errors * heat[at][:, None]).sum(0) / heat.numel()
    return {
        "joints": 60 * by_map[network.JOINT],
        "members": 80 * by_map[network.MEMBER].sum() / DIRECTIONS,
        "far": 10 * by_map[network.FAR_JOINT] + 2 * by_map[network.FAR_MEMBER],
        "offsets": 100 * by_vector[network.OFFSET].sum(),
        "twins": 50 * by_vector[network.TWIN].sum(),
    }
