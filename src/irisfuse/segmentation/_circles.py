"""Fitting a circle to points, and searching an image for one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, full_turn

from ._contours import read_at

ALL_ROUND = full_turn(32)
# The lids hide the top and the bottom of the iris, and more often the top.
SIDES = np.deg2rad(np.r_[np.linspace(-30, 50, 12), np.linspace(130, 210, 12)])

_TRIALS = 24
_TOLERANCE = 0.05  # Of the radius.


def fit_circle(points: NDArray[np.floating]) -> tuple[Boundary, float] | None:
    """Fit a circle to an outline of which only a part may be circular.

    Parameters
    ----------
    points : ndarray of shape (n, 2)
        (x, y), in order along the outline.

    Returns
    -------
    circle, share
        With the share of the points that lie on it. ``None`` if no circle passes through them.
    """
    if len(points) < 3:
        return None
    middle = points.mean(axis=0)
    offsets = points - middle
    terms, squares = np.c_[2 * offsets, np.ones(len(points))], (offsets**2).sum(axis=1)

    # Triples that span half, or two thirds, of the outline: some miss whatever spoils it.
    gaps = np.resize([1 / 4, 1 / 3], _TRIALS)[:, None] * np.arange(3)
    triples = (((np.arange(_TRIALS)[:, None] / _TRIALS + gaps) % 1) * len(points)).astype(int)
    triples = triples[np.abs(np.linalg.det(terms[triples])) > 1e-9]
    if not len(triples):
        return None
    trials = np.linalg.solve(terms[triples], squares[triples, None])[..., 0]
    radii = np.sqrt(trials[:, 2] + (trials[:, :2] ** 2).sum(axis=1))
    misses = np.abs(np.hypot(offsets[:, 0] - trials[:, :1], offsets[:, 1] - trials[:, 1:2]) - radii[:, None])
    on_circle = misses < max(_TOLERANCE * np.sqrt(squares.mean()), 0.7)
    best = on_circle[on_circle.sum(axis=1).argmax()]

    x, y, rest = np.linalg.lstsq(terms[best], squares[best])[0]
    return Boundary(x, y, np.sqrt(rest + x * x + y * y)).moved(1, *middle), float(best.mean())


def search_circle(
    gray: NDArray[np.generic],
    centre: tuple[float, float],
    radii: tuple[float, float],
    slack: float = 0.0,
    angles: NDArray[np.floating] = ALL_ROUND,
) -> tuple[Boundary, float]:
    """Find the circle across which the image brightens outwards most consistently.

    This is the integro-differential operator of *How Iris Recognition Works*, with each step
    compressed so that a few strong edges cannot outweigh a faint one that goes all the way round.

    Parameters
    ----------
    gray : ndarray of shape (height, width)
        Already smoothed.
    centre : (float, float)
    radii : (float, float)
        The smallest and the largest radius.
    slack : float
        How far the centre may move along each axis. With 0 the search is concentric.
    angles : ndarray
        Where to look.

    Returns
    -------
    circle, contrast
        The contrast is the typical rise in grey levels across 12% of the radius.
    """
    growth, reach = 1.02, 3
    count = max(int(np.log(radii[1] / radii[0]) / np.log(growth)), 0) + 1
    rings = radii[0] * growth ** np.arange(-reach, count + reach)
    shifts = np.linspace(-slack, slack, 7 if slack else 1)
    centres = np.stack(np.meshgrid(shifts + centre[0], shifts + centre[1]), axis=-1).reshape(-1, 2)

    spokes = np.stack([np.cos(angles), np.sin(angles)], axis=1)[:, None] * rings[:, None]
    points = centres[:, None].astype(np.float32) + spokes.reshape(-1, 2).astype(np.float32)
    levels = read_at(gray, points).reshape(len(centres), len(angles), -1).astype(np.float32)
    rises = levels[..., 2 * reach :] - levels[..., : -2 * reach]
    strengths = (rises / np.sqrt(np.abs(rises) + 1)).mean(axis=1)
    where, ring = np.unravel_index(strengths.argmax(), strengths.shape)
    circle = Boundary(float(centres[where, 0]), float(centres[where, 1]), float(rings[ring + reach]))
    return circle, float(max(strengths[where, ring], 0) ** 2)


def canny_edges(gray: NDArray[np.uint8], sigma: float, strength: float) -> NDArray[np.float64]:
    """Give x, y and the unit gradient of each point on an edge whose gradient somewhere has this strength."""
    dx, dy = cv2.spatialGradient(cv2.GaussianBlur(gray, (0, 0), sigma))
    rows, columns = np.nonzero(cv2.Canny(dx, dy, strength / 2, strength, L2gradient=True))
    gradients = np.c_[dx[rows, columns], dy[rows, columns]].astype(float)
    return np.c_[columns, rows, gradients / np.hypot(*gradients.T)[:, None]]


def snap_to_edges(edges: NDArray[np.floating], circle: Boundary, reach: float = 0.08) -> Boundary:
    """Refit a circle to the edge points that lie near it and brighten outwards.

    ``edges`` has a row of x, y and the unit gradient for each point; ``reach`` is a share of the
    radius. The circle stays as it is unless the edges on both sides agree on a better one.
    """
    offsets = edges[:, :2] - (circle.x, circle.y)
    distances = np.hypot(*offsets.T)
    near = np.abs(distances - circle.radius) < max(reach * circle.radius, 1.5)
    near &= (offsets * edges[:, 2:]).sum(axis=1) > 0.94 * distances
    order = np.argsort(np.arctan2(offsets[near, 1], offsets[near, 0]))
    fit = fit_circle(edges[near, :2][order]) if near.sum() > 2 * circle.radius else None
    if fit is None:
        return circle
    moved = np.hypot(fit[0].x - circle.x, fit[0].y - circle.y) + abs(fit[0].radius - circle.radius)
    return fit[0] if moved < max(reach * circle.radius, 1.5) else circle
