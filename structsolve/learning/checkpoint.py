"""All that a training run needs to go on after an interruption."""

import math
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch

from structsolve.learning.model_file import ModelFile, read_model_file
from structsolve.learning.plan import Plan
from structsolve.learning.weights import load_weights, weights_of

_KIND, _VERSION = "training checkpoint", 1


@dataclass
class RunState:
    """The counters and records of a run; JSON can hold them all."""

    step: int = 0
    seconds: float = 0.0
    adam_ended: bool = False
    stopped: str = ""
    lowest_loss: float = math.inf
    stalled_steps: int = 0
    plateaus: int = 0
    skipped_in_a_row: int = 0
    best_validation: float = math.inf
    best_step: int = 0
    stale_validations: int = 0
    row_steps: list[int] = field(default_factory=list)
    rows: dict[str, list[float]] = field(default_factory=dict)
    pending: list[dict[str, float]] = field(default_factory=list)
    validation_steps: list[int] = field(default_factory=list)
    validations: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Checkpoint:
    """Where and how often a run saves itself.

    Attributes:
        path: The file. It outlives the run, so that a finished run is not repeated; the caller
            deletes it.
        key: Identifies the data and the network. A file with another key or plan is not resumed.
        every_seconds: Wall time between saves.
    """

    path: Path
    key: str = ""
    every_seconds: float = 30.0

    def save(
        self,
        plan: Plan,
        state: RunState,
        network: torch.nn.Module,
        optimizer: torch.optim.Optimizer,
        best: dict[str, np.ndarray],
    ) -> None:
        """Write the run atomically; `best` holds the weights of the best validation."""
        arrays = weights_of(network, "network/") | {f"best/{k}": v for k, v in best.items()}
        for index, moments in optimizer.state_dict()["state"].items():
            arrays |= {f"adam/{index}/{k}": v.cpu().numpy() for k, v in moments.items()}
        arrays["random"] = torch.get_rng_state().numpy()
        metadata = {"key": self.key, "plan": asdict(plan), "state": vars(state)}
        ModelFile(_KIND, _VERSION, metadata, arrays).save(self.path)

    def restore(
        self, plan: Plan, network: torch.nn.Module, optimizer: torch.optim.Optimizer
    ) -> tuple[RunState, dict[str, np.ndarray]]:
        """Load the run into `network` and `optimizer`; return its state and its best weights."""
        if not self.path.exists():
            return RunState(), {}
        saved = read_model_file(self.path, _KIND, _VERSION)
        if (saved.metadata["key"], saved.metadata["plan"]) != (self.key, asdict(plan)):
            return RunState(), {}
        load_weights(network, saved.arrays, "network/")
        moments: dict[int, dict[str, torch.Tensor]] = {}
        best = {}
        for name, array in saved.arrays.items():
            if name.startswith("adam/"):
                _, index, moment = name.split("/")
                moments.setdefault(int(index), {})[moment] = torch.tensor(array)
            elif name.startswith("best/"):
                best[name.removeprefix("best/")] = array
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        torch.set_rng_state(torch.tensor(saved.arrays["random"]))
        return RunState(**saved.metadata["state"]), best
