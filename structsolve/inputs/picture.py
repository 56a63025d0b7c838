"""Decode a photo or a drawing: upright, on an opaque background, and no larger than the work needs."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from structsolve.inputs.files import read_bytes
from structsolve.model.errors import InputError
from structsolve.model.truss_picture import Picture

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".bmp", ".gif", ".tif", ".tiff")
MOST_MEGABYTES = 100
MOST_MEGAPIXELS = 64
MOST_JPEG_MEGAPIXELS = 120
"""Higher, because a JPEG is reduced while it is decoded."""
LONGEST_SIDE = 2048
SHORTEST_SIDE = 32

_FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF"]
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
_FILM_DIAGONAL = 43.27  # mm, of the 35 mm frame that EXIF's equivalent focal length refers to
_TOO_LARGE = (
    f"has more pixels than the limit: {MOST_JPEG_MEGAPIXELS} megapixels for JPEG and {MOST_MEGAPIXELS} for "
    "other formats. Save a smaller copy; 2,000 pixels across is plenty."
)


def read_picture(path: Path) -> Picture:
    """Return the picture in a file. See `decode_picture`."""
    return decode_picture(read_bytes(path, MOST_MEGABYTES), str(path))


def decode_picture(data: bytes, name: str) -> Picture:
    """Return the picture that a file's bytes hold, whatever its suffix says.

    Raises:
        InputError: The bytes are no picture, are damaged, or state a size past the limits.
    """
    formats = _heif_format(name) if data[4:8] == b"ftyp" and data[8:12] in _HEIF_BRANDS else _FORMATS
    try:
        # Pillow warns of large pictures, which are checked here, and of damaged metadata, which is harmless.
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=formats) as image:
            _check_size(image, name)
            return _decoded(image)
    except Image.DecompressionBombError:
        raise InputError(_TOO_LARGE, file=name) from None
    except Image.UnidentifiedImageError:
        raise InputError(
            "is not a JPEG, PNG, WebP, HEIC, BMP, GIF or TIFF picture. Export it as JPEG or PNG.", file=name
        ) from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise errors of every kind on damaged bytes
        raise InputError(f"is damaged or cut short ({error}). Copy or export it again.", file=name) from None


def _heif_format(name: str) -> list[str]:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        raise InputError(
            "is a HEIC picture, which needs the `heic` extra. Run `pip install pillow-heif`, or export it "
            "as JPEG.",
            file=name,
        ) from None
    register_heif_opener()
    return ["HEIF"]


def _check_size(image: Image.Image, name: str) -> None:
    limit = MOST_JPEG_MEGAPIXELS if image.format in ("JPEG", "MPO") else MOST_MEGAPIXELS
    if image.width * image.height > limit * 1e6:
        raise InputError(_TOO_LARGE, file=name)
    if min(image.size) < SHORTEST_SIDE * max(1, max(image.size) / LONGEST_SIDE):
        raise InputError(
            f"is {image.width} × {image.height} pixels, too small or narrow to read. Use the original.",
            file=name,
        )


def _decoded(image: Image.Image) -> Picture:
    width, height = image.size
    scale = min(1.0, LONGEST_SIDE / max(width, height))
    image.draft(None, (round(0.7 * scale * width), round(0.7 * scale * height)))
    exif = image.getexif()
    if exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8) and image.format != "TIFF":  # a TIFF opens upright
        width, height = height, width
    equivalent = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        image = image.convert("F")
        peak = float(np.asarray(image).max()) or 1.0
        image = image.point(lambda value: value * (255 / peak))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.HAMMING)
    focal_length = (
        equivalent / _FILM_DIAGONAL if isinstance(equivalent, int) and 10 <= equivalent <= 600 else None
    )
    return Picture(np.array(_opaque(image) if mode == "RGBA" else image), (width, height), focal_length)


def _opaque(image: Image.Image) -> Image.Image:
    """Put the picture on white, or on black if all that it draws is nearly white."""
    alpha = image.getchannel("A")
    tones = np.array(image.convert("L").histogram(alpha))
    backdrop = Image.new("RGB", image.size, "black" if tones[215:].sum() > 0.99 * tones.sum() else "white")
    backdrop.paste(image, mask=alpha)
    return backdrop
