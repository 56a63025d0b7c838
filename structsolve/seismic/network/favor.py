"""Causal FAVOR+ attention in linear time and memory (Choromanski et al., arXiv:2009.14794)."""

import torch
from torch import Tensor, nn

_CHUNK = 64
_FLOOR = 1e-8  # keeps the denominator positive when every feature of a key underflows


def orthogonal_features(count: int, size: int) -> Tensor:
    """Return (count, size) Gaussian directions that are orthogonal within each block of `size`."""
    q, r = torch.linalg.qr(torch.randn(-(-count // size), size, size))
    # Without these signs QR favours some directions, which biases the estimate.
    directions = (q * r.diagonal(dim1=1, dim2=2).sign()[:, None]).mT.reshape(-1, size)[:count]
    return directions * torch.randn(count, size).norm(dim=1, keepdim=True)


def causal_favor(query: Tensor, key: Tensor, value: Tensor, directions: Tensor) -> Tensor:
    """Estimate softmax(QKᵀ/√d)·V, where each step sees itself and earlier steps only.

    Steps attend directly within a chunk, and to earlier chunks through a prefix sum.

    Args:
        query: (..., steps, d). `key` and `value` have the same shape.
        directions: (m, d) random features.
    """
    steps, size = query.shape[-2:]
    query, key = query * size**-0.25, key * size**-0.25
    # A query's own scale cancels. The keys get no shared maximum, which would let the future in.
    query = torch.softmax(query @ directions.T, dim=-1)
    key = torch.exp(key @ directions.T - key.square().sum(-1, keepdim=True) / 2) + _FLOOR
    value = nn.functional.pad(value, (0, 1), value=1.0)  # the ones add up to the denominator
    query, key, value = (
        nn.functional.pad(part, (0, 0, 0, -steps % _CHUNK)).unflatten(-2, (-1, _CHUNK))
        for part in (query, key, value)
    )
    earlier = nn.functional.pad((key.mT @ value).cumsum(-3), (0, 0, 0, 0, 1, -1))
    total = ((query @ key.mT).tril() @ value + query @ earlier).flatten(-3, -2)[..., :steps, :]
    return total[..., :-1] / total[..., -1:]


class FavorAttention(nn.Module):
    """Multi-head causal attention from one sequence to another of the same length."""

    directions: Tensor

    def __init__(self, width: int, heads: int, features: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.register_buffer("directions", orthogonal_features(features, width // heads))

    def forward(self, target: Tensor, source: Tensor) -> Tensor:
        """Return what `target` reads from `source`; all are (batch, steps, width)."""
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(target), self.key(source), self.value(source))
        )
        return self.output(self.attend(query, key, value).transpose(1, 2).flatten(2))

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return causal_favor(query, key, value, self.directions)
