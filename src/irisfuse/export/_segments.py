"""Segmenting files into pictures and a table."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

from PIL import Image

from irisfuse.core import make_pipeline, map_chunks, read_image, write_csv
from irisfuse.exceptions import InputError, MissingFileError, UnreadableImageError
from irisfuse.normalization import RubberSheet
from irisfuse.segmentation import IrisSegmenter

from ._names import AnyPath, as_paths, distinct_names, gather, refuse_losses

_FOLDERS = ("overlays", "masks", "strips", "strip-masks")
_TABLE = "circles.csv"
_OVERLAY_SIDE = 1024


@dataclass(frozen=True)
class SegmentedFile:
    """One row of ``circles.csv``. What follows ``reason`` is ``None`` unless the image was segmented.

    Attributes
    ----------
    path : str
    status : {"segmented", "rejected", "unreadable"}
    reason : str or None
    name : str
        The pictures' name within each output folder.
    pupil_x, pupil_y, pupil_radius, iris_x, iris_y, iris_radius : float
        In pixels, from the centre of the top-left one.
    usable : float
        The share of the unwrapped iris that is not masked.
    """

    path: str
    status: str
    reason: str | None = None
    name: str | None = None
    pupil_x: float | None = None
    pupil_y: float | None = None
    pupil_radius: float | None = None
    iris_x: float | None = None
    iris_y: float | None = None
    iris_radius: float | None = None
    usable: float | None = None


def segment_files(
    inputs: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    segmenter: Any = None,
    *,
    overwrite: bool = False,
    n_jobs: int | None = None,
) -> list[SegmentedFile]:
    """Write each image's overlay, mask, strip and strip mask as PNG files, and a table of circles.

    A file that cannot be read or shows no iris gets a row with the reason, and no pictures.

    Parameters
    ----------
    inputs : path or sequence of paths
        Images, or folders to search for them.
    out : path
        Gets ``circles.csv``, and ``overlays``, ``masks``, ``strips`` and ``strip-masks``, which
        mirror the inputs' folders.
    segmenter : stage or Pipeline, optional
        By default ``IrisSegmenter()``.
    overwrite : bool
        Whether to replace existing results. An input is never replaced.
    n_jobs : int, optional
        Threads; by default all cores.

    Examples
    --------
    >>> import tempfile
    >>> from irisfuse.datasets import make_eyes
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Image.fromarray(make_eyes(1, 1).images[0]).save(f"{folder}/eye.bmp")
    ...     [(file.status, file.name) for file in segment_files(folder, f"{folder}/out")]
    [('segmented', 'eye.png')]
    """
    paths, out = as_paths(inputs), Path(out).expanduser()
    folders = [out / folder for folder in _FOLDERS]
    images = gather(paths, folders)
    names = distinct_names(images, paths)
    refuse_losses([out / _TABLE, *(folder / name for folder in folders for name in names)], images, overwrite)
    out.mkdir(parents=True, exist_ok=True)

    pipeline = make_pipeline(IrisSegmenter() if segmenter is None else segmenter, n_jobs=1)
    chunks = map_chunks(
        lambda jobs: [_segment(pipeline, image, name, folders) for image, name in jobs],
        list(zip(images, names, strict=True)),
        max_size=8,
        n_jobs=n_jobs,
        label="segment",
    )
    files = [file for chunk in chunks for file in chunk]
    write_csv(out / _TABLE, [field.name for field in fields(SegmentedFile)], map(astuple, files))
    return files


def _segment(pipeline: Any, image: Path, name: str, folders: list[Path]) -> SegmentedFile:
    for folder in folders:  # An earlier run's pictures must not outlive a rejection.
        (folder / name).unlink(missing_ok=True)
    try:
        sample = read_image(image)
    except (MissingFileError, UnreadableImageError, InputError) as error:
        return SegmentedFile(str(image), "unreadable", str(error))
    (eye,) = pipeline.transform([sample])
    (strip,) = RubberSheet().transform([eye])
    if strip.rejection:
        return SegmentedFile(str(image), "rejected", strip.rejection.reason)

    pictures = (eye.overlay(_OVERLAY_SIDE), eye.mask, strip.image, strip.mask)
    for folder, picture in zip(folders, pictures, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pixels = Image.fromarray(picture)
        (pixels.convert("L") if pixels.mode == "1" else pixels).save(folder / name, compress_level=1)
    pupil, iris = eye.geometry.pupil, eye.geometry.iris
    figures = (pupil.x, pupil.y, pupil.radius, iris.x, iris.y, iris.radius, strip.mask.mean())
    return SegmentedFile(str(image), "segmented", None, name, *(round(float(each), 3) for each in figures))
