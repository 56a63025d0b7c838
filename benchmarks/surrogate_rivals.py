"""Networks that exist only for the ablation: the paper's rivals, and the default with a part removed."""

from dataclasses import dataclass

import torch
from torch import nn

from structsolve.seismic.network.favor import FavorAttention
from structsolve.seismic.network.paper import SIZES
from structsolve.seismic.surrogate import Design


class JointEncoder(nn.Module):
    """Embeds each joint from the joints' own features, with no edges.

    The DNN sees one joint at a time, the GRU reads them in order, and the CNN sees an image whose rows are
    the levels and whose columns are the joints of a level.
    """

    def __init__(self, kind, features, levels, width):
        super().__init__()
        self.kind, self.features, self.levels = kind, features, levels
        sizes = [(features.shape[1], width), (width, width), (width, width)]
        if kind == "GRU":
            self.layers = nn.GRU(*sizes[0], num_layers=3)
        else:
            layers = [nn.Conv2d(*size, 3, padding=1) if kind == "CNN" else nn.Linear(*size) for size in sizes]
            self.layers = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])

    def forward(self):
        if self.kind == "CNN":
            image = self.features.T.unflatten(1, (self.levels, -1))
            embeddings = self.layers(image).flatten(1).T
        else:
            embeddings = self.layers(self.features)[0] if self.kind == "GRU" else self.layers(self.features)
        return nn.functional.layer_norm(embeddings, embeddings.shape[1:])


class Recurrent(nn.Module):
    """A GRU in the Mechformer's place."""

    def __init__(self, width):
        super().__init__()
        self.gru, self.output = nn.GRU(2 + width, 2 * width, batch_first=True), nn.Linear(2 * width, 2)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, stimulus, embedding):
        steps = embedding[:, None].expand(-1, stimulus.shape[1], -1)
        return self.output(self.gru(torch.cat([stimulus, steps], dim=2))[0])


class ExactAttention(FavorAttention):
    """Softmax attention, which makes the Mechformer a plain Transformer."""

    def attend(self, query, key, value):
        return nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True)


@dataclass(frozen=True)
class PaperVariant(Design):
    architecture: str = "paper"
    encoder: str = "HGIN"
    sequence: str = "Mechformer"

    def build(self, graph, stride):
        network, width = super().build(graph, stride), SIZES[self.size]
        if self.encoder != "HGIN":
            features = network.hgin.get_buffer("joint")
            network.hgin = JointEncoder(self.encoder, features, stride.system.floors + 1, width)
        if self.sequence == "GRU":
            network.mechformer = Recurrent(width)
        elif self.sequence == "Transformer":
            for block in (*network.mechformer.encoder, *network.mechformer.decoder):
                block.attentions = nn.ModuleList(ExactAttention(width, 2, 1) for _ in block.attentions)
        return network


@dataclass(frozen=True)
class DefaultVariant(Design):
    """The default network `without` "HGIN", "hysteresis" or nothing."""

    without: str = ""

    def build(self, graph, stride):
        network = super().build(graph, stride)
        if self.without == "HGIN":
            network.from_graph.requires_grad_(False).weight.zero_()
        elif self.without == "hysteresis":
            # The cells return their own drift, and the core's linear terms still learn.
            output = network.core.cells.requires_grad_(False).shared[-1]
            output[0, 0] = output[0].sum()
            output[0, 1:] = 0
        return network
