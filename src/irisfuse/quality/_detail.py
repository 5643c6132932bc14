"""How much detail an iris shows."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Geometry, full_turn

_WORKING_RADIUS = 40
_ANGLES = full_turn(96)
_DEPTHS = np.linspace(0.15, 0.8, 10)[:, None, None]
_SMOOTHING, _SPACING = 2.0, 3
_NOISE_MARGIN = 1.5  # White noise alone stays well below this multiple of its expected contrast.
_ROUNDING_NOISE = 0.3  # In grey levels.
_LEAST_POINTS = 20


def measure_detail(gray: NDArray[np.uint8], mask: NDArray[np.bool_], geometry: Geometry) -> dict[str, float]:
    """Give ``sharpness`` and ``texture``, on an iris that is first reduced to under 80 pixels in radius.

    Sharpness is the ratio of fine to coarse contrast over the iris and the pupil's edge. Texture is the
    contrast along the iris, as a share of its brightness, beyond what the sensor's white noise explains.
    """
    patch, usable, geometry = _reduce(gray, mask, geometry)
    if min(patch.shape) < 3:
        return {"sharpness": 0.0, "texture": 0.0}
    return {"sharpness": _sharpness(patch, geometry), "texture": _texture(patch, usable, geometry)}


def _sharpness(patch: NDArray[np.float32], geometry: Geometry) -> float:
    sigma = geometry.iris.radius / _WORKING_RADIUS
    fine, middle, coarse = (_blur(patch, sigma * scale) for scale in (0.6, 1.2, 2.4))
    disc = geometry.iris.fill(patch.shape)
    detail, outline = (float(np.linalg.norm(band[disc])) for band in (fine - middle, middle - coarse))
    return detail / max(outline, 1e-3)


def _texture(patch: NDArray[np.float32], usable: NDArray[np.bool_], geometry: Geometry) -> float:
    """Take second differences along rings, to which a plain disc's edges and shading add nothing."""
    inner, outer = geometry.pupil.points(_ANGLES), geometry.iris.points(_ANGLES)
    rings = (inner + _DEPTHS * (outer - inner)).astype(np.float32)
    seen = cv2.remap(usable.view(np.uint8), rings, None, cv2.INTER_NEAREST).view(bool)
    seen = seen & np.roll(seen, _SPACING, axis=1) & np.roll(seen, -_SPACING, axis=1)
    if seen.sum() < _LEAST_POINTS:
        return 0.0
    levels = cv2.remap(
        _blur(patch, _SMOOTHING), rings, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    bends = 2 * levels - np.roll(levels, _SPACING, axis=1) - np.roll(levels, -_SPACING, axis=1)

    second = np.array([1, -2, 1], np.float32)
    grain = cv2.remap(cv2.sepFilter2D(patch, -1, second, second), rings, None, cv2.INTER_NEAREST)
    pixel_noise = max(_deviation(grain[seen]) / 6, _ROUNDING_NOISE)
    noise = _NOISE_MARGIN * pixel_noise * np.sqrt(6 / (4 * np.pi)) / _SMOOTHING
    return float(np.sqrt(max(_deviation(bends[seen]) ** 2 - noise**2, 0)) / max(levels[seen].mean(), 1))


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


def _deviation(values: NDArray[np.float32]) -> float:
    """Estimate a standard deviation that stray lashes and glints do not sway."""
    return float(1.4826 * np.median(np.abs(values - np.median(values))))
