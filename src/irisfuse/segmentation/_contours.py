"""From the network's planes, and from edges in the image, to smooth boundaries."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, full_turn

ANGLES = full_turn(72)
_DIRECTIONS = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1)


def read_at(plane: NDArray[np.generic], points: NDArray[np.float64]) -> NDArray[np.float32]:
    """Interpolate a plane at points of shape (rows, columns, 2)."""
    return cv2.remap(
        plane, points.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )


def find_discs(logits: NDArray[np.float32], least_area: int) -> list[Boundary]:
    """Give a rough circle for each region of positive logits, the largest first."""
    _, _, boxes, centres = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))
    regions = sorted(
        zip(boxes[1:].tolist(), centres[1:].tolist(), strict=True), key=lambda region: -region[0][4]
    )
    # A disc that the frame cuts off is wider than its area suggests.
    return [
        Boundary(x, y, (np.sqrt(area / np.pi) + max(width, height) / 2) / 2)
        for (_, _, width, height, area), (x, y) in regions
        if area >= least_area
    ]


def trace_disc(logits: NDArray[np.float32], rough: Boundary) -> NDArray[np.float64]:
    """Give the points, one for each angle, where rays from the centre leave the region."""
    step = rough.radius / 32
    rays = (rough.x, rough.y) + _DIRECTIONS[:, None] * (step * (np.arange(48)[:, None] + 0.5))
    radii = step * (0.5 + 0.5 * np.tanh(read_at(logits, rays) / 2)).sum(axis=1)
    return np.asarray((rough.x, rough.y) + _DIRECTIONS * radii[:, None])


def find_edges(
    gray: NDArray[np.uint8], boundary: Boundary, reach: float
) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """Find the steepest outward brightening within ``reach`` pixels of the curve, to a fraction of a pixel.

    Gives a point for each angle, and the rise in grey levels across the reach.
    """
    offsets = np.linspace(-2 * reach, 2 * reach, 25)
    fine = full_turn(3 * len(ANGLES)) - ANGLES[1] / 3
    outward = np.stack([np.cos(fine), np.sin(fine)], axis=1)
    profiles = read_at(gray, boundary.points(fine)[:, None] + outward[:, None] * offsets[:, None])
    profiles = profiles.reshape(len(ANGLES), 3, -1).mean(axis=1, dtype=np.float32)
    slopes = np.maximum(profiles[:, 4:] - profiles[:, :-4], 0)
    pull = (slopes * np.exp(-0.5 * (offsets[2:-2] / (1.5 * reach)) ** 2)) ** 4 + 1e-9
    shifts = pull @ offsets[2:-2] / pull.sum(axis=1)
    rises = profiles[:, -8:].mean(axis=1) - profiles[:, :8].mean(axis=1)
    return boundary.points(ANGLES) + _DIRECTIONS * shifts[:, None], rises
