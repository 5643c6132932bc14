"""One picture of one eye, with its ground truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Geometry

from ._camera import draw_glare, light_scene, photograph
from ._dice import Dice
from ._eyeball import paint_eyeball
from ._face import paint_lids
from ._scene import View, choose_palette, place_boundaries, place_lids


@dataclass(frozen=True)
class Rendering:
    """An image, its boundaries, the opening between the lids, and what hair or glare hides."""

    image: NDArray[np.uint8]
    geometry: Geometry
    opening: NDArray[np.bool_]
    hidden: NDArray[np.bool_]


def render_eye(
    person: Dice, shot: Dice, shape: tuple[int, int], radius: float, color: bool, closed: bool = False
) -> Rendering:
    """Draw an eye. The person's dice fix what is the same in all their pictures."""
    x, y = (side / 2 + shot.around(0.1, 0.35) * max(side / 2 - radius, 0.15 * radius) for side in shape[::-1])
    roll = shot.around(0.035, 0.13) + (shot.around(1.1) if shot.chance(0, 0.06) else 0)
    view = View(shape, radius, (x, y), roll)
    gaze = complex(shot.around(0.08, 0.5), shot.around(0.04, 0.2))
    geometry = place_boundaries(view, person.about("boundaries"), shot, gaze)
    lids = place_lids(person.about("lids"), shot, gaze, closed)
    palette = choose_palette(person.about("colours"), color)

    eyeball = paint_eyeball(view, geometry, lids, palette, person.about("eyeball"), shot)
    glare = draw_glare(view, color, shot)
    scene, opening, veil = paint_lids(eyeball + glare, view, lids, palette, person.about("face"), shot)
    image = photograph(scene * light_scene(view, shot), radius, shot)
    return Rendering(
        image, geometry, opening > 0.5, (veil > 0.14) | (glare * opening > 0.06 + 0.1 * palette.iris[0])
    )
