"""Use the second network: check possible members, and move joints to where the members' axes meet."""

import cv2
import numpy as np
import torch

from structsolve.bridge.vision import strips
from structsolve.bridge.vision.strips import StripNetwork, cut_strips, normals

_FIRST_ERROR = 2.2  # strip pixels: the standard deviation of a joint as the first network places it
_ERROR_RATIO = 1.6  # a reading's standard deviation over the mean error that the network states


class Closeup:
    """An RGB picture at the scale of the strips, for a truss that is `width` pixels wide."""

    def __init__(self, network: StripNetwork, pixels: np.ndarray, width: float) -> None:
        self._network = network
        self._scale = min(strips.TRUSS_WIDTH / width, 4000 / max(pixels.shape))
        method = cv2.INTER_AREA if self._scale < 1 else cv2.INTER_CUBIC
        self._image = cv2.resize(pixels, None, fx=self._scale, fy=self._scale, interpolation=method)

    def member_logits(self, bars: np.ndarray) -> np.ndarray:
        """Return the log odds (m,) that a member runs along each bar (m, 2, 2)."""
        return self._inspect(bars)[:, strips.IS_MEMBER]

    def refined(self, joints: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the joints (n, 2) that best fit their members' axes, and their covariances (n, 2, 2)."""
        best = joints
        for _ in range(2):
            bars = best[members]
            rows, across = self._inspect(bars), normals(bars)
            seen = 1 / (1 + np.exp(-rows[:, strips.IS_MEMBER, None]))
            weights = seen * (self._scale / _ERROR_RATIO / np.exp(rows[:, strips.LOG_ERRORS])) ** 2
            shifts = rows[:, strips.OFFSETS] / self._scale + ((bars - joints[members]) * across[:, None]).sum(
                2
            )
            precision = np.tile(np.eye(2) * (self._scale / _FIRST_ERROR) ** 2, (len(joints), 1, 1))
            pull = np.zeros_like(joints)
            np.add.at(precision, members, np.einsum("me,mi,mj->meij", weights, across, across))
            np.add.at(pull, members, (weights * shifts)[..., None] * across[:, None])
            covariance = np.linalg.inv(precision)
            best = joints + np.einsum("nij,nj->ni", covariance, pull)
        return best, covariance

    def _inspect(self, bars: np.ndarray) -> np.ndarray:
        """Return the network's rows for bars in the picture's pixels, averaged over both directions."""
        scaled = (bars + 0.5) * self._scale - 0.5
        with torch.inference_mode():
            forth, back = (
                self._network(torch.from_numpy(cut_strips(self._image, ends))).numpy()
                for ends in (scaled, scaled[:, ::-1])
            )
        return (forth + back[:, [0, 2, 1, 4, 3]] * [1, -1, -1, 1, 1]) / 2
