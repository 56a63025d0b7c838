"""The picture network's model file."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from structsolve.bridge.vision.network import TrussNetwork
from structsolve.inputs.examples import DATA
from structsolve.learning.model_file import ModelFile, read_model_file
from structsolve.learning.weights import load_weights, weights_of

BUNDLED = DATA / "truss_picture.safetensors"
_KIND, _VERSION = "picture model", 1


def network_file(network: TrussNetwork, metadata: Mapping[str, Any]) -> bytes:
    """Return the model file of a network, with its kernels in half precision."""
    arrays = {name: a.astype(np.float16) if a.ndim > 1 else a for name, a in weights_of(network).items()}
    return ModelFile(_KIND, _VERSION, metadata, arrays).to_bytes()


def load_network(path: Path | None = None) -> TrussNetwork:
    """Return the network in a model file, or the bundled one, ready to run."""
    path = path or BUNDLED
    return _loaded(path, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=2)
def _loaded(path: Path, _changed: int) -> TrussNetwork:
    network = TrussNetwork()
    load_weights(network, read_model_file(path, _KIND, _VERSION).arrays)
    return network.eval().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
