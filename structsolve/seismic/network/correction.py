"""A Mechformer that reads the core's drifts and corrects them."""

import numpy as np
import torch
from torch import Tensor, nn

from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.network.core import UNIT_DRIFT
from structsolve.seismic.network.mechformer import Mechformer

_TOKENS_A_PERIOD = 4
_GAIN = 0.05


class Correction(nn.Module):
    """Runs once a storey, on a few tokens a natural period.

    Each token sets three gains for each of the storey's sways and its twist: on the drift, on its rate
    (a phase shift) and on its largest size so far (an offset). They blend in over the steps up to the next
    token, so the correction is causal, smooth, and in proportion to the motion.
    """

    def __init__(self, system: FloorSystem, dt: float, embedding: int, width: int) -> None:
        super().__init__()
        period = float(system.periods.mean())
        self.stride = max(1, round(period / _TOKENS_A_PERIOD / dt))
        self.rate_scale = period / (2 * np.pi * dt)
        lines = system.edge_drifts / UNIT_DRIFT
        twist = (lines[:, 0, 0] - lines[:, 0, 1] + lines[:, 1, 1] - lines[:, 1, 0]) / 4
        to_drifts = np.stack([*lines.mean(axis=2).transpose(1, 0, 2), twist], axis=1).reshape(
            len(system.mass), -1
        )
        for name, matrix in (("to_drifts", to_drifts), ("to_floors", np.linalg.pinv(to_drifts))):
            self.register_buffer(name, torch.tensor(matrix.T).float(), persistent=False)
        self.mechformer = Mechformer(15, embedding, 9, width=width, blocks=1, features=width, positions=False)

    def forward(self, floors: Tensor, embeddings: Tensor) -> Tensor:
        """Return corrected floor displacements (records, steps, 3F), given each storey's embedding."""
        records, steps, _ = floors.shape
        with torch.no_grad():
            drift = floors @ self.get_buffer("to_drifts")
            # Each token is the last step before a patch; the first patch follows a state of rest.
            drift = nn.functional.pad(drift, (0, 0, self.stride, -steps % self.stride))
            rate = drift.diff(dim=1, prepend=drift[:, :1]) * self.rate_scale
            drift, rate = (part.unflatten(1, (-1, self.stride)) for part in (drift, rate))
            high, low = drift[:, :-1].amax(dim=2), drift[:, :-1].amin(dim=2)
            high, low = high.cummax(dim=1).values, low.cummin(dim=1).values
            tokens = torch.stack(
                [drift[:, :-1, -1], rate[:, :-1, -1], drift[:, :-1].mean(dim=2), high, low], -1
            )
            tokens = torch.asinh(3 * tokens).unflatten(2, (-1, 3)).transpose(1, 2).flatten(3).flatten(0, 1)
        gains = _GAIN * self.mechformer(tokens, embeddings.repeat(records, 1))
        gains = gains.view(records, len(embeddings), -1, 3, 3).permute(3, 0, 2, 1, 4).flatten(3)
        gains = torch.cat([gains[:2], gains[2:] * (high - low) / 2])
        earlier = nn.functional.pad(gains, (0, 0, 1, -1))
        blend = torch.linspace(0, 1, self.stride + 1, device=floors.device)[1:, None]
        scale, shift, offset = torch.lerp(earlier[..., None, :], gains[..., None, :], blend)
        change = (scale * drift[:, 1:] + shift * rate[:, 1:] + offset).flatten(1, 2)[:, :steps]
        return floors + change @ self.get_buffer("to_floors")
