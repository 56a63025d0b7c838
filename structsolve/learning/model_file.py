"""Versioned files of arrays with JSON metadata: safetensors, no pickle, no torch."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from structsolve.model.errors import InputError

LARGEST_FILE = 512 * 2**20
_ENVELOPE = "structsolve"


@dataclass(frozen=True)
class ModelFile:
    """The content of a saved model, checkpoint or dataset entry.

    Attributes:
        kind: What the file holds, such as ``"seismic model"``. Readers refuse other kinds.
        version: Of that kind's layout, from 1.
        metadata: Anything that JSON can hold.
        arrays: Weights or data by name.
    """

    kind: str
    version: int
    metadata: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray]

    def group(self, prefix: str) -> dict[str, np.ndarray]:
        """Return the arrays whose names start with `prefix`, under the rest of their names."""
        return {name.removeprefix(prefix): a for name, a in self.arrays.items() if name.startswith(prefix)}

    def to_bytes(self) -> bytes:
        """Return the file's bytes; equal content gives equal bytes."""
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        metadata = json.dumps(self.metadata)
        envelope = {
            "kind": self.kind,
            "version": self.version,
            "metadata": metadata,
            "sha256": _checksum(metadata, arrays),
        }
        return safetensors.numpy.save(arrays, {_ENVELOPE: json.dumps(envelope)})

    def save(self, path: Path) -> None:
        """Write the file, so that an interruption leaves either the old one or the new one."""
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as stream:
                stream.write(self.to_bytes())
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def read_model_file(path: Path, kind: str, version: int) -> ModelFile:
    """Read a file that `ModelFile` wrote.

    Args:
        path: The file.
        kind: The kind that the caller expects.
        version: The latest version that the caller understands.

    Raises:
        InputError: The file is missing, too large, damaged, of another kind or of a later version.
    """
    remedy = f"Copy the {kind} again, or make a new one."
    try:
        if not path.is_file():
            raise InputError(f"There is no such file. Give the path of a {kind}.", file=path)
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"A {kind} is at most {LARGEST_FILE >> 20} MB. {remedy}", file=path)
        with safetensors.safe_open(path, framework="numpy") as stream:
            envelope = json.loads((stream.metadata() or {})[_ENVELOPE])
            if envelope["kind"] != kind:
                raise InputError(f"This is a {envelope['kind']}. Give a {kind}.", file=path)
            if envelope["version"] > version:
                raise InputError(
                    f"This {kind} has version {envelope['version']}, and this structsolve "
                    f"reads up to version {version}. Upgrade structsolve.",
                    file=path,
                )
            arrays = {name: stream.get_tensor(name) for name in stream.keys()}  # noqa: SIM118
        if envelope["sha256"] != _checksum(envelope["metadata"], arrays):
            raise InputError(f"The file is damaged: its checksum is wrong. {remedy}", file=path)
        return ModelFile(kind, envelope["version"], json.loads(envelope["metadata"]), arrays)
    except OSError as error:
        raise InputError(f"Cannot be read ({error}). Check its permissions.", file=path) from error
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"The file is damaged, or is not a {kind} from structsolve. {remedy}", file=path
        ) from error


def _checksum(metadata: str, arrays: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256(metadata.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
