"""Brenner's focus measure, and the gate that is built on it."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import ImageStage, Sample, as_inputs, check_share, read_image
from irisfuse.exceptions import InputError, UnusableImageError

from ._limits import check_limit


def brenner(gray: NDArray[np.uint8], mask: NDArray[np.bool_] | None = None) -> float:
    """Give the mean squared difference between pixels two columns apart.

    It is Brenner's sum divided by the number of terms, so that images may differ in size.

    Parameters
    ----------
    gray : ndarray of shape (height, width)
    mask : ndarray of bool, shape (height, width), optional
        Both pixels of a pair must lie in it.

    Examples
    --------
    >>> brenner(np.array([[0, 0, 4, 0]], np.uint8))
    8.0
    """
    if np.ndim(gray) != 2:
        raise InputError(f"brenner takes a grey image of two dimensions, not the shape {np.shape(gray)}.")
    steps = np.subtract(gray[:, 2:], gray[:, :-2], dtype=np.float32)
    if mask is not None:
        steps = steps[mask[:, 2:] & mask[:, :-2]]
    return float(np.square(steps).sum(dtype=np.float64) / max(steps.size, 1))


class BrennerFilter(ImageStage):
    """Reject blurred images by :func:`brenner`, which needs no segmentation.

    The measure grows with contrast and noise, so a threshold holds for one camera only.
    From *CBAM-DenseNet with multi-feature quality filtering*.

    Parameters
    ----------
    threshold : float, optional
        The lowest value that passes. Given one, the stage works unfitted.
    percentile : float
        Otherwise :meth:`fit` sets the threshold to reject this percentage of its images.
        The default is what the paper turned away.

    Attributes
    ----------
    threshold_ : float

    Examples
    --------
    >>> [blank] = BrennerFilter(threshold=10).transform([np.zeros((8, 8))])
    >>> blank.rejection.reason
    'brenner is below 10'
    """

    def __init__(self, threshold: float | None = None, percentile: float = 15.4) -> None:
        self.threshold = threshold
        self.percentile = percentile

    @property
    def learns(self) -> bool:  # type: ignore[override]
        """Whether the threshold is left to :meth:`fit`."""
        return self.threshold is None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Set the threshold from a camera's images."""
        if self.threshold is not None:
            self.threshold_ = self.threshold
            return self
        percentile = check_share("percentile", self.percentile, most=100)
        values = [brenner(sample.gray) for sample in map(read_image, as_inputs(X)) if not sample.rejection]
        if not values:
            raise UnusableImageError("BrennerFilter has no usable image to fit on.")
        self.threshold_ = float(np.percentile(values, percentile, method="lower"))
        return self

    def apply(self, sample: Sample) -> Sample:
        """Measure one image."""
        least = self.threshold_ if self.threshold is None else check_limit("threshold", self.threshold)
        value = brenner(sample.gray)
        if value < least:
            raise UnusableImageError(f"brenner is below {least:.4g}")
        return sample.replace(quality={**sample.quality, "brenner": value})
