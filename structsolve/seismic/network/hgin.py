"""HGIN: the heterogeneous graph isomorphism network that embeds a building (paper, section 4.1)."""

import numpy as np
import torch
from torch import Tensor, nn

from structsolve.seismic.graph import PARTS, BuildingGraph

_LAYERS = 3


class Hgin(nn.Module):
    """Three rounds of hᵢ ← (1 + ε)·MLPᵢ(hᵢ) + Σⱼ MLPⱼ(hⱼ) over a node's neighbours j.

    Each type of node has its own layers, the first of which takes that type's features to the common width.
    Features are standardised over the building, and those that do not vary in it are left out.

    Attributes:
        kinds: The node types that the building has, joints first. Embeddings come in this order.
        counts: Their numbers of nodes.
    """

    def __init__(self, graph: BuildingGraph, width: int) -> None:
        super().__init__()
        self.kinds = [kind for kind in ("joint", *PARTS) if len(graph.features[kind])]
        self.counts = [len(graph.features[kind]) for kind in self.kinds]
        inputs = [_standardised(graph.features[kind]) for kind in self.kinds]
        for kind, values in zip(self.kinds, inputs, strict=True):
            self.register_buffer(kind, values, persistent=False)
        pairs = []
        for kind, first in zip(self.kinds[1:], np.cumsum(self.counts), strict=False):
            parts, corners = np.nonzero(graph.joints[kind] >= 0)
            pairs.append(np.stack([first + parts, graph.joints[kind][parts, corners]]))
        one_way = np.hstack(pairs)
        self.register_buffer("edges", torch.tensor(np.hstack([one_way, one_way[::-1]])), persistent=False)
        self.layers = nn.ModuleList(
            nn.ModuleDict(
                {
                    kind: nn.Linear(width if layer else values.shape[1], width)
                    for kind, values in zip(self.kinds, inputs, strict=True)
                }
            )
            for layer in range(_LAYERS)
        )
        self.epsilon = nn.Parameter(torch.zeros(_LAYERS))

    def forward(self) -> Tensor:
        """Return every node's embedding, (nodes, width)."""
        states = tuple(self.get_buffer(kind) for kind in self.kinds)
        senders, receivers = self.get_buffer("edges")
        for epsilon, layer in zip(self.epsilon, self.layers, strict=True):
            messages = torch.cat([mlp(x) for mlp, x in zip(layer.children(), states, strict=True)]).relu()
            summed = ((1 + epsilon) * messages).index_add(0, receivers, messages.index_select(0, senders))
            embeddings = nn.functional.layer_norm(summed, summed.shape[1:])
            states = embeddings.split(self.counts)
        return embeddings


def _standardised(features: np.ndarray) -> Tensor:
    values = np.nan_to_num(features)
    values = values[:, np.ptp(values, axis=0) > 1e-6 * np.abs(values).max(axis=0) + 1e-9]
    scores = (values - values.mean(axis=0)) / values.std(axis=0)
    return torch.tensor(np.column_stack([scores, np.ones(len(values))]), dtype=torch.float32)
