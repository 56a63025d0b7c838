"""A network's weights as plain arrays, for `model_file`."""

from collections.abc import Mapping

import numpy as np
import torch

from structsolve.model.errors import InputError


def weights_of(network: torch.nn.Module, prefix: str = "") -> dict[str, np.ndarray]:
    """Return a copy of the parameters and buffers, with `prefix` before each name."""
    return {
        prefix + name: tensor.detach().cpu().numpy().copy() for name, tensor in network.state_dict().items()
    }


def load_weights(network: torch.nn.Module, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
    """Put into `network` those arrays whose names start with `prefix`, cast to its own types.

    Raises:
        InputError: Their names or shapes are not the network's.
    """
    state = {
        name.removeprefix(prefix): torch.tensor(array)
        for name, array in arrays.items()
        if name.startswith(prefix)
    }
    try:
        network.load_state_dict(state)
    except RuntimeError as error:
        raise InputError(
            "The saved weights do not fit the network that the file describes. Train it again."
        ) from error
