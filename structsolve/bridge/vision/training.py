"""Train the picture network on simulated pictures."""

import numpy as np
import torch

from structsolve.bridge.vision.muon import Muon
from structsolve.bridge.vision.network import TrussNetwork, standardise
from structsolve.bridge.vision.synthetic.stream import Stream
from structsolve.bridge.vision.targets import map_losses
from structsolve.learning.checkpoint import Checkpoint
from structsolve.learning.device import seed_torch
from structsolve.learning.plan import Plan
from structsolve.learning.trainer import Outcome, Progress, train

BATCH = 8


def train_network(
    steps: int, seed: int = 0, checkpoint: Checkpoint | None = None, progress: Progress | None = None
) -> tuple[TrussNetwork, Outcome]:
    """Return a network trained from random weights on `steps` batches of renders, and how it went."""
    seed_torch(seed)
    network = TrussNetwork().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    stream = Stream()

    def losses(rng: np.random.Generator) -> dict[str, torch.Tensor]:
        pictures, maps = stream.batch(rng.spawn(1)[0], BATCH)
        with torch.autocast("cpu", torch.bfloat16):
            output = network(standardise(pictures))
        return map_losses(output, torch.from_numpy(maps))

    plan = Plan(steps, 2.5e-3, "cosine", weight_decay=0.1, clip_norm=5.0, record_every=100, seed=seed)
    optimizer = Muon(network, plan.learning_rate, plan.weight_decay)
    return network, train(
        network, losses, plan, progress=progress, checkpoint=checkpoint, optimizer=optimizer
    )
