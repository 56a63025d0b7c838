"""The design parameters that describe a bridge best, so that a network can be asked about it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from structsolve.model.bridge import Bridge, Glue, Truss
from structsolve.model.bridge_frame import load_shares
from structsolve.model.bridge_outline import midspan_shares
from structsolve.model.bridge_trusses import PANEL_LIMITS, TRUSS_TYPES, Design, named_truss, truss_ends

_JOINT_TOLERANCE = 0.015  # of the span: about what a photo resolves


def nearest_design(bridge: Bridge) -> tuple[Design, str]:
    """Return the design most like a bridge, and how the bridge differs from it, or "" if it does not."""
    assert bridge.width is not None
    matches = (
        (truss_type, panels, alike)
        for truss_type, panels in _candidates(len(bridge.truss.nodes))
        if bridge.height and (alike := _groups_if_alike(bridge, truss_type, panels))
    )
    warren_panels = max(round((len(bridge.strands) + 1) / 4), PANEL_LIMITS[0])
    truss_type, panels, named_groups = next(matches, ("warren", warren_panels, None))
    groups = np.array(named_groups or bridge.groups)
    counts = [bridge.strands[groups == group] for group in ("top", "bottom", "web")]
    top, bottom, web = (round((group if len(group) else bridge.strands).mean()) for group in counts)
    height = max(bridge.height, 0.01 * bridge.span)
    shape = (truss_type, bridge.span, height, panels, bridge.width)
    design = Design(*shape, top, bottom, web, bridge.bracing_strands, bridge.strand)

    truss = bridge.truss
    midspan = midspan_shares(truss.nodes, truss.members, bridge.supports)
    differences = {
        "its shape is none of the named trusses": named_groups is None,
        "the members of a group differ in strands": any(len(set(group)) > 1 for group in counts),
        "it does not rest on its two ends": set(bridge.supports) != set(truss_ends(truss)),
        "the load is not at midspan": np.abs(load_shares(bridge) - midspan).max() > 0.1,
        "its bracing is not the default": bridge.bracing != "diagonal",
        "its glue is not the default": bridge.glue != Glue(),
        "its shear modulus is unusual": not 0.15 <= bridge.strand.poisson_ratio <= 0.5,
    }
    return design, next((difference for difference, holds in differences.items() if holds), "")


def _candidates(joints: int) -> Iterator[tuple[str, int]]:
    """Yield each named truss that has this many joints."""
    for truss_type in TRUSS_TYPES:
        panels = {"warren": (joints - 1) / 2, "spoked-arch": joints - 2.0}.get(truss_type, joints / 2)
        if panels.is_integer() and panels >= PANEL_LIMITS[0]:
            yield truss_type, int(panels)


def _groups_if_alike(bridge: Bridge, truss_type: str, panels: int) -> list[str] | None:
    """Return the group that each of the bridge's members has in a named truss, if it is that truss."""
    named, groups = named_truss(truss_type, bridge.span, bridge.height, panels)
    truss = bridge.truss
    points = truss.nodes - truss.nodes.min(axis=0)
    for view in (points, points * (-1, 1) + (bridge.span, 0)):
        gaps = np.linalg.norm(view[:, None] - named.nodes, axis=2)
        own = _member_keys(truss, gaps.argmin(axis=1))
        group_of = dict(zip(_member_keys(named, np.arange(len(points))), groups, strict=True))
        if gaps.min(axis=1).max() <= _JOINT_TOLERANCE * bridge.span and sorted(own) == sorted(group_of):
            return [group_of[key] for key in own]
    return None


def _member_keys(truss: Truss, numbers: np.ndarray) -> list[tuple[int, ...]]:
    return [tuple(ends) for ends in np.sort(numbers[truss.members], axis=1).tolist()]
