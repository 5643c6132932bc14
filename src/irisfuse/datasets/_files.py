"""Finding the images among whatever else a folder holds."""

import os
import re
from pathlib import Path

from PIL import Image

from irisfuse.exceptions import InputError, MissingFileError

_FORMATS = ("BMP", "GIF", "JPEG", "JPEG2000", "PNG", "PPM", "TIFF", "WEBP")
_SUFFIXES = re.compile(r"\.(bmp|gif|jpe?g|jp2|j2k|png|p[bgnp]m|tiff?|webp)", re.IGNORECASE)
# What operating systems leave behind, and IITD's folder of ready-made strips.
_JUNK = re.compile(r"\..*|__MACOSX|@eaDir|\$RECYCLE\.BIN|Normali[sz]ed[_ ]Images", re.IGNORECASE)


def find_images(folder: str | os.PathLike[str]) -> list[Path]:
    """List the image files at any depth of a folder, with 2 before 10.

    A file counts by its extension, even if it is damaged, or else by its content. Hidden files
    and folders, ``__MACOSX`` and IITD's ``Normalized_Images`` are passed over.
    """
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise MissingFileError(f"There is no folder {folder}.")
    return _images_under(folder, set())


def visible_entries(folder: Path) -> list[Path]:
    """List what a folder holds directly, without junk, in natural order."""
    try:
        names = [entry.name for entry in folder.iterdir() if not _JUNK.fullmatch(entry.name)]
    except OSError as error:
        raise InputError(f"Cannot list the folder {folder}: {error.strerror}.") from error
    return [folder / name for name in sorted(names, key=in_natural_order)]


def _images_under(folder: Path, visited: set[Path]) -> list[Path]:
    if folder.resolve() in visited:  # Links may lead in a circle.
        return []
    visited.add(folder.resolve())
    images = []
    for entry in visible_entries(folder):
        if entry.is_dir():
            images += _images_under(entry, visited)
        elif _SUFFIXES.fullmatch(entry.suffix) or (entry.is_file() and _holds_an_image(entry)):
            images.append(entry)
    return images


def _holds_an_image(file: Path) -> bool:
    try:
        Image.open(file, formats=_FORMATS).close()
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return True


def in_natural_order(name: object) -> tuple[list[str | int], str]:
    """Give a key that sorts names whatever their letter case, with S2 before S10."""
    pieces = re.split(r"(\d+)", str(name).casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], str(name)
