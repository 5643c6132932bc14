"""Glare, lighting, optics and the sensor."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import full_turn

from ._dice import Dice, Plane, blur, bump, ramp
from ._scene import View
from ._strokes import draw_curves


def draw_glare(view: View, visible_light: bool, shot: Dice) -> Plane:
    """Give the light that the cornea reflects: lamps, a ring of lamps, or a window."""
    centre = complex(shot.around(0.06, 0.16), shot.around(0.06, 0.14))
    if shot.chance(0.3):
        lamps = centre + shot.between(0.1, 0.25) * np.exp(
            1j * (full_turn(shot.count(6, 12)) + shot.around(1))
        )
        size = shot.between(0.04, 0.09)
    else:
        lamps = centre + shot.between(0.04, 0.12, hard=(0.03, 0.3)) * (
            shot.rng.normal(size=(shot.count(1, 3), 2)) @ [1, 1j]
        )
        size = shot.between(0.05, 0.09, hard=(0.03, 0.16))
    smear = complex(shot.around(0.005, 0.025), shot.around(0.005, 0.025))
    glare = draw_curves(view, np.stack([lamps, lamps + smear], axis=1), size)
    glare = 1.5 * blur(glare, 0.008 * view.radius) + shot.between(0, 0.8) * blur(glare, 0.04 * view.radius)
    if shot.chance(0.1, 0.65) if visible_light else shot.chance(0, 0.08):
        softness = view.sharp(shot.between(0.02, 0.15))
        window = ramp(shot.between(0.05, 0.25) - np.abs(view.u - shot.around(0.35)), softness)
        window *= ramp(shot.between(0.08, 0.35) - np.abs(view.v + 0.1 - shot.around(0.25)), softness)
        glare += window * shot.between(0.1, 0.9) * np.clip(1 + 0.6 * view.clouds(shot, 0.12), 0, 1.5)
    if shot.chance(0, 0.15):  # A dim ghost, from the lens or from glasses.
        distance = np.hypot(view.u - shot.around(0.4), view.v - shot.around(0.4))
        glare += shot.between(0.1, 0.5) * ramp(shot.between(0.03, 0.18) - distance, shot.between(0.03, 0.12))
    return glare


def light_scene(view: View, shot: Dice) -> Plane:
    """Give the illumination: a slope, a vignette, and at times the shadow of the nose or the head's edge."""
    slope = shot.around(0.03, 0.1) * view.u + shot.around(0.02, 0.07) * view.v
    spread = (view.u - shot.around(0.8)) ** 2 + (view.v - shot.around(0.6)) ** 2
    light = np.exp(
        np.tanh(slope) - np.minimum(spread * shot.between(0, 1) ** 3 * shot.between(0, 0.01, (0, 0.15)), 2)
    )
    if shot.chance(0, 0.3):
        heading = shot.between(0, 2 * np.pi)
        distance = (
            float(np.cos(heading)) * view.u + float(np.sin(heading)) * view.v + 0.3 * view.clouds(shot, 2)
        )
        light *= 1 - shot.between(0.3, 0.95) * ramp(distance - shot.between(1.3, 4), shot.between(0.1, 1.5))
    if shot.chance(0, 0.08):  # A lamp reflected in a spectacle lens.
        distance = np.hypot(view.u - shot.around(1.5), view.v - shot.around(1))
        light *= 1 + shot.between(0.3, 3) * bump(distance, shot.between(0.1, 0.45))
    return light


def photograph(scene: Plane, radius: float, shot: Dice) -> NDArray[np.uint8]:
    """Turn light of shape (channels, height, width) into an 8-bit grey or RGB image."""
    image = np.ascontiguousarray(scene[0] if len(scene) == 1 else np.moveaxis(scene, 0, 2))
    image = blur(image, radius * shot.between(0, 1) ** 3 * shot.between(0.008, 0.012, hard=(0.01, 0.06)))
    if shot.chance(0, 0.1):
        length = max(round(radius * shot.between(0.03, 0.12)), 1) | 1
        image = cv2.blur(image, (length, 1) if shot.chance(0.5) else (1, length))
    if shot.chance(0, 0.3):  # Some cameras sharpen.
        image = image + shot.between(0.3, 1.8) * (image - blur(image, shot.between(0.7, 2)))
    image = np.clip(image * shot.between(0.9, 1.1, hard=(0.55, 1.5)), 0, 1) ** float(
        np.exp(shot.around(0.04, 0.2))
    )
    noise = shot.rng.standard_normal(image.shape, np.float32) * shot.between(0.3, 1) ** 2
    image = image + noise * shot.between(0.005, 0.012, hard=(0.002, 0.03))
    pixels = np.rint(np.clip(image, 0, 1) * 255).astype(np.uint8)
    if shot.chance(0, 0.35):
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, shot.count(40, 95)])[1]
        pixels = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)
    return pixels
