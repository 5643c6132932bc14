"""Finding eyes: a look at the whole frame, and then a close look at each candidate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry

from ._contours import find_discs, read_at, trace_disc
from ._fitting import fit_boundary
from ._network import Network
from ._window import CLOSE_UP_RADIUS, CLOSE_UP_SIDE, IRIS, OPENING, PUPIL, Window

SMALLEST_RADIUS = 8

_FRAME_CELLS = (112, 280, 700)  # The side of each look at the whole frame, were it square.
_CLEAR_RADIUS = 9  # In cells. A look that finds an iris this large would have seen a second one.
_MOST_CANDIDATES = 6
_MOST_LOOKS = 3
_SETTLED = 0.1
_WORST_MISFIT = 0.06
_LEAST_CONFIDENCE = 0.85


@dataclass(frozen=True)
class Eye:
    """An eye's boundaries in the image, and the close look that they came from."""

    geometry: Geometry
    window: Window
    logits: NDArray[np.float32]


def find_eyes(network: Network, gray: NDArray[np.uint8]) -> list[Eye]:
    """Find the open eyes, looking more finely for as long as they may be too small to see."""
    eyes: list[Eye] = []
    for window in _frames(gray.shape):
        logits = network.look(gray, window)[IRIS][window.inside(gray.shape)]
        for disc in find_discs(logits, least_area=12)[:_MOST_CANDIDATES]:
            rough = disc.moved(window.step, window.left, window.top)
            eye = None if _is_known(rough, eyes) else examine(network, gray, rough)
            if eye is not None and not _is_known(eye.geometry.iris, eyes):
                eyes.append(eye)
        if any(eye.geometry.iris.radius >= _CLEAR_RADIUS * window.step for eye in eyes):
            break
    return eyes


def examine(network: Network, gray: NDArray[np.uint8], iris: Boundary) -> Eye | None:
    """Look closely at a possible iris, until it sits in the middle of the window."""
    for _ in range(_MOST_LOOKS):
        window, framed = Window.close_up(iris), iris
        logits = network.look(gray, window)
        outer = _outline(logits, IRIS, window, gray.shape)
        if outer is None:
            return None
        iris = outer[0].moved(window.step, window.left, window.top)
        drift = np.hypot(iris.x - framed.x, iris.y - framed.y) + abs(iris.radius - framed.radius)
        if drift < _SETTLED * iris.radius:
            break
    inner = _outline(logits, PUPIL, window, gray.shape)
    if inner is None or outer is None:
        return None
    geometry = Geometry(inner[0], outer[0])
    certainty = 0.5 + 0.5 * np.tanh(logits[IRIS][window.inside(gray.shape)] / 2)
    confidence = float((certainty**2).sum() / max(certainty.sum(), 1))
    is_eye = (
        outer[1] < _WORST_MISFIT
        and confidence > _LEAST_CONFIDENCE
        and iris.radius >= SMALLEST_RADIUS
        and _is_nested(geometry)
    )
    return Eye(geometry.moved(window.step, window.left, window.top), window, logits) if is_eye else None


def _frames(shape: tuple[int, ...]) -> Iterator[Window]:
    height, width = shape
    for cells in _FRAME_CELLS:
        step = max(np.sqrt(height * width) / cells, max(shape) / (3 * cells))
        if step < 1 and cells > _FRAME_CELLS[0]:
            return
        rows, columns = (16 * int(np.ceil(side / step / 16)) for side in shape)
        yield Window((step - 1) / 2, (step - 1) / 2, step, (rows, columns))


def _outline(
    logits: NDArray[np.float32], plane: int, window: Window, shape: tuple[int, ...]
) -> tuple[Boundary, float] | None:
    """Fit a boundary, in cells, to a plane's main region. What lies under a lid counts for less."""
    seen = np.zeros(window.shape, np.float32)
    seen[window.inside(shape)] = 1
    discs = find_discs(logits[plane] * seen, least_area=12)
    if not discs:
        return None
    points = trace_disc(logits[plane], discs[0])
    beyond = points + 0.06 * (points - (discs[0].x, discs[0].y))
    in_window = (np.abs(beyond - (CLOSE_UP_SIDE - 1) / 2) < CLOSE_UP_SIDE / 2).all(axis=1)
    is_open = read_at(logits[OPENING], points[None])[0] > 0
    weights = read_at(seen, beyond[None])[0] * in_window * np.where(is_open, 1, 0.3) + 1e-3
    return fit_boundary(points, weights, discs[0], order=2, stiffness=2)


def _is_nested(geometry: Geometry) -> bool:
    pupil, iris = geometry.pupil, geometry.iris
    gap = iris.radius - pupil.radius - np.hypot(pupil.x - iris.x, pupil.y - iris.y)
    return bool(
        gap > 0.05 * iris.radius and 0.6 < iris.radius / CLOSE_UP_RADIUS < 1.5 and geometry.dilation > 0.06
    )


def _is_known(iris: Boundary, eyes: list[Eye]) -> bool:
    known = (eye.geometry.iris for eye in eyes)
    return any(np.hypot(iris.x - other.x, iris.y - other.y) < other.radius + iris.radius for other in known)
