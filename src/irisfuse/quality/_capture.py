"""How well the eye was framed and lit, after the measures of ISO/IEC 29794-6."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry, Sample, full_turn

_ANGLES = full_turn(128)
_SIDEWAYS = np.abs(np.sin(_ANGLES)) < 0.5  # Above and below the iris lie lids, not sclera.
_SIDE_MARGIN, _TOP_MARGIN = 0.6, 0.2  # In iris radii.
_EDGE_BAND = np.linspace(0.8, 1.2, 33)  # In pupil radii.
_LEAST_RAYS = 16


def measure_framing(sample: Sample, geometry: Geometry) -> dict[str, float]:
    """Give the measures that follow from the boundaries alone."""
    pupil, iris = geometry.pupil, geometry.iris
    height, width = sample.mask.shape
    across = min(iris.x + 0.5, width - 0.5 - iris.x) / iris.radius - 1
    down = min(iris.y + 0.5, height - 0.5 - iris.y) / iris.radius - 1
    return {
        "iris_radius": iris.radius,
        "pupil_iris_ratio": geometry.dilation,
        "concentricity": max(1 - np.hypot(pupil.x - iris.x, pupil.y - iris.y) / iris.radius, 0),
        "margin": np.clip(min(across / _SIDE_MARGIN, down / _TOP_MARGIN), 0, 1),
        "gaze": np.hypot(pupil.x - (width - 1) / 2, pupil.y - (height - 1) / 2) / np.hypot(width, height),
    }


def measure_gray_scale(sample: Sample, geometry: Geometry) -> dict[str, float]:
    """Give the entropy of the whole image's histogram, in bits."""
    counts = np.bincount(sample.gray.ravel())
    shares = counts[counts > 0] / sample.gray.size
    return {"gray_scale_use": float(shares @ np.log2(1 / shares))}


def measure_contrast(sample: Sample, geometry: Geometry) -> dict[str, float]:
    """Compare the median levels of pupil, iris and sclera, and see how much of the pupil is dark."""
    gray = sample.gray.astype(np.float32)
    inner, outer = geometry.pupil.points(_ANGLES), geometry.iris.points(_ANGLES)
    rings = inner + np.linspace(0.1, 0.85, 12)[:, None, None] * (outer - inner)
    iris = np.where(_read(sample.mask.astype(np.float32), rings) > 0.5, _read(gray, rings), np.nan)
    disc = _read(gray, _scaled(geometry.pupil, np.sqrt(np.linspace(0.02, 0.85, 12))))  # Equal areas.
    beyond = _read(gray, _scaled(geometry.iris, np.linspace(1.1, 1.2, 4)))[:, _SIDEWAYS]
    pupil, near, far, sclera = map(_median, (disc[:9], iris[:6], iris[6:], beyond))

    # A level that is out of view is NaN, which fails every comparison.
    weber = (near - pupil) / (1 + pupil) if near > pupil else 0.0
    is_ordered = far > pupil and sclera > pupil
    cut = (pupil + near) / 2
    clear_rays = ~np.isnan(iris[0])
    return {
        "iris_pupil_contrast": weber / (0.75 + weber),
        "iris_sclera_contrast": abs(sclera - far) / (sclera + far - 2 * pupil) if is_ordered else 0.0,
        "circularity": _circularity(gray, geometry.pupil, cut, clear_rays) if weber else 0.0,
        "pupil_visibility": float(np.mean(disc < cut)),
    }


def _circularity(gray: NDArray[np.float32], pupil: Boundary, cut: float, rays: NDArray[np.bool_]) -> float:
    """Trace the pupil's edge in the image, as a fitted boundary would hide its dents."""
    if rays.sum() < _LEAST_RAYS:
        return 0.0
    darkness = np.mean(_read(gray, _scaled(pupil, _EDGE_BAND)) < cut, axis=0)
    radii = (pupil.radii(_ANGLES) * (_EDGE_BAND[0] + np.ptp(_EDGE_BAND) * darkness))[rays]
    any_circle = np.c_[np.ones(len(_ANGLES)), np.cos(_ANGLES), np.sin(_ANGLES)][rays]
    misfits = radii - any_circle @ np.linalg.lstsq(any_circle, radii)[0]
    return max(1 - float(misfits.std() / radii.mean()), 0.0)


def _scaled(boundary: Boundary, scales: NDArray[np.float64]) -> NDArray[np.float64]:
    centre = np.array([boundary.x, boundary.y])
    return centre + scales[:, None, None] * (boundary.points(_ANGLES) - centre)


def _read(plane: NDArray[np.float32], points: NDArray[np.float64]) -> NDArray[np.float32]:
    """Interpolate at points of shape (rows, columns, 2), with NaN beyond the image."""
    return cv2.remap(plane, points.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=np.nan)


def _median(levels: NDArray[np.float32]) -> float:
    seen = levels[~np.isnan(levels)]
    return float(np.median(seen)) if seen.size else np.nan
