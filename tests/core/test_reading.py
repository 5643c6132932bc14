import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from irisfuse import IrisfuseError, Sample, compare, read_image

LOSSLESS = ["BMP", "PNG", "TIFF", "PPM", "GIF", "JPEG2000"]


def encode(picture, format, **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


@pytest.fixture
def eye(eyes):
    return eyes.images[0]


@pytest.mark.parametrize(
    ("format", "mode"),
    [(format, "L") for format in LOSSLESS]
    + [("PNG", mode) for mode in ("P", "LA", "RGB", "RGBA")]
    + [("TIFF", "CMYK"), ("BMP", "RGB")],
)
def test_lossless_files_give_the_same_pixels_under_any_name(eye, tmp_path, format, mode):
    path = tmp_path / "глаз 目 1.JPG"
    path.write_bytes(encode(Image.fromarray(eye).convert(mode), format))
    with path.open("rb") as file:
        for image in path, str(path), path.read_bytes(), file, Image.open(path):
            np.testing.assert_array_equal(read_image(image).image, eye)
    assert read_image(path).source == str(path)


@pytest.mark.parametrize(("format", "mode"), [("JPEG", "L"), ("JPEG", "CMYK"), ("WEBP", "RGB")])
def test_lossy_files_give_the_same_decision(eyes, format, mode):
    file = encode(Image.fromarray(eyes.images[0]).convert(mode), format)
    assert compare(file, eyes.images[1]) and not compare(file, eyes.images[5])


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM", "JPEG2000"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_files_give_the_same_pixels(eye, format, bits):
    deep = np.rint(eye * ((2**bits - 1) / 255)).astype(np.uint16)
    np.testing.assert_array_equal(read_image(encode(Image.fromarray(deep), format)).image, eye)


def test_exif_rotation_is_undone(eye):
    exif = Image.Exif()
    exif[0x0112] = 6
    np.testing.assert_array_equal(
        read_image(encode(Image.fromarray(np.rot90(eye)), "PNG", exif=exif)).image, eye
    )


@pytest.mark.parametrize(
    "convert",
    [
        lambda eye: eye / 255,
        lambda eye: (eye / 255).astype(np.float16),
        lambda eye: eye.astype(np.int64),
        lambda eye: eye[..., None],
        lambda eye: np.stack([eye] * 3),
        lambda eye: np.dstack([eye] * 4),
        lambda eye: eye.repeat(2, axis=1)[:, ::2],
        np.asfortranarray,
        lambda eye: pytest.importorskip("torch").tensor(eye / 255)[None],
    ],
)
def test_ordinary_arrays_give_the_same_pixels(eye, convert):
    np.testing.assert_array_equal(read_image(convert(eye)).image, eye)


@pytest.mark.parametrize("damage", ["missing", "empty", "text", "JPEG", "PNG", "BMP", "folder", "huge"])
def test_a_bad_file_is_named(eye, tmp_path, damage):
    path = tmp_path / "bad.png"
    if damage == "folder":
        path.mkdir()
    elif damage == "huge":
        file = encode(Image.fromarray(eye), "PNG")
        header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + file[24:29]
        path.write_bytes(file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:])
    elif damage.isupper():
        path.write_bytes(encode(Image.fromarray(eye), damage)[:3000])
    elif damage != "missing":
        path.write_text("" if damage == "empty" else "Read me first.")
    with pytest.raises(IrisfuseError, match=r"bad\.png") as caught:
        read_image(path)
    assert isinstance(caught.value, FileNotFoundError if damage == "missing" else OSError)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.full((4, 4), 200.0), "0..1"),
        (np.full((4, 4), np.nan), "NaN"),
        (np.full((4, 4), -3), "negative"),
        (np.zeros((0, 4)), "shape"),
        (np.zeros((5, 5, 5)), "shape"),
        (np.broadcast_to(0, (20_000, 20_000)), "limit"),
        (None, "NoneType"),
    ],
)
def test_a_bad_array_gets_its_cause(image, cause):
    with pytest.raises(IrisfuseError, match=cause):
        read_image(image)


def test_a_sample_cannot_be_changed_through_its_arrays():
    array = np.zeros((4, 4), np.uint8)
    sample = Sample(array)
    array += 1
    assert not sample.image.any()
    with pytest.raises(ValueError, match="read-only"):
        sample.mask[0] = False


def test_a_sample_shows_itself_in_a_notebook(eyes):
    picture = read_image(eyes.samples[0]._repr_png_()).image
    assert picture.shape == (240, 320, 3)
    assert (picture != eyes.images[0][..., None]).any()
