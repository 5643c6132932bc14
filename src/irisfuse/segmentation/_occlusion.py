"""Masking lashes and glare."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Geometry

from ._pupil import disc

_DEVIATIONS_PER_MAD = 1.4826


def usable_iris(gray: NDArray[np.uint8], geometry: Geometry, visible: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark the iris that lies within ``visible``, the region between the lids, less lashes and glare.

    Glare is far brighter than the iris. Lashes are far darker, and unlike crypts they come in from outside.
    """
    iris = geometry.annulus(gray.shape) & visible
    if not iris.any():
        return iris
    left, top, width, height = cv2.boundingRect(iris.view(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    patch, inside, radius = gray[box], iris[box], geometry.iris.radius
    local = geometry.moved(1, -left, -top)
    typical = np.median(patch[inside])
    spread = max(_DEVIATIONS_PER_MAD * np.median(np.abs(patch[inside] - typical)), 2)

    glare = inside & (patch > min(max(typical + 4 * spread, (typical + 255) / 2), max(250, typical + spread)))
    glare = cv2.dilate(glare.view(np.uint8), disc(0.02 * radius)).view(bool)

    away_from_pupil = ~local.pupil.moved(1.15, -0.15 * local.pupil.x, -0.15 * local.pupil.y).fill(patch.shape)
    dark = away_from_pupil & (patch < typical - np.clip(3 * spread, 0.35 * typical, 0.6 * typical))
    count, regions = cv2.connectedComponents(dark.view(np.uint8))
    from_outside = np.bincount(regions[dark & ~inside], minlength=count) > 0
    iris[box] = inside & ~glare & ~from_outside[regions]
    return iris
