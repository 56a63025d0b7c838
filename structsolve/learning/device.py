"""Where a network runs, and its seed."""

import torch

from structsolve.model.errors import InputError


def choose_device(name: str = "auto") -> torch.device:
    """Return the device for ``auto``, ``cpu`` or ``cuda``; ``auto`` takes a GPU if there is one.

    Raises:
        InputError: The name is unknown, or it is ``cuda`` and torch sees no GPU.
    """
    name = name.lower()
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"--device {name} is unknown. Use auto, cpu or cuda.")
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "--device cuda: torch finds no CUDA device. Use --device cpu, or install a CUDA build "
            "of torch on a machine with an NVIDIA GPU."
        )
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def seed_torch(seed: int) -> None:
    """Seed torch on every device. Call it before building a network, whose weights are random."""
    torch.manual_seed(seed)
