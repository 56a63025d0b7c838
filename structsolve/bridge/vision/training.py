"""Train the two picture networks on simulated pictures."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from structsolve.bridge.vision.muon import Muon
from structsolve.bridge.vision.network import TrussNetwork, standardise
from structsolve.bridge.vision.strips import StripNetwork, strip_losses
from structsolve.bridge.vision.synthetic.stream import Stream
from structsolve.bridge.vision.synthetic.strip_stream import StripStream
from structsolve.bridge.vision.targets import map_losses
from structsolve.learning.checkpoint import Checkpoint
from structsolve.learning.device import seed_torch
from structsolve.learning.plan import Plan
from structsolve.learning.trainer import Outcome, Progress, train

BATCH = 8
_STRIP_BATCH = 64


def train_maps(
    steps: int, seed: int, checkpoint: Checkpoint, progress: Progress
) -> tuple[TrussNetwork, Outcome]:
    """Return the first network, trained from random weights on batches of renders, and how it went."""
    seed_torch(seed)
    network, stream = TrussNetwork(), Stream()

    def losses(rng: np.random.Generator) -> dict[str, Tensor]:
        pictures, maps = stream.batch(rng, BATCH)
        with torch.autocast("cpu", torch.bfloat16):
            output = network(standardise(pictures))
        return map_losses(output, torch.from_numpy(maps))

    return network, _train(network, losses, steps, seed, checkpoint, progress)


def train_strips(
    steps: int, seed: int, checkpoint: Checkpoint, progress: Progress
) -> tuple[StripNetwork, Outcome]:
    """Return the second network, trained from random weights on batches of strips, and how it went."""
    seed_torch(seed)
    network, stream = StripNetwork(), StripStream()

    def losses(rng: np.random.Generator) -> dict[str, Tensor]:
        strips, targets = stream.batch(rng, _STRIP_BATCH)
        with torch.autocast("cpu", torch.bfloat16):
            output = network(torch.from_numpy(strips))
        return strip_losses(output, torch.from_numpy(targets))

    return network, _train(network, losses, steps, seed, checkpoint, progress)


def _train(
    network: nn.Module,
    losses: Callable[[np.random.Generator], dict[str, Tensor]],
    steps: int,
    seed: int,
    checkpoint: Checkpoint,
    progress: Progress,
) -> Outcome:
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    plan = Plan(steps, 2.5e-3, "cosine", weight_decay=0.1, clip_norm=5.0, record_every=100, seed=seed)
    return train(
        network,
        lambda rng: losses(rng.spawn(1)[0]),  # a child stream, which no trial scene's seed can name
        plan,
        progress=progress,
        checkpoint=checkpoint,
        optimizer=Muon(network, plan.learning_rate, plan.weight_decay),
    )
