"""Lines, shapes and text, drawn straight onto Matplotlib's Agg renderer.

Figures and axes take several times longer to import and to lay out than a frame takes to draw. Points are
complex numbers, x + iy with y up, in units of which a line of text is about 12 high.
"""

from __future__ import annotations

import io
from functools import cache, lru_cache
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image, ImageDraw, ImageFont

from structsolve.report.colours import GREY, INK, WHITE

MARGIN = 18.0

_PIXELS = 1.5  # to a unit
_POINTS_AT_ONCE = 4000  # Agg refuses a path that crosses too many pixels
_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 25))
_TINT = 215  # a shading is lighter than this, and a line darker
_HIDING = np.interp(np.arange(256), [0, _TINT, 255], [1500, 15, 0])  # the cost of covering each lightness
_TURNS = np.exp(1j * np.radians([0, 40, -40, 80, -80, 130, -130, 180]))


@cache
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    file = f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf"
    return ImageFont.truetype(file, size * _PIXELS)


@lru_cache(2000)
def _lettering(text: str, size: float, bold: bool) -> np.ndarray:
    """Return how much of each pixel a line of text covers. Its baseline is one size below the top."""
    text, font = "".join(mark if mark.isprintable() else " " for mark in text[:300]), _font(size, bold)
    image = Image.new("L", (int(font.getlength(text)) + 2, round(1.3 * font.size)))
    ImageDraw.Draw(image).text((0, round(font.size)), text, 255, font, anchor="ls")
    return np.asarray(image)


def _width(text: str, size: float, bold: bool) -> float:
    return _lettering(text, size, bold).shape[1] / _PIXELS


