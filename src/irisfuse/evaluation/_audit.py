"""Faults in a labelled set of images."""

import json
import os
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse import datasets, recipes
from irisfuse.core import Templates, as_inputs, as_pipeline, take
from irisfuse.exceptions import InputError, MissingStageError

from ._copies import survey_images
from ._report import PathLike, deliver
from ._scores import distance_tiles
from ._study import name_images, unpack

_MOST_PRINTED = 20


@dataclass(frozen=True, repr=False)
class Audit:
    """What :func:`audit` found. Images are named by their file, or else by their row.

    Attributes
    ----------
    images : int
        How many were looked at.
    unreadable, rejected : dict of str to str
        The cause, for each file that cannot be read and each image that shows no usable iris.
    identical : list of list of str
        Groups of images with the same pixels.
    near_identical : list of list of str
        Pairs that look like copies, perhaps resized or compressed.
    same_eye : list of list
        Pairs of labels where most images of each match an image of the other.
    unmatched : list of dict
        Each ``image`` that matches no other of its ``label``, and the label that it ``resembles``, if any.
    """

    images: int
    unreadable: dict[str, str]
    rejected: dict[str, str]
    identical: list[list[str]]
    near_identical: list[list[str]]
    same_eye: list[list[Any]]
    unmatched: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """Give the findings as plain values."""
        return asdict(self)

    def to_json(self, path: PathLike | None = None) -> str:
        """Give the findings as JSON, and write them to ``path`` if there is one."""
        return deliver(json.dumps(self.to_dict(), indent=2, default=str), path)

    def __repr__(self) -> str:
        unmatched = [
            f"{row['image']} ({row['label']})"
            + f" resembles {row['resembles']}" * (row["resembles"] is not None)
            for row in self.unmatched
        ]
        sections = {
            "Unreadable files": list(self.unreadable.values()),
            "No usable iris": [f"{name}: {reason}" for name, reason in self.rejected.items()],
            "Identical images": [" = ".join(group) for group in self.identical],
            "Near-identical images": [" ~ ".join(pair) for pair in self.near_identical],
            "One eye under two labels": [f"{one} and {other}" for one, other in self.same_eye],
            "Images that match none of their own label": unmatched,
        }
        lines = [f"Audit of {self.images:,} images"]
        for title, findings in sections.items():
            lines += [
                f"{title}: {len(findings) or 'none'}",
                *(f"  {line}" for line in findings[:_MOST_PRINTED]),
            ]
            if len(findings) > _MOST_PRINTED:
                lines.append(f"  and {len(findings) - _MOST_PRINTED} more, which the JSON lists")
        return "\n".join(lines)


def audit(data: Any, model: Any = None, *, threshold: float | None = None) -> Audit:
    """Look for unreadable files, copies, one eye under two labels, and images under the wrong label.

    The findings about labels are one recogniser's opinion. Look at the images before you change any.

    Parameters
    ----------
    data : path, Dataset or tuple of (images, identities)
        A folder is read with :func:`irisfuse.datasets.load_folder`.
    model : Pipeline, optional
        One that compares pairs as it stands. By default :func:`irisfuse.recipes.default`.
    threshold : float, optional
        The largest distance that is a match. By default the model's own.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> eyes = make_eyes(2, 4)
    >>> audit((eyes.images, ["ann"] * 4 + ["bob", "bob", "rob", "rob"])).same_eye
    [['bob', 'rob']]
    """
    if isinstance(data, str | os.PathLike):
        data = datasets.load_folder(data, keep_missing=True)
    images, labelled = unpack(data)
    images, pipeline = as_inputs(images), recipes.default() if model is None else as_pipeline(model)
    if not hasattr(pipeline.last_stage, "distances"):
        raise MissingStageError("An audit needs a model that compares pairs, such as recipes.default().")
    threshold = pipeline.threshold if threshold is None else threshold
    if threshold is None:
        raise InputError("This model has no threshold of its own. Pass the largest distance that is a match.")

    survey = survey_images(images)
    names, labels = np.array(name_images(images), object), labelled.identities
    # A copy under the same label vouches for nothing. Under another label, it is evidence.
    distinct = [{labels[row]: row for row in reversed(group)}.values() for group in survey.groups.values()]
    rows = np.array(sorted(row for group in distinct for row in group), np.intp)
    templates = Templates.of(pipeline, take(images, rows))
    usable = rows[templates.usable]
    matches = _nearest_by_label(templates[templates.usable], labels[usable].tolist(), threshold)
    return Audit(
        images=len(images),
        unreadable={names[row]: cause for row, cause in survey.unreadable.items()},
        rejected={name: str(why) for name, why in zip(names[rows], templates.rejections, strict=True) if why},
        identical=[names[group].tolist() for group in survey.groups.values() if len(group) > 1],
        near_identical=[names[list(pair)].tolist() for pair in survey.near_identical],
        same_eye=_same_eye(labels[usable].tolist(), matches),
        unmatched=_unmatched(names[usable], labels[usable].tolist(), matches),
    )


def _nearest_by_label(templates: Templates, labels: list[Any], threshold: float) -> list[dict[Any, float]]:
    """Give, for each image, the least distance to each label that has another image which matches it."""
    matches: list[dict[Any, float]] = [{} for _ in labels]
    for down, across, distances in distance_tiles(templates):
        for row, column in np.argwhere((distances <= threshold) & (distances < np.inf)).tolist():
            pair, distance = (down.start + row, across.start + column), distances[row, column]
            for one, other in (pair, pair[::-1]) if pair[0] < pair[1] else ():
                matches[one][labels[other]] = min(distance, matches[one].get(labels[other], np.inf))
    return matches


def _same_eye(labels: list[Any], matches: list[dict[Any, float]]) -> list[list[Any]]:
    sizes = Counter(labels)
    votes = Counter((label, other) for label, found in zip(labels, matches, strict=True) for other in found)
    carried = {pair for pair, count in votes.items() if count > sizes[pair[0]] / 2}
    return sorted([one, other] for one, other in carried if one < other and (other, one) in carried)


def _unmatched(
    names: NDArray[Any], labels: list[Any], matches: list[dict[Any, float]]
) -> list[dict[str, Any]]:
    sizes = Counter(labels)
    return [
        {"image": name, "label": label, "resembles": min(found, key=found.__getitem__, default=None)}
        for name, label, found in zip(names, labels, matches, strict=True)
        if label not in found and sizes[label] > 1
    ]
