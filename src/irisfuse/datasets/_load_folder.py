"""Loading a folder of eye images."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

from irisfuse.exceptions import InputError, MissingFileError

from ._dataset import Dataset
from ._files import find_images, visible_entries
from ._labels import labelled
from ._layouts import HOW_TO_NAME, UnclearLayoutError, read_layout
from ._table import read_table


def load_folder(
    path: str | os.PathLike[str],
    layout: str | None = None,
    *,
    encoding: str = "utf-8-sig",
    keep_missing: bool = False,
) -> Dataset:
    """List the images in a folder or a table, with their labels. No image is decoded.

    An identity is one eye, not a person. Labels are text, so ``007`` stays ``007``.

    Parameters
    ----------
    path : path
        A folder, or a CSV file with the columns ``path`` and ``identity``, and optionally
        ``person``, ``eye``, ``session`` and ``mask``. A folder's ``labels.csv`` is its table.
    layout : str, optional
        How paths give labels: ``"iitd"``, ``"casia"`` (Interval, Lamp, Thousand), ``"casia-v1"``,
        ``"mmu1"``, ``"mmu2"``, ``"ubiris"``, ``"fvc"`` (fingerprints), ``"folders"`` (one for each
        identity), ``"sessions"`` (identity, then session), or a regular expression with groups
        named as a table's columns. By default it is detected, and ambiguity is an error.
    encoding : str
        The table's encoding.
    keep_missing : bool
        Whether to keep a table's rows whose file does not exist, for
        :func:`~irisfuse.evaluation.drop_unreadable` or an audit to list. By default they are an error.

    Returns
    -------
    Dataset
        Its ``images`` are absolute paths.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ("S1001L01.jpg", "S1001R01.jpg", "S1002L01.jpg"):
    ...         Path(folder, name).touch()
    ...     load_folder(folder).identities.tolist()
    ['001L', '001R', '002L']
    """
    root = Path(path).expanduser().absolute()
    if not root.exists():
        raise MissingFileError(f"There is no folder or table {root}.")
    if not root.is_dir():
        if layout is not None:
            raise InputError(f"A layout is for a folder, but {root} is a file. A table holds its own labels.")
        return read_table(root, encoding, keep_missing)

    root = root.resolve() if ".." in root.parts else root  # The folder's own name may be a label.
    if layout is None and (table := _find_table(root)):
        return read_table(table, encoding, keep_missing)
    images = find_images(root)
    if not images:
        found = f"only {_some(entries, root)}" if (entries := visible_entries(root)) else "it is empty"
        raise InputError(f"There is no image in {root}: {found}. Unpack any archive, or pass a CSV table.")
    try:
        labels = read_layout(images, root, layout)
    except UnclearLayoutError as error:
        raise InputError(
            f"Cannot tell the identities of the {len(images)} images in {root} ({_some(images, root)}): "
            f"{error}. {HOW_TO_NAME}"
        ) from None
    if strays := [image for image in images if image not in labels]:
        message = f"Left out {len(strays)} of {len(images)} images that do not fit the layout"
        warnings.warn(f"{message}: {_some(strays, root)}.", stacklevel=2)
    return labelled(list(labels), list(labels.values()))


def _find_table(folder: Path) -> Path | None:
    """Look for ``labels.csv``, going down through the lone folders that unzipping adds."""
    entries = visible_entries(folder)
    if tables := [entry for entry in entries if entry.name.casefold() == "labels.csv"]:
        return tables[0]
    inner = [entry for entry in entries if entry.is_dir()]
    return _find_table(inner[0]) if len(inner) == 1 and not inner[0].is_symlink() else None


def _some(paths: Sequence[Path], root: Path) -> str:
    shown = dict.fromkeys((paths[0], paths[len(paths) // 2], paths[-1]))
    return ", ".join(path.relative_to(root).as_posix() for path in shown) + (
        ", ..." if len(paths) > 3 else ""
    )
