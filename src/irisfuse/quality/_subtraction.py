"""Laying one frame over another, to see in the pixels whether a pupil has shrunk.

Fitted boundaries drift a little as a picture is moved, zoomed or lit differently. The picture itself,
once aligned with its own copy, shows no change at all.
"""

from contextlib import suppress

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry, Sample

_SIDE, _IRIS_RADIUS = 128, 44
_SIDEWAYS = np.linspace(-0.45, 0.45, 15)  # Lids cut the pupil's height long before its width.
_DIRECTIONS = Boundary(0, 0, 1).points(np.r_[_SIDEWAYS, _SIDEWAYS + np.pi])
_LEAST_CORRELATION = 0.85
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-4)


def close_up(sample: Sample, geometry: Geometry) -> Sample:
    """Cut out the eye at a fixed size. The mask is true where the cut lies on the image."""
    iris = geometry.iris
    side = max(round(_SIDE * iris.radius / _IRIS_RADIUS), 1)
    patch = cv2.getRectSubPix(sample.gray, (side, side), (iris.x, iris.y))
    patch = cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    scale, middle = _SIDE / side, (_SIDE - 1) / 2
    offsets = (np.arange(_SIDE) - middle) / scale
    rows, columns = (
        (centre + offsets >= 0) & (centre + offsets < length)
        for centre, length in zip((iris.y, iris.x), sample.mask.shape, strict=True)
    )
    geometry = geometry.moved(scale, middle - scale * iris.x, middle - scale * iris.y)
    return Sample(patch, np.outer(rows, columns), geometry)


def seen_shrinkage(wide: Sample, narrow: Sample) -> float:
    """Give the share by which the dark pupil is narrower in the second close-up."""
    assert wide.geometry is not None and narrow.geometry is not None
    pupil, other = wide.geometry.pupil, narrow.geometry.pupil
    scale = other.radius / pupil.radius
    if_still = np.array([[scale, 0, other.x - scale * pupil.x], [0, scale, other.y - scale * pupil.y]])
    # The inner iris moves with the pupil, so only what lies further out shows how the camera moved.
    moving = Boundary(pupil.x, pupil.y, (pupil.radius + _IRIS_RADIUS) / 2).fill(wide.mask.shape)
    aligned = _align(narrow.gray, wide.gray, wide.mask & narrow.mask & ~moving, if_still)

    radii = np.linspace(0.6 * min(pupil.radius, other.radius), 1.1 * pupil.radius + 5, 48)
    rays = np.array([pupil.x, pupil.y]) + radii[:, None, None] * _DIRECTIONS
    before, after = (_dark_widths(gray, rays.astype(np.float32), radii) for gray in (wide.gray, aligned))
    return float(1 - np.median(after / before))  # Lashes and glints spoil only some diameters.


def _align(
    moving: NDArray[np.uint8], fixed: NDArray[np.uint8], mask: NDArray[np.bool_], guess: NDArray[np.float64]
) -> NDArray[np.uint8]:
    """Warp one close-up onto another. If they are too unlike for that, their boundaries align them."""
    target, source, unmoved = _edges(fixed), _edges(moving), np.eye(2, 3)
    fits = [(_LEAST_CORRELATION, unmoved)]
    for start in (unmoved, guess):
        with suppress(cv2.error):  # How OpenCV says that it did not converge.
            fits.append(
                cv2.findTransformECC(
                    target, source, np.float32(start), cv2.MOTION_AFFINE, _CRITERIA, mask.view(np.uint8), 5
                )
            )
    _, motion = max(fits, key=lambda fit: fit[0])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(moving, motion, (_SIDE, _SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _edges(gray: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Take away the lighting."""
    plane = gray.astype(np.float32)
    return plane - cv2.GaussianBlur(plane, (0, 0), 6)


def _dark_widths(
    gray: NDArray[np.uint8], rays: NDArray[np.float32], radii: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Measure how far the levels stay nearer to the pupil's than to the iris's, and add opposite rays."""
    levels = cv2.remap(gray.astype(np.float32), rays, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    dark, light = np.quantile(levels[:6], 0.3), np.median(levels[-6:])
    darkness = np.clip(1.5 - 2 * (levels - dark) / max(light - dark, 1), 0, 1)
    reaches = radii[0] + np.ptp(radii) * darkness.mean(axis=0)
    return np.asarray(reaches.reshape(2, -1).sum(axis=0))
