"""The iris, the pupil and the sclera."""

import cv2
import numpy as np

from irisfuse.core import Geometry, full_turn

from ._dice import Dice, Plane, blend, bump, ramp
from ._scene import Lid, Palette, View

_TEXTURE = (64, 512)


def weave_texture(person: Dice) -> Plane:
    """Make one iris's reflectance, around 1, with radius down the rows and angle along the columns."""

    def clouds(rows: float, columns: float) -> Plane:
        return person.clouds(_TEXTURE, (rows, columns), periodic=True)

    depth = np.linspace(0, 1, _TEXTURE[0], dtype=np.float32)[:, None]
    collarette = person.between(0.18, 0.45) + person.between(0.01, 0.06) * clouds(2, 28)[:1]
    inner_zone = ramp(collarette - depth, person.between(0.05, 0.3))
    stroma = 0.5 * clouds(5, 24) + 0.7 * clouds(9, 56) + 0.6 * clouds(16, 110) + 0.3 * clouds(32, 220)
    fibres = clouds(4, 190) * person.between(0.2, 0.8)
    crypt_field = clouds(person.between(6, 12), person.between(30, 80)) + bump(depth - collarette, 0.2)
    crypts = ramp(crypt_field - person.between(1.5, 2.4), person.between(0.15, 0.8))
    furrows = np.maximum(clouds(36, 9) - 1, 0) * ramp(depth - 0.6, 0.2)

    relief = (stroma + fibres) * (1 - person.between(0, 0.4, hard=(0, 0.8)) * depth)
    relief -= person.between(0.5, 3.5) * crypts + person.between(0, 1.5) * furrows
    shade = (
        person.around(0.05, 0.17) * inner_zone
        + person.around(0.05, 0.18) * (depth - 0.5)
        + person.around(0.02, 0.06) * clouds(3, 7)
        - person.between(0, 0.15, hard=(-0.12, 0.4)) * bump(depth - 1, person.between(0.08, 0.35))
        - person.between(0, 0.5) * bump(depth, person.between(0.015, 0.05))
    )
    return np.exp(person.between(0.1, 0.15, hard=(0.015, 0.19)) * relief + shade)


def paint_eyeball(
    view: View, geometry: Geometry, lids: tuple[Lid, Lid], palette: Palette, person: Dice, shot: Dice
) -> Plane:
    """Paint the whole frame as eyeball, of shape (channels, height, width)."""
    depth, angle = _rubber_sheet_coordinates(view, geometry)
    column = (angle - np.float32(view.roll + shot.around(0.01, 0.03))) * np.float32(_TEXTURE[1] / (2 * np.pi))
    texture = weave_texture(person.about("texture"))
    if view.radius < 60:
        texture = cv2.GaussianBlur(texture, (0, 0), 35 / view.radius)
    row = np.clip(depth * _TEXTURE[0] - 0.5, 0, _TEXTURE[0] - 1)
    iris = palette.iris * cv2.remap(texture, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    width = 1 - geometry.dilation
    outside = (depth - 1) * np.float32(width)
    across = 2 * lids[0].along(view.u) - 1
    shade = np.exp(
        -person.between(0.1, 0.3, hard=(0, 0.9)) * np.minimum(across**2, 1)
        + shot.between(0.01, 0.03, hard=(0, 0.07)) * view.clouds(shot, 0.5)
    )
    veins = bump(view.clouds(shot, 0.3), 0.07) * (
        person.between(0, 0.25) if palette.is_visible_light else 0.02
    )
    sclera = palette.sclera * shade * (1 - veins)
    if person.chance(0, 0.15):  # The rim of a contact lens.
        sclera *= 1 + person.around(0.1) * bump(outside - person.between(0.08, 0.25), view.sharp(0.015))
    caruncle = ramp(across * (1 if person.chance(0.5) else -1) - person.between(0.7, 0.9), 0.1)
    sclera = blend(sclera, palette.skin * person.between(0.6, 1.0), caruncle)

    eyeball = blend(iris, sclera, ramp(outside, view.sharp(person.between(0.04, 0.08, hard=(0.025, 0.17)))))
    pupil = palette.pupil * (1 + shot.between(0, 0.15) * view.clouds(shot, 0.4))
    if shot.chance(0, 0.02):  # Light from near the lens comes back off the retina.
        pupil = palette.iris * shot.between(0.5, 0.8)
    return blend(pupil, eyeball, ramp(depth * np.float32(width), view.sharp(person.between(0.01, 0.03))))


def _rubber_sheet_coordinates(view: View, geometry: Geometry) -> tuple[Plane, Plane]:
    """Give each pixel's depth, 0 at the pupil's edge and 1 at the limbus, and its angle."""
    pupil, iris, angles = geometry.pupil, geometry.iris, full_turn(720)
    inner, outer = (boundary.radii(angles).astype(np.float32) for boundary in (pupil, iris))
    depth = np.zeros(view.shape, np.float32)
    for _ in range(3):  # The centre slides from the pupil's to the iris's, so each depends on the other.
        share = np.clip(depth, 0, 1)
        x = view.x - (pupil.x + share * (iris.x - pupil.x))
        y = view.y - (pupil.y + share * (iris.y - pupil.y))
        distance, angle = cv2.cartToPolar(x, y)
        step = (angle * np.float32(len(angles) / (2 * np.pi))).astype(np.intp)
        start = inner.take(step, mode="wrap")
        depth = (distance - start) / np.maximum(outer.take(step, mode="wrap") - start, 0.05 * view.radius)
    return depth, angle
