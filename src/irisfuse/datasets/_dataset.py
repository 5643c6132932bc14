"""Images with their labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import as_inputs, take
from irisfuse.exceptions import InputError, InputTypeError

from ._files import in_natural_order


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Images and their labels, one entry each. Index it by a slice, row numbers or booleans for a subset.

    Attributes
    ----------
    images : list
        Paths, or images of any other kind.
    identities : ndarray
        The eye that each image shows.
    persons : ndarray
        Whose eye it is. By default each identity is a person of its own.
    sessions : ndarray
        When the image was taken. By default all are of session 0.
    masks : list of path or None, optional
        The files of the reference masks, where a table names them.

    Examples
    --------
    >>> data = Dataset(["a.png", "b.png", "c.png"], ["7L", "7R", "8L"], persons=[7, 7, 8])
    >>> data[data.persons == 7]
    Dataset(images=2, identities=2, persons=1, sessions=1)
    """

    images: Sequence[Any]
    identities: NDArray[Any]
    persons: NDArray[Any] = field(default=None)  # type: ignore[arg-type]
    sessions: NDArray[Any] = field(default=None)  # type: ignore[arg-type]
    masks: Sequence[Any] | None = None

    def __post_init__(self) -> None:
        images = as_inputs(self.images)
        labels = {
            "identities": np.asarray(self.identities),
            "persons": np.asarray(self.identities if self.persons is None else self.persons),
            "sessions": np.zeros(len(images), int) if self.sessions is None else np.asarray(self.sessions),
        }
        for name, column in labels.items():
            if column.shape != (len(images),):
                raise InputError(
                    f"There are {len(images)} images, but the {name} have the shape {column.shape}."
                )
        if self.masks is not None and len(self.masks) != len(images):
            raise InputError(f"There are {len(images)} images, but {len(self.masks)} masks.")
        vars(self).update(images=images, **labels)

    @property
    def session_numbers(self) -> NDArray[np.intp]:
        """Each image's session, numbered from 0 in the order of the names, with S2 before S10."""
        names = list(map(str, self.sessions))
        numbers = {name: number for number, name in enumerate(sorted(set(names), key=in_natural_order))}
        return np.array([numbers[name] for name in names], np.intp)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: Any) -> Self:
        rows = np.arange(len(self))[index]
        if rows.ndim != 1:
            raise InputTypeError(
                "Index a Dataset by a slice, row numbers or booleans; one image is .images[i]."
            )
        columns = {column.name: getattr(self, column.name) for column in fields(self)}
        return replace(self, **{name: take(each, rows) for name, each in columns.items() if each is not None})

    def __repr__(self) -> str:
        names = ("identities", "persons", "sessions")
        counts = ", ".join(f"{name}={len(set(getattr(self, name).tolist()))}" for name in names)
        return f"{type(self).__name__}(images={len(self)}, {counts})"
