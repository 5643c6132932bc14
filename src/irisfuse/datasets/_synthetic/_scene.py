"""Where the parts of an eye lie in one picture, and what colour they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry

from ._dice import Dice, Plane

_SKINS = np.array([(0.95, 0.75, 0.68), (0.9, 0.6, 0.42), (0.7, 0.45, 0.32), (0.38, 0.25, 0.19)])
_IRISES = np.array([(0.13, 0.07, 0.04), (0.3, 0.16, 0.07), (0.36, 0.32, 0.17), (0.33, 0.43, 0.52)])


class View:
    """The map between pixels and the head, whose origin is the iris's centre: ``u`` across, ``v`` down."""

    def __init__(
        self, shape: tuple[int, int], radius: float, centre: tuple[float, float], roll: float
    ) -> None:
        self.shape, self.radius, self.centre, self.roll = shape, radius, centre, roll
        self.x = np.arange(shape[1], dtype=np.float32)[None, :]
        self.y = np.arange(shape[0], dtype=np.float32)[:, None]
        self._axis = complex(radius * np.exp(1j * roll))
        inverse, x, y = 1 / self._axis, self.x - centre[0], self.y - centre[1]
        self.u = inverse.real * x - inverse.imag * y
        self.v = inverse.imag * x + inverse.real * y

    def pixels(self, points: Any) -> NDArray[np.float64]:
        """Turn points ``u + iv`` on the head into (x, y)."""
        moved = np.asarray(points) * self._axis
        return np.stack([moved.real + self.centre[0], moved.imag + self.centre[1]], axis=-1)

    def clouds(self, dice: Dice, size: float) -> Plane:
        """Make smooth noise with blobs of this size."""
        pixels = size * self.radius
        return dice.clouds(self.shape, (self.shape[0] / pixels + 1, self.shape[1] / pixels + 1))

    def sharp(self, width: float = 0.0) -> float:
        """Widen an edge to a pixel at least, so that it does not alias."""
        return max(width, 1.2 / self.radius)


@dataclass(frozen=True)
class Lid:
    """A lid's edge, which arches between the corners of the eye."""

    corners: tuple[complex, complex]
    height: float
    skew: float
    fullness: float

    @classmethod
    def through(cls, corners: tuple[complex, complex], v: float, skew: float, fullness: float) -> "Lid":
        """Make the lid that crosses the iris's vertical axis at ``v``."""
        flat, unit = (float(cls(corners, height, skew, fullness).at(0.0)) for height in (0, 1))
        return cls(corners, (v - flat) / (unit - flat), skew, fullness)

    def along(self, u: Any) -> Any:
        """Give 0 at the left corner and 1 at the right."""
        return (u - self.corners[0].real) / (self.corners[1].real - self.corners[0].real)

    def at(self, u: Any) -> Any:
        """Give the edge's ``v``."""
        t = np.clip(self.along(u), 0, 1)
        arch = (np.abs(np.sin(np.pi * t**self.skew)) + 0.02) ** self.fullness - 0.02**self.fullness
        return self.corners[0].imag + t * (self.corners[1].imag - self.corners[0].imag) + self.height * arch


@dataclass(frozen=True)
class Palette:
    """Colours, each of shape (channels, 1, 1)."""

    skin: Plane
    sclera: Plane
    iris: Plane
    pupil: Plane
    hair: Plane

    @property
    def is_visible_light(self) -> bool:
        return len(self.skin) == 3


def choose_palette(person: Dice, visible_light: bool) -> Palette:
    if visible_light:
        skin, iris = (
            colours[person.count(0, 3)] * person.between(0.8, 1.1, hard=(0.55, 1.15))
            for colours in (_SKINS, _IRISES)
        )
        sclera = np.array([1, 0.93, 0.92]) * person.between(0.7, 0.85, hard=(0.5, 0.9))
        pupil = np.full(3, iris[0] * person.between(0.05, 0.2, hard=(0.05, 0.7)))
        hair = np.array([1, 0.75, 0.6]) * person.between(0.02, 0.2)
    else:
        iris = np.array([person.between(0.33, 0.48, hard=(0.2, 0.62))])
        contrast = person.between(0.55, 0.85, hard=(0.0, 1.0))
        sclera = np.minimum(iris * (1.06 + 1.1 * contrast**2), 0.92)
        skin = sclera * person.between(0.9, 1.15, hard=(0.75, 1.5))
        pupil = iris * max(person.between(0.05, 0.2, hard=(-0.1, 0.5)), 0)
        hair = iris * max(person.between(0.1, 0.3, hard=(-0.2, 0.7)), 0)
    return Palette(
        *(colour.astype(np.float32)[:, None, None] for colour in (skin, sclera, iris, pupil, hair))
    )


def place_boundaries(view: View, person: Dice, shot: Dice, gaze: complex) -> Geometry:
    """Place the limbus and the pupil. A sideways gaze foreshortens both."""
    squash = -0.07 * gaze**2 + complex(person.between(0, 0.02) + shot.around(0, 0.015), shot.around(0, 0.006))
    squash *= np.exp(2j * view.roll)
    dilation = person.between(0.32, 0.42, hard=(0.22, 0.6)) + shot.around(0.025, 0.06)
    dilation = min(max(dilation, 0.13), 0.74)
    offset = complex(person.around(0.015, 0.04), person.around(0.015, 0.035)) + 0.03 * gaze
    bends = [squash.real + person.around(0.004, 0.018), squash.imag + person.around(0.004, 0.014)]
    bends += [person.around(0.001, 0.005) for _ in range(4)]
    x, y = view.pixels(offset * min((1 - dilation) / 0.5, 1)).tolist()
    radius = dilation * view.radius
    return Geometry(
        Boundary(x, y, radius, tuple(float(radius * bend) for bend in bends)),
        Boundary(
            *view.centre, view.radius, (float(view.radius * squash.real), float(view.radius * squash.imag))
        ),
    )


def place_lids(person: Dice, shot: Dice, gaze: complex, closed: bool) -> tuple[Lid, Lid]:
    """Place the upper and the lower lid."""
    half_width, middle = person.between(2.0, 2.6, hard=(1.8, 2.9)), -0.9 * gaze.real
    top = -person.between(0.75, 1.0, hard=(0.4, 1.15)) + shot.around(0.05, 0.14)
    bottom = person.between(0.9, 1.1, hard=(0.6, 1.25)) + shot.around(0.03, 0.08)
    if shot.chance(0, 0.08):  # Caught in a blink.
        top = shot.between(-0.45, 0.15)
    if closed:
        top = bottom = shot.between(0.2, 0.8)
    level = top + (bottom - top) * person.between(0.55, 0.7, hard=(0.45, 0.9)) - 0.3 * closed
    tilt = person.around(0.08, 0.22)
    corners = (
        complex(min(middle - half_width, -0.95), level - tilt),
        complex(max(middle + half_width, 0.95), level + tilt),
    )
    upper, lower = (
        Lid.through(corners, v, float(np.exp(person.around(0.1, 0.2))), person.between(0.6, 1.1))
        for v in (top, bottom)
    )
    return (lower if closed else upper), lower
