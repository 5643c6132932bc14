"""Pictures with no iris in them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ._camera import photograph
from ._dice import Dice, Plane, blend, blur, ramp
from ._render import render_eye


def render_non_eye(dice: Dice, shape: tuple[int, int]) -> NDArray[np.uint8]:
    """Draw a closed eye, noise, ridges like a fingerprint's, or scattered shapes."""
    if dice.chance(0.45):
        radius = min(shape) * dice.between(0.08, 0.4)
        return render_eye(dice.about("person"), dice, shape, radius, color=False, closed=True).image
    draw = (_noise, _ridges, _shapes)[dice.count(0, 2)]
    return photograph(draw(dice, shape)[None], min(shape) / 4, dice)


def _noise(dice: Dice, shape: tuple[int, int]) -> Plane:
    plane = np.full(shape, dice.between(0, 1), np.float32)
    for _ in range(dice.count(0, 3)):
        cells = 2 ** dice.between(1, 8)
        plane += dice.between(0, 0.25) * dice.clouds(shape, (cells, cells))
    return plane


def _ridges(dice: Dice, shape: tuple[int, int]) -> Plane:
    y, x = np.indices(shape, np.float32) / min(shape)
    distance = np.hypot((x - dice.between(0.3, 0.9)) * dice.between(1, 1.5), y - dice.between(0.3, 0.7))
    ridges = np.sin((distance + 0.04 * dice.clouds(shape, (4, 4))) * dice.between(50, 300))
    ink = ramp(ridges + dice.between(0, 1) * dice.clouds(shape, (6, 6)), 1.0)
    pad = ramp(dice.between(0.3, 0.8) - distance, dice.between(0.02, 0.3))
    return blend(dice.between(0.5, 1), dice.between(0, 0.4), ink * pad)


def _shapes(dice: Dice, shape: tuple[int, int]) -> Plane:
    plane = _noise(dice, shape)
    for _ in range(dice.count(1, 25)):
        centre = (dice.count(0, shape[1]), dice.count(0, shape[0]))
        size = min(shape) * dice.between(0.1, 0.6) ** 2
        axes = (round(size), round(size * dice.between(0.2, 1)))
        level = dice.between(0, 1) ** 2
        if dice.chance(0.6):
            cv2.ellipse(
                plane, centre, axes, dice.between(0, 180), 0, 360, level, -1 if dice.chance(0.7) else 2
            )
        else:
            cv2.rectangle(plane, centre, (centre[0] + 2 * axes[0], centre[1] + 2 * axes[1]), level, -1)
    return blur(plane, dice.between(0.3, 2))
