"""Listing and copying the bundled examples."""

from pathlib import Path

from structsolve.api.check import file_kind
from structsolve.inputs.document import load_document
from structsolve.inputs.examples import example, examples
from structsolve.inputs.files import YAML_SUFFIXES
from structsolve.model.errors import InputError
from structsolve.report.folder import write_atomically

_COMMANDS = {"frame": "frame", "building": "seismic simulate", "bridge": "bridge predict"}
_OTHERS = {
    "bridge_designs": ("bridge predict", "Design parameters, one bridge a row"),
    "bridge_photo": ("bridge predict", "A rendered picture of a bridge"),
    "bridge_tests": ("bridge train --data", "Simulated load tests"),
    "damaged_beam_readings": ("identify", "Simulated readings for damaged_beam"),
    "sample_pulse": ("seismic record", "A simulated ground motion with a pulse"),
    "sample_record": ("seismic record", "A simulated ground motion"),
    "sample_suite": ("seismic simulate", "A suite of the two sample records"),
}


def example_rows() -> list[tuple[str, str, str]]:
    """Return each example's name, the command that takes it and its title."""
    rows = []
    for path in examples():
        if path.suffix in YAML_SUFFIXES:
            root = load_document(path)
            rows.append((path.stem, _COMMANDS[file_kind(root)], root.value["title"].text()))
        else:
            rows.append((path.stem, *_OTHERS[path.stem]))
    return sorted(rows, key=lambda row: row[1])


def copy_example(name: str, folder: Path) -> list[Path]:
    """Copy an example, and the examples that it names, into a folder. No different file is overwritten."""
    source = example(name)
    text = source.read_bytes()
    sources = [source, *(other for other in examples() if other != source and other.name.encode() in text)]
    copies = {folder / path.name: path.read_bytes() for path in sources}
    for target, data in copies.items():
        if target.exists() and target.read_bytes() != data:
            raise InputError(
                "This file exists and differs from the example. Move it, or use --out.", file=target
            )
    folder.mkdir(parents=True, exist_ok=True)
    for target, data in copies.items():
        write_atomically(target, data)
    return list(copies)
