"""Moving the network's boundaries onto the edges in the full-size image."""

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry

from ._contours import ANGLES, find_edges, read_at
from ._fitting import fit_boundary
from ._search import Eye
from ._window import HIDDEN, OPENING

_CLEAR_EDGE = 15  # In grey levels. A fainter edge moves the boundary less.


def refine(gray: NDArray[np.uint8], eye: Eye) -> Geometry:
    """Refit both boundaries to a fraction of a pixel, where they are in view."""
    pupil, iris = eye.geometry.pupil, eye.geometry.iris
    # The limbus is a soft edge that the network places well, so it stays closer to its estimate.
    return Geometry(
        _refit(gray, eye, pupil, reach=0.025 * iris.radius, stiffness=1, loyalty=0.1),
        _refit(gray, eye, iris, reach=0.04 * iris.radius, stiffness=2, loyalty=0.7),
    )


def _refit(
    gray: NDArray[np.uint8], eye: Eye, boundary: Boundary, *, reach: float, stiffness: float, loyalty: float
) -> Boundary:
    edges, rises = find_edges(gray, boundary, max(reach, 1.2))
    cells = (edges[None] - (eye.window.left, eye.window.top)) / eye.window.step
    in_view = (read_at(eye.logits[OPENING], cells)[0] > 1) & (read_at(eye.logits[HIDDEN], cells)[0] < 0)
    in_view &= ((edges > reach) & (edges < np.array(gray.shape[::-1]) - 1 - reach)).all(axis=1)
    if not in_view.any():
        return boundary
    typical = np.median(rises[in_view])
    weights = in_view * (rises > 0.4 * typical) * (rises < 2 * typical) * np.clip(typical / _CLEAR_EDGE, 0, 1)
    points = np.concatenate([edges, boundary.points(ANGLES)])
    return fit_boundary(points, np.r_[weights, np.full(len(ANGLES), loyalty)], boundary, 2, stiffness)[0]
