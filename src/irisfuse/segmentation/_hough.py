"""Segmentation by histogram thresholds, morphology and the Hough transform."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

from irisfuse.core import Boundary, Geometry
from irisfuse.exceptions import UnusableImageError

from ._circles import canny_edges, snap_to_edges
from ._classical import ClassicalSegmenter
from ._pupil import disc

_PUPIL_RADII = (0.025, 0.35)  # Of the image's shorter side.
_CLOSING = 0.012  # Likewise.
_LEAST_PUPIL = 0.3  # The share of its circle on which edges must lie.
_LEAST_IRIS = 0.1
_DECENTRING = 0.25  # Of the pupil's radius.
_IRIS_LEVELS = 14


class HoughSegmenter(ClassicalSegmenter):
    """Find the iris by histogram thresholds, closing, Canny edges and the Hough transform.

    The pupil is darker than the histogram's first valley. The image is then cropped round it, and
    thresholded and closed again for the outer circle. Lids, lashes and glare are masked as in
    :class:`ClassicalSegmenter`, whose parameters it takes. This is the localisation of *CBAM-DenseNet with
    multi-feature quality filtering: advancing accuracy in small-sample iris recognition*.

    It suits near-infrared images whose pupil is the darkest thing in them. For any other, use
    :class:`IrisSegmenter`.

    Examples
    --------
    >>> image = np.full((240, 320), 200, np.uint8)
    >>> image[Boundary(150, 120, 90).fill(image.shape)] = 120
    >>> image[Boundary(150, 120, 36).fill(image.shape)] = 20
    >>> round(HoughSegmenter().transform([image])[0].geometry.dilation, 1)
    0.4
    """

    def _locate(self, matte: NDArray[np.uint8]) -> Geometry:
        pupil = _find_pupil(matte)
        return Geometry(pupil, _find_iris(matte, pupil, self.dilation))


def _find_pupil(matte: NDArray[np.uint8]) -> Boundary:
    counts = ndimage.gaussian_filter1d(np.bincount(matte.ravel(), minlength=256).astype(float), 3)
    valleys, _ = signal.find_peaks(-np.log(counts + 1e-4 * matte.size), prominence=0.1)
    radii = np.multiply(_PUPIL_RADII, min(matte.shape))
    # The first valley may only set lashes or a dark corner apart.
    for valley in valleys[:3]:
        edges = _outline(matte, valley)
        pupil, support = _hough(edges, _likeliest_centre(edges, radii, matte.shape), 4, radii)
        if support >= _LEAST_PUPIL:
            return snap_to_edges(edges, pupil)
    raise UnusableImageError("no pupil was found")


def _find_iris(matte: NDArray[np.uint8], pupil: Boundary, dilation: tuple[float, float]) -> Boundary:
    radii = pupil.radius / np.array(dilation[::-1])
    left, top = (max(int(middle - 1.1 * radii[1]), 0) for middle in (pupil.x, pupil.y))
    crop = matte[top : int(pupil.y + 1.1 * radii[1]) + 1, left : int(pupil.x + 1.1 * radii[1]) + 1]
    pupil = pupil.moved(1, -left, -top)
    # No one threshold parts iris from sclera on both sides of an unevenly lit eye, so several vote.
    darkest, brightest = np.percentile(crop[~pupil.fill(crop.shape)], [3, 90])
    levels = np.linspace(darkest, brightest, _IRIS_LEVELS)
    edges = np.concatenate([_outline(crop, level) for level in levels])
    sideways = edges[np.abs(edges[:, 3]) < 0.7]  # The lids hide the top and the bottom.
    iris, support = _hough(sideways, (pupil.x, pupil.y), _DECENTRING * pupil.radius, radii)
    if support < _LEAST_IRIS:
        raise UnusableImageError("no iris was found around a pupil")
    return iris.moved(1, left, top)


def _outline(gray: NDArray[np.uint8], threshold: float) -> NDArray[np.float64]:
    """Give x, y and the outward normal of each Canny edge point of the closed dark regions."""
    dark = 255 * (gray <= threshold).view(np.uint8)
    dark = cv2.morphologyEx(dark, cv2.MORPH_CLOSE, disc(_CLOSING * min(gray.shape)))
    return canny_edges(255 - dark, 2, 200)


def _likeliest_centre(edges: NDArray[np.float64], radii: Any, shape: tuple[int, ...]) -> tuple[float, float]:
    """Let each edge point vote along its normal."""
    x, y = np.rint(edges[:, :2] - np.arange(*radii)[:, None, None] * edges[:, 2:]).astype(int).T
    inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
    votes = np.bincount(y[inside] * shape[1] + x[inside], minlength=shape[0] * shape[1]).reshape(shape)
    return cv2.minMaxLoc(cv2.GaussianBlur(votes.astype(np.float32), (0, 0), 2))[3]


def _hough(
    edges: NDArray[np.float64], near: tuple[float, float], slack: float, radii: Any
) -> tuple[Boundary, float]:
    """Give the circle with the most votes, and its votes for each pixel of its circumference."""
    shifts = np.linspace(-slack, slack, 9)
    centres = np.stack(np.meshgrid(near[0] + shifts, near[1] + shifts), axis=-1).reshape(-1, 2)
    x, y = (edges[:, axis] - centres[:, axis, None] for axis in (0, 1))
    distances, length = np.hypot(x, y), int(radii[1]) + 2
    faces_out = (x * edges[:, 2] + y * edges[:, 3] > 0.95 * distances) & (distances < radii[1])
    bins = np.rint(distances).astype(int) + length * np.arange(len(centres))[:, None]
    votes = np.bincount(bins[faces_out], minlength=length * len(centres)).reshape(-1, length)
    votes = ndimage.convolve1d(votes.astype(float), [0.5, 0.9, 1, 0.9, 0.5])[:, int(radii[0]) + 1 :]
    if not votes.size:
        raise UnusableImageError("no pupil was found")
    where, ring = np.unravel_index(votes.argmax(), votes.shape)
    radius = float(ring + int(radii[0]) + 1)
    circle = Boundary(float(centres[where, 0]), float(centres[where, 1]), radius)
    return circle, float(votes[where, ring] / (2 * np.pi * radius))
