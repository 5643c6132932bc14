"""The part of an image that the network looks at."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary

CLOSE_UP_SIDE = 128
CLOSE_UP_RADIUS = 48

PUPIL, IRIS, OPENING, HIDDEN = range(4)  # The planes that the network draws.


@dataclass(frozen=True)
class Window:
    """A grid of ``shape`` cells, each ``step`` pixels wide, whose first centre is at (``left``, ``top``)."""

    left: float
    top: float
    step: float
    shape: tuple[int, int]

    @classmethod
    def around(cls, x: float, y: float, step: float, shape: tuple[int, int]) -> "Window":
        return cls(x - step * (shape[1] - 1) / 2, y - step * (shape[0] - 1) / 2, step, shape)

    @classmethod
    def close_up(cls, iris: Boundary) -> "Window":
        return cls.around(iris.x, iris.y, iris.radius / CLOSE_UP_RADIUS, (CLOSE_UP_SIDE, CLOSE_UP_SIDE))

    def read(self, plane: NDArray[Any], border: int = cv2.BORDER_CONSTANT) -> NDArray[Any]:
        """Resample a plane of the image on the grid, averaging where cells are wider than pixels."""
        block = max(int(self.step + 0.25), 1)
        left, top = (max(int(start - self.step), 0) for start in (self.left, self.top))
        right = int(self.left + self.step * (self.shape[1] + 1)) + 2 * block
        bottom = int(self.top + self.step * (self.shape[0] + 1)) + 2 * block
        part = plane[top : max(bottom, 0), left : max(right, 0)]
        rows, columns = (side // block for side in part.shape[:2])
        if not rows or not columns:
            return np.zeros((*self.shape, *plane.shape[2:]), plane.dtype)
        if block > 1:
            part = cv2.resize(
                part[: rows * block, : columns * block], (columns, rows), interpolation=cv2.INTER_AREA
            )
        x, y = ((offset + 0.5) / block - 0.5 for offset in (self.left - left, self.top - top))
        matrix = np.array([[self.step / block, 0, x], [0, self.step / block, y]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(part, matrix, self.shape[::-1], flags=flags, borderMode=border)

    def inside(self, shape: tuple[int, ...]) -> tuple[slice, slice]:
        """Give the cells that lie on an image of this shape."""
        rows, columns = (
            slice(
                max(int(np.ceil((-0.5 - start) / self.step)), 0),
                max(int((side - 0.5 - start) / self.step) + 1, 0),
            )
            for start, side in ((self.top, shape[0]), (self.left, shape[1]))
        )
        return rows, columns

    def network_input(self, gray: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Read the image with zero mean and unit deviation, and zero beyond its edges."""
        inside = self.inside(gray.shape)
        seen = self.read(gray, cv2.BORDER_REPLICATE)[inside].astype(np.float32)
        standardized = np.zeros(self.shape, np.float32)
        if seen.size:
            standardized[inside] = (seen - seen.mean()) / (seen.std() + 2)
        return standardized


def reddish_gray(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Give a grey image that leans on red, in which a dark iris differs most from its pupil."""
    return image if image.ndim == 2 else cv2.transform(image, np.array([[0.7, 0.25, 0.05]]))
