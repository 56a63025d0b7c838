"""A pair of axes on a canvas."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from structsolve.report.colours import FAINT, GREY, INK
from structsolve.report.frame_plots.canvas import Canvas
from structsolve.report.frame_plots.wording import number, round_down


def _ticks(low: float, high: float, most: float, least_step: float) -> np.ndarray:
    step = max(round_down(2.5 * (high - low) / most), least_step)
    return step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)


class Chart:
    """A grid between two corners that holds x from 0 to `length`, and all of `values` with zero."""

    def __init__(self, canvas: Canvas, low: complex, high: complex, length: float, values: Any) -> None:
        self.canvas, self.low, self.high, self.length = canvas, low, high, length
        bottom, top = float(np.min(values, initial=0)), float(np.max(values, initial=0))
        below, above = (22 if bound else 6 for bound in (bottom, top))  # room for a label beyond each peak
        step = (top - bottom) / ((high - low).imag - below - above)
        self.flat = not step
        self.bottom: float = -1.0 if self.flat else bottom - below * step
        self.top: float = 1.0 if self.flat else top + above * step

    def point(self, x: Any, y: Any) -> Any:
        size = self.high - self.low
        height = (np.asarray(y) - self.bottom) / (self.top - self.bottom)
        return self.low + size.real * np.asarray(x) / self.length + 1j * size.imag * height

    def draw_axes(
        self, title: str, x_title: str, *, y_text: Callable[[float], str] = number, least_step: float = 0.0
    ) -> None:
        canvas, size = self.canvas, self.high - self.low
        levels = _ticks(self.bottom, self.top, max(size.imag / 24, 7), least_step)
        levels = np.zeros(1) if self.flat else levels
        canvas.lines(self.point([0, self.length], levels[:, None]), FAINT, 0.7)
        for level in levels:
            canvas.text(self.point(0, level) - 6, y_text(level), GREY, 10, align=1)
        steps = _ticks(0, self.length, size.real / 42, least_step)
        feet = self.point(steps, self.bottom)
        canvas.lines(feet[:, None] - [0, 3j], GREY, 0.7)
        canvas.lines(self.point([0, self.length], self.bottom), GREY, 0.7)
        for foot, step in zip(feet, steps, strict=True):
            canvas.text(foot - 11j, number(step), GREY, 10, align=0.5)
        canvas.text(complex(self.low.real, self.high.imag + 10), title, INK, 11.5, bold=True)
        if x_title:
            canvas.text(self.low + size.real / 2 - 27j, x_title, GREY, 10.5, align=0.5)
        canvas.reserve(self.low - 60 - 36j, self.low + size.real + 20)
        canvas.reserve(self.low - 60, complex(self.low.real - 2, self.high.imag))
        canvas.reserve(complex(self.low.real - 60, self.high.imag + 2), self.high + 20j)

    def curve(self, x: np.ndarray, y: np.ndarray, colour: str) -> None:
        """Draw a curve, shaded down to zero."""
        area = self.point([x[0], *x, x[-1]], [0, *y, 0])
        self.canvas.lines(area, None, fill=colour, opacity=0.13)
        self.canvas.lines(self.point([0, self.length], 0), GREY, 0.8)
        self.canvas.lines(area[1:-1], colour, 1.8)

    def write_peaks(self, x: np.ndarray, y: np.ndarray, colour: str) -> None:
        """Label the greatest value above zero and the least below it."""
        for at, sign in ((y.argmax(), 1), (y.argmin(), -1)):
            if sign * y[at] > 1e-3 * np.abs(y).max():
                place = x[at] if np.ptp(y) > 1e-6 * abs(y[at]) else self.length / 2
                self.canvas.label(
                    complex(self.point(place, y[at])), sign * 1j, number(y[at]), colour, 10.5, gap=4.5
                )
