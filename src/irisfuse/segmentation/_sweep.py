"""Localisation by a sweep of thresholds and concentric circles."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.core import Boundary, Geometry, ImageStage, Sample, check_positive, check_share, full_turn
from irisfuse.exceptions import InputError, UnusableImageError

from ._circles import search_circle
from ._contours import ANGLES, find_edges
from ._fitting import fit_boundary
from ._pupil import disc

_SPOKES = full_turn(36)
_NEAREST_LIMBUS = 1.5  # In pupil radii.
_SMALLEST_PUPIL = 0.03  # A radius, as a share of the image's shorter side.
_WIDEST_CLOSING = 16  # A radius in pixels. The time grows with its square.
_CANDIDATES = 6  # The largest regions at each threshold.
_CONTOUR_REACHES = (0.06, 0.05, 0.04, 0.03)  # In radii. The contour looks less far as it settles.
_IN_VIEW = np.where(np.abs(np.sin(ANGLES) - 0.15) < 0.65, 1, 0.02)  # Above and below, lids would pull.


class SweepSegmenter(ImageStage):
    """Find the pupil by a sweep of thresholds, and the iris as a concentric circle.

    Each threshold gives dark regions, whose holes are filled. The threshold with the fewest regions
    wins, and the extents of its largest region give the pupil. Where that is not round at any
    threshold, smaller regions are tried, and then the image with its lashes closed over. The iris
    ends where the equalised image brightens most. This is the localisation of *A Dimensionality
    Reduced Iris Recognition System with Aid of AI Techniques*.

    It suits near-infrared close-ups, and masks neither lids nor glare. :class:`IrisSegmenter` does.

    Parameters
    ----------
    thresholds : sequence of float
        Shares of the image's highest grey level.
    min_roundness : float
        Pass over a region that overlaps its own circle by less than this, as intersection over
        union. At 0 the largest region is taken, which is often the lashes or a shadow.
    contours : bool
        Whether to draw both circles onto the nearest edges, as smooth active contours. After *New
        Methods in Iris Recognition*.

    Examples
    --------
    >>> distances = np.hypot(*np.ogrid[-120:120, -160:160])
    >>> eye = np.select([distances < 30, distances < 90], [10, 140], 220)
    >>> SweepSegmenter().transform([eye])[0].geometry.pupil
    Boundary(x=160.0, y=120.0, radius=29.5, harmonics=())
    """

    def __init__(
        self,
        thresholds: Sequence[float] = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5),
        *,
        min_roundness: float = 0.7,
        contours: bool = False,
    ) -> None:
        self.thresholds = thresholds
        self.min_roundness = min_roundness
        self.contours = contours

    def apply(self, sample: Sample) -> Sample:
        """Segment one sample."""
        if sample.unwrapped:
            raise InputError("SweepSegmenter takes images of eyes, but it was given a strip.")
        gray = sample.gray
        # A closing cuts the lashes that join the pupil to the lid.
        brush = disc(min(_SMALLEST_PUPIL * min(gray.shape), _WIDEST_CLOSING))
        pupil = self._find_pupil(gray) or self._find_pupil(cv2.morphologyEx(gray, cv2.MORPH_CLOSE, brush))
        if pupil is None:
            raise UnusableImageError("no pupil was found")
        radii = (_NEAREST_LIMBUS * pupil.radius, len(gray) / 2)
        iris, contrast = search_circle(cv2.equalizeHist(gray), (pupil.x, pupil.y), radii, angles=_SPOKES)
        if not contrast:
            raise UnusableImageError("no iris was found around the pupil")
        if self.contours:
            smooth = cv2.GaussianBlur(gray, (0, 0), 1.5)
            pupil = _settle(smooth, pupil, 1.0, stiffness=1)
            iris = _settle(smooth, iris, _IN_VIEW, stiffness=10)
        geometry = Geometry(pupil, iris)
        return sample.replace(geometry=geometry, mask=geometry.annulus(gray.shape))

    def _find_pupil(self, gray: NDArray[np.uint8]) -> Boundary | None:
        if np.ndim(self.thresholds) != 1 or not len(self.thresholds):
            raise InputError(
                f"thresholds must list one or more, such as (0.1, 0.2), not {self.thresholds!r}."
            )
        least = check_share("min_roundness", self.min_roundness)
        smallest, largest = _SMALLEST_PUPIL * min(gray.shape), len(gray) / 2 / _NEAREST_LIMBUS
        found: list[tuple[tuple[float, ...], Boundary]] = []
        for share in self.thresholds:
            outlines = _outlines(gray < check_positive("thresholds", share, most=1) * int(gray.max()))
            for rank, outline in enumerate(sorted(outlines, key=cv2.contourArea, reverse=True)[:_CANDIDATES]):
                circle, roundness = _as_circle(outline)
                if smallest <= circle.radius < largest and roundness >= least:
                    found.append(((rank > 0, len(outlines), -share), circle))
                    break
        return min(found, key=lambda candidate: candidate[0])[1] if found else None


def _outlines(dark: NDArray[np.bool_]) -> Sequence[NDArray[np.int32]]:
    """Outline the regions. Leaving out inner outlines is the same as filling holes with a cross."""
    return list(cv2.findContours(dark.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _as_circle(outline: NDArray[np.int32]) -> tuple[Boundary, float]:
    """Give the circle of a region's horizontal and vertical extents, and how well the two overlap."""
    left, top, width, height = cv2.boundingRect(outline)
    circle = Boundary((width - 1) / 2, (height - 1) / 2, (width + height) / 4)
    region = cv2.drawContours(np.zeros((height, width), np.uint8), [outline], 0, 1, -1, offset=(-left, -top))
    shared = np.count_nonzero(region & circle.fill(region.shape))
    return circle.moved(1, left, top), shared / (np.count_nonzero(region) + np.pi * circle.radius**2 - shared)


def _settle(gray: NDArray[np.uint8], boundary: Boundary, trust: ArrayLike, stiffness: float) -> Boundary:
    """Let edges pull a contour, against the stiffness that keeps it round."""
    for reach in _CONTOUR_REACHES:
        points, rises = find_edges(gray, boundary, max(reach * boundary.radius, 1.5))
        pulls = np.clip(rises / np.maximum(np.median(rises), 1), 0.01, 1) * np.asarray(trust)
        boundary = fit_boundary(points, pulls, boundary, 3, stiffness)[0]
    return boundary
