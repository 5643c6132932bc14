"""The labelled images of an experiment, with copies set aside."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import as_inputs, digest_image, name_of, read_image, take
from irisfuse.datasets import Dataset
from irisfuse.exceptions import InputError, InputTypeError

Rows = NDArray[np.intp]


def unpack(data: Any) -> tuple[Any, Dataset]:
    """Give the images of a data set or of ``(images, identities)``, and their labels."""
    if isinstance(data, tuple) and len(data) == 2:
        images, identities = data
    elif hasattr(data, "images") and hasattr(data, "identities"):
        images, identities = data.images, data.identities
    else:
        raise InputTypeError(
            f"The data are a Dataset or a tuple (images, identities), not {type(data).__name__}. "
            "Read a folder with datasets.load_folder."
        )
    images = images if getattr(images, "ndim", 1) > 1 else as_inputs(images)
    others: list[Any] = [getattr(data, name, None) for name in ("persons", "sessions")]
    # Row numbers stand in for the images, which here may be a table of features.
    labels = Dataset(range(len(images)), identities, *others)
    # NaN differs from itself.
    if any(label is None or label != label for label in labels.identities.tolist()):
        raise InputError("Some identities are missing (None or NaN). Label those images, or leave them out.")
    return images, labels


@dataclass(frozen=True, eq=False)
class Study:
    """Images and numbered labels. Row numbers are always those of the caller's data.

    Attributes
    ----------
    rows : ndarray of int
        The rows in play. Of identical images, only the first is.
    classes : ndarray
        The sorted identities, which ``identities`` indexes.
    originals : ndarray of int
        For each row, the first with the same content.
    digest : str
        A fingerprint of the images and their labels.
    notes : tuple of str
        What the data set wants every reader of its figures to know.
    """

    images: Any
    rows: Rows
    classes: NDArray[Any]
    identities: Rows
    persons: Rows
    sessions: Rows
    originals: Rows
    digest: str
    notes: tuple[str, ...] = ()
    thumbnails: dict[int, NDArray[np.floating]] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Any) -> "Study":
        """Read a caller's data."""
        if isinstance(data, cls):
            return data
        images, labels = unpack(data)
        try:
            classes, firsts, identities = np.unique(labels.identities, return_index=True, return_inverse=True)
            # An identity must fall on one side of a split by people, whatever its later rows say.
            persons = np.unique(labels.persons[firsts], return_inverse=True)[1][identities]
        except TypeError as error:
            raise InputError("The labels mix types, or some are missing. Make them all text.") from error
        if len(classes) < 2:
            raise InputError(f"An experiment needs at least two identities, but there are {len(classes)}.")
        digests = [_digest(image) for image in _each(images)]
        sessions = labels.session_numbers
        _, distinct, copies = np.unique(digests, return_index=True, return_inverse=True)
        content = repr((digests, identities.tolist(), persons.tolist(), sessions.tolist()))
        digest = hashlib.sha256(content.encode()).hexdigest()[:16]
        rows, notes = np.sort(distinct), getattr(data, "notes", ())
        return cls(images, rows, classes, identities, persons, sessions, distinct[copies], digest, notes)

    def only(self, rows: Rows) -> "Study":
        """Give the study of some of the rows."""
        return replace(self, rows=rows)

    def inputs(self, rows: Any) -> Any:
        """Give some rows' images."""
        return take(self.images, rows)

    def labels(self, rows: Rows) -> NDArray[Any]:
        """Give some rows' identities, as the caller named them."""
        return self.classes[self.identities[rows]]

    def names(self) -> list[str]:
        """Name each row by its file, or else by its number."""
        return name_images(self.images)

    def sizes(self, rows: Rows) -> Rows:
        """Count, for each of these rows, those that share its identity."""
        return np.bincount(self.identities[rows])[self.identities[rows]]


def name_images(images: Any) -> list[str]:
    """Name each image by its file, or else by its row."""
    images = images if isinstance(images, list) else [None] * len(images)
    return [name_of(image) or f"image {row}" for row, image in enumerate(images)]


def _digest(image: Any) -> str:
    """Digest a file by its pixels, so that a copy in another format is a copy too."""
    return digest_image(read_image(image).image if isinstance(image, str | os.PathLike | bytes) else image)


def _each(images: Any) -> Any:
    if not hasattr(images, "columns"):
        return images
    values = images.to_numpy()
    return as_inputs(images) if values.dtype == object else values
