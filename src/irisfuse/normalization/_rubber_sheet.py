"""Daugman's rubber sheet."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Geometry, ImageStage, Sample, check_shape, full_turn
from irisfuse.exceptions import InputError, MissingStageError, UnusableImageError

_LEAST_COVER = 0.5


def unwrap(
    image: NDArray[np.uint8], mask: NDArray[np.bool_], geometry: Geometry, shape: tuple[int, int]
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Unwrap an iris and its mask into strips.

    Only usable pixels are interpolated, so nothing outside the mask reaches the strip.

    Parameters
    ----------
    image : ndarray of shape (height, width) or (height, width, 3)
    mask : ndarray of shape (height, width)
    geometry : Geometry
    shape : (int, int)
        Rows run from the pupil to the sclera; columns run clockwise from three o'clock.

    Returns
    -------
    strip, strip_mask : ndarray
        The strip is zero where its mask is false.
    """
    rows, columns = shape = check_shape("shape", shape)
    angles = full_turn(columns)
    inner, outer = geometry.pupil.points(angles), geometry.iris.points(angles)

    corners = np.concatenate([inner, outer])
    left, top = np.maximum(np.floor(corners.min(axis=0)).astype(int) - 1, 0)
    right, bottom = np.maximum(np.ceil(corners.max(axis=0)).astype(int) + 2, 0)
    weight = mask[top:bottom, left:right].astype(np.float32)
    if not weight.size:
        return np.zeros((*shape, *image.shape[2:]), np.uint8), np.zeros(shape, bool)
    light = image[top:bottom, left:right] * (weight if image.ndim == 2 else weight[..., None])
    inner, outer = inner - (left, top), outer - (left, top)

    # A large iris is averaged down first, or the strip would alias its finest texture and noise.
    shrink = min(1.5 * max(columns / (2 * np.pi), rows) / geometry.iris.radius, 1.0)
    if shrink < 0.9:
        size = np.maximum(np.rint(np.array(weight.shape[::-1]) * shrink), 1).astype(int)
        scale = size / weight.shape[::-1]
        light, weight = (cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in (light, weight))
        inner, outer = (inner + 0.5) * scale - 0.5, (outer + 0.5) * scale - 0.5

    depth = ((np.arange(rows, dtype=np.float32) + 0.5) / rows)[:, None]
    x, y = (
        start + depth * span
        for start, span in zip(inner.T.astype(np.float32), (outer - inner).T.astype(np.float32), strict=True)
    )
    light, weight = (cv2.remap(plane, x, y, cv2.INTER_LINEAR) for plane in (light, weight))
    usable = weight > _LEAST_COVER
    gain = usable / np.maximum(weight, _LEAST_COVER)
    strip = light * (gain if image.ndim == 2 else gain[..., None])
    return (strip + 0.5).astype(np.uint8), usable


class RubberSheet(ImageStage):
    """Unwrap the iris into a strip that does not depend on its size or on the pupil's dilation.

    A rotation of the eye becomes a shift of the columns. Follows *How Iris Recognition Works*.

    Parameters
    ----------
    shape : (int, int)
        Rows, from the pupil outwards, and columns, clockwise from three o'clock.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> RubberSheet().transform(make_eyes(1, 1).samples)[0].image.shape
    (64, 512)
    """

    def __init__(self, shape: tuple[int, int] = (64, 512)) -> None:
        self.shape = shape

    def apply(self, sample: Sample) -> Sample:
        """Unwrap one segmented sample."""
        if sample.unwrapped:
            raise InputError("RubberSheet was given a strip, which is already unwrapped.")
        if sample.geometry is None:
            raise MissingStageError("RubberSheet needs the iris's boundaries. Put IrisSegmenter() before it.")
        strip, mask = unwrap(sample.image, sample.mask, sample.geometry, self.shape)
        if not mask.any():
            raise UnusableImageError("no part of the iris is visible")
        return sample.replace(image=strip, mask=mask, unwrapped=True)
