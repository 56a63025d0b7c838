"""Batches of cases as tensors, and the loss terms of both architectures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from structsolve.seismic.cases import Case
from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import BuildingGraph

WEIGHTS = {"displacement": 1.0, "drift": 0.5, "peak drift": 0.5, "residual": 1.0, "acceleration": 0.2}
_LARGE_ERROR = 0.5
_LATE = 0.35  # the last share of a run, over which its offset is averaged
_SMALL_PEAK = 0.1  # of a run's largest drift: keeps the unshaken direction from ruling the peak term


@dataclass(frozen=True)
class Batch:
    """Cases padded to one length. `live` is (cases, steps, 1), and zero in the padding."""

    ground: Tensor
    floors: Tensor
    accelerations: Tensor
    live: Tensor
    seen: Tensor | None

    @classmethod
    def of(cls, cases: Sequence[Case], device: torch.device) -> "Batch":
        def padded(arrays: list[np.ndarray]) -> Tensor:
            tensors = [torch.from_numpy(array).float() for array in arrays]
            return pad_sequence(tensors, batch_first=True).to(device)

        seen = None
        if any(case.seen is not None for case in cases):
            everything = np.tile(np.eye(cases[0].floors.shape[1]), (2, 1, 1))
            seen = padded([everything if case.seen is None else case.seen for case in cases])
        histories = [
            padded([getattr(c, name) for c in cases]) for name in ("ground", "floors", "accelerations")
        ]
        return cls(
            histories[0],
            histories[1],
            histories[2],
            padded([np.ones((len(c.ground), 1)) for c in cases]),
            seen,
        )


class FloorLoss:
    """Errors in the floors' motion, each relative to its own record, so that weak records count in full."""

    def __init__(self, graph: BuildingGraph, system: FloorSystem, device: torch.device) -> None:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.tensor(array, dtype=torch.float32, device=device)

        self.joints = tensor(system.joint_norm(graph.xyz, graph.joint_floor))
        self.drifts = tensor(system.edge_drifts.reshape(4 * system.floors, -1).T)
        self.sway = tensor(system.sway)

    def __call__(
        self, batch: Batch, floors: Tensor, accelerations: Tensor | None = None
    ) -> dict[str, Tensor]:
        """Return the weighted terms for a prediction of the batch."""
        if batch.seen is not None:
            floors = floors @ batch.seen[:, 0]
        floors = floors * batch.live
        drifts, true_drifts = floors @ self.drifts, batch.floors @ self.drifts
        peaks, true_peaks = _peaks(drifts), true_drifts.abs().amax(dim=1).view(len(drifts), -1, 2).amax(dim=2)
        floor = _SMALL_PEAK * true_peaks.amax(dim=1, keepdim=True) + 1e-12
        # An offset outlasts a training run. This term counts it as if it had stood for the whole run.
        lengths = batch.live.sum(dim=1, keepdim=True)
        late = (batch.live.cumsum(dim=1) / lengths - 1).div(_LATE).mul(np.pi).clamp(min=-np.pi).sin().square()
        misses = drifts - true_drifts
        offsets = (late * lengths.sqrt() / late.sum(dim=1, keepdim=True)).mT @ misses
        terms = {
            "displacement": relative((floors - batch.floors) @ self.joints, batch.floors @ self.joints),
            "drift": relative(misses, true_drifts),
            "residual": relative(offsets, true_drifts),
            "peak drift": _tempered((peaks - true_peaks).abs() / torch.maximum(true_peaks, floor)),
        }
        if accelerations is not None:
            ground = batch.ground @ self.sway
            if batch.seen is not None:
                accelerations, ground = accelerations @ batch.seen[:, 1], ground @ batch.seen[:, 1]
            error = accelerations * batch.live - batch.accelerations
            terms["acceleration"] = relative(
                error @ self.joints, (batch.accelerations + ground) @ self.joints
            )
        return {name: WEIGHTS[name] * value for name, value in terms.items()}


def relative(error: Tensor, truth: Tensor) -> Tensor:
    """Return the mean over records of ‖error‖₂ / ‖truth‖₂. What no sensor saw counts as no error."""
    size = torch.linalg.vector_norm(truth, dim=(1, 2)) + 1e-20
    return _tempered(torch.linalg.vector_norm(error, dim=(1, 2)) / size)


def _tempered(errors: Tensor) -> Tensor:
    """Return a mean in which large errors count by their logarithm, so that no toppled run rules a batch."""
    return _LARGE_ERROR * (errors / _LARGE_ERROR).log1p().mean()


def _peaks(drifts: Tensor) -> Tensor:
    """Return (records, 2F), the peak of each storey and direction over time and over both edges."""
    steps = drifts.detach().abs().max(dim=1, keepdim=True).indices
    return drifts.gather(1, steps).abs().view(len(drifts), -1, 2).amax(dim=2)
