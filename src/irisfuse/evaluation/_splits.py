"""Which rows train and which test."""

import re
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from irisfuse.exceptions import InputError

from ._study import Rows, Study

Split = tuple[Rows, Rows]


def split_images(study: Study, split: Any, seed: int) -> list[Split]:
    """Split each identity's images. An identity that cannot be on both sides is on neither."""
    rows = study.rows
    if hasattr(split, "get_n_splits"):
        return _follow(split, study)
    if _is_count(split):
        rows = _require(study, rows[study.sizes(rows) >= split], f"{split} images")
        folds = StratifiedKFold(split, shuffle=True, random_state=seed)
        return [(rows[train], rows[test]) for train, test in folds.split(rows, study.identities[rows])]

    trains, need = _mark_training(study, split, seed)
    owners = study.identities[rows]
    on_both_sides = np.isin(owners, np.intersect1d(owners[trains], owners[~trains]))
    _require(study, rows[on_both_sides], need)
    return [(rows[on_both_sides & trains], rows[on_both_sides & ~trains])]


def split_people(study: Study, split: Any, seed: int) -> list[Split]:
    """Split so that no person, with either eye, is on both sides."""
    owners = study.persons[study.rows]
    people = np.random.default_rng(seed).permutation(np.unique(owners))
    if _is_count(split):
        groups = np.array_split(people, split)
    elif _is_share(split):
        groups = [people[: max(round(split * len(people)), 1)]]
    else:
        raise InputError(f"People are split into 2 or more folds, or by a share such as 0.3, not {split!r}.")
    if not all(0 < len(group) < len(people) for group in groups):
        raise InputError(f"There are too few people, {len(people)}, to split by {split}.")
    tested = [np.isin(owners, group) for group in groups]
    return [(study.rows[~test], study.rows[test]) for test in tested]


def _follow(splitter: Any, study: Study) -> list[Split]:
    """Show a splitter all the caller's rows, to which its folds may refer, and then keep those in play."""
    rows = np.arange(len(study.identities))
    parts = splitter.split(rows[:, None], study.labels(rows))
    splits = [(train[np.isin(train, study.rows)], test[np.isin(test, study.rows)]) for train, test in parts]
    if any(np.isin(test, train).any() for train, test in splits):
        raise InputError("This splitter puts an image among both the training and the test rows.")
    return [(train, test) for train, test in splits if len(test)]


def _mark_training(study: Study, split: Any, seed: int) -> tuple[NDArray[np.bool_], str]:
    """Mark the training rows of a single split, and say what it needs of an identity."""
    owners, sizes = study.identities[study.rows], study.sizes(study.rows)
    if _is_share(split):
        places = _places(owners, np.random.default_rng(seed).random(len(owners)))
        return places >= np.clip(np.round(split * sizes), 1, sizes - 1), "2 images"
    if split == "session":
        sessions = study.sessions[study.rows]
        earliest = np.full(len(study.classes), sessions.max())
        np.minimum.at(earliest, owners, sessions)
        return sessions == earliest[owners], "images from 2 sessions"
    if first := re.fullmatch(r"first-([1-9]\d*)", str(split)):
        return _places(owners, study.rows) < int(first[1]), f"{int(first[1]) + 1} images"
    raise InputError(
        "split is a number of folds such as 5, a share to hold out such as 0.2, 'first-3', 'session' "
        f"or a scikit-learn splitter, not {split!r}."
    )


def _places(owners: Rows, keys: NDArray[Any]) -> Rows:
    """Number each identity's rows from 0, in the order of their keys."""
    order = np.lexsort((keys, owners))
    return (np.arange(len(order)) - np.searchsorted(owners[order], owners[order]))[np.argsort(order)]


def _require(study: Study, rows: Rows, need: str) -> Rows:
    if (count := len(np.unique(study.identities[rows]))) < 2:
        raise InputError(
            f"This split needs at least two identities with {need} each, but there are {count}. "
            "Identical images count once. Choose another split."
        )
    return rows


def _is_count(split: Any) -> bool:
    return isinstance(split, Integral) and int(split) >= 2


def _is_share(split: Any) -> bool:
    return isinstance(split, Real) and 0 < float(split) < 1
