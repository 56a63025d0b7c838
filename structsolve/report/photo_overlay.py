"""Pictures of a reading: the truss over the photo, and the corner pipeline step by step.

They are drawn straight on pixels, since matplotlib takes longer over the labels than the reading itself.
"""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from structsolve.model.bridge import Truss
from structsolve.model.truss_picture import DOUBTFUL, TrussReading

_WIDTH, _TALLEST, _HEADING, _MARGIN = 1200, 960, 36, 36
_PANEL = 420
_BLACK, _WHITE, _BLUE = (0, 0, 0), (255, 255, 255), (24, 95, 165)
_SURE, _FAINT = (0, 229, 255), (255, 145, 0)
_SHIFT = 4  # OpenCV draws with so many fractional bits


def overlay_png(reading: TrussReading) -> bytes:
    """Return the picture with the truss on it, above the straightened truss with its lengths and angles."""
    photo, joints = _on_picture(reading, (_WIDTH, _TALLEST))
    for name, joint in zip(reading.names, joints, strict=True):
        _tag(photo, name, joint + np.array([12, -14]), 14)
    title = f"{len(reading.joints)} joints, {len(reading.members)} members"
    if (reading.member_confidence < DOUBTFUL).any():
        title += "; the orange ones show only faintly"
    if reading.refusal:
        title = f"Draft: {reading.refusal.split('. ')[0]}"
    panels = [_titled(photo, title, _WIDTH, "firebrick" if reading.refusal else "black")]
    if len(reading.members):
        unit = "mm" if reading.span else "% of the span"
        title = f"Straightened: lengths in {unit}, angles to the horizontal"
        panels.append(_titled(_straightened(reading), title, _WIDTH))
    return _png([[panel] for panel in panels])


def steps_png(reading: TrussReading) -> bytes:
    """Return the corner pipeline's steps, ending with the members' angles, as in the paper's figure 1."""
    steps = {
        title: ImageOps.contain(Image.fromarray(image), (_PANEL, _PANEL))
        for title, image in reading.steps.items()
    }
    last, joints = _on_picture(reading, (_PANEL, _PANEL))
    angles = np.degrees(Truss.from_points(reading.points, reading.members, reading.names).angles)
    for middle, angle in zip(joints[reading.members].mean(1), angles, strict=True):
        _tag(last, f"{angle:.0f}°", middle, 9)
    steps["Neighbours and angles"] = last
    panels = [
        _titled(image, f"({letter}) {title}", _PANEL + 10)
        for letter, (title, image) in zip("abcdefg", steps.items(), strict=True)
    ]
    return _png([panels[:4], panels[4:]])


def _on_picture(reading: TrussReading, box: tuple[int, int]) -> tuple[Image.Image, np.ndarray]:
    """Return the picture fitted to a box with the truss drawn on it, and where the joints are in it."""
    fitted = ImageOps.contain(Image.fromarray(reading.picture), box, Image.Resampling.HAMMING)
    joints = (reading.joints + 0.5) * fitted.size / reading.size - 0.5
    pixels, faint = np.array(fitted), reading.member_confidence < DOUBTFUL
    bars = joints[reading.members]
    for chosen, colour, width in ((bars, _BLACK, 4), (bars[~faint], _SURE, 2), (bars[faint], _FAINT, 2)):
        _lines(pixels, chosen, colour, width)
    _dots(pixels, joints, 4, _BLACK)
    return Image.fromarray(pixels), joints


def _straightened(reading: TrussReading) -> Image.Image:
    truss = Truss.from_points(reading.points, reading.members, reading.names)
    low, extent = truss.nodes.min(0), np.maximum(np.ptp(truss.nodes, axis=0), 1e-6)
    scale = min((_WIDTH - 2 * _MARGIN) / extent[0], 600 / extent[1])
    size = np.ceil(scale * extent).astype(int) + 2 * _MARGIN - 1
    joints = (truss.nodes - low) * [scale, -scale] + [_MARGIN, size[1] - _MARGIN]
    pixels = np.full((size[1], size[0], 3), 255, np.uint8)
    bars, faint = joints[truss.members], reading.member_confidence < DOUBTFUL
    letters = 14 if len(bars) < 35 else 10
    _lines(pixels, bars[~faint], _BLUE, 2)
    _lines(pixels, bars[faint], _FAINT, 2)
    _dots(pixels, joints, letters - 2, _BLUE)
    image = Image.fromarray(pixels)
    for (start, end), share, angle in zip(bars, truss.lengths, np.degrees(truss.angles), strict=True):
        label = f"{share * reading.span * 1e3:.0f}" if reading.span else f"{share * 100:.1f}"
        label += f", {angle:.0f}°" if 0.5 < angle < 89.5 else ""
        turn = (np.degrees(np.arctan2(start[1] - end[1], end[0] - start[0])) + 89.5) % 180 - 89.5
        _tag(image, label, (start + end) / 2, letters, turn)
    for name, joint in zip(truss.node_names, joints.tolist(), strict=True):
        ImageDraw.Draw(image).text(joint, name, "black", anchor="mm", font_size=letters)
    return image


def _fixed(points: np.ndarray) -> np.ndarray:
    return (points * (1 << _SHIFT)).round().astype(np.int32)


def _lines(pixels: np.ndarray, bars: np.ndarray, colour: Sequence[int], width: int) -> None:
    cv2.polylines(pixels, list(_fixed(bars)), False, colour, width, cv2.LINE_AA, _SHIFT)


def _dots(pixels: np.ndarray, centres: np.ndarray, radius: int, rim: Sequence[int]) -> None:
    for centre in _fixed(centres).tolist():
        cv2.circle(pixels, centre, (radius + 1) << _SHIFT, rim, -1, cv2.LINE_AA, _SHIFT)
        cv2.circle(pixels, centre, (radius - 1) << _SHIFT, _WHITE, -1, cv2.LINE_AA, _SHIFT)


def _tag(image: Image.Image, text: str, centre: np.ndarray, size: int, turn: float = 0.0) -> None:
    """Write text on a white label, turned anticlockwise by so many degrees."""
    font = ImageFont.load_default(size)
    label = Image.new("RGBA", (round(font.getlength(text)) + 6, size + 2), (*_WHITE, 235))
    ImageDraw.Draw(label).text((label.width / 2, label.height / 2), text, "black", font, anchor="mm")
    label = label.rotate(turn, Image.Resampling.BICUBIC, expand=True)
    image.paste(label, (round(centre[0] - label.width / 2), round(centre[1] - label.height / 2)), label)


def _titled(image: Image.Image, title: str, width: int, colour: str = "black") -> Image.Image:
    panel = Image.new("RGB", (width, image.height + _HEADING), "white")
    panel.paste(image, ((width - image.width) // 2, _HEADING))
    ImageDraw.Draw(panel).text((width / 2, _HEADING / 2), title, colour, anchor="mm", font_size=18)
    return panel


def _png(rows: list[list[Image.Image]]) -> bytes:
    """Return rows of panels of one width as a PNG file."""
    tops = np.cumsum([0, *(row[0].height for row in rows)]).tolist()
    page = Image.new("RGB", (len(rows[0]) * rows[0][0].width, tops[-1]), "white")
    for top, row in zip(tops, rows, strict=False):
        for column, panel in enumerate(row):
            page.paste(panel, (column * panel.width, top))
    file = io.BytesIO()
    page.save(file, "PNG", compress_level=1)
    return file.getvalue()
