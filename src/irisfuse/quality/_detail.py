"""How much detail an iris shows."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry

_WORKING_RADIUS = 40
_NOISE_MARGIN = 1.3  # White noise alone stays below this multiple of its expected share of the band.
_LEAST_PIXELS = 30


def measure_detail(gray: NDArray[np.uint8], mask: NDArray[np.bool_], geometry: Geometry) -> dict[str, float]:
    """Give ``sharpness`` and ``texture``, neither of which depends on the size of the image.

    Sharpness is the ratio of fine to coarse contrast over the iris and the pupil's edge. Texture is
    the iris's own contrast in grey levels, beyond what the sensor's white noise explains.
    """
    patch, usable, geometry = _reduce(gray, mask, geometry)
    if min(patch.shape) < 3:
        return {"sharpness": 0.0, "texture": 0.0}
    sigma = geometry.iris.radius / _WORKING_RADIUS
    fine, middle, coarse = (_blur(patch, sigma * scale) for scale in (0.6, 1.2, 2.4))
    disc = geometry.iris.fill(patch.shape)
    sharpness = np.linalg.norm((fine - middle)[disc]) / max(np.linalg.norm((middle - coarse)[disc]), 1e-3)

    # The middle of the annulus, since the blurred edges of a bare disc would pass for texture.
    margin = 0.2 * (geometry.iris.radius - geometry.pupil.radius)
    inner, outer = (
        Boundary(edge.x, edge.y, max(edge.radius + change, 1))
        for edge, change in ((geometry.pupil, margin), (geometry.iris, -margin))
    )
    usable &= Geometry(inner, outer).annulus(patch.shape)
    if usable.sum() < _LEAST_PIXELS:
        return {"sharpness": float(sharpness), "texture": 0.0}
    grain, band = (_deviation(plane[usable]) for plane in _bands(patch))
    noise = _NOISE_MARGIN * _white_ratio() * grain
    return {"sharpness": float(sharpness), "texture": float(np.sqrt(max(band**2 - noise**2, 0)))}


def _reduce(
    gray: NDArray[np.uint8], mask: NDArray[np.bool_], geometry: Geometry
) -> tuple[NDArray[np.float32], NDArray[np.bool_], Geometry]:
    """Cut out the iris and average whole blocks of pixels, under which white noise stays white."""
    iris = geometry.iris
    block = max(int(iris.radius / _WORKING_RADIUS), 1)
    left, top = (max(int(centre - 1.1 * iris.radius), 0) for centre in (iris.x, iris.y))
    right, bottom = (max(int(centre + 1.1 * iris.radius) + 1, 0) for centre in (iris.x, iris.y))
    rows, columns = (side // block for side in gray[top:bottom, left:right].shape)
    box = np.s_[top : top + rows * block, left : left + columns * block]
    patch = gray[box].astype(np.float32)
    if block > 1 and patch.size:
        patch = cv2.resize(patch, (columns, rows), interpolation=cv2.INTER_AREA)
    usable = mask[box][block // 2 :: block, block // 2 :: block].copy()
    return patch, usable, geometry.moved(1 / block, (0.5 - left) / block - 0.5, (0.5 - top) / block - 0.5)


def _blur(plane: NDArray[np.float32], sigma: float) -> NDArray[np.float32]:
    return cv2.GaussianBlur(plane, (0, 0), sigma)


def _bands(patch: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Give the finest grain, which is mostly noise, and the band where texture lies."""
    second = np.array([1, -2, 1], np.float32)
    return cv2.sepFilter2D(patch, -1, second, second), _blur(patch, 0.8) - _blur(patch, 1.6)


@cache
def _white_ratio() -> float:
    impulse = np.zeros((21, 21), np.float32)
    impulse[10, 10] = 1
    grain, band = _bands(impulse)
    return float(np.linalg.norm(band) / np.linalg.norm(grain))


def _deviation(values: NDArray[np.float32]) -> float:
    """Estimate a standard deviation that stray lashes and glints do not sway."""
    return float(1.4826 * np.median(np.abs(values - np.median(values))))
