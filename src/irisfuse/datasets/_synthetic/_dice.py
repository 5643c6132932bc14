"""Random choices whose range widens with the difficulty."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float32]


@dataclass
class Dice:
    """A seeded source of choices. Difficulty 0 keeps to the easy ranges, and 1 takes the hard ones."""

    seed: tuple[int, ...]
    difficulty: float

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def about(self, topic: str) -> "Dice":
        """Give dice of their own to one topic, so that other choices never disturb it."""
        return Dice((*self.seed, zlib.crc32(topic.encode())), self.difficulty)

    def between(self, low: float, high: float, hard: tuple[float, float] | None = None) -> float:
        if hard is not None:
            low += self.difficulty * (hard[0] - low)
            high += self.difficulty * (hard[1] - high)
        return low + (high - low) * self.rng.random()

    def around(self, easy: float, hard: float | None = None) -> float:
        """Draw from a bell around zero with this deviation, without its far tails."""
        deviation = easy if hard is None else easy + self.difficulty * (hard - easy)
        return deviation * min(max(self.rng.standard_normal(), -2.5), 2.5)

    def chance(self, easy: float, hard: float | None = None) -> bool:
        return self.rng.random() < (easy if hard is None else easy + self.difficulty * (hard - easy))

    def count(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def clouds(self, shape: tuple[int, ...], cells: tuple[float, float], periodic: bool = False) -> Plane:
        """Make smooth noise of about unit deviation, with so many cells down and across."""
        rows, columns = (max(min(round(count), side), 2) for count, side in zip(cells, shape, strict=False))
        grid = self.rng.standard_normal((rows, columns), np.float32)
        if not periodic:
            return cv2.resize(grid, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
        tiled = cv2.resize(np.tile(grid, 2), (2 * shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
        return tiled[:, shape[1] // 2 :][:, : shape[1]]


def ramp(distance: Any, width: float) -> Plane:
    """Rise smoothly from 0 to 1 as the distance crosses zero, over about this width."""
    return 0.5 + 0.5 * np.tanh(distance * np.float32(2 / width))


def bump(distance: Any, width: float) -> Plane:
    """Peak at 1 where the distance is zero."""
    return np.exp(-np.minimum(np.square(distance * np.float32(1 / width)), 30))


def blend(under: Any, over: Any, opacity: Any) -> Plane:
    """Lay one colour over another. Colours have their channels first."""
    return under + (over - under) * opacity


def blur(plane: Plane, sigma: float) -> Plane:
    return cv2.GaussianBlur(plane, (0, 0), sigma) if sigma > 0.25 else plane
