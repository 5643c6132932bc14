"""Measuring the quality of files into a table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from irisfuse.core import Pipeline, make_pipeline, map_chunks, read_image, write_csv
from irisfuse.exceptions import InputError, MissingFileError, UnreadableImageError
from irisfuse.quality import MEASURES, QualityFilter, measure_quality
from irisfuse.segmentation import IrisSegmenter

from ._names import AnyPath, as_paths, gather, refuse_losses


def measure_files(
    inputs: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    segmenter: Any = None,
    gate: Any = None,
    overwrite: bool = False,
    n_jobs: int | None = None,
) -> list[dict[str, Any]]:
    """Take every quality measure of each image, and say whether it passes.

    Parameters
    ----------
    inputs : path or sequence of paths
        Images, or folders to search for them.
    out : path, optional
        A CSV file to write.
    segmenter, gate : stage or Pipeline, optional
        By default ``IrisSegmenter()`` and ``QualityFilter()``.
    overwrite : bool
        Whether to replace an existing table. An input is never replaced.
    n_jobs : int, optional
        Threads; by default all cores.

    Returns
    -------
    list of dict
        Rows for ``pandas.DataFrame``: ``path``, ``status`` (``"passed"``, ``"rejected"`` or
        ``"unreadable"``), ``reason``, and the measures, which are ``None`` where no iris was found.

    Examples
    --------
    >>> import tempfile
    >>> from PIL import Image
    >>> from irisfuse.datasets import make_eyes
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Image.fromarray(make_eyes(1, 1).images[0]).save(f"{folder}/eye.bmp")
    ...     [(row["status"], row["score"] > 0.5) for row in measure_files(folder)]
    [('passed', True)]
    """
    images = gather(as_paths(inputs), [])
    table = None if out is None else Path(out).expanduser()
    if table is not None:
        refuse_losses([table], images, overwrite)
        table.parent.mkdir(parents=True, exist_ok=True)

    segment = make_pipeline(IrisSegmenter() if segmenter is None else segmenter, n_jobs=1)
    screen = make_pipeline(QualityFilter() if gate is None else gate, n_jobs=1)
    chunks = map_chunks(
        lambda chunk: [_measure(image, segment, screen) for image in chunk],
        images,
        max_size=8,
        n_jobs=n_jobs,
        label="quality",
    )
    rows = [row for chunk in chunks for row in chunk]
    if table is not None:
        write_csv(table, list(rows[0]), (row.values() for row in rows))
    return rows


def _measure(image: Path, segment: Pipeline, screen: Pipeline) -> dict[str, Any]:
    row = {"path": str(image), "status": "passed", "reason": None, **dict.fromkeys(MEASURES)}
    try:
        sample = read_image(image)
    except (MissingFileError, UnreadableImageError, InputError) as error:
        return row | {"status": "unreadable", "reason": str(error)}
    [eye] = segment.transform([sample])
    if not eye.rejection:
        row |= {name: round(value, 4) for name, value in measure_quality(eye).items()}
    [rejection] = screen.rejections([eye])
    return row | {"status": "rejected", "reason": rejection.reason} if rejection else row
