"""Numbering identities, and the label that names no one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from irisfuse.exceptions import InputError


def encode_labels(stage: Any, y: Any, n_rows: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Check the labels given to a stage. Give the sorted identities, and each row's index among them."""
    name = type(stage).__name__
    if y is None:
        raise InputError(f"{name} requires y to be passed, but the target y is None. Give the identities.")
    labels = column_or_1d(y, warn=True)
    if len(labels) != n_rows:
        raise InputError(f"{name} was given {n_rows} rows, but {len(labels)} identities.")
    # scikit-learn's own check warns when most labels are distinct, which is usual here.
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise InputError("Identities are text or whole numbers, but these are continuous or NaN.")
    try:
        return np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise InputError("The identities mix types, or some are missing. Make them all text.") from error


def unknown_label_for(labels: NDArray[Any], chosen: Any = None) -> Any:
    """Give the chosen label for no one, or else -1 among numbers and ``""`` among strings."""
    if chosen is not None:
        return chosen
    is_text = labels.dtype.kind in "UT" or any(isinstance(label, str) for label in labels.flat[:1])
    return "" if is_text else b"" if labels.dtype.kind == "S" else -1


def refuse_unknown_label(labels: NDArray[Any], chosen: Any = None) -> None:
    """Refuse labels among which a person could be mistaken for no one."""
    unknown = unknown_label_for(labels, chosen)
    if unknown in labels.ravel().tolist():
        raise InputError(
            f"The labels contain {unknown!r}, which stands for no one. "
            "Rename that class, or set the pipeline's unknown_label to another value."
        )


def name_rows(labels: NDArray[Any], indices: NDArray[np.intp], chosen: Any = None) -> NDArray[Any]:
    """Look labels up by index, where -1 gives the unknown label, in a dtype that holds both."""
    unknown = np.asarray(unknown_label_for(labels, chosen))
    kinds = {labels.dtype.kind, unknown.dtype.kind}
    if kinds <= set("biu") and all(np.iinfo(np.int64).max >= int(label) for label in labels):
        dtype = np.result_type(labels.dtype, np.min_scalar_type(unknown))
        dtype = dtype if dtype.kind in "iu" else np.dtype(np.int64)
    elif len(kinds) == 1 or (kinds <= set("biuf") and "f" in kinds):
        dtype = np.result_type(labels, unknown)
    else:
        dtype = np.dtype(object)
    return np.append(labels.astype(dtype), unknown.astype(dtype))[indices]
