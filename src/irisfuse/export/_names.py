"""Choosing the files to read, and names to write that lose nothing."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from irisfuse.datasets import find_images
from irisfuse.exceptions import InputError

AnyPath = str | os.PathLike[str]


def as_paths(inputs: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """List one path or several."""
    return [
        Path(path).expanduser() for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
    ]


def gather(inputs: Sequence[Path], results: Sequence[Path]) -> list[Path]:
    """List each image once. Searching a folder passes over the ``results`` folders inside it."""
    images: dict[Path, Path] = {}
    for given in inputs:
        inner = {_real(folder) for folder in results if _real(given) in _real(folder).parent.parents}
        for image in find_images(given) if given.is_dir() else [given]:
            if inner.isdisjoint(_real(image).parents):
                images.setdefault(_real(image), image)
    if not images:
        raise InputError(f"There is no image in {', '.join(map(str, inputs)) or 'an empty list'}.")
    return list(images.values())


def distinct_names(images: Sequence[Path], inputs: Sequence[Path]) -> list[str]:
    """Give PNG names that mirror the inputs' folders, and differ even where letter case is ignored."""
    root = os.path.commonpath(
        [os.path.normpath((path if path.is_dir() else path.parent).absolute()) for path in inputs]
    )
    names: dict[str, str] = {}
    for image in images:
        stem = Path(os.path.relpath(image, root)).with_suffix("").as_posix()
        name, copies = f"{stem}.png", 1
        while name.casefold() in names:
            copies += 1
            name = f"{stem}-{copies}.png"
        names[name.casefold()] = name
    return list(names.values())


def refuse_losses(targets: Iterable[Path], images: Iterable[Path], overwrite: bool) -> None:
    """Refuse to write over an input, or over any file unless asked to."""
    originals = {_real(image) for image in images}
    existing = [target for target in targets if target.exists()]
    for target in existing:
        if _real(target) in originals:
            raise InputError(
                f"A result would replace the input {target}. Choose another place for the output."
            )
    if existing and not overwrite:
        raise InputError(
            f"{existing[0]} already exists. Choose another place for the output, or ask to overwrite."
        )


def _real(path: Path) -> Path:
    """Follow links. Unlike ``Path.resolve``, leave one that leads in a circle to be listed as unreadable."""
    return Path(os.path.realpath(path))
