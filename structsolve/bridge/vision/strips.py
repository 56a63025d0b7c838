"""The second network: a close look along one bar, at nearly twice the first network's resolution.

It sees a strip of the picture, turned so that the bar runs down its middle. It says whether a member runs
there, and how far to the side of each end that member's axis lies.
"""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from structsolve.bridge.vision.network import Residual, layer

TRUSS_WIDTH = 750.0
"""Pictures are scaled so that the truss is so many pixels wide before strips are cut."""
SIDE = 48
"""A strip's rows, which follow the bar whatever its length, and its columns, one a pixel."""
_OVERRUN = 12.0  # pixels beyond each joint

# The output's columns. Offsets and the logs of their mean errors are in pixels, for both ends.
IS_MEMBER = 0
OFFSETS = slice(1, 3)
LOG_ERRORS = slice(3, 5)


class StripNetwork(nn.Module):
    """Maps strips (n, SIDE, SIDE, 3) of RGB bytes to rows (n, 5)."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            layer(3, 16, (2, 1)), layer(16, 32, 2), layer(32, 48, 2), Residual(48), layer(48, 64, 2)
        )
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(64 * 3 * 6, 128), nn.ReLU(), nn.Linear(128, 5))

    def forward(self, strips: Tensor) -> Tensor:
        """Return the logit of a member, the offsets of its two ends and the logs of their errors."""
        values = strips.permute(0, 3, 1, 2).float()
        values = values - values.mean((2, 3), keepdim=True)
        features = self.body(values / (values.square().mean((1, 2, 3), keepdim=True).sqrt() + 6))
        with torch.autocast("cpu", enabled=False):  # half precision would round the offsets
            return self.head(features.float()) * torch.tensor([1, 3, 3, 1, 1])


def normals(bars: np.ndarray) -> np.ndarray:
    """Return the unit vectors (m, 2) across bars (m, 2, 2), along which offsets count."""
    along = bars[:, 1] - bars[:, 0]
    return along[:, ::-1] * [1, -1] / np.linalg.norm(along, axis=1, keepdims=True)


def cut_strips(image: np.ndarray, bars: np.ndarray) -> np.ndarray:
    """Return the strips (m, SIDE, SIDE, 3) of an RGB picture along bars (m, 2, 2)."""
    strips = np.empty((len(bars), SIDE, SIDE, 3), np.uint8)
    for strip, (start, end), across in zip(strips, bars, normals(bars), strict=True):
        # Two samples a row, averaged, so that a long bar's strip is not mere noise.
        step = (end - start) * (1 + 2 * _OVERRUN / np.linalg.norm(end - start)) / (2 * SIDE)
        corner = (start + end) / 2 - (SIDE - 0.5) * step - (SIDE - 1) / 2 * across
        fine = cv2.warpAffine(
            image,
            np.column_stack([across, step, corner]),
            (SIDE, 2 * SIDE),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        strip[:] = cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return strips


def strip_losses(output: Tensor, target: Tensor) -> dict[str, Tensor]:
    """Return the loss terms against rows (n, 3): whether each strip holds a member, and its offsets."""
    is_member, logs = target[:, IS_MEMBER], output[:, LOG_ERRORS].clamp(-3, 3)
    laplace = (output[:, OFFSETS] - target[:, OFFSETS]).abs() / logs.exp() + logs + 3
    return {
        "members": 2 * functional.binary_cross_entropy_with_logits(output[:, IS_MEMBER], is_member),
        "offsets": (laplace.mean(1) * is_member).mean(),
    }
