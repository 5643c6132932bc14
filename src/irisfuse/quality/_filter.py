"""The quality gate."""

import numpy as np

from irisfuse.core import ImageStage, Sample
from irisfuse.exceptions import MissingStageError, UnusableImageError

from ._detail import measure_detail


class QualityFilter(ImageStage):
    """Reject irises that are too hidden, too blurred or without texture, and record the measures.

    The defaults are lenient, since a poor image that is compared on what it shows costs less than a
    refusal. Enrolment is stricter: see :class:`~irisfuse.matching.HammingMatcher`.

    Parameters
    ----------
    min_usable_area : float
        The share of the iris that lids, lashes and glare must leave clear.
    min_sharpness : float
        The ratio of fine to coarse contrast.
    min_texture : float
        The contrast along the iris, as a share of its brightness, beyond sensor noise.
        It stops plain discs.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> [sample] = QualityFilter(min_usable_area=1).transform(make_eyes(1, 1).samples)
    >>> sample.rejection.reason
    'usable_area is below 1'
    """

    def __init__(
        self, min_usable_area: float = 0.1, min_sharpness: float = 0.4, min_texture: float = 0.008
    ) -> None:
        self.min_usable_area = min_usable_area
        self.min_sharpness = min_sharpness
        self.min_texture = min_texture

    def apply(self, sample: Sample) -> Sample:
        """Measure one segmented sample."""
        geometry = sample.geometry
        if geometry is None or sample.unwrapped:
            raise MissingStageError("QualityFilter goes after IrisSegmenter() and before RubberSheet().")
        area = np.pi * max(geometry.iris.radius**2 - geometry.pupil.radius**2, 1)
        quality = {"usable_area": min(np.count_nonzero(sample.mask) / area, 1.0)}
        quality |= measure_detail(sample.gray, sample.mask, geometry)
        for name, value in quality.items():
            if value < (least := getattr(self, f"min_{name}")):
                raise UnusableImageError(f"{name} is below {least:g}")
        return sample.replace(quality={**sample.quality, **quality})
