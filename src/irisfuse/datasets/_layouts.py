"""Reading labels from the names of files and folders."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from irisfuse.exceptions import InputError

from ._labels import Fields, identity_in

Labels = dict[Path, Fields]

_MOST = 0.8  # A layout must explain this share of the images. The others are strays, such as a logo.
_NOT_AN_IDENTITY = re.compile(
    r"train(ing)?|test(ing)?|val(idation)?|images?|masks?|gallery|probes?|left|right|session.?\d+",
    re.IGNORECASE,
)
_SIDE_IN_A_NAME = re.compile(r"(?<![a-z])(?:(l)(?:eft)?|(r)(?:ight)?)(?![a-z])", re.IGNORECASE)
_MASK_IN_A_NAME = re.compile(r"(?<![a-z])mask(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """A pattern for the end of a path without its extension.

    Its groups are ``identity``, ``person``, ``eye`` and ``session``. Labels have a meaning only
    within one ``collection``, such as a parent folder.
    """

    pattern: str
    complete: Callable[[Fields], Fields] = lambda fields: {}

    def read(self, images: Sequence[Path]) -> Labels:
        """Give the fields of the images that fit, in the largest collection."""
        pattern = re.compile(self.pattern, re.IGNORECASE)
        matches = {image: pattern.fullmatch(image.with_suffix("").as_posix()) for image in images}
        found = {image: match.groupdict() for image, match in matches.items() if match}
        sizes = Counter(fields.get("collection") for fields in found.values())
        largest = max(sizes, key=sizes.__getitem__, default=None)
        return {
            image: {**fields, **self.complete(fields)}
            for image, fields in found.items()
            if fields.get("collection") == largest
        }


LAYOUTS = {
    "casia": Layout(r".*/S(?P<collection>[125])(?P<person>\d{3})(?P<eye>[LR])\d\d"),
    "ubiris": Layout(
        r".*/(?P<identity>C\d+)_S(?P<session>\d)_I\d+",
        lambda fields: {"person": str((int(fields["identity"][1:]) + 1) // 2)},
    ),
    "mmu1": Layout(r"(?P<collection>.*)/(?P<person>[^/]+)/(?P<eye>left|right|L|R)/[^/]+"),
    "iitd": Layout(r"(?P<collection>.*)/(?P<person>[^/]+)/\d+_(?P<eye>[LR])"),
    "casia-v1": Layout(r".*/(?P<person>\d{3})_(?P<session>[12])_\d"),
    "mmu2": Layout(
        r".*/(?P<person>\d{2,3})0(?P<eye>[12])0\d",
        lambda fields: {"eye": "L" if fields["eye"] == "1" else "R"},
    ),
    "fvc": Layout(r".*/(?P<identity>DB\d_[AB]/\d+)_\d+"),
    "folders": Layout(r"(?P<collection>.*)/(?P<identity>[^/]+)/[^/]+"),
    "sessions": Layout(r"(?P<collection>.*)/(?P<identity>[^/]+)/(?P<session>[^/]+)/[^/]+"),
}
HOW_TO_NAME = (
    f"Set the layout to one of {', '.join(LAYOUTS)}, or to a regular expression such as "
    "'(?P<identity>[^/_]+)_'; or pass a CSV table with the columns path and identity."
)


class UnclearLayoutError(Exception):
    """Says why the labels cannot be told from the paths."""


def read_layout(images: Sequence[Path], root: Path, layout: str | None) -> Labels:
    """Label images by a named layout, a regular expression, or the layout that they show."""
    if layout is None:
        return _detect(images)
    if layout.casefold() not in LAYOUTS:
        labels = _read_expression(images, root, layout)
    elif len(labels := LAYOUTS[layout.casefold()].read(images)) < _MOST * len(images):
        raise UnclearLayoutError(f"only {len(labels)} of them form one set in the layout {layout!r}")
    if not labels:
        raise UnclearLayoutError(f"none of them fits {layout!r}")
    return labels


def _detect(images: Sequence[Path]) -> Labels:
    # Two levels of folders could as well be a split and identities, so "sessions" is never guessed.
    readings = {name: layout.read(images) for name, layout in LAYOUTS.items() if name != "sessions"}
    fitting = [name for name, labels in readings.items() if len(labels) >= _MOST * len(images)]
    if not fitting:
        raise UnclearLayoutError("they do not form one set in a known layout")
    name, labels = fitting[0], readings[fitting[0]]
    if name == "folders":
        _check_folders(labels, "identity")
        _refuse_both_eyes(labels)
        _refuse_second_part(images, labels)
    elif name in ("mmu1", "iitd"):
        _check_folders(labels, "person")
    elif name in ("casia-v1", "mmu2") and "folders" in fitting:
        # Dates and counters look like these names, so the folders must agree with them.
        folders = {image.parent for image in labels}
        pairs = {(image.parent, fields["person"]) for image, fields in labels.items()}
        if len(folders) > 1 and not len(pairs) == len(folders) == len({person for _, person in pairs}):
            raise UnclearLayoutError(
                f"the layouts {name!r} and 'folders' both fit, and give different labels"
            )
    _refuse_twins(labels)
    return labels


def _check_folders(labels: Labels, field: str) -> None:
    """Refuse to take this field from folders that seem to stand for something else."""
    folders = sorted({fields[field] for fields in labels.values()})
    if len(folders) == 1:
        raise UnclearLayoutError(f"they lie in one folder, {folders[0]!r}, so all would have one {field}")
    if parts := [folder for folder in folders if _NOT_AN_IDENTITY.fullmatch(folder)]:
        raise UnclearLayoutError(f"the folder {parts[0]!r} does not look like an identity")
    masks = [image.name for image in labels if _MASK_IN_A_NAME.search(image.stem)]
    if masks:
        raise UnclearLayoutError(f"{masks[0]} seems to be a mask, not an eye")


def _refuse_both_eyes(labels: Labels) -> None:
    sides = {
        (image.parent, side.lastindex) for image in labels if (side := _SIDE_IN_A_NAME.search(image.stem))
    }
    if len(sides) > len({folder for folder, _ in sides}):
        raise UnclearLayoutError(
            "a folder seems to hold both left and right eyes, and an identity is one eye"
        )


def _refuse_second_part(images: Sequence[Path], labels: Labels) -> None:
    """Refuse to take a small part of the set, such as its test folder, for strays."""
    folders = {image.parent.name: image.parent for image in labels}
    for image in images:
        if (first := folders.get(image.parent.name, image.parent)) != image.parent:
            raise UnclearLayoutError(f"{first} and {image.parent} seem to hold one identity")


def _refuse_twins(labels: Labels) -> None:
    """Refuse one shot in two places, which is usually an image and its mask."""
    seen: dict[tuple[str, str], Path] = {}
    for image, fields in labels.items():
        first = seen.setdefault((identity_in(fields), image.stem), image)
        if first.parent != image.parent:
            raise UnclearLayoutError(f"{first} and {image} have the same name and the same identity")


def _read_expression(images: Sequence[Path], root: Path, expression: str) -> Labels:
    try:
        pattern = re.compile(expression)
    except re.error as error:
        raise InputError(f"The layout {expression!r} is not a valid regular expression: {error}.") from error
    if not {"identity", "person"} & set(pattern.groupindex):
        raise InputError(
            f"The layout {expression!r} is unknown, and has no group for the identity. {HOW_TO_NAME}"
        )
    matches = {image: pattern.search(image.relative_to(root).as_posix()) for image in images}
    found = {image: match.groupdict("") for image, match in matches.items() if match}
    return {
        image: fields for image, fields in found.items() if fields.get("identity") or fields.get("person")
    }