def _rgb(colour: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


class Label(NamedTuple):
    """The leading arguments of `Canvas.label`."""

    at: complex
    away: complex
    text: str
    colour: str


class Canvas:
    """A white picture that remembers where its text is, so that no label covers another."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._renderer = RendererAgg(round(width * _PIXELS), round(height * _PIXELS), 72 * _PIXELS)
        self._transform = Affine2D().scale(_PIXELS)
        self._pixels = np.asarray(self._renderer.buffer_rgba())
        self._pixels.fill(255)
        self._taken = np.zeros(self._pixels.shape[:2], bool)
        self.reserve(0j, complex(width, 17))

    def lines(
        self,
        points: Any,
        colour: str | None = INK,
        width: float = 1.2,
        *,
        starts: np.ndarray | None = None,
        fill: str | None = None,
        opacity: float = 1.0,
        dashed: bool = False,
    ) -> None:
        """Draw a line through each row of points, or through a flat run that breaks at each of `starts`."""
        points = np.atleast_1d(np.asarray(points, complex))
        if not points.size:
            return
        if starts is None:
            starts = np.arange(points.size) % points.shape[-1] == 0
        vertices = np.ascontiguousarray(points).reshape(-1, 1).view(float)
        codes = np.where(starts, Path.MOVETO, Path.LINETO)
        pen = self._renderer.new_gc()
        pen.set_foreground(colour or WHITE)
        pen.set_linewidth(width if colour else 0)
        pen.set_capstyle("butt" if dashed else "round")
        pen.set_snap(False)
        if dashed:
            pen.set_dashes(0, [5, 3.5])
        face = None if fill is None else (*_rgb(fill) / 255, opacity)
        opening = np.flatnonzero(starts)
        cuts = opening[np.diff(opening // _POINTS_AT_ONCE, prepend=-1) > 0].tolist()
        for first, last in zip(cuts, [*cuts[1:], len(codes)], strict=True):
            path = Path(vertices[first:last], codes[first:last])
            self._renderer.draw_path(pen, path, self._transform, face)

    def dots(self, centres: Any, radius: float, colour: str = INK, fill: str | None = WHITE) -> None:
        rings = np.reshape(centres, (-1, 1)) + radius * _CIRCLE
        self.lines(rings, colour, min(1.2, radius / 2), fill=fill)

    def arrows(self, tails: Any, tips: Any, colour: str, width: float = 1.1, head: float = 7.0) -> None:
        """Draw arrows. One too short for its head is left out."""
        tails, tips = np.ravel(tails), np.ravel(tips)
        long = np.abs(tips - tails) > 0.75 * head
        tails, tips = tails[long], tips[long]
        back = head * np.sign(tails - tips)
        self.lines(np.column_stack([tails, tips + 0.75 * back]), colour, width)
        self.lines(tips[:, None] + back[:, None] * [0, 1 + 0.36j, 1 - 0.36j], None, fill=colour)

    def text(
        self,
        at: complex,
        text: str,
        colour: str = INK,
        size: float = 12,
        *,
        align: float = 0,
        bold: bool = False,
    ) -> None:
        """Write text whose middle is level with `at`. `align` runs from 0, its left end, to 1."""
        cover = _lettering(text, size, bold)
        left = max(0, round(at.real * _PIXELS - align * cover.shape[1]))
        top = max(0, round((self.height - at.imag - 0.64 * size) * _PIXELS))
        behind = self._pixels[top : top + cover.shape[0], left : left + cover.shape[1], :3]
        rows, columns = np.nonzero(cover[: behind.shape[0], : behind.shape[1]])
        share = cover[rows, columns, None] / 255
        behind[rows, columns] = behind[rows, columns] * (1 - share) + _rgb(colour) * share + 0.5

    def heading(self, title: str, *notes: str) -> None:
        """Write a title and lines of notes at the top, and keep labels off them."""
        notes = tuple(filter(None, notes))
        rows = [(title, INK, 15.0, 22), *((note, GREY, 11.0, 42 + 16 * n) for n, note in enumerate(notes))]
        for text, colour, size, drop in rows:
            room, bold = self.width - 2 * MARGIN, colour == INK
            while (width := _width(text, size, bold)) > room:
                text = text[: int(min(len(text), 300) * room / width) - 2] + "…"
            self.text(complex(MARGIN, self.height - drop), text, colour, size, bold=bold)
        self.reserve(1j * (self.height - rows[-1][3] - 9), complex(self.width, self.height))

    def footnote(self, text: str) -> None:
        """Write a line at the bottom, where no label goes."""
        if text:
            self.text(complex(MARGIN, 10), text, GREY, 10)

    def _box(self, low: complex, high: complex) -> tuple[slice, slice]:
        top, bottom, left, right = (
            max(0, round(edge * _PIXELS))
            for edge in (self.height - high.imag, self.height - low.imag, low.real, high.real)
        )
        return slice(top, bottom), slice(left, right)

    def reserve(self, low: complex, high: complex) -> None:
        """Keep labels out of the box between two corners."""
        self._taken[self._box(low, high)] = True

    def label(
        self,
        at: complex,
        away: complex,
        text: str,
        colour: str = INK,
        size: float = 11.5,
        *,
        bold: bool = False,
        gap: float = 3.0,
        keep_to: complex = 0,
    ) -> bool:
        """Write text beside a point, where it hides least and nearest to the unit direction `away`.

        Args:
            keep_to: A unit direction. The text never goes to the other side of the point.

        Returns:
            Whether there was room.
        """
        half = complex(_width(text, size, bold) / 2 + 2.5, size / 2 + 1.5)
        best: tuple[float, complex, complex] | None = None
        for further in (0, 14, 28):
            for rank, direction in enumerate((away * _TURNS).tolist()):
                penalty = 1.5 * rank + 1.2 * further
                if best and best[0] <= penalty:
                    break
                side = direction / max(abs(direction.real), abs(direction.imag))
                foot = at + direction * (gap + further)
                centre = foot + complex(side.real * half.real, side.imag * half.imag)
                low, high = centre - half, centre + half
                box = self._box(low, high)
                inside = min(low.real, low.imag, self.width - high.real, self.height - high.imag) > 2
                if inside and ((centre - at) * keep_to.conjugate()).real >= 0 and not self._taken[box].any():
                    cost = penalty + _HIDING[self._pixels[box][..., 1]].mean()
                    if not best or cost < best[0]:
                        best = (cost, centre, foot)
        if not best:
            return False
        _, centre, foot = best
        if abs(foot - at) > gap + 1:
            self.lines([at, foot], colour, 0.6)
        box = self._box(centre - half, centre + half)
        self._taken[box] = True
        self._pixels[box] = np.maximum(self._pixels[box], _TINT)  # pales the lines behind, and keeps tints
        self.text(centre, text, colour, size, align=0.5, bold=bold)
        return True

    def png(self) -> bytes:
        """Return the picture as a PNG file, without the blank space below it."""
        used = np.flatnonzero(self._pixels.reshape(len(self._pixels), -1).min(axis=1) < 255)
        kept, buffer = self._pixels[: used[-1] + round(MARGIN * _PIXELS)], io.BytesIO()
        Image.fromarray(kept).convert("RGB").save(buffer, "png", compress_level=2)
        return buffer.getvalue()
