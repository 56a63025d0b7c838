"""The losses recorded while a network trains."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class LossHistory:
    """Named loss terms at each recorded step. Each array in `terms` is as long as `steps`."""

    steps: np.ndarray
    terms: dict[str, np.ndarray]
