"""The general network: the hysteretic core, with every cell's law read off that cell's traits."""

import torch
from torch import Tensor, nn

from structsolve.seismic.general.traits import COUNT, STRENGTH
from structsolve.seismic.network.cells import Cells
from structsolve.seismic.network.core import HystereticCore
from structsolve.seismic.stride import Stride

_WIDTH, _CODES, _ROUNDS = 48, 24, 2
_GAIN = 0.25  # keeps one step of the optimizer about as small here as in the cells
_ASYMMETRY = 0.1
_NEIGHBOURS = 6


class Encoder(nn.Module):
    """Passes messages between the cells: up and down, across the storey, and over the whole height."""

    def __init__(self) -> None:
        super().__init__()
        self.first = _layer(COUNT, _WIDTH)
        self.rounds = nn.ModuleList(_layer(_NEIGHBOURS * _WIDTH, _WIDTH) for _ in range(_ROUNDS))
        self.last = _layer(_WIDTH + COUNT, _CODES + 1)
        self.last.weight.data[0] = 0

    def forward(self, traits: Tensor) -> tuple[Tensor, Tensor]:
        """Return each cell's code and strength, from traits (4F, COUNT)."""
        state = (_GAIN * self.first(traits)).tanh().view(-1, 2, 2, _WIDTH)
        for layer in self.rounds:
            padded = nn.functional.pad(state, (0, 0, 0, 0, 0, 0, 1, 1))
            across, height = state.flip(1).mean(dim=2, keepdim=True), state.mean(dim=0, keepdim=True)
            heard = torch.broadcast_tensors(state, padded[:-2], padded[2:], state.flip(2), across, height)
            state = state + nn.functional.silu(_GAIN * layer(torch.cat(heard, dim=3))) / 2
        outputs = _GAIN * self.last(torch.cat([state.flatten(0, 2), traits], dim=1))
        return outputs[:, 1:].tanh() / 2, (traits[:, STRENGTH] + (outputs[:, 0] / 2).tanh()).exp()


def _layer(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=1 / _GAIN / inputs**0.5)
    return layer


def new_law() -> nn.ModuleDict:
    """Return the untrained weights that all buildings share."""
    return nn.ModuleDict({"encoder": Encoder(), "cells": Cells(1, _CODES, _ASYMMETRY)})


class GeneralNetwork(nn.Module):
    """The shared law on one building, whose `traits` are a buffer. Training it further fits that building."""

    def __init__(self, stride: Stride, law: nn.ModuleDict | None = None) -> None:
        super().__init__()
        law = law or new_law()
        self.encoder = law["encoder"]
        self.core = HystereticCore(stride.system, stride.step, law["cells"], stride.count)  # type: ignore[arg-type]
        self.register_buffer("traits", torch.zeros(4 * stride.system.floors, COUNT))

    def forward(self, ground: Tensor) -> tuple[Tensor, Tensor]:
        """Return the floors' displacement and acceleration, as `HybridNetwork` does."""
        return self.core(ground, *self.encoder(self.get_buffer("traits")))
