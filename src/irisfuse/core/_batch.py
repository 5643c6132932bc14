"""Rows on their way through a pipeline, with the rejected ones set aside."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.exceptions import InputError

from ._reading import as_inputs
from ._sample import Rejection, Sample


def rejection_of(row: Any) -> Rejection | None:
    """Say why a row was rejected, or give ``None`` for a usable one."""
    if isinstance(row, Sample):
        return row.rejection
    return row if isinstance(row, Rejection) else None


def take(values: Any, rows: Sequence[int] | NDArray[np.intp]) -> Any:
    """Pick rows from a list, an array or a DataFrame."""
    if hasattr(values, "iloc"):
        return values.iloc[rows]
    return values[rows] if hasattr(values, "shape") else [values[row] for row in rows]


@dataclass(frozen=True)
class Batch:
    """The usable rows of an input, and the reasons for the others.

    Attributes
    ----------
    values : sequence
        One row for each entry of ``origins``. When no row is usable, a stage leaves one stand-in
        here, so that later estimators still run and show the shape of their output.
    origins : ndarray of int
        Each usable row's place in the input; negative for a row made by augmentation.
    size : int
        The length of the input.
    labels : ndarray or None
        The usable rows' labels, while fitting.
    rejected : mapping of int to Sample or Rejection
        The other rows, by their place in the input.
    """

    values: Any
    origins: NDArray[np.intp]
    size: int
    labels: NDArray[Any] | None = None
    rejected: Mapping[int, Sample | Rejection] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Any, labels: Any = None) -> "Batch":
        """Start from a caller's ``X`` and ``y``."""
        if not hasattr(values, "shape"):
            values = as_inputs(values)
        size = values.shape[0] if hasattr(values, "shape") else len(values)
        if labels is not None:
            labels = np.asarray(labels)
            if labels.shape[:1] != (size,):
                raise InputError(f"There are {size} inputs, but the labels have the shape {labels.shape}.")
        return cls(values, np.arange(size), size, labels)

    @property
    def rejections(self) -> list[Rejection | None]:
        """One entry for each input."""
        return [rejection_of(self.rejected.get(place)) for place in range(self.size)]

    def holding(self, values: Any) -> "Batch":
        """Give the same rows, with new values."""
        return replace(self, values=values)

    def without(self, verdicts: Sequence[Any]) -> "Batch":
        """Set aside the rows whose verdict is a rejection, or a rejected sample."""
        usable = np.array([rejection_of(verdict) is None for verdict in verdicts[: len(self.origins)]], bool)
        if usable.all():
            return self
        rows = np.flatnonzero(usable)
        rejected = {int(self.origins[row]): verdicts[row] for row in np.flatnonzero(~usable).tolist()}
        return Batch(
            take(self.values, rows if len(rows) else [0]),
            self.origins[rows],
            self.size,
            None if self.labels is None else self.labels[rows],
            {**self.rejected, **rejected},
        )

    def spread(self, results: Any, fill: Any, dtype: Any = None) -> NDArray[Any]:
        """Give an array with a row for each input: its result, or else ``fill``."""
        results = np.asarray(results, dtype=dtype)[: len(self.origins)]
        if not self.rejected:
            return results
        spread = np.full((self.size, *results.shape[1:]), fill, results.dtype)
        spread[self.origins] = results
        return spread

    def restored(self) -> Any:
        """Give the values with a row for each input: NaN, a blank code or the rejected sample."""
        values = take(self.values, []) if not self.size else self.values
        if not self.rejected:
            return values
        if hasattr(values, "iloc"):
            usable = values.iloc[: len(self.origins)]
            return usable.set_axis(self.origins).reindex(range(self.size))
        if not isinstance(values, list):
            values = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
            return self.spread(values, np.nan, np.result_type(values, np.float32))
        blank = values[0].blank() if hasattr(values[0], "blank") else None
        rows = {place: row if blank is None else blank for place, row in self.rejected.items()}
        rows.update(zip(self.origins.tolist(), values, strict=False))
        return [rows[place] for place in range(self.size)]
