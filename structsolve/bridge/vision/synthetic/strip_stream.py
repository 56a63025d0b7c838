"""An endless stream of strips along members, and along pairs of joints that no member links."""

import cv2
import numpy as np
from numpy.random import Generator

from structsolve.bridge.vision.geometry import member_axes
from structsolve.bridge.vision.strips import SIDE, TRUSS_WIDTH, cut_strips, normals
from structsolve.bridge.vision.synthetic.camera import Scene
from structsolve.bridge.vision.synthetic.canvas import log_uniform
from structsolve.bridge.vision.synthetic.stream import Stream

_KEPT = 20_000
_ZOOM = 1.75


class StripStream:
    """Keeps the latest strips, so that a batch mixes many pictures."""

    def __init__(self) -> None:
        self._pictures = Stream(_ZOOM)
        self._strips = np.zeros((_KEPT, SIDE, SIDE, 3), np.uint8)
        self._targets = np.zeros((_KEPT, 3), np.float32)
        self._made = 0

    def batch(self, rng: Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return strips (count, SIDE, SIDE, 3), and for each whether it holds a member and its offsets."""
        wanted = max(self._made + count // 2, 10 * count)
        while self._made < wanted:
            scene = self._pictures.scene(rng)
            if len(scene.joints):
                strips, targets = _examples(rng, scene)
                places = (self._made + np.arange(len(strips))) % _KEPT
                self._strips[places], self._targets[places] = strips, targets
                self._made += len(strips)
        chosen = rng.integers(min(self._made, _KEPT), size=count)
        strips, targets = self._strips[chosen], self._targets[chosen]
        mirrored, reversed_ = rng.random((2, count)) < 0.5
        strips[mirrored], targets[mirrored] = strips[mirrored, :, ::-1], targets[mirrored] * [1, -1, -1]
        strips[reversed_], targets[reversed_] = strips[reversed_, ::-1], targets[reversed_][:, [0, 2, 1]]
        return strips, targets


def _examples(rng: Generator, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """Return strips between the scene's joints, misplaced as the first network might, and their targets."""
    scale = TRUSS_WIDTH / np.ptp(scene.joints[:, 0]) * rng.uniform(0.9, 1.1)
    image = cv2.resize(scene.image, None, fx=scale, fy=scale)
    joints = (scene.joints + 0.5) * scale - 0.5
    members = scene.members[rng.integers(len(scene.members), size=22)]
    pairs = np.vstack([members, _unlinked(rng, joints, scene.members, 12)])
    true = joints[pairs]
    bars = true + rng.standard_t(5, true.shape).clip(-4, 4) * log_uniform(rng, 1, 3.5)
    offsets = ((true - bars) * normals(bars)[:, None]).sum(2)
    targets = np.column_stack([np.arange(len(pairs)) < len(members), offsets])
    inside = ((true > 0) & (true < image.shape[1::-1])).all((1, 2))
    return cut_strips(image, bars[inside]), targets[inside]


def _unlinked(rng: Generator, joints: np.ndarray, members: np.ndarray, count: int) -> np.ndarray:
    """Return pairs of joints with no member and no other joint between them, mostly close ones."""
    linked = np.eye(len(joints), dtype=bool)
    linked[members[:, 0], members[:, 1]] = linked[members[:, 1], members[:, 0]] = True
    pairs = np.argwhere(np.triu(~linked))
    share, across = member_axes(joints, pairs, joints)
    pairs = pairs[~((abs(share - 0.5) < 0.49) & (abs(across) < 7)).any(1)]
    lengths = np.linalg.norm(joints[pairs[:, 0]] - joints[pairs[:, 1]], axis=1)
    return pairs[np.argsort(lengths * rng.lognormal(0, 0.35, len(pairs)))[:count]]
