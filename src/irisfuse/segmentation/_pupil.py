"""Finding the pupil by thresholds and morphology."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary

from ._circles import fit_circle

_LEVELS = np.geomspace(0.03, 0.7, 12)  # From the darkest grey to the median.
_SMALLEST = 0.015  # A radius, as a share of the image's shorter side.
_LEAST_ROUND = 0.4
_DARK_SHARES = (4, 12)  # Percent of the image.


def disc(radius: float) -> NDArray[np.uint8]:
    """Give a round structuring element, at least three pixels across."""
    side = 2 * max(round(radius), 1) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def circles_below(gray: NDArray[np.uint8], threshold: float) -> list[tuple[Boundary, float]]:
    """Fit a circle to each roundish region that is no brighter than the threshold.

    Gives each with the share of the region's outline that lies on it, the roundest first.
    """
    smallest = _SMALLEST * min(gray.shape)
    # Opening cuts off the lashes, and taking outer contours fills what glare leaves.
    dark = cv2.morphologyEx((gray <= threshold).view(np.uint8), cv2.MORPH_OPEN, disc(0.7 * smallest))
    found = []
    for contour in cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        area = cv2.contourArea(contour)
        fit = fit_circle(contour[:, 0].astype(float)) if area > 2 * smallest**2 else None
        if fit and fit[1] >= _LEAST_ROUND and 0.45 < area / (np.pi * fit[0].radius ** 2) < 2:
            found.append(fit)
    return sorted(found, key=lambda fit: -fit[1])


def find_dark_discs(gray: NDArray[np.uint8]) -> list[Boundary]:
    """Give the distinct dark discs that a ladder of thresholds shows, the roundest first."""
    darkest, median = np.percentile(gray[::2, ::2], [0.1, 50])
    thresholds = np.unique((darkest + _LEVELS * (median - darkest)).astype(int))
    fits = [fit for threshold in thresholds for fit in circles_below(gray, threshold)]
    # Any small blob looks round, so size counts too.
    return _distinct([circle for circle, _ in sorted(fits, key=lambda fit: -fit[1] * fit[0].radius ** 0.5)])


def find_widest_dark_spots(gray: NDArray[np.uint8]) -> list[Boundary]:
    """Give the largest circles that fit inside the dark regions, however ragged those are.

    This finds a dark iris, whose outline merges with the lashes.
    """
    spots: list[Boundary] = []
    for threshold in np.percentile(gray[::2, ::2], _DARK_SHARES):
        dark = np.pad(gray <= threshold, 1).view(np.uint8)
        depths = cv2.distanceTransform(dark, cv2.DIST_L2, 5)[1:-1, 1:-1]
        for _ in range(2):  # The widest may be a brow, or hair.
            _, depth, _, (x, y) = cv2.minMaxLoc(depths)
            if depth > _SMALLEST * min(gray.shape):
                spots.append(Boundary(x, y, depth))
                cv2.circle(depths, (x, y), round(3 * depth), 0, cv2.FILLED)
    return _distinct(spots)


def _distinct(circles: list[Boundary]) -> list[Boundary]:
    kept: list[Boundary] = []
    for circle in circles:
        if not any(_alike(circle, other) for other in kept):
            kept.append(circle)
    return kept


def _alike(one: Boundary, other: Boundary) -> bool:
    return bool(
        np.hypot(one.x - other.x, one.y - other.y) + abs(one.radius - other.radius) < 0.3 * one.radius
    )
