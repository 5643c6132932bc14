"""Turning any ordinary array into 8-bit pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.exceptions import InputError, InputTypeError

MAX_PIXELS = 178_956_970  # Where Pillow stops decoding; arrays get the same limit.

_CHANNEL_COUNTS = (1, 3, 4)
_FLOAT_SLACK = 0.01  # Resampling overshoots a little.


def as_pixels(image: Any) -> NDArray[np.uint8]:
    """Give a read-only uint8 array of shape (height, width) or (height, width, 3)."""
    array = np.asarray(image)
    if array.dtype.kind not in "buif":
        raise InputTypeError(
            "An image is a path, encoded bytes, a file object, an array of numbers, a PIL image "
            f"or a Sample, not {type(image).__name__}."
        )
    array = _channels_last(array)
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise InputError(f"An image of shape {array.shape} is over the limit of {MAX_PIXELS:,} pixels.")
    return frozen(_to_8_bits(array))


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Give an array that no one can change, and that keeps no larger one alive."""
    if array.flags.writeable or not array.flags.owndata or not array.flags.c_contiguous:
        array = array.copy(order="C")
        array.flags.writeable = False
    return array


def _channels_last(array: NDArray[Any]) -> NDArray[Any]:
    if array.ndim == 3 and array.shape[2] not in _CHANNEL_COUNTS and array.shape[0] in _CHANNEL_COUNTS:
        array = np.moveaxis(array, 0, 2)
    is_image = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in _CHANNEL_COUNTS)
    if not is_image or array.size == 0:
        raise InputError(
            f"An image has the shape (height, width) or (height, width, 1, 3 or 4), not {array.shape}."
        )
    if array.ndim == 2 or array.shape[2] == 3:
        return array
    return array[..., 0] if array.shape[2] == 1 else array[..., :3]


def _to_8_bits(array: NDArray[Any]) -> NDArray[np.uint8]:
    if array.dtype == np.uint8:
        return array
    low, high = array.min(), array.max()
    if array.dtype.kind in "bf":
        if not (low >= -_FLOAT_SLACK and high <= 1 + _FLOAT_SLACK):
            raise InputError(
                f"A float image must lie in 0..1 with no NaN, but this one spans {low}..{high}. "
                "Divide it by its white level, or convert it to integers."
            )
        return np.rint(np.clip(array, 0, 1, dtype=np.float32) * 255).astype(np.uint8)
    if low < 0:
        raise InputError(f"An integer image cannot be negative, but this one spans {low}..{high}.")
    # Cameras keep 10, 12 or 14 bits inside 16, and the type does not say which.
    depth = max(8, (int(high).bit_length() + 1) // 2 * 2)
    return (array >> (depth - 8)).astype(np.uint8)
