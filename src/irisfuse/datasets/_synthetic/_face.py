"""The lids and the skin around an eye."""

import numpy as np

from ._dice import Dice, Plane, blend, bump, ramp
from ._scene import Lid, Palette, View
from ._strokes import draw_brow, draw_glasses, draw_loose_hair, draw_lower_lashes, draw_upper_lashes


def paint_lids(
    eyeball: Plane, view: View, lids: tuple[Lid, Lid], palette: Palette, person: Dice, shot: Dice
) -> tuple[Plane, Plane, Plane]:
    """Close the lids over the eyeball. Gives the picture, the opening and what hair and glints hide."""
    upper, lower = lids
    wobble = shot.between(0, 0.012) * view.clouds(shot, 0.35)
    above, below = upper.at(view.u) - view.v + wobble, view.v - lower.at(view.u) + wobble
    past_corner = np.abs(2 * upper.along(view.u) - 1) - 1
    near_eye = ramp(-past_corner, 0.2)
    opening = ramp(-np.maximum(np.maximum(above, below), past_corner + 0.01), view.sharp(0.02))
    if upper == lower:
        opening = np.zeros_like(opening)

    shadow = shot.between(0.05, 0.25, hard=(0, 0.75 if palette.is_visible_light else 0.55))
    eyeball = eyeball * (1 - shadow * bump(above, shot.between(0.08, 0.5)))
    margin = person.between(0.07, 0.28)
    skin = palette.skin * _shade_skin(view, above, below, near_eye, margin, person.about("skin"), shot)
    picture = blend(skin, eyeball, opening)

    tear_width = shot.between(0.01, 0.04)
    tear_line = bump(below - tear_width * shot.between(0.5, 1.5), view.sharp(tear_width)) * near_eye
    picture = blend(picture, eyeball, tear_line * shot.between(0, 1))
    picture *= 1 - shot.between(0.05, 0.2, hard=(-0.15, 0.7)) * tear_line
    specks = np.maximum(view.clouds(shot, view.sharp(0.03)) - shot.between(0.9, 2.2), 0)
    oily = (
        np.maximum(view.clouds(shot, 1.2) - 0.3, 0) * (1 - opening) * shot.between(0, 0.2, hard=(-0.2, 0.8))
    )
    wet = (
        bump(below - 0.02, 0.05)
        * bump(view.u - shot.around(0.3), shot.between(0.1, 0.5))
        * shot.between(0, 3)
    )
    glints = specks * (np.maximum(oily, 0) + wet)
    picture += glints

    liner = bump(above - person.between(0.02, 0.12), person.between(0.03, 0.15)) * near_eye * (1 - opening)
    picture = blend(picture, palette.hair, liner * max(person.between(0.1, 0.5, hard=(-0.3, 1)), 0))
    hair = np.maximum(
        draw_upper_lashes(view, upper, person.about("upper lashes"), shot),
        draw_lower_lashes(view, lower, margin, person.about("lower lashes"), shot),
    )
    if view.v.min() < -1.8:
        hair = np.maximum(hair, draw_brow(view, person.about("brow"), shot))
    if shot.chance(0, 0.12):
        hair = np.maximum(hair, draw_loose_hair(view, shot))
    picture = blend(picture, palette.hair, hair)
    if shot.chance(0, 0.12):
        frame = draw_glasses(view, shot)
        picture, hair = blend(picture, shot.between(0, 1) ** 3, frame), np.maximum(hair, frame)
    return picture, opening, np.maximum(hair, glints)


def _shade_skin(
    view: View, above: Plane, below: Plane, near_eye: Plane, margin: float, person: Dice, shot: Dice
) -> Plane:
    shade = person.between(0.02, 0.05, hard=(0.02, 0.16)) * view.clouds(shot, 1.6)
    shade += person.between(0, 0.05) * view.clouds(shot, 0.3)
    shade += person.between(0, 0.05) * view.clouds(shot, view.sharp(0.04))
    folds = np.zeros_like(shade)
    strength = 0.3 + 0.7 * ramp(view.clouds(shot, 1.5) + 0.7, 1.5)
    for distance, deepest in ((above, 0.8), (above, 0.25), (below, 0.25), (below, 0.12)):
        crease = distance - person.between(0.2, 1.1) - person.around(0.06) * view.u
        folds -= deepest * person.between(0, 1) ** 2 * bump(crease, view.sharp(person.between(0.015, 0.16)))
    folds += person.around(0.06, 0.16) * ramp(margin - below, 0.06) * ramp(below, 0.02)
    folds -= person.between(0, 0.2, hard=(-0.1, 0.5)) * bump(
        np.maximum(above, below), person.between(0.1, 0.7)
    )
    moles = ramp(view.clouds(shot, 0.25) - 3.0, 0.3) * shot.between(0, 1)
    return np.exp(shade + folds * strength * near_eye - moles)
