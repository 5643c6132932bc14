"""Every quality measure, by name."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from irisfuse.core import Geometry, Sample, check_choice, read_image
from irisfuse.exceptions import MissingStageError, UnusableImageError
from irisfuse.normalization import unwrap

from ._brenner import brenner
from ._capture import measure_contrast, measure_framing, measure_gray_scale
from ._detail import measure_detail

_STRIP, _ROI = (64, 512), np.s_[:32, :256]
# The score is a product of factors, each of which rises from 0 to 1 between these two values.
_WORTHLESS_AND_AMPLE = {
    "usable_area": (0, 1),
    "sharpness": (0.3, 0.8),
    "texture": (0, 0.03),
    "annulus_width": (0, 40),
}


def _measure_utility(sample: Sample, geometry: Geometry) -> dict[str, float]:
    area = np.pi * max(geometry.iris.radius**2 - geometry.pupil.radius**2, 1)
    usable = min(np.count_nonzero(sample.mask) / area, 1.0)
    quality = {"usable_area": usable, **measure_detail(sample.gray, sample.mask, geometry)}
    factors = {**quality, "annulus_width": geometry.iris.radius - geometry.pupil.radius}
    shares = [np.interp(factors[name], ends, (0, 1)) for name, ends in _WORTHLESS_AND_AMPLE.items()]
    return {"score": float(np.prod(shares)), **quality}


def _measure_pupil(sample: Sample, geometry: Geometry) -> dict[str, float]:
    contrast, area = measure_contrast(sample, geometry), max(1 - geometry.dilation**2, 0)
    return {**contrast, "annulus_area": area, "annulus": (area + contrast["pupil_visibility"]) / 2}


def _measure_focus(sample: Sample, geometry: Geometry) -> dict[str, float]:
    return {"brenner": brenner(sample.gray)}


def _measure_strip(sample: Sample, geometry: Geometry) -> dict[str, float]:
    strip, mask = unwrap(sample.gray, sample.mask, geometry, _STRIP)
    return {"annulus_sharpness": (brenner(strip, mask) + brenner(strip[_ROI], mask[_ROI])) / 2}


# Measures that share their work are taken together, and only when one of them is asked for.
_TAKEN_BY: dict[str, Callable[[Sample, Geometry], dict[str, float]]] = {
    **dict.fromkeys(("score", "usable_area", "sharpness", "texture"), _measure_utility),
    **dict.fromkeys(("iris_radius", "pupil_iris_ratio", "concentricity", "margin"), measure_framing),
    **dict.fromkeys(("iris_sclera_contrast", "iris_pupil_contrast", "circularity"), _measure_pupil),
    "gray_scale_use": measure_gray_scale,
    "brenner": _measure_focus,
    "gaze": measure_framing,
    **dict.fromkeys(("annulus_area", "pupil_visibility", "annulus"), _measure_pupil),
    "annulus_sharpness": _measure_strip,
}
MEASURES = tuple(_TAKEN_BY)


def measure_quality(image: Any, measures: Iterable[str] = MEASURES) -> dict[str, float]:
    """Measure an image of an eye. ``docs/quality.md`` defines each measure.

    Parameters
    ----------
    image : image
        Unless it is a :class:`~irisfuse.Sample` with boundaries, ``IrisSegmenter()`` finds them.
    measures : sequence of str
        Names from ``MEASURES``; by default all of them.

    Raises
    ------
    UnusableImageError
        If the image shows no iris.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> quality = measure_quality(make_eyes(1, 1).images[0])
    >>> quality["usable_area"] > 0.7, 70 < quality["iris_radius"] < 90
    (True, True)
    """
    names, sample = check_measures(measures), read_image(image)
    if sample.rejection:
        raise UnusableImageError(f"This image was rejected ({sample.rejection}), so it cannot be measured.")
    if sample.geometry is None and not sample.unwrapped:
        from irisfuse.segmentation import IrisSegmenter

        sample = IrisSegmenter().apply(sample)
    return take_measures(sample, names, "Measuring quality")


def check_measures(measures: Iterable[str]) -> list[str]:
    """Give a list of known names, or raise."""
    names = [measures] if isinstance(measures, str) else measures
    return [check_choice("A measure", name, MEASURES) for name in names]


def take_measures(sample: Sample, names: list[str], stage: str) -> dict[str, float]:
    """Measure a segmented sample, on behalf of a stage."""
    if sample.geometry is None or sample.unwrapped:
        raise MissingStageError(f"{stage} goes after IrisSegmenter() and before RubberSheet().")
    taken: dict[str, float] = {}
    for name in names:
        if name not in taken:
            taken |= _TAKEN_BY[name](sample, sample.geometry)
    return {name: float(taken[name]) for name in names}
