"""The weights of the hysteretic cells: one shared law, which each cell's code bends to its own storey."""

import numpy as np
import torch
from torch import Tensor, nn

INPUTS, OUTPUTS = 16, 4
_LAYERS = ((12, 4, 0), (8, 0, 24), (0, 0, 16))
"""Springs, peaks and neurons in each layer."""

_SCALES = ((0.06, 2.5), (0.15, 2.0), (0.1, 2.0))  # of springs, peaks and neurons, in units of drift
_CODE_GAIN, _OWN_GAIN = 0.3, 0.1
_OUTPUT_GAIN = 0.25  # every unit adds to the stiffness, so full steps here would topple the building


class Cells(nn.Module):
    """Makes the `weights` and `bias` of `stepping` from one code for each cell.

    A cell reads drifts, in units of a typical yield drift, and returns their elastic part. Every unit has
    a fixed scale, from the drift that opens a crack to well past yield, so that all parameters are of order
    one. The shared law is odd: pushing the other way mirrors the response. Only the codes can break that.

    Args:
        asymmetry: How readily they do, from 0 to 1. More than a building needs shows as false offsets.
    """

    def __init__(self, cells: int, codes: int, asymmetry: float) -> None:
        super().__init__()
        self.asymmetry = asymmetry
        scale, mirror, sign, table = [1.0] * INPUTS, list(range(INPUTS)), [-1.0] * INPUTS, []
        start = 0
        for counts in (*_LAYERS, (0, 0, OUTPUTS)):
            table.append((len(scale), *counts, start))
            start += sum(counts) * len(scale)
            for kind, count in enumerate(counts):
                rows = np.arange(count) + len(scale)
                if len(table) > len(_LAYERS):
                    scale, mirror, sign = [*scale, *[1.0] * count], [*mirror, *rows], [*sign, *[-1.0] * count]
                elif kind == 0:  # a spring is its own mirror image
                    scale += list(np.geomspace(*_SCALES[kind], count))
                    mirror, sign = [*mirror, *rows], [*sign, *[-1.0] * count]
                else:  # peaks and neurons come in mirrored pairs
                    scale += list(np.geomspace(*_SCALES[kind], count // 2).repeat(2))
                    mirror, sign = [*mirror, *(rows ^ 1)], [*sign, *[1.0] * count]
        self.table = np.array(table, dtype=np.int64)
        self.scale, self.sign = torch.tensor(scale, dtype=torch.float32), torch.tensor(sign)
        self.mirror = torch.tensor(mirror)
        shapes = [(int(row[1:4].sum()), int(row[0])) for row in self.table]
        self.shared = nn.ParameterList(self._first_guess(k, *shape) for k, shape in enumerate(shapes))
        self.coded = nn.ParameterList(torch.zeros(codes, *shape) for shape in shapes)
        self.own = nn.ParameterList(torch.zeros(cells, *shape) for shape in shapes)
        self.bias = nn.Parameter(torch.randn(shapes[-1][1]))
        self.coded_bias = nn.Parameter(torch.zeros(codes, shapes[-1][1]))

    def _first_guess(self, layer: int, units: int, seen: int) -> Tensor:
        """Start as springs in parallel on the storey's drift: a frame that cracks and then yields."""
        springs = self.table[0, 1]
        if layer == len(self.table) - 1:
            matrix = torch.zeros(units, seen)
            matrix[0, 0] = 0.02
            matrix[0, INPUTS : INPUTS + springs] = torch.linspace(0.6, 1.4, springs) / springs
            return matrix / _OUTPUT_GAIN
        matrix = torch.randn(units, seen) * (0.02 if layer == 0 else 0.7 / seen**0.5)
        matrix[:, 3:INPUTS] *= 0.2
        own = torch.ones(units)
        paired = self.sign[seen : seen + units] > 0
        own[paired & (torch.arange(units) % 2 == 1)] = -1
        if layer == 0:
            matrix[:, 0] += own
            matrix[:, 1:3] += 0.1 * torch.randn(units, 2)
        else:
            matrix[:, 0] += 0.3 * own * torch.rand(units)
            matrix[:, INPUTS : INPUTS + springs] += 0.2 * own[:, None] * torch.rand(units, springs)
        return matrix

    def forward(self, codes: Tensor, inward: Tensor, outward: Tensor) -> tuple[Tensor, Tensor]:
        """Return the weights (cells, entries) and the bias (cells, rows) for codes (cells, codes).

        Args:
            inward: (cells,) factors on each cell's inputs; `outward` has those on its outputs.
        """
        scale, sign, mirror = (part.to(codes.device) for part in (self.scale, self.sign, self.mirror))
        matrices = []
        for shared, coded, own in zip(self.shared, self.coded, self.own, strict=True):
            units, seen = shared.shape
            rows = slice(seen, seen + units)
            raw = torch.cat([shared[None], _CODE_GAIN * torch.tensordot(codes, coded, 1) + _OWN_GAIN * own])
            order = ((mirror[rows, None] - seen) * seen + mirror[:seen]).flatten()
            image = raw.flatten(1).index_select(1, order).view_as(raw) * (sign[rows, None] * sign[:seen])
            odd = (raw + image) / 2
            matrix = odd[0] + torch.lerp(odd[1:], raw[1:], self.asymmetry)
            reads = (
                torch.where(torch.arange(seen, device=codes.device) < INPUTS, inward[:, None], 1)
                * scale[:seen]
            )
            matrices.append((matrix / scale[rows, None] * reads[:, None]).flatten(1))
        matrices[-1] = matrices[-1] * (_OUTPUT_GAIN * outward[:, None])
        pairs, coded = mirror[: len(self.bias)], _CODE_GAIN * codes @ self.coded_bias
        bias = (self.bias + self.bias[pairs]) / 2**0.5
        return torch.cat(matrices, dim=1), bias + torch.lerp(
            (coded + coded[:, pairs]) / 2, coded, self.asymmetry
        )
