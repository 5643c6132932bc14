"""What a filter sees where there is no usable pixel: under the mask, and past the edges."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Sample


def fill_masked(image: NDArray[np.uint8], mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Replace masked-out pixels by a smooth continuation of the usable ones.

    A filter then finds neither the lashes nor a false edge. This is the pull-push method of
    *The Lumigraph*.

    Parameters
    ----------
    image : ndarray of shape (height, width) or (height, width, 3)
    mask : ndarray of shape (height, width)

    Examples
    --------
    >>> fill_masked(np.array([[9, 255, 9]], np.uint8), np.array([[True, False, True]]))
    array([[9, 9, 9]], dtype=uint8)
    """
    if mask.all():
        return image
    weight = mask.astype(np.float32)
    if image.ndim == 3:
        weight = cv2.merge([weight] * 3)
    return (_push_pull(image * weight, weight) + 0.5).astype(np.uint8)


def _push_pull(light: NDArray[np.float32], weight: NDArray[np.float32]) -> NDArray[Any]:
    """Make up each pixel's missing weight from a copy of half the size."""
    rows, columns = light.shape[:2]
    if rows == columns == 1:
        return light / np.maximum(weight, 1e-30)
    coarse = _push_pull(cv2.pyrDown(light), cv2.pyrDown(weight))
    return light + (1 - weight) * cv2.pyrUp(coarse, dstsize=(columns, rows))


def pad_image(image: NDArray[Any], margin: int, wrap: bool) -> NDArray[Any]:
    """Add a mirrored margin on all sides. With ``wrap`` the columns wrap round, as a strip's do."""
    sideways = cv2.BORDER_WRAP if wrap else cv2.BORDER_REFLECT_101
    widened = cv2.copyMakeBorder(image, 0, 0, margin, margin, sideways)
    return cv2.copyMakeBorder(widened, margin, margin, 0, 0, cv2.BORDER_REFLECT_101)


def resize_image(image: NDArray[Any], shape: tuple[int, int]) -> NDArray[Any]:
    """Resize to (rows, columns), averaging an axis that shrinks and interpolating one that grows."""
    rows, columns = shape
    shrunk = (min(columns, image.shape[1]), min(rows, image.shape[0]))
    return cv2.resize(cv2.resize(image, shrunk, interpolation=cv2.INTER_AREA), (columns, rows))


def repaint(sample: Sample, image: NDArray[np.uint8]) -> Sample:
    """Take the usable pixels from ``image``, and leave the others as they were."""
    return sample.replace(image=cv2.copyTo(image, sample.mask.view(np.uint8), sample.image.copy()))
