"""The model file that holds both picture networks."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from structsolve.bridge.vision.network import TrussNetwork
from structsolve.bridge.vision.strips import StripNetwork
from structsolve.inputs.examples import DATA
from structsolve.learning.model_file import ModelFile, read_model_file
from structsolve.learning.weights import load_weights, weights_of

BUNDLED = DATA / "truss_picture.safetensors"
_KIND, _VERSION = "picture model", 1


class Networks(nn.Module):
    """The network that maps a whole truss, and the one that looks closely at a bar."""

    def __init__(self, maps: TrussNetwork, strips: StripNetwork) -> None:
        super().__init__()
        self.maps, self.strips = maps, strips


def networks_file(networks: Networks, metadata: Mapping[str, Any]) -> bytes:
    """Return the model file of the networks, with their kernels in half precision."""
    arrays = {name: a.astype(np.float16) if a.ndim > 1 else a for name, a in weights_of(networks).items()}
    return ModelFile(_KIND, _VERSION, metadata, arrays).to_bytes()


def load_networks(path: Path | None = None) -> Networks:
    """Return the networks in a model file, or the bundled ones, ready to run."""
    path = path or BUNDLED
    return _loaded(path, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=2)
def _loaded(path: Path, _changed: int) -> Networks:
    networks = Networks(TrussNetwork(), StripNetwork())
    load_weights(networks, read_model_file(path, _KIND, _VERSION).arrays)
    return networks.eval().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
