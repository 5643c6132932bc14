"""Segmentation by thresholds, morphology and Canny edges."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry, ImageStage, Sample, check_share
from irisfuse.exceptions import InputError, UnusableImageError

from ._circles import ALL_ROUND, SIDES, canny_edges, search_circle, snap_to_edges
from ._contours import read_at
from ._lids import between, find_lids
from ._occlusion import usable_iris
from ._pupil import disc, find_dark_discs, find_widest_dark_spots
from ._window import reddish_gray

_WORKING_SIDE = 280
_SMALLEST_SIDE = 32
_LONGEST_SHAPE = 20  # The ratio of the sides.
_CANDIDATES = 3
_GLARE_RADIUS = 0.02  # Of the image's shorter side.
_SMALLEST_IRIS = 0.05  # Likewise.
_LEAST_CLARITY = 0.55


class ClassicalSegmenter(ImageStage):
    """Find the iris with thresholds, morphology and Canny edges, and mask lids, lashes and glare.

    Thresholds propose dark discs, a circle search finds the other boundary of each, and the
    clearest pair is refitted to Canny edges. The lids are parabolas. This is the segmentation of
    *A Hybrid Multi-Domain Feature Fusion Model Integrating MEEMD and Dual CNN for Iris Recognition*.

    It suits near-infrared images of one eye, whose iris spans at least a tenth of the shorter
    side. For colour photographs, and to refuse images with no eye, use :class:`IrisSegmenter`.

    Parameters
    ----------
    dilation : (float, float)
        The range in which to search for the pupil's radius, as a share of the iris's.
    min_visible : float
        Reject an image in which less than this share of the iris is usable.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> eye, blank = ClassicalSegmenter().transform([make_eyes(1, 1).images[0], np.zeros((240, 320))])
    >>> eye.rejection is None, blank.rejection.reason
    (True, 'no iris was found around a pupil')
    """

    def __init__(self, dilation: tuple[float, float] = (0.2, 0.72), *, min_visible: float = 0.15) -> None:
        self.dilation = dilation
        self.min_visible = min_visible

    def apply(self, sample: Sample) -> Sample:
        """Segment one sample."""
        if np.shape(self.dilation) != (2,) or not 0 < self.dilation[0] < self.dilation[1] < 1:
            raise InputError(f"dilation is a range within 0 to 1, such as (0.2, 0.7), not {self.dilation}.")
        least = check_share("min_visible", self.min_visible)
        if sample.unwrapped:
            raise InputError(f"{type(self).__name__} takes images of eyes, but it was given a strip.")
        gray = reddish_gray(sample.image)
        if min(gray.shape) < max(_SMALLEST_SIDE, max(gray.shape) / _LONGEST_SHAPE):
            raise UnusableImageError("the image is too small or too narrow to show an iris")
        scale = min(_WORKING_SIDE / min(gray.shape), 1)
        small = cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        glare = disc(_GLARE_RADIUS * min(small.shape))
        matte = cv2.morphologyEx(cv2.GaussianBlur(small, (0, 0), 1), cv2.MORPH_OPEN, glare)

        found = self._locate(matte)
        lids = find_lids(matte, found)
        geometry = found.moved(1 / scale, (1 / scale - 1) / 2, (1 / scale - 1) / 2)
        mask = usable_iris(gray, geometry, between(lids, geometry.iris, gray.shape))
        if mask.sum() < least * np.pi * (geometry.iris.radius**2 - geometry.pupil.radius**2):
            raise UnusableImageError("too little of the iris is visible")
        return sample.replace(geometry=geometry, mask=mask)

    def _locate(self, matte: NDArray[np.uint8]) -> Geometry:
        """Find the two circles in a small image without glare."""
        return _locate(matte, self.dilation)


class _Guess(NamedTuple):
    geometry: Geometry
    pupil_contrast: float
    iris_contrast: float


def _locate(matte: NDArray[np.uint8], dilation: tuple[float, float]) -> Geometry:
    """Try dark regions as the pupil and as the whole iris, and keep the clearest pair of circles."""
    smooth = cv2.GaussianBlur(matte.astype(np.float32), (0, 0), 1)
    discs = find_dark_discs(matte)[:_CANDIDATES]
    guesses = [_as_pupil(smooth, blob, dilation) for blob in discs]
    guesses += [_as_iris(smooth, blob, dilation) for blob in discs + find_widest_dark_spots(matte)]
    guesses = [guess for guess in guesses if _is_plausible(guess.geometry, min(matte.shape))]
    if not guesses:
        raise UnusableImageError("no pupil was found")
    best = max(guesses, key=lambda guess: _clarity(smooth, guess))
    if _clarity(smooth, best) < _LEAST_CLARITY:
        raise UnusableImageError("no iris was found around a pupil")
    edges = canny_edges(matte, 1.5, 0.8 * best.iris_contrast)
    return Geometry(snap_to_edges(edges, best.geometry.pupil), snap_to_edges(edges, best.geometry.iris))


def _as_pupil(smooth: NDArray[np.float32], blob: Boundary, dilation: tuple[float, float]) -> _Guess:
    pupil, inner = _search_near(smooth, blob, (0.9, 1.1), 0.06, ALL_ROUND)
    iris, outer = _search_near(smooth, pupil, (1 / dilation[1], 1 / dilation[0]), 0.2, SIDES)
    return _Guess(Geometry(pupil, iris), inner, outer)


def _as_iris(smooth: NDArray[np.float32], blob: Boundary, dilation: tuple[float, float]) -> _Guess:
    iris, outer = _search_near(smooth, blob, (0.9, 1.7), 0.4, SIDES)
    # A faint pupil is easily outdone by the iris's own blurred rim, so the search stays well inside.
    sizes = (dilation[0], dilation[0] + 2 / 3 * (dilation[1] - dilation[0]))
    pupil, inner = _search_near(smooth, iris, sizes, 0.08, ALL_ROUND)
    return _Guess(Geometry(pupil, iris), inner, outer)


def _search_near(
    smooth: NDArray[np.float32], known: Boundary, sizes: tuple[float, float], slack: float, angles: Any
) -> tuple[Boundary, float]:
    """Search for a circle, with lengths given in radii of a known one."""
    radii = (sizes[0] * known.radius, sizes[1] * known.radius)
    return search_circle(smooth, (known.x, known.y), radii, slack * known.radius, angles)


def _is_plausible(geometry: Geometry, side: int) -> bool:
    """Refuse specks, and two circles so close that they may lie on one edge."""
    pupil, iris = geometry.pupil, geometry.iris
    gap = iris.radius - pupil.radius - np.hypot(iris.x - pupil.x, iris.y - pupil.y)
    return bool(iris.radius > _SMALLEST_IRIS * side and gap > 0.5 * (iris.radius - pupil.radius))


def _clarity(smooth: NDArray[np.float32], guess: _Guess) -> float:
    """Weigh the two edges against the unevenness between them, which is high if sclera or skin is there."""
    inner, outer = guess.geometry.pupil.points(SIDES), guess.geometry.iris.points(SIDES)
    levels = read_at(smooth, inner + np.linspace(0.2, 0.85, 8)[:, None, None] * (outer - inner))
    unevenness = np.abs(levels - np.median(levels)).mean()
    return float(
        np.sqrt(guess.pupil_contrast * guess.iris_contrast) / (unevenness + 1 + 0.04 * smooth.mean())
    )
