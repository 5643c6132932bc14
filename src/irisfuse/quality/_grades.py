"""Quality grades without a human judge."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.core import Templates, as_inputs, check_positive, make_pipeline
from irisfuse.exceptions import InputError

GRADES = ("poor", "acceptable", "high")
UNGRADED = ""


def derive_grades(
    images: Any, identities: ArrayLike, *, model: Any = None, poor: float = 0.05, high: float = 0.25
) -> NDArray[np.str_]:
    """Grade each image by its median distance to the other images of the same eye.

    Parameters
    ----------
    images : sequence of images
    identities : array of shape (n_images,)
    model : Pipeline, optional
        One that compares pairs as it stands. By default the default recogniser, without its quality gate.
    poor, high : float
        The shares of the images that get these grades. The paper's were 0.21 and 0.25.

    Returns
    -------
    ndarray of str, shape (n_images,)
        ``"poor"``, ``"acceptable"`` or ``"high"``, and ``""`` for an image with no mate.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> eyes = make_eyes(1, 4)
    >>> sorted(derive_grades(eyes.samples, eyes.identities).tolist())
    ['acceptable', 'acceptable', 'high', 'poor']
    """
    if check_positive("poor", poor) + check_positive("high", high) > 1:
        raise InputError(f"The shares poor={poor} and high={high} add up to more than 1.")
    distances = _mate_distances(as_inputs(images), np.asarray(identities), model)
    best_first = np.argsort(distances, kind="stable")[: np.count_nonzero(~np.isnan(distances))]
    if not len(best_first):
        raise InputError("Grades come from genuine distances, so some identity needs two images or more.")
    grades = np.full(len(distances), UNGRADED, np.array(GRADES).dtype)
    grades[best_first] = "acceptable"
    grades[best_first[: max(round(high * len(best_first)), 1)]] = "high"
    grades[best_first[-max(round(poor * len(best_first)), 1) :]] = "poor"
    return grades


def _mate_distances(images: list[Any], identities: NDArray[Any], model: Any) -> NDArray[np.float64]:
    if identities.shape != (len(images),):
        raise InputError(f"There are {len(images)} images, but identities has the shape {identities.shape}.")
    if model is None:
        from irisfuse.features import IrisCode
        from irisfuse.matching import HammingMatcher
        from irisfuse.normalization import RubberSheet
        from irisfuse.segmentation import IrisSegmenter

        is_segmented = all(getattr(image, "geometry", None) for image in images)
        segmenter = "passthrough" if is_segmented else IrisSegmenter()
        model = make_pipeline(segmenter, RubberSheet(), IrisCode(), HammingMatcher())
    templates = Templates.of(model, images)
    medians = np.where(templates.usable, np.nan, np.inf)
    for identity in np.unique(identities):
        rows = np.flatnonzero((identities == identity) & templates.usable)
        if len(rows) > 1:
            to_mates = templates[rows].distances()[~np.eye(len(rows), dtype=bool)].reshape(len(rows), -1)
            # The lower median, or one bad image in three would spoil the other two.
            medians[rows] = np.quantile(to_mates, 0.5, axis=1, method="lower")
    return medians
