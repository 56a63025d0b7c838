"""The network that marks the near truss's joints and members in a picture."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

STRIDE = 4
"""Pixels of the input for each cell of the output."""
DIRECTIONS = 8
"""Members are marked in one map for each of so many directions over half a turn."""
JOINT_SPREAD = 0.8
"""The standard deviation, in cells, of the bump that marks a joint."""
TWIN_UNIT = 32.0
"""Pixels for each unit of the offset to the far truss."""

# The output's channels.
JOINT = 0
FAR_JOINT = 1
FAR_MEMBER = 2
MEMBER = slice(3, 3 + DIRECTIONS)
OFFSET = slice(MEMBER.stop, MEMBER.stop + 2)
TWIN = slice(OFFSET.stop, OFFSET.stop + 2)
CHANNELS = TWIN.stop


def layer(inputs: int, outputs: int, stride: int | tuple[int, int] = 1, kernel: int = 3) -> nn.Sequential:
    """Return a convolution with batch normalisation and ReLU."""
    padding = (kernel - 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    """Two layers, added to their input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(layer(width, width), layer(width, width)[:2])

    def forward(self, features: Tensor) -> Tensor:
        """Return features of the same shape."""
        return features + self.body(features)


class _Attention(nn.Module):
    """Lets every place see the whole picture: which truss is the near one is a global question."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.place = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.mix = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.out = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, features: Tensor) -> Tensor:
        cells = (features + self.place(features)).permute(0, 2, 3, 1)
        tokens = cells.flatten(1, 2)
        query, key, value = self.mix(tokens).unflatten(2, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        weights = (query @ key.transpose(2, 3) / key.shape[-1] ** 0.5).softmax(-1)
        tokens = tokens + self.out((weights @ value).transpose(1, 2).flatten(2))
        return (tokens + self.feed(tokens)).reshape(cells.shape).permute(0, 3, 1, 2)


class TrussNetwork(nn.Module):
    """A U-Net with attention at its coarsest level.

    Maps standardised pictures (n, 3, h, w), h and w multiples of 32, to (n, CHANNELS, h/4, w/4): logits of a
    near joint, a far joint, a far member and a near member by direction; the offset to the nearest near joint
    in cells; and the offset from that joint to its twin in the far truss. The far maps only guide training.
    """

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(layer(3, 16, 2, 4), layer(16, 48, 2, 4), Residual(48)),
                nn.Sequential(layer(48, 64, 2), Residual(64), Residual(64)),
                nn.Sequential(layer(64, 96, 2), Residual(96), Residual(96)),
                nn.Sequential(layer(96, 128, 2), _Attention(128), _Attention(128), Residual(128)),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(a, b, 1) for a, b in ((128, 96), (96, 64), (64, 48))])
        self.up = nn.ModuleList([Residual(96), Residual(64), nn.Sequential(layer(48, 48), layer(48, 48))])
        self.head = nn.Conv2d(48, CHANNELS, 1)
        with torch.no_grad():
            self.head.get_parameter("bias")[: MEMBER.stop] = -4.0  # most cells are empty

    def forward(self, pictures: Tensor) -> Tensor:
        """Return the maps of a batch of pictures."""
        levels = [pictures]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        features = levels.pop()
        for narrow, stage in zip(self.narrow, self.up, strict=True):
            features = stage(levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(features).float()


def standardise(pictures: np.ndarray) -> Tensor:
    """Return RGB bytes (n, h, w, 3) as the network's input: centred, with faint pictures amplified."""
    batch = torch.from_numpy(pictures).permute(0, 3, 1, 2).float()
    sample = batch[:, :, ::3, ::3]
    mean = sample.mean((2, 3), keepdim=True)
    return batch.sub_(mean).div_((sample - mean).square().mean((1, 2, 3), keepdim=True).sqrt() + 8)


def canvas_for(aspect: float) -> tuple[int, int]:
    """Return the input's width and height for a subject of this height over width, at a like cost."""
    return (480, 160) if aspect < 0.36 else (384, 192) if aspect < 0.6 else (320, 256)


def to_cells(pixels: np.ndarray) -> np.ndarray:
    """Return the output coordinates of input pixels; centres are whole numbers in both."""
    return (pixels + 0.5) / STRIDE - 0.5
