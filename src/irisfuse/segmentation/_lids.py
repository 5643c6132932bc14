"""Finding the eyelids as parabolas. Lengths are in iris radii, from the iris's centre."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry

from ._contours import read_at

_STEP = 0.025
_ACROSS = np.linspace(-1.1, 1.1, 45)
_DOWN = np.arange(-52, 53) * _STEP
_HEIGHTS = np.arange(4, 48) * _STEP
_TILTS, _BENDS = np.array(list(product(np.linspace(-0.24, 0.24, 7), np.linspace(0.05, 0.35, 5)))).T
_FAINTEST = 0.8
_OUTSIDE_WEIGHT = 0.3  # Beyond the iris lie skin folds, and the lid against the sclera changes sign.
_UPPER_MARGIN, _LOWER_MARGIN = 0.09, 0.02  # Bright skin begins behind the roots of the lashes.


class Lid(NamedTuple):
    """A lid that lies ``height + tilt * x - bend * x**2`` away from the iris's horizontal axis."""

    height: float
    tilt: float = 0.0
    bend: float = 0.0


def find_lids(gray: NDArray[np.uint8], geometry: Geometry) -> tuple[Lid, Lid]:
    """Give the upper and the lower lid: the parabolas across which the image changes most consistently."""
    iris, pupil = geometry.iris, geometry.pupil
    x, y = np.meshgrid(iris.x + iris.radius * _ACROSS, iris.y + iris.radius * _DOWN)
    smooth = cv2.GaussianBlur(gray, (0, 0), _STEP * iris.radius)
    patch = read_at(smooth, np.stack([x, y], axis=-1)).astype(np.float32)
    rises = np.zeros_like(patch)
    rises[2:-2] = patch[4:] - patch[:-4]
    rises /= np.sqrt(np.abs(rises) + 1)
    rises[np.hypot(x - pupil.x, y - pupil.y) < pupil.radius + 0.1 * iris.radius] = 0
    rises[np.hypot(x - iris.x, y - iris.y) > iris.radius] *= _OUTSIDE_WEIGHT
    return _clearest_lid(-rises[::-1], _UPPER_MARGIN), _clearest_lid(rises, _LOWER_MARGIN)


def between(lids: tuple[Lid, Lid], iris: Boundary, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Mark the pixels between the lids, in an image of this shape."""
    across = (np.arange(shape[1]) - iris.x) / iris.radius
    down = (np.arange(shape[0])[:, None] - iris.y) / iris.radius
    upper, lower = (lid.height + lid.tilt * across - lid.bend * across**2 for lid in lids)
    return np.asarray((down > -upper) & (down < lower))


def _clearest_lid(rises: NDArray[np.float32], margin: float) -> Lid:
    """Search the lower half of the outward rises in brightness."""
    curves = _HEIGHTS[:, None, None] + _TILTS[:, None] * _ACROSS - _BENDS[:, None] * _ACROSS**2
    rows = np.rint((curves - _DOWN[0]) / _STEP).astype(int).clip(0, len(_DOWN) - 1)
    edges = rises[rows, np.arange(len(_ACROSS))].mean(axis=-1)
    # The iris's own rings are edges too, so a lid that hides much must be clearer.
    strengths = np.abs(edges) * np.interp(_HEIGHTS, [0.1, 0.7], [0.5, 1])[:, None]
    height, shape = np.unravel_index(strengths.argmax(), strengths.shape)
    if strengths[height, shape] < _FAINTEST:
        return Lid(np.inf)
    return Lid(_HEIGHTS[height] - margin * (edges[height, shape] > 0), _TILTS[shape], _BENDS[shape])
