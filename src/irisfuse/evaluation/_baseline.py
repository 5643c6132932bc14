"""How well tiny thumbnails alone tell the identities apart."""

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin

from irisfuse.core import read_image
from irisfuse.exceptions import InputError, InputTypeError

from ._outcome import Outcome
from ._study import Rows, Study

_SIZE = (16, 12)


def unit_vector(picture: NDArray[np.floating]) -> NDArray[np.floating]:
    """Flatten a picture, so that the dot product of two is their correlation."""
    vector = picture.ravel() - picture.mean()
    return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)


def note_baseline(study: Study, outcome: Outcome) -> None:
    """Name each probe after the nearest training thumbnail, if the inputs are images."""
    if getattr(study.images, "ndim", None) == 2:  # A table of features or of traits.
        return
    try:
        _thumbnails(study, outcome.rows)
    except (InputError, InputTypeError):  # A list of them.
        return
    for fold in outcome.folds:
        nearest = pairwise_distances_argmin(_thumbnails(study, fold.test), _thumbnails(study, fold.train))
        correct = study.identities[fold.train[nearest]] == study.identities[fold.test]
        outcome.note("baseline_accuracy", fold.test, correct)


def _thumbnails(study: Study, rows: Rows) -> NDArray[np.floating]:
    missing = [row for row in rows.tolist() if row not in study.thumbnails]
    for row in missing:
        gray = read_image(study.images[row]).gray.astype(np.float32)
        study.thumbnails[row] = unit_vector(cv2.resize(gray, _SIZE, interpolation=cv2.INTER_AREA))
    return np.array([study.thumbnails[row] for row in rows.tolist()])
