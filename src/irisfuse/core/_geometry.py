"""Where the pupil and the iris lie in an image."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.exceptions import InputError


@dataclass(frozen=True)
class Boundary:
    """A closed curve: a circle, with optional harmonics that bend it.

    Coordinates are in pixels, with the centre of the top-left pixel at (0, 0).
    Angles run from the x axis towards the y axis, which is clockwise on screen.

    Attributes
    ----------
    x, y, radius : float
        The centre and the mean radius.
    harmonics : tuple of float
        What is added to the radius, as weights of cos 2t, sin 2t, cos 3t, sin 3t and so on.
    """

    x: float
    y: float
    radius: float
    harmonics: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if not np.isfinite([self.x, self.y, self.radius, *self.harmonics]).all() or self.radius <= 0:
            raise InputError(f"A boundary needs a finite centre and a positive radius, not {self}.")

    def radii(self, angles: ArrayLike) -> NDArray[np.float64]:
        """Give the distance from the centre to the curve at each angle."""
        angles = np.asarray(angles, dtype=float)
        radii = np.full(angles.shape, float(self.radius))
        for index, weight in enumerate(self.harmonics):
            wave = np.sin if index % 2 else np.cos
            radii += weight * wave((index // 2 + 2) * angles)
        return radii

    def points(self, angles: ArrayLike) -> NDArray[np.float64]:
        """Give the curve's (x, y) at each angle, of shape (n, 2)."""
        radii = self.radii(angles)
        return np.stack([self.x + radii * np.cos(angles), self.y + radii * np.sin(angles)], axis=-1)

    def fill(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """Mark the pixels inside the curve, in an image of this shape."""
        import cv2

        corners = self.points(full_turn(128))
        # The scan conversion also takes the pixels that the outline passes through.
        outward = corners - (self.x, self.y)
        corners -= 0.45 * outward / np.linalg.norm(outward, axis=1, keepdims=True)
        inside = np.zeros(shape[:2], np.uint8)
        cv2.fillPoly(inside, [np.rint(corners * 16).astype(np.int32)], 1, shift=4)
        return inside.view(bool)

    def moved(self, scale: float = 1.0, x: float = 0.0, y: float = 0.0) -> "Boundary":
        """Scale about the origin, and then shift."""
        harmonics = tuple(float(weight * scale) for weight in self.harmonics)
        return Boundary(
            float(self.x * scale + x), float(self.y * scale + y), float(self.radius * scale), harmonics
        )


@dataclass(frozen=True)
class Geometry:
    """The inner and outer boundaries of an iris.

    Examples
    --------
    >>> Geometry(pupil=Boundary(160, 120, 30), iris=Boundary(161, 120, 100)).dilation
    0.3
    """

    pupil: Boundary
    iris: Boundary

    @property
    def dilation(self) -> float:
        """The pupil's radius as a share of the iris's."""
        return self.pupil.radius / self.iris.radius

    def annulus(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """Mark the pixels between the two boundaries, hidden or not."""
        return self.iris.fill(shape) & ~self.pupil.fill(shape)

    def moved(self, scale: float = 1.0, x: float = 0.0, y: float = 0.0) -> "Geometry":
        """Scale about the origin, and then shift."""
        return Geometry(self.pupil.moved(scale, x, y), self.iris.moved(scale, x, y))


def full_turn(count: int) -> NDArray[np.float64]:
    """Give evenly spaced angles from 0 up to, but without, a full turn."""
    return np.arange(count, dtype=np.float64) * (2 * np.pi / count)
