"""The figures that papers give for classifiers."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.exceptions import InputError

if TYPE_CHECKING:
    import pandas as pd


def classification_rates(
    truth: ArrayLike, predicted: ArrayLike, *, positive: Any = None, sample_weight: ArrayLike | None = None
) -> dict[str, float]:
    """Give accuracy, precision, recall, F1, specificity, NPV, FDR and MCC.

    Rates are averaged over the true classes alone, so naming no one is an error and not a class.
    A class that is never predicted has a precision of 0.

    Parameters
    ----------
    truth, predicted : array-like of shape (n_probes,)
    positive : label, optional
        Give this class's rates rather than the average, as for a two-class task.
    sample_weight : array-like of shape (n_probes,), optional

    Examples
    --------
    >>> rates = classification_rates(["a", "a", "b", "b"], ["a", "", "b", "b"])
    >>> rates["accuracy"], rates["precision"], rates["recall"]
    (0.75, 1.0, 0.75)
    """
    classes, actual, named, hits = _tally(truth, predicted, sample_weight)
    if positive is not None and positive not in classes.tolist():
        raise InputError(f"positive={positive!r} is not among the true labels.")
    chosen = np.flatnonzero(actual if positive is None else classes == positive)
    averages = {name: float(rates[chosen].mean()) for name, rates in _rates(actual, named, hits).items()}
    total, correct = actual.sum(), hits.sum()
    spread = np.sqrt((total**2 - named @ named) * (total**2 - actual @ actual))
    mcc = _ratio(correct * total - actual @ named, spread)
    return {"accuracy": float(correct / total), **averages, "mcc": float(mcc)}


def class_rates(truth: ArrayLike, predicted: ArrayLike) -> dict[str, NDArray[np.floating]]:
    """Give the precision, recall, F1, specificity, NPV and FDR of each true class, in sorted order.

    Examples
    --------
    >>> class_rates(["a", "a", "b", "b"], ["a", "", "b", "b"])["recall"]
    array([0.5, 1. ])
    """
    _, *counts = _tally(truth, predicted, None)
    return {name: rates[:-1] for name, rates in _rates(*counts).items()}


def confusion_matrix(truth: ArrayLike, predicted: ArrayLike) -> "pd.DataFrame":
    """Count true classes (rows) against predicted ones. A last column, ``None``, counts any other answer.

    Examples
    --------
    >>> confusion_matrix(["a", "a", "b"], ["a", "", "a"]).to_numpy()
    array([[1, 0, 1],
           [1, 0, 0]])
    """
    import pandas as pd

    classes, rows, columns = _number(truth, predicted)
    counts = np.zeros((len(classes), len(classes) + 1), int)
    np.add.at(counts, (rows, columns), 1)
    answers = pd.Index([*classes.tolist(), None], dtype=object, name="predicted")
    return pd.DataFrame(counts, pd.Index(classes, name="true"), answers)


def _number(
    truth: ArrayLike, predicted: ArrayLike
) -> tuple[NDArray[Any], NDArray[np.intp], NDArray[np.intp]]:
    """Number the true classes. Every other answer gets the next number."""
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    if truth.ndim != 1 or truth.shape != predicted.shape or not len(truth):
        raise InputError(f"Give one prediction for each true label, not {predicted.shape} for {truth.shape}.")
    classes, rows = np.unique(truth, return_inverse=True)
    numbers = {label: number for number, label in enumerate(classes.tolist())}
    return classes, rows, np.array([numbers.get(label, len(classes)) for label in predicted.tolist()])


def _tally(truth: ArrayLike, predicted: ArrayLike, sample_weight: ArrayLike | None) -> list[NDArray[Any]]:
    """Give the classes, and how often each is true, is named, and both. A last entry is for no class."""
    classes, rows, columns = _number(truth, predicted)
    weights = np.ones(len(rows)) if sample_weight is None else np.asarray(sample_weight, float)
    cases = ((rows, weights), (columns, weights), (rows, weights * (rows == columns)))
    return [classes, *(np.bincount(indices, counts, len(classes) + 1) for indices, counts in cases)]


def _rates(actual: Any, named: Any, hits: Any) -> dict[str, NDArray[np.floating]]:
    total = actual.sum()
    true_negatives = total - actual - named + hits
    return {
        "precision": _ratio(hits, named),
        "recall": _ratio(hits, actual),
        "f1": _ratio(2 * hits, actual + named),
        "specificity": _ratio(true_negatives, total - actual),
        "npv": _ratio(true_negatives, total - named),
        "fdr": _ratio(named - hits, named),
    }


def _ratio(part: Any, whole: Any) -> Any:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
