"""Reading whatever a caller calls an image."""

import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from irisfuse.exceptions import InputError, InputTypeError, MissingFileError, UnreadableImageError

from ._pixels import as_pixels
from ._sample import Sample

ENCODED = (bytes, bytearray, memoryview)
PATH = (str, os.PathLike)


def read_image(image: Any, *, bgr: bool = False) -> Sample:
    """Read an image into a :class:`Sample`.

    Parameters
    ----------
    image : path, bytes, file object, array, PIL image or Sample
        Arrays are grey, RGB or RGBA, and integer or float in 0..1.
    bgr : bool
        Whether an array's channels are in OpenCV's order.

    Examples
    --------
    >>> frame = np.zeros((480, 640, 3), np.uint8)
    >>> frame[..., 2] = 200
    >>> read_image(frame, bgr=True).image[0, 0]
    array([200,   0,   0], dtype=uint8)
    """
    if isinstance(image, Sample):
        return image
    source = name_of(image)
    if isinstance(image, (*PATH, *ENCODED, Image.Image)) or hasattr(image, "read"):
        pixels = _decode(image, source)
    else:
        pixels = as_pixels(image)
        if bgr and pixels.ndim == 3:
            pixels = pixels[..., ::-1]
    # A grey picture saved as colour must give the grey file's result.
    if pixels.ndim == 3 and _is_gray(pixels[::16, ::16]) and _is_gray(pixels):
        pixels = pixels[..., 0]
    return Sample(pixels, source=source)


def name_of(image: Any) -> str | None:
    """Name the file behind an image, where there is one."""
    if isinstance(image, Sample):
        return image.source
    if isinstance(image, PATH):
        return os.fsdecode(image)
    name = getattr(image, "filename", None) or getattr(image, "name", None)
    return name if isinstance(name, str) else None


def read_bytes(file: Any) -> bytes:
    """Give the whole content of a path or a file object, and leave the object where it was."""
    if isinstance(file, ENCODED):
        return bytes(file)
    if not isinstance(file, PATH):
        if not (hasattr(file, "seekable") and file.seekable()):
            return bytes(file.read())
        position = file.tell()
        file.seek(0)
        content = bytes(file.read())
        file.seek(position)
        return content
    try:
        return Path(file).expanduser().read_bytes()
    except FileNotFoundError as error:
        raise MissingFileError(f"The image {name_of(file)} does not exist.") from error
    except OSError as error:
        raise UnreadableImageError(f"Cannot read the image {name_of(file)}: {error.strerror}.") from error


def as_inputs(images: Any) -> list[Any]:
    """List the rows of ``X``, and refuse a lone image in place of a sequence."""
    if hasattr(images, "columns") and hasattr(images, "to_dict"):
        return list(images.to_dict("records"))
    shape: Any = getattr(images, "shape", ())
    is_one_array = len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))
    if is_one_array:
        raise InputError(
            f"Expected a sequence of images, but got an array of shape {tuple(shape)}. "
            "Put a single image in a list; if these are features, image stages go before the extractor."
        )
    if isinstance(images, (*PATH, *ENCODED, Mapping, io.IOBase)) or not isinstance(images, Iterable):
        raise InputTypeError(
            f"Expected a sequence of images, but got one {type(images).__name__}. "
            "Put a single image in a list, or read a folder with datasets.load_folder and pass its .images."
        )
    return [_detach(image) for image in images]


def _detach(image: Any) -> Any:
    """Copy a file object, which could be neither read twice nor shared between threads."""
    if isinstance(image, Mapping):
        return {trait: _detach(part) for trait, part in image.items()}
    if not hasattr(image, "read"):
        return image
    copy = io.BytesIO(read_bytes(image))
    copy.name = name_of(image)
    return copy


def _decode(image: Any, source: str | None) -> NDArray[np.uint8]:
    file = None if isinstance(image, Image.Image) else io.BytesIO(read_bytes(image))
    try:
        picture = ImageOps.exif_transpose(image if file is None else Image.open(file))
        if not picture.mode.startswith(("I", "F")):
            picture = picture.convert("L" if picture.mode in ("1", "L", "LA") else "RGB")
        return as_pixels(picture)
    except Exception as error:  # Each of Pillow's decoders fails in its own way.
        cause = (
            "it is not in a known image format" if isinstance(error, Image.UnidentifiedImageError) else error
        )
        raise UnreadableImageError(f"Cannot read the image {source or 'in memory'}: {cause}") from error


def _is_gray(pixels: NDArray[np.uint8]) -> bool:
    return np.array_equal(pixels[..., 0], pixels[..., 1]) and np.array_equal(pixels[..., 0], pixels[..., 2])
