"""Checking the input of stages that take features."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import issparse
from sklearn.utils.validation import validate_data

from irisfuse.exceptions import InputError, MissingStageError

from ._reading import ENCODED, PATH
from ._sample import Sample

_IMAGES = (*PATH, *ENCODED, Sample, Mapping, Image.Image, io.IOBase)


def refuse_images(stage: Any, X: Any) -> None:
    """Say which stage is missing when ``X`` holds images in place of features."""
    row = X.iloc[:1].to_numpy() if hasattr(X, "iloc") else X
    if isinstance(row, (list, tuple)) or (isinstance(row, np.ndarray) and row.ndim):
        row = row[0] if len(row) else None
    if issparse(row) or not (isinstance(row, _IMAGES) or (isinstance(row, np.ndarray) and row.ndim > 1)):
        return
    if isinstance(row, Sample) and (row.unwrapped or row.geometry is not None):
        missing = "" if row.unwrapped else "RubberSheet() and "
    else:
        missing = "IrisSegmenter(), RubberSheet() and "
    raise MissingStageError(
        f"{type(stage).__name__} takes features, but it was given images. "
        f"Put {missing}an extractor, such as LBP() or IrisCode(), before it."
    )


def as_vectors(stage: Any, X: Any, *, reset: bool = False, allow_nan: bool = False) -> NDArray[np.floating]:
    """Give features as floats of shape (n_rows, n_features), as scikit-learn validates them.

    Parameters
    ----------
    stage : estimator
        Whose input this is. ``X`` must have the columns that it was fitted on.
    X : array, DataFrame, or sequence of values with ``__array__``
    reset : bool
        Whether the stage is being fitted, and so records the columns.
    allow_nan : bool
        Whether the rows of rejected images may be among them.
    """
    refuse_images(stage, X)
    if isinstance(X, (list, tuple)):
        X = [np.ravel(row) if hasattr(row, "__array__") else row for row in X]
    vectors = validate_data(
        stage, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"
    )
    if not allow_nan and np.isnan(vectors).any():
        raise InputError(
            f"{type(stage).__name__} was given NaN, which marks a rejected image. Make it a step of the "
            "irisfuse Pipeline that extracts the features, or leave those rows out."
        )
    return np.asarray(vectors)
