"""The compiled time loop as a differentiable torch function."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from structsolve.seismic.network.lanes import LANES
from structsolve.seismic.network.stepping import step_backward, step_forward

_spare_tapes: list[Tensor] = []


class Integrator:
    """Runs `stepping` on the CPU for any number of records. That module explains the arguments."""

    def __init__(self, dt: float, gather: np.ndarray, layers: np.ndarray) -> None:
        self.dt = np.float32(dt)
        self.gather = np.ascontiguousarray(gather, dtype=np.float32)
        self.layers = layers

    def __call__(self, ground: Tensor, solve: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
        """Return the predicted displacement and the acceleration, (2, records, steps, n).

        Args:
            ground: (records, steps, 2).
            solve: (n, 2n + 2 + cells·outputs).
            weights: (cells, entries).
            bias: (cells, rows).
        """
        solve = torch.nn.functional.pad(solve, (0, -solve.shape[1] % LANES))
        parts = [part.cpu().contiguous() for part in (solve, weights, bias)]
        blocks = [_Steps.apply(self, block, *parts) for block in ground.cpu().split(LANES)]
        return (blocks[0] if len(blocks) == 1 else torch.cat(blocks, dim=1)).to(ground.device)


def _borrow(size: int) -> Tensor:
    """Return a buffer. Tapes are reused, because mapping fresh memory takes longer than filling it."""
    spare = _spare_tapes.pop() if _spare_tapes else torch.empty(0)
    return spare if len(spare) >= size else torch.empty(size)


def _zeros(*shape: int) -> np.ndarray:
    return torch.zeros(shape).numpy()  # torch aligns to 64 bytes, the size of a row


class _Steps(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, owner: Integrator, ground: Tensor, *parts: Tensor) -> Tensor:
        solve, weights, bias = (part.detach().numpy() for part in parts)
        (records, steps, _), (cells, rows), (n, columns) = ground.shape, bias.shape, solve.shape
        training = any(ctx.needs_input_grad)
        kept = steps + 1 if training else 2
        sizes = [kept * cells * rows * LANES, kept * columns * LANES]
        buffer = _borrow(sum(sizes)) if training else torch.empty(sum(sizes))
        tape, loads = buffer[: sum(sizes)].split(sizes)
        tape, loads = tape.view(kept, cells, rows, LANES), loads.view(kept, columns, LANES)
        tape[0], loads[:, -LANES:] = 0, 0
        lanes, motion = _zeros(steps, 2, LANES), torch.empty(steps, 2, n, LANES)
        lanes[..., :records] = ground.permute(1, 2, 0).numpy()
        biases = np.stack([bias, bias / np.sqrt(1 + bias * bias)])
        shared = (owner.dt, owner.gather, solve, owner.layers, weights, biases, tape.numpy(), loads.numpy())
        step_forward(lanes, *shared, _zeros(2, cells * rows, LANES), motion.numpy())
        ctx.buffer, ctx.shared = buffer, shared
        return motion[..., :records].permute(1, 3, 0, 2).contiguous()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        _, _, solve, layers, weights, biases, _, _ = ctx.shared
        (_, records, steps, n), (_, cells, rows) = gradients[0].shape, biases.shape
        d_motion = torch.zeros(steps, 2, n, LANES)
        d_motion[..., :records] = gradients[0].permute(2, 0, 3, 1)
        d_solve, d_weights, d_bias = _zeros(solve.size), _zeros(*weights.shape), _zeros(cells, rows, LANES)
        scratch = _zeros(5, (cells + 1) * rows, LANES)
        step_backward(d_motion.numpy(), *ctx.shared, scratch, d_solve, d_weights, d_bias)  # type: ignore[call-arg]
        _spare_tapes.append(ctx.buffer)
        matrices = np.split(d_weights, layers[1:, 4], axis=1)
        heights = layers[:, 1:4].sum(axis=1)
        d_weights = np.hstack([_join_strips(m, height) for m, height in zip(matrices, heights, strict=True)])
        d_solve = _join_strips(d_solve[None], n).reshape(solve.shape)
        return None, None, *map(torch.from_numpy, (d_solve, d_weights, d_bias.sum(axis=2)))


def _join_strips(strips: np.ndarray, height: int) -> np.ndarray:
    """Turn matrices stored as strips of sixteen columns into row-major ones; both are (count, entries)."""
    return strips.reshape(len(strips), -1, height, LANES).transpose(0, 2, 1, 3).reshape(len(strips), -1)
