"""Removing impulse noise."""

import cv2
import numpy as np

from irisfuse.core import ImageStage, Sample, check_count, check_positive
from irisfuse.exceptions import InputError

from ._masking import fill_masked, pad_image, repaint


class AdaptiveMedian(ImageStage):
    """Replace only the pixels that stand out from their window, by its median.

    A window starts at 3 x 3, and grows while its median is one of its extremes. Masked-out pixels
    neither count nor change. After *A Dimensionality Reduced Iris Recognition System with Aid of AI
    Techniques*.

    Parameters
    ----------
    max_size : int
        The largest window's side, an odd number of pixels.
    deviations : float
        A pixel stands out if it lies more than this many standard deviations from its window's mean.

    Examples
    --------
    >>> int(AdaptiveMedian().transform([np.pad([[255]], 4)])[0].image.max())
    0
    """

    def __init__(self, max_size: int = 7, deviations: float = 1.5) -> None:
        self.max_size = max_size
        self.deviations = deviations

    def apply(self, sample: Sample) -> Sample:
        """Filter one sample."""
        max_size = check_count("max_size", self.max_size, least=3, most=31)
        if max_size % 2 == 0:
            raise InputError(f"max_size must be odd, so that the window has a centre, not {max_size}.")
        deviations, margin = check_positive("deviations", self.deviations), max_size // 2
        image = pad_image(fill_masked(sample.image, sample.mask), margin, sample.unwrapped)
        cleaned, growing = image.copy(), np.ones(image.shape, bool)
        for size in range(3, max_size + 1, 2):
            window, median = np.ones((size, size), np.uint8), cv2.medianBlur(image, size)
            is_typical = (cv2.erode(image, window) < median) & (median < cv2.dilate(image, window))
            settled = growing & (is_typical | (size == max_size))
            mean = cv2.boxFilter(image, cv2.CV_32F, window.shape)
            variance = cv2.sqrBoxFilter(image, cv2.CV_32F, window.shape) - mean * mean
            noisy = settled & ((image - mean) ** 2 > deviations**2 * variance)
            cv2.copyTo(median, noisy.view(np.uint8), cleaned)
            growing &= ~settled
        return repaint(sample, cleaned[margin:-margin, margin:-margin])
