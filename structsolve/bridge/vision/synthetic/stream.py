"""An endless stream of training pictures. Each render is used a few times, altered each time."""

from collections import defaultdict, deque
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from structsolve.bridge.vision.network import STRIDE, canvas_for
from structsolve.bridge.vision.synthetic.backdrops import room
from structsolve.bridge.vision.synthetic.camera import Scene, Shot, aim
from structsolve.bridge.vision.synthetic.canvas import log_uniform
from structsolve.bridge.vision.synthetic.layouts import random_layout
from structsolve.bridge.vision.synthetic.scenes import Kind, render
from structsolve.bridge.vision.targets import target_maps

_KINDS: dict[Kind, float] = {"photo": 0.62, "solid": 0.07, "drawing": 0.27, "nothing": 0.04}
_ROOM_SIZE = (1024, 640)
_USES_OF_A_RENDER = 2


class Stream:
    """Keeps the latest renders of each shape, and the rooms behind them.

    Args:
        zoom: The pictures' size as a multiple of the first network's input.
    """

    def __init__(self, zoom: float = 1.0) -> None:
        self._zoom = zoom
        self._scenes: dict[tuple[int, ...], deque[Scene]] = defaultdict(lambda: deque(maxlen=600))
        self._rooms: deque[np.ndarray] = deque(maxlen=150)
        self._grain = np.random.default_rng(0).standard_normal((768, 1152, 3), np.float32)

    def batch(self, rng: Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return pictures (count, h, w, 3) of one shape and their target maps."""
        for _ in range(-(-count // _USES_OF_A_RENDER) if self._scenes else 25 * count):
            scene = self._render(rng)
            kept = self._scenes[scene.image.shape]
            kept.append(scene)
        scenes = [self._altered(rng, kept[index]) for index in rng.integers(len(kept), size=count)]
        pairs = [(scene.image, target_maps(scene)) for scene in scenes]
        for scene, (image, maps) in zip(scenes, pairs, strict=True):
            if rng.random() < 0.4 and len(scene.joints):
                _add_margin(rng, image, maps, scene.joints)
        return np.stack([image for image, _ in pairs]), np.stack([maps for _, maps in pairs])

    def scene(self, rng: Generator) -> Scene:
        """Return a new picture."""
        return self._altered(rng, self._render(rng))

    def _render(self, rng: Generator) -> Scene:
        kind = list(_KINDS)[rng.choice(len(_KINDS), p=list(_KINDS.values()))]
        layout = random_layout(rng)
        fill = [rng.uniform(0.74, 0.97), rng.uniform(0.4, 0.75), rng.uniform(1, 1.35)][
            rng.choice(3, p=[0.82, 0.13, 0.05])
        ]
        shot = Shot((100, 100), fill, distance=50, cropped=True)
        if kind != "drawing":
            wide = rng.choice([1, 2.2], p=[0.7, 0.3])
            yaw, pitch = np.clip(rng.normal([0, 7 * wide], [11 * wide, 7 * wide]), [-50, -12], [50, 42])
            distance = log_uniform(rng, 0.75, 2.8 if kind == "photo" else 12)
            shot = replace(shot, yaw=yaw, pitch=pitch, roll=rng.normal(0, 2 * wide), distance=distance)
        elif rng.random() < 0.25:
            yaw, pitch, roll = rng.normal(0, [7, 9, 2])
            shot = replace(shot, yaw=yaw, pitch=pitch, roll=roll, distance=1.5)
        extent = np.ptp(aim(rng, shot, layout.points).project(layout.points), axis=0)
        size = canvas_for(extent[1] / extent[0] * rng.uniform(1, 1.25))
        backdrop = self._backdrop(rng, size) if kind in ("photo", "nothing") else None
        size = round(size[0] * self._zoom), round(size[1] * self._zoom)
        if backdrop is not None:
            backdrop = cv2.resize(backdrop, (2 * size[0], 2 * size[1]))
        return render(rng, kind, layout, replace(shot, size=size), backdrop)

    def _backdrop(self, rng: Generator, size: tuple[int, int]) -> np.ndarray:
        if not self._rooms or rng.random() < 0.2:
            self._rooms.append(
                room(rng, _ROOM_SIZE, int(rng.choice([rng.integers(8), *rng.integers(10, 80, 3)])))
            )
        x, y = rng.integers(np.array(_ROOM_SIZE) - np.multiply(size, 2))
        part = self._rooms[rng.integers(len(self._rooms))][y : y + 2 * size[1], x : x + 2 * size[0]]
        return cv2.convertScaleAbs(part, alpha=rng.uniform(0.6, 1.1), beta=rng.uniform(0, 50))

    def _altered(self, rng: Generator, scene: Scene) -> Scene:
        """Return the scene mirrored or not, with a camera's flaws."""
        image = scene.image
        height, width = image.shape[:2]
        if rng.random() < 0.5:
            image = cv2.flip(image, 1)
            joints, twins = ([width - 1, 0] + points * [-1, 1] for points in (scene.joints, scene.twins))
            scene = replace(scene, joints=joints, twins=twins)
        if rng.random() < 0.35:
            image = cv2.GaussianBlur(image, (5, 5), log_uniform(rng, 0.35, 1.3))
        elif rng.random() < 0.2:
            image = cv2.addWeighted(image, 1.6, cv2.blur(image, (3, 3)), -0.6, 0)
        saturation = 0.0 if rng.random() < 0.05 else rng.uniform(0.6, 1.3)
        mixing = (saturation * np.eye(3) + (1 - saturation) / 3) * rng.normal(1, 0.05, (3, 1))
        image = cv2.transform(image, rng.permutation(mixing) if rng.random() < 0.15 else mixing)
        image = cv2.LUT(image, (255 * np.linspace(0, 1, 256) ** log_uniform(rng, 0.7, 1.5)).astype(np.uint8))
        if rng.random() < 0.4:
            x, y = rng.integers(256, size=2)
            image = cv2.addWeighted(
                image, 1, self._grain[y : y + height, x : x + width], rng.uniform(0, 6), 0, dtype=cv2.CV_8U
            )
        if rng.random() < 0.2:
            coded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])[1]
            image = np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR))
        return replace(scene, image=image)


def _add_margin(rng: Generator, image: np.ndarray, maps: np.ndarray, joints: np.ndarray) -> None:
    """Blank some sides, as where a view reaches past the edge of a user's picture."""
    colour = np.median(image[::8, ::8], axis=(0, 1))
    room_left = np.concatenate([joints.min(0), image.shape[1::-1] - joints.max(0)])
    cut = room_left * rng.uniform(0.2, 1, 4) + (rng.random(4) < 0.04) * rng.uniform(0, 50)
    left, top, right, bottom = np.maximum(cut * (rng.random(4) < 0.6), 0).astype(int)
    for view, step, value in ((image, 1, colour), (maps.transpose(1, 2, 0), STRIDE, 0)):
        rows, columns = view.shape[:2]
        view[: top // step] = view[rows - bottom // step :] = value
        view[:, : left // step] = view[:, columns - right // step :] = value
