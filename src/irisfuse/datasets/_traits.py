"""Data sets in which each input is a dict of traits."""

import os
import warnings
from collections import defaultdict
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import check_count
from irisfuse.exceptions import InputError, MissingFileError
from irisfuse.optimize import as_generator

from ._dataset import Dataset
from ._files import in_natural_order, visible_entries
from ._load_folder import load_folder

Sources = str | os.PathLike[str] | Mapping[str, Any]

_NAMES_SHOWN = 3


class ArtificialPeople(Dataset):
    """A :class:`Dataset` of people put together from unrelated sets. Reports say so."""

    notes = (
        "These people are artificial: their traits come from unrelated sets, so they are independent, "
        "and fusion may gain more than it would on real people.",
    )


def load_traits(sources: Sources, *, allow_missing: bool = False) -> Dataset:
    """Join several traits of the same people, so that each input is a dict of images.

    Traits are joined by person, which is the identity unless the layout names eyes. A person's
    first input has the first image of each trait, and so on. No image is used twice, as it could
    then be on both sides of a split.

    Parameters
    ----------
    sources : path, or dict of str to path or Dataset
        What :func:`load_folder` takes or gives, for each trait; or a folder that holds a folder
        named after each trait. A trait shows one eye or finger of a person, so two eyes are two traits.
    allow_missing : bool
        Whether to keep inputs that lack a trait, with ``None`` in its place. By default a person has
        as many inputs as their scarcest trait has images, and those with none are left out with a warning.

    Examples
    --------
    >>> faces = Dataset(["ann.png", "bob.png"], ["ann", "bob"])
    >>> eyes = Dataset(["b.bmp", "a.bmp"], ["bobL", "annL"], persons=["bob", "ann"])
    >>> load_traits({"face": faces, "iris": eyes}).images[0]
    {'face': 'ann.png', 'iris': 'a.bmp'}
    """
    sets = _load_each(sources)
    rows = {trait: _rows_by_person(trait, data) for trait, data in sets.items()}
    everyone = list(dict.fromkeys(person for found in rows.values() for person in found))
    partial = [person for person in everyone if not all(person in found for found in rows.values())]
    if len(partial) == len(everyone) and not allow_missing:
        samples = "; ".join(f"{trait} has {list(found)[:_NAMES_SHOWN]}" for trait, found in rows.items())
        raise InputError(
            f"No person has every trait: {samples}. Give each person one name in all the folders, "
            "or pair unrelated sets with load_artificial_people."
        )
    if partial and not allow_missing:
        warnings.warn(
            f"Left out {len(partial)} of {len(everyone)} people who lack a trait, such as "
            f"{partial[:_NAMES_SHOWN]}. allow_missing=True keeps them.",
            stacklevel=2,
        )

    images, persons, sessions = [], [], []
    for person in everyone:
        columns = [found.get(person, []) for found in rows.values()]
        for picks in zip_longest(*columns) if allow_missing else zip(*columns, strict=False):
            present = {trait: row for trait, row in zip(sets, picks, strict=True) if row is not None}
            images.append(
                dict.fromkeys(sets) | {trait: sets[trait].images[row] for trait, row in present.items()}
            )
            persons.append(person)
            taken = [str(sets[trait].sessions[row]) for trait, row in present.items()]
            sessions.append(max(taken, key=in_natural_order))
    return Dataset(images, np.array(persons), sessions=np.array(sessions))


def load_artificial_people(
    sources: Sources, *, n_people: int | None = None, n_images: int | None = None, random_state: Any = 0
) -> ArtificialPeople:
    """Make people by giving each an identity, drawn at random, from each of some unrelated sets.

    No identity or image of a set is used twice. A report on the result says that the people are artificial.

    Parameters
    ----------
    sources : path, or dict of str to path or Dataset
        As for :func:`load_traits`.
    n_people : int, optional
        By default, as many as the smallest set allows.
    n_images : int, optional
        The inputs for each person. Identities with fewer images are passed over. By default a
        person has as many as their scarcest trait has images.
    random_state : int, optional
        Decides the pairing, of both identities and images.

    Examples
    --------
    >>> faces = Dataset(["a1", "a2", "b1", "b2"], ["a", "a", "b", "b"])
    >>> fingers = Dataset(["x1", "x2", "y1", "y2", "z1"], ["x", "x", "y", "y", "z"])
    >>> load_artificial_people({"face": faces, "fingerprint": fingers}, n_images=2)
    ArtificialPeople(images=4, identities=2, persons=2, sessions=1)
    """
    sets, random = _load_each(sources), as_generator(random_state)
    least = 1 if n_images is None else check_count("n_images", n_images)
    donors = {
        trait: [rows for rows in _rows_by(data.identities).values() if len(rows) >= least]
        for trait, data in sets.items()
    }
    scarcest = min(donors, key=lambda trait: len(donors[trait]))
    most = len(donors[scarcest])
    count = max(most, 1) if n_people is None else check_count("n_people", n_people)
    if count > most:
        raise InputError(
            f"{scarcest!r} has only {most} identities with {least} or more images. Ask for fewer."
        )

    orders = {trait: random.permutation(len(found)) for trait, found in donors.items()}
    images, persons = [], []
    for person in range(count):
        columns = [random.permutation(donors[trait][orders[trait][person]])[:n_images] for trait in sets]
        for picks in zip(*columns, strict=False):
            images.append({trait: sets[trait].images[row] for trait, row in zip(sets, picks, strict=True)})
            persons.append(f"{person + 1:0{len(str(count))}}")
    return ArtificialPeople(images, np.array(persons))


def _load_each(sources: Sources) -> dict[str, Dataset]:
    if not isinstance(sources, Mapping):
        root = Path(sources).expanduser()
        if not root.is_dir():
            raise MissingFileError(f"There is no folder {root}.")
        sources = {entry.name: entry for entry in visible_entries(root) if entry.is_dir()}
    if not sources:
        raise InputError(
            "There is no trait. Give a folder for each, as in {'iris': 'eyes', 'face': 'faces'}."
        )
    return {
        trait: data if isinstance(data, Dataset) else load_folder(data) for trait, data in sources.items()
    }


def _rows_by(labels: NDArray[Any]) -> dict[Any, list[int]]:
    groups = defaultdict(list)
    for row, label in enumerate(labels.tolist()):
        groups[label].append(row)
    return dict(groups)


def _rows_by_person(trait: str, data: Dataset) -> dict[Any, list[int]]:
    groups = _rows_by(data.persons)
    for person, rows in groups.items():
        if len(identities := np.unique(data.identities[rows]).tolist()) > 1:
            raise InputError(
                f"The trait {trait!r} has the identities {identities} for the person {person!r}, but a trait "
                "is one eye or finger. Load it with load_folder, and pass each part as a trait of its own, "
                "such as data[np.char.endswith(data.identities, 'L')]."
            )
        rows.sort(key=lambda row: in_natural_order(data.sessions[row]))
    return groups
