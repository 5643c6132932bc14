"""The quality gate."""

import math
from collections.abc import Mapping

from irisfuse.core import ImageStage, Sample
from irisfuse.exceptions import InputError, UnusableImageError

from ._limits import check_limit, check_range
from ._measures import check_measures, take_measures


class QualityFilter(ImageStage):
    """Reject irises that are too hidden, too blurred or without texture, and record the measures.

    It needs no fitting, and a rejection names each measure that failed. The defaults are lenient, since a
    poor image that is compared on what it shows costs less than a refusal. Enrolment is stricter: see
    :class:`~irisfuse.matching.HammingMatcher`.

    Parameters
    ----------
    min_usable_area : float
        The share of the iris that lids, lashes and glare must leave clear.
    min_sharpness : float
        The ratio of fine to coarse contrast.
    min_texture : float
        The contrast along the iris, as a share of its brightness, beyond sensor noise.
        It stops plain discs.
    min_score : float
        The overall score, from 0 to 1. Raise it where another picture is easily taken.
    limits : dict, optional
        For any of ``MEASURES``, ``(lowest, highest)`` with ``None`` for no limit. These measures are
        recorded too. An entry for one of the four above replaces its ``min_`` parameter.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> gate = QualityFilter(min_usable_area=1, limits={"pupil_iris_ratio": (None, 0.2)})
    >>> gate.transform(make_eyes(1, 1).samples)[0].rejection.reason
    'usable_area is below 1, pupil_iris_ratio is above 0.2'
    """

    def __init__(
        self,
        min_usable_area: float = 0.1,
        min_sharpness: float = 0.4,
        min_texture: float = 0.008,
        *,
        min_score: float = 0.0,
        limits: Mapping[str, tuple[float | None, float | None]] | None = None,
    ) -> None:
        self.min_usable_area = min_usable_area
        self.min_sharpness = min_sharpness
        self.min_texture = min_texture
        self.min_score = min_score
        self.limits = limits

    def apply(self, sample: Sample) -> Sample:
        """Measure one segmented sample."""
        ranges = self._ranges()
        quality = take_measures(sample, list(ranges), type(self).__name__)
        # The values stay out of the reason, so that equal reasons can be counted.
        failures = [
            f"{name} is above {high:g}" if quality[name] > high else f"{name} is below {low:g}"
            for name, (low, high) in ranges.items()
            if not low <= quality[name] <= high
        ]
        if failures:
            raise UnusableImageError(", ".join(failures))
        return sample.replace(quality={**sample.quality, **quality})

    def _ranges(self) -> dict[str, tuple[float, float]]:
        limits = {} if self.limits is None else self.limits
        if not isinstance(limits, Mapping):
            raise InputError(f"limits is a dict such as {{'iris_radius': (80, None)}}, not {limits!r}.")
        ranges = {
            name: (check_limit(f"min_{name}", getattr(self, f"min_{name}")), math.inf)
            for name in ("usable_area", "sharpness", "texture", "score")
        }
        if max(self.min_usable_area, self.min_score) > 1:
            raise InputError("min_usable_area and min_score are shares, from 0 to 1.")
        return ranges | {name: check_range(name, limits[name]) for name in check_measures(limits)}
