"""Seeded synthetic eyes with exact ground truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from irisfuse.core import Sample, map_chunks
from irisfuse.exceptions import InputError

from ._dataset import Dataset
from ._synthetic._clutter import render_non_eye
from ._synthetic._dice import Dice
from ._synthetic._render import render_eye

_SMALLEST_SIDE = 16


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SyntheticEyes(Dataset):
    """A :class:`Dataset` of arrays, with the truth about each.

    Attributes
    ----------
    samples : sequence of Sample
        Each image with its true boundaries, and a mask that leaves out lids, lashes and glare.
    openings : sequence of ndarray of bool
        The region between the lids.
    """

    samples: Sequence[Sample]
    openings: Sequence[NDArray[np.bool_]]


def make_eyes(
    n_identities: int = 10,
    n_images: int = 5,
    *,
    shape: tuple[int, int] = (240, 320),
    iris_radius: float | None = None,
    color: bool = False,
    difficulty: float = 0.2,
    random_state: Any = 0,
) -> SyntheticEyes:
    """Draw eyes that belong to no one.

    Each identity has its own iris texture, lids and colouring. Its images differ in dilation,
    rotation, gaze, lids, lashes, glare, blur, light and noise.

    Parameters
    ----------
    n_identities, n_images : int
        How many eyes, and how many images of each. Asking for more keeps the earlier ones.
    shape : (int, int)
        Height and width.
    iris_radius : float, optional
        The typical radius in pixels. By default a close-up: a third of the shorter side.
    color : bool
        RGB in visible light, rather than near-infrared.
    difficulty : float in 0..1
        0 is a cooperative subject and a good camera. 1 adds glasses, hair, blinks, off-axis gaze,
        faint texture, grey pupils, harsh light and JPEG, and some images are then of no use.
    random_state : int, RandomState or None

    Examples
    --------
    >>> eyes = make_eyes(2, 3)
    >>> eyes.identities.tolist(), eyes.images[0].shape
    ([0, 0, 0, 1, 1, 1], (240, 320))
    """
    radius = min(shape) / 3 if iris_radius is None else float(iris_radius)
    if min(n_identities, n_images) < 1 or min(shape) < _SMALLEST_SIDE or radius < 2:
        raise InputError(
            f"make_eyes needs at least one image, of {_SMALLEST_SIDE} pixels a side, and an iris_radius of 2."
        )
    if not 0 <= difficulty <= 1:
        raise InputError(f"difficulty must lie in 0..1, not {difficulty}.")
    seed = _seed(random_state)

    def draw(identity: int, number: int) -> tuple[Sample, NDArray[np.bool_]]:
        person, shot = Dice((seed, identity), difficulty), Dice((seed, identity, number + 1), difficulty)
        eye = render_eye(person, shot, shape, radius * (1 + shot.around(0.03)), color)
        return Sample(
            eye.image, eye.geometry.annulus(shape) & eye.opening & ~eye.hidden, eye.geometry
        ), eye.opening

    shots = list(np.ndindex(n_identities, n_images))
    chunks = map_chunks(lambda chunk: [draw(*shot) for shot in chunk], shots, max_size=16, label="make_eyes")
    samples, openings = map(list, zip(*(eye for chunk in chunks for eye in chunk), strict=True))
    identities, sessions = np.array(shots).T
    images = [sample.image for sample in samples]
    return SyntheticEyes(images, identities, identities, sessions % 2, samples=samples, openings=openings)


def make_non_eyes(
    n_images: int = 10, *, shape: tuple[int, int] = (240, 320), random_state: Any = 0
) -> list[NDArray[np.uint8]]:
    """Draw grey images with no iris: closed eyes, blank frames, noise, ridges and scattered shapes.

    Examples
    --------
    >>> len(make_non_eyes(3))
    3
    """
    seed = _seed(random_state)
    return [render_non_eye(Dice((seed, number), 1.0), shape) for number in range(n_images)]


def _seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))
