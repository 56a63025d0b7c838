"""Settings for training every layer of a frame's networks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Training:
    """What a file's `training:` block sets. What it leaves out is None, and is chosen automatically."""

    neurons: int | None = None
    epochs: int | None = None
