"""Unreadable files, and pictures that occur twice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Sample, digest_image, map_chunks, read_image
from irisfuse.datasets import Dataset
from irisfuse.exceptions import MissingFileError, UnreadableImageError

from ._baseline import unit_vector
from ._scores import TILE

_SIZE = (64, 48)
_NEARLY_THE_SAME = 0.98


@dataclass
class Survey:
    """What reading every image shows, by row.

    Attributes
    ----------
    unreadable : dict of int to str
        The cause for each.
    groups : dict of str to list of int
        The rows that share their pixels.
    near_identical : list of (int, int)
        Pairs among the groups' first rows, such as an image and its resized or recompressed copy.
    """

    unreadable: dict[int, str] = field(default_factory=dict)
    groups: dict[str, list[int]] = field(default_factory=dict)
    near_identical: list[tuple[int, int]] = field(default_factory=list)


def survey_images(images: Sequence[Any]) -> Survey:
    """Read each image once."""
    survey, details = Survey(), []
    for row, finding in enumerate(_read_all(images, _describe)):
        if isinstance(finding, str):
            survey.unreadable[row] = finding
            continue
        digest, detail = finding
        if digest not in survey.groups:
            details.append(detail)
        survey.groups.setdefault(digest, []).append(row)

    firsts, table = [rows[0] for rows in survey.groups.values()], np.array(details)
    for start in range(0, len(table), TILE):
        alike = np.triu(table[start : start + TILE] @ table[start:].T >= _NEARLY_THE_SAME, 1)
        survey.near_identical += [(firsts[one], firsts[other]) for one, other in np.argwhere(alike) + start]
    return survey


def drop_unreadable(data: Dataset) -> tuple[Dataset, list[str]]:
    """Give the data without the files that cannot be read, and the cause for each of those.

    Examples
    --------
    >>> drop_unreadable(Dataset([np.zeros((8, 8)), "lost.png"], ["ann", "bob"]))
    (Dataset(images=1, identities=1, persons=1, sessions=1), ['The image lost.png does not exist.'])
    """
    causes = list(_read_all(data.images, lambda sample: None))
    return data[np.array([cause is None for cause in causes], bool)], list(filter(None, causes))


def _read_all(images: Sequence[Any], look: Callable[[Sample], Any]) -> Iterator[Any]:
    """Yield what ``look`` makes of each image, or else why it cannot be read."""

    def read(image: Any) -> Any:
        try:
            return look(read_image(image))
        except (UnreadableImageError, MissingFileError) as error:
            return str(error)

    chunks = map_chunks(lambda chunk: [*map(read, chunk)], images, max_size=64, label="Reading")
    return (finding for chunk in chunks for finding in chunk)


def _describe(sample: Sample) -> tuple[str, NDArray[np.floating]]:
    """Give a digest of the pixels, and a picture of their fine detail."""
    small = cv2.resize(sample.gray.astype(np.float32), _SIZE, interpolation=cv2.INTER_AREA)
    # All pictures of an eye share their coarse shape. Only a copy shares the detail.
    return digest_image(sample.image), unit_vector(small - cv2.GaussianBlur(small, (0, 0), 1))
