"""The Mechformer: a causal Transformer encoder and decoder with FAVOR+ attention (paper, section 4.2)."""

import torch
from torch import Tensor, nn

from structsolve.seismic.network.favor import FavorAttention

_HEADS = 2


class _Block(nn.Module):
    """Self-attention, attention to the encoder's context if in the decoder, and a feed-forward layer."""

    def __init__(self, width: int, features: int, *, decoder: bool) -> None:
        super().__init__()
        self.attentions = nn.ModuleList(FavorAttention(width, _HEADS, features) for _ in range(1 + decoder))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 + decoder))
        self.feed = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, sequence: Tensor, context: Tensor | None = None) -> Tensor:
        normal = self.norms[0](sequence)
        sequence = sequence + self.attentions[0](normal, normal)
        if context is not None:
            sequence = sequence + self.attentions[1](self.norms[1](sequence), context)
        return sequence + self.feed(self.norms[-1](sequence))


class Mechformer(nn.Module):
    """Maps a stimulus and a structural embedding to a response; no step depends on a later one.

    The decoder reads earlier responses, as in the paper, but they are the network's own: a draft that the
    encoder makes, delayed by one step. Training and prediction are thus the same single pass, and there is
    no input through which a true response could enter.

    Args:
        stimuli: Inputs at each step.
        embedding: Size of the structural embedding.
        responses: Outputs at each step.
        width: The hidden size; 16, 32 and 64 in the paper's S16, S32 and S64.
        blocks: In each of the encoder and the decoder.
        features: Random features of FAVOR+.
        positions: Add the Transformer's sinusoidal clock to the inputs.
    """

    def __init__(
        self,
        stimuli: int,
        embedding: int,
        responses: int,
        *,
        width: int,
        blocks: int = 3,
        features: int = 64,
        positions: bool = True,
    ) -> None:
        super().__init__()
        self.positions = positions
        self.read_stimulus = nn.Linear(stimuli, width)
        self.read_embedding = nn.Linear(embedding, width, bias=False)
        self.encoder = nn.ModuleList(_Block(width, features, decoder=False) for _ in range(blocks))
        self.draft = nn.Linear(width, responses)
        self.read_draft = nn.Linear(responses, width)
        self.decoder = nn.ModuleList(_Block(width, features, decoder=True) for _ in range(blocks))
        self.output = nn.Linear(width, responses)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, stimulus: Tensor, embedding: Tensor) -> Tensor:
        """Return (batch, steps, responses) from (batch, steps, stimuli) and (batch, embedding)."""
        # A sum of two linear maps is one map of the embedding joined to every step, without the copies.
        start = self.read_stimulus(stimulus) + self.read_embedding(embedding)[:, None]
        if self.positions:
            start = start + _clock(*start.shape[1:]).to(start)
        context = start
        for block in self.encoder:
            context = block(context)
        sequence = start + self.read_draft(nn.functional.pad(self.draft(context), (0, 0, 1, -1)))
        context = nn.functional.layer_norm(context, context.shape[-1:])
        for block in self.decoder:
            sequence = block(sequence, context)
        return self.output(sequence)


def _clock(steps: int, width: int) -> Tensor:
    angles = torch.arange(steps)[:, None] * 1e4 ** (-torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
