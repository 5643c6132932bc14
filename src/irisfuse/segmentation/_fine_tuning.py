"""Adapting the segmenter to a user's camera."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sklearn.utils import check_random_state

from irisfuse.core import as_inputs, check_count, read_image
from irisfuse.exceptions import InputError, MissingFileError

from ._network import SHIPPED_WEIGHTS
from ._segmenter import IrisSegmenter
from ._training import Lesson, teach


def fine_tune(
    images: Iterable[Any],
    masks: Iterable[Any],
    path: str | os.PathLike[str],
    *,
    n_steps: int = 300,
    device: str = "auto",
    random_state: Any = 0,
) -> IrisSegmenter:
    """Train the shipped network further on your own masks. Needs the extra ``irisfuse[cnn]``.

    Parameters
    ----------
    images : sequence of images
        Where one is a ``Sample`` with a geometry, those boundaries are taught too. Otherwise they
        come from the shipped network, and an image in which it finds none is an error.
    masks : sequence of images
        Of the images' sizes, and bright or true on usable iris.
    path : path
        Where to write the weights, as an ONNX file.
    n_steps : int
        Batches of 24 views, about a tenth of a second each on one core.
    device : str
    random_state : int, RandomState or None

    Returns
    -------
    IrisSegmenter
        A segmenter that uses the new weights.
    """
    images, masks, path = as_inputs(images), as_inputs(masks), Path(path)
    if len(images) != len(masks) or not images:
        raise InputError(
            f"Each image needs a mask, but there are {len(images)} images and {len(masks)} masks."
        )
    if not path.parent.is_dir():
        raise MissingFileError(f"The folder {path.parent}, for the weights, does not exist.")
    lessons = [_lesson(number, *pair) for number, pair in enumerate(zip(images, masks, strict=True))]
    seed = check_random_state(random_state).randint(2**31 - 1)
    n_steps = check_count("n_steps", n_steps)
    teach(lessons, path, start=SHIPPED_WEIGHTS, n_steps=n_steps, learning_rate=1e-4, device=device, seed=seed)
    return IrisSegmenter(path)


def _lesson(number: int, image: Any, mask: Any) -> Lesson:
    levels = read_image(mask).gray
    [sample] = IrisSegmenter().transform([read_image(image).replace(mask=levels > levels.max() // 2)])
    if sample.rejection:
        raise InputError(
            f"Cannot find the boundaries in {sample.source or f'image {number}'}: {sample.rejection.reason}. "
            "Leave it out, or pass it as a Sample with a geometry."
        )
    return Lesson.of(sample)
