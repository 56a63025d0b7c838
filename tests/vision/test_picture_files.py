import io
import struct
import sys
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from structsolve.inputs.picture import decode_picture
from structsolve.model.errors import InputError
from structsolve.model.truss_picture import transformed


def flag(size=(96, 64)):
    """White, with a black top left quarter: any turn or flip moves it."""
    image = Image.new("RGB", size, "white")
    image.paste("black", (0, 0, size[0] // 2, size[1] // 2))
    return image


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def assert_is_flag(data):
    picture = decode_picture(data, "flag")
    assert picture.size == (96, 64)
    assert np.abs(picture.pixels - np.array(flag(), int)).mean() < 3  # what lossy coding leaves


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *[("JPEG", mode) for mode in ("RGB", "L", "CMYK")],
        *[("PNG", mode) for mode in ("RGB", "RGBA", "L", "LA", "P", "1")],
        *[(kind, "RGB") for kind in ("WEBP", "BMP", "GIF", "TIFF")],
    ],
)
def test_formats_and_colour_modes_agree(kind, mode):
    assert_is_flag(saved(flag().convert(mode), kind))


def test_sixteen_bit_grey_is_scaled_and_not_clipped():
    deep = np.array(flag().convert("L"), np.uint16) * 250 + 300
    assert_is_flag(saved(Image.fromarray(deep), "PNG"))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (5, "TRANSPOSE"), (6, "ROTATE_90"), (8, "ROTATE_270")],
)
def test_exif_rotation_is_undone(kind, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    assert_is_flag(saved(flag().transpose(Image.Transpose[stored]), kind, exif=exif))


@pytest.mark.parametrize(("ink", "backdrop"), [("black", 255), ("white", 0)])
def test_transparent_background_contrasts_with_the_ink(ink, backdrop):
    image = Image.new("RGB", (96, 64), ink)
    image.putalpha(ImageOps.invert(flag().convert("L")))
    pixels = decode_picture(saved(image, "PNG"), "flag").pixels
    assert (pixels[0, 0, 0], pixels[-1, -1, 0]) == (255 - backdrop, backdrop)


def test_heic_is_read_with_the_extra():
    pytest.importorskip("pillow_heif").register_heif_opener()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert_is_flag(saved(flag().transpose(Image.Transpose.ROTATE_90), "HEIF", exif=exif.tobytes()))


def test_heic_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match="`heic` extra"):
        decode_picture(b"\0\0\0\x18ftypheic" + bytes(40), "photo.heic")


def test_48_megapixels_are_reduced_and_keep_their_own_coordinates():
    picture = decode_picture(saved(flag((8000, 6000)), "JPEG"), "large")
    assert picture.size == (8000, 6000)
    assert max(picture.pixels.shape) <= 2048
    corner = [(picture.pixels[0, :, 0] < 128).sum() - 0.5, (picture.pixels[:, 0, 0] < 128).sum() - 0.5]
    assert transformed(picture.to_file, corner) == pytest.approx([3999.5, 2999.5], abs=1)


@pytest.mark.parametrize("side", [8100, 60000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    data = bytearray(saved(flag(), "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="more pixels than the limit"):
        decode_picture(bytes(data), "huge.png")


def test_the_lens_is_read():
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    lens = decode_picture(saved(flag(), "JPEG", exif=exif), "phone").focal_length
    assert lens == pytest.approx(26 / np.hypot(36, 24), rel=1e-3)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is not a JPEG"),
        (b"%PDF-1.7", "is not a JPEG"),
        (saved(flag(), "PNG")[:90], "cut short"),
        (saved(flag((8, 8)), "PNG"), "too small"),
    ],
)
def test_unusable_files_say_why(data, message):
    with pytest.raises(InputError, match=message):
        decode_picture(data, "bad")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF"])
def test_damaged_bytes_give_a_picture_or_an_input_error(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    clean, rng, refused = saved(flag(), kind, exif=exif), np.random.default_rng(0), 0
    for _ in range(100):
        data = np.frombuffer(clean, np.uint8).copy()
        data[rng.integers(min(200, len(data)), size=3)] = rng.integers(256, size=3)
        try:
            assert decode_picture(data.tobytes(), "fuzz").pixels.shape[2] == 3
        except InputError:
            refused += 1
    assert refused
