"""From a picture to a straightened truss, by the network or by the paper's corner pipeline."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from structsolve.bridge.vision.closeup import Closeup
from structsolve.bridge.vision.corners import corner_truss
from structsolve.bridge.vision.evidence import gather
from structsolve.bridge.vision.geometry import largest_part, mechanisms
from structsolve.bridge.vision.marker import find_marker, span_from_marker
from structsolve.bridge.vision.selection import select_truss
from structsolve.bridge.vision.straighten import straighten, to_unit_span
from structsolve.bridge.vision.verdict import NO_TRUSS, judge
from structsolve.bridge.vision.weights import load_networks
from structsolve.model.errors import listing
from structsolve.model.truss_picture import DOUBTFUL, Picture, TrussReading, transformed

_SKEWED_MARKER = (
    "The marker is not in the plane of the near truss, so it gives no scale. Stand it upright, flush with "
    "that truss."
)
_NOT_A_TRUSS = (
    "The corners and their nearest neighbours do not form a stable truss. Use --method network, or correct "
    "the draft bridge.yaml."
)


def read_by_network(picture: Picture, model: Path | None = None) -> TrussReading:
    """Return the near truss as the bundled network, or the one in a model file, reads it."""
    networks = load_networks(model)
    evidence = gather(networks.maps, picture.pixels)
    closeup = Closeup(networks.strips, picture.pixels, evidence.width)
    graph = select_truss(evidence, closeup.member_logits)
    verdict = judge(graph, evidence, picture.pixels.shape[1::-1])
    homography = _square_on(picture, graph.joints)
    points = transformed(homography, graph.joints)
    if verdict.refusal != NO_TRUSS:
        joints, covariance = closeup.refined(graph.joints, graph.members)
        graph = replace(graph, joints=joints)
        points, homography = straighten(graph, covariance, picture)
    reading = _reading(picture, graph.joints, graph.members, graph.support, points, homography)
    doubtful = [
        f"{reading.names[i]}-{reading.names[j]}"
        for i, j in reading.members[reading.member_confidence < DOUBTFUL]
    ]
    warnings = (
        f"The picture shows these members only faintly; check them on the overlay: {listing(doubtful)}.",
    )
    return replace(
        reading,
        confidence=verdict.confidence,
        refusal=verdict.refusal,
        warnings=reading.warnings + warnings * bool(doubtful),
    )


def read_by_corners(picture: Picture) -> TrussReading:
    """Return what the paper's pipeline finds. It is accepted only if it is one stable truss."""
    found = corner_truss(picture.pixels)
    joints, members = found.joints, found.members
    stable = (
        len(members) > 0 and largest_part(len(joints), members).all() and mechanisms(joints, members) == 0
    )
    homography = _square_on(picture, joints)
    reading = _reading(
        picture, joints, members, np.ones(len(members)), transformed(homography, joints), homography
    )
    refusal = None if stable else _NOT_A_TRUSS
    return replace(reading, method="corners", confidence=float(stable), refusal=refusal, steps=found.steps)


def _square_on(picture: Picture, joints: np.ndarray) -> np.ndarray:
    """Return the homography of a picture taken square-on; with no joints, the picture's width is the span."""
    height, width = picture.pixels.shape[:2]
    wide = len(joints) > 1 and np.ptp(joints[:, 0]) > 1
    ends = joints if wide else np.array([(0.0, height), (width, height)])
    return to_unit_span(ends * [1, -1]) @ np.diag([1, -1, 1])


def _reading(
    picture: Picture,
    joints: np.ndarray,
    members: np.ndarray,
    support: np.ndarray,
    points: np.ndarray,
    homography: np.ndarray,
) -> TrussReading:
    """Number the truss from left to right, put it in the file's pixels, and take the scale from a marker."""
    order = np.lexsort((points[:, 1], points[:, 0].round(2)))
    members = np.sort(np.argsort(order)[members], axis=1)
    by_joint = np.lexsort(members.T[::-1])
    marker = find_marker(picture.pixels) if len(members) else None
    span = None if marker is None else span_from_marker(marker, homography)
    return TrussReading(
        picture=picture.pixels,
        size=picture.size,
        joints=transformed(picture.to_file, joints[order]),
        members=members[by_joint],
        points=points[order],
        homography=homography @ np.linalg.inv(picture.to_file),
        member_confidence=support[by_joint],
        confidence=0.0,
        span=span,
        warnings=(_SKEWED_MARKER,) * (marker is not None and span is None),
    )
