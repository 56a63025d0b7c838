"""The tables and the editable bridge file for a truss read from a picture."""

import json
from typing import Any

import numpy as np

from structsolve.model.bridge import Bridge, Truss
from structsolve.model.truss_picture import TrussReading
from structsolve.report.bridge_file import bridge_yaml
from structsolve.report.csv_table import csv_bytes, heading


def reading_files(reading: TrussReading, plots: bool = True) -> dict[str, bytes]:
    """Return truss.json, bridge.yaml, joints.csv and members.csv, and the pictures if plots are wanted."""
    truss = Truss.from_points(reading.points, reading.members, reading.names)
    bridge = Bridge.from_side_view(truss, supports=reading.supports, span=reading.span)
    comment = "Read from a picture. Compare it with overlay.png, and fill in what is unknown."
    if reading.refusal:
        comment = f"A draft, to be corrected before use.\n{reading.refusal}"
    unit, scale = ("mm", reading.span * 1e3) if reading.span else ("span", 1.0)
    graph = {"joints": reading.joints.round(2).tolist(), "members": reading.members.tolist()}
    joints: dict[str, Any] = {
        "joint": reading.names,
        heading("x", unit): scale * reading.points[:, 0],
        heading("y", unit): scale * reading.points[:, 1],
        heading("column", "px"): reading.joints[:, 0],
        heading("row", "px"): reading.joints[:, 1],
    }
    members: dict[str, Any] = {
        "member": truss.member_names,
        "group": bridge.groups,
        heading("length", unit): scale * truss.lengths,
        heading("angle", "deg"): np.degrees(truss.angles),
        "confidence": reading.member_confidence,
    }
    files = {
        "truss.json": (json.dumps(graph) + "\n").encode(),
        "bridge.yaml": bridge_yaml(bridge, comment=comment).encode(),
        "joints.csv": csv_bytes(joints),
        "members.csv": csv_bytes(members),
    }
    if plots:
        from structsolve.report.photo_overlay import overlay_png, steps_png

        files["overlay.png"] = overlay_png(reading)
        if reading.steps:
            files["steps.png"] = steps_png(reading)
    return files
