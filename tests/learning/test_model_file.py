import subprocess
import sys

import numpy as np
import pytest

from structsolve.learning.model_file import ModelFile, read_model_file
from structsolve.model.errors import InputError

MODEL = ModelFile("toy model", 2, {"span": [1, 2.5]}, {"w": np.arange(6.0).reshape(2, 3).T})


@pytest.fixture
def path(tmp_path):
    MODEL.save(tmp_path / "toy.safetensors")
    return tmp_path / "toy.safetensors"


def test_round_trip(path):
    read = read_model_file(path, "toy model", 2)
    assert read.metadata == MODEL.metadata
    assert np.array_equal(read.arrays["w"], MODEL.arrays["w"])
    assert list(path.parent.iterdir()) == [path]


def test_reading_imports_no_torch(path):
    code = (
        "import sys, pathlib; from structsolve.learning.model_file import read_model_file;"
        "read_model_file(pathlib.Path(sys.argv[1]), 'toy model', 2); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path]).strip() == b"False"


def test_later_version_other_kind_and_missing_file_are_refused(path):
    with pytest.raises(InputError, match="Upgrade"):
        read_model_file(path, "toy model", 1)
    with pytest.raises(InputError, match="This is a toy model"):
        read_model_file(path, "bridge model", 2)
    with pytest.raises(InputError, match="no such file"):
        read_model_file(path.parent, "toy model", 2)


def test_damage_is_refused_or_changes_nothing(path):
    whole = path.read_bytes()
    random = np.random.default_rng(0)
    refused = 0
    for position in range(len(whole)):
        flipped = bytearray(whole)
        flipped[position] ^= 1 << random.integers(8)
        for damaged in (whole[:position], flipped):
            path.write_bytes(damaged)
            try:
                read = read_model_file(path, "toy model", 2)
            except InputError:
                refused += 1
            else:
                assert read.metadata == MODEL.metadata
                assert np.array_equal(read.arrays["w"], MODEL.arrays["w"])
    assert refused > 1.95 * len(whole)
