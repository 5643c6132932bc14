"""Smoothing filters."""

import math
from typing import Literal

import cv2

from irisfuse.core import ImageStage, Sample, check_choice, check_count, check_positive
from irisfuse.exceptions import InputError

from ._masking import fill_masked, pad_image, repaint


class Denoise(ImageStage):
    """Smooth the usable pixels. Masked-out ones neither count nor change.

    Parameters
    ----------
    method : {"gaussian", "median", "box", "bilateral"}
    size : int, optional
        The window's side, an odd number of pixels. By default 3 for the median and the box, and
        three times ``sigma`` on each side of the centre for the others.
    sigma : float
        The reach of the Gaussian and bilateral filters, in pixels.
    contrast : float
        The bilateral filter keeps edges of more than about this many grey levels.

    Examples
    --------
    >>> import numpy as np
    >>> speck = np.pad([[255]], 4)
    >>> int(Denoise("median").transform([speck])[0].image.max())
    0
    """

    def __init__(
        self,
        method: Literal["gaussian", "median", "box", "bilateral"] = "gaussian",
        *,
        size: int | None = None,
        sigma: float = 1.0,
        contrast: float = 25.0,
    ) -> None:
        self.method = method
        self.size = size
        self.sigma = sigma
        self.contrast = contrast

    def apply(self, sample: Sample) -> Sample:
        """Smooth one sample."""
        sigma = check_positive("sigma", self.sigma, most=40)
        contrast = check_positive("contrast", self.contrast)
        usual_size = 3 if self.method in ("median", "box") else 2 * math.ceil(3 * sigma) + 1
        size = usual_size if self.size is None else check_count("size", self.size, least=3, most=255)
        if size % 2 == 0:
            raise InputError(f"size must be odd, so that the window has a centre, not {size}.")
        filters = {
            "gaussian": lambda image: cv2.GaussianBlur(image, (size, size), sigma),
            "median": lambda image: cv2.medianBlur(image, size),
            "box": lambda image: cv2.blur(image, (size, size)),
            "bilateral": lambda image: cv2.bilateralFilter(image, size, contrast, sigma),
        }
        smooth = filters[check_choice("method", self.method, filters)]
        margin = size // 2
        padded = pad_image(fill_masked(sample.image, sample.mask), margin, sample.unwrapped)
        return repaint(sample, smooth(padded)[margin:-margin, margin:-margin])
