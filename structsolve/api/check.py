"""Validating a structure file of any kind, without solving it."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any

from structsolve.inputs.document import load_document
from structsolve.inputs.item import Item
from structsolve.model.report import Report

_KEYS = {"building": ("storeys", "grid"), "bridge": ("strands", "truss", "width", "load_at")}


def file_kind(root: Item) -> str:
    """Return "frame", "building" or "bridge"."""
    return next(
        (kind for kind, keys in _KEYS.items() if any(root.get(key) is not None for key in keys)), "frame"
    )


def file_schema(kind: str) -> dict[str, Any]:
    """Return the JSON Schema of one kind of file."""
    return getattr(import_module(f"structsolve.inputs.{kind}_schema"), f"{kind.upper()}_SCHEMA")


def check_file(path: Path, *, plots: bool) -> Report:
    """Return what a file describes, with a picture of it."""
    root = load_document(path)
    kind = file_kind(root)
    if kind == "building":
        from structsolve.api.building import check_building

        return check_building(path, plots=plots)
    if kind == "bridge":
        from structsolve.api.bridge import check_bridge

        return check_bridge(path, plots=plots)
    return _check_frame(root, plots)


def _check_frame(root: Item, plots: bool) -> Report:
    from structsolve.frame.slips import likely_slips
    from structsolve.inputs.frame_file import read_frame
    from structsolve.inputs.measurements import read_unknowns
    from structsolve.mechanics.plane.mechanism import refuse_mechanism

    structure = read_frame(root)
    if root.get("identify") is not None:
        read_unknowns(root)
    refuse_mechanism(structure)
    counts = {
        "nodes": len(structure.nodes.names),
        "members": len(structure.members.names),
        "supports": len(structure.supports.nodes),
        "cases": len(structure.loads.cases),
        "combinations": len(structure.loads.combinations),
    }
    warnings, files = likely_slips(structure), {}
    if plots:
        from structsolve.report.frame_plots import input_pictures

        files = input_pictures(structure)
    listed = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    display = [
        f"{structure.title or 'The frame'} is valid and no mechanism: {listed}.",
        *(f"Warning: {w}" for w in warnings),
    ]
    return Report({"method": "check", "kind": "frame", **counts, "warnings": warnings}, files, display)
