"""Illumination normalisation."""

from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import ImageStage, Sample, check_choice, check_positive, check_shape

from ._masking import fill_masked, repaint


class Equalize(ImageStage):
    """Spread the usable pixels' brightness over the whole range. Masked-out ones neither count nor change.

    A colour image keeps its hues. After *Contrast Limited Adaptive Histogram Equalization*.

    Parameters
    ----------
    method : {"clahe", "histogram"}
        Equalise each cell of a grid with limited gain, or the whole image at once.
    clip_limit : float
        About the most by which CLAHE multiplies contrast.
    grid : (int, int)
        CLAHE's rows and columns of cells.

    Examples
    --------
    >>> Equalize("histogram").transform([np.array([[100, 101, 102, 103]])])[0].image
    array([[  0,  85, 170, 255]], dtype=uint8)
    """

    def __init__(
        self,
        method: Literal["clahe", "histogram"] = "clahe",
        *,
        clip_limit: float = 2.0,
        grid: tuple[int, int] = (8, 8),
    ) -> None:
        self.method = method
        self.clip_limit = clip_limit
        self.grid = grid

    def apply(self, sample: Sample) -> Sample:
        """Equalise one sample."""
        if check_choice("method", self.method, ("clahe", "histogram")) == "clahe":
            gray = self._clahe(fill_masked(sample.gray, sample.mask), sample.unwrapped)
        else:
            gray = sample.gray.copy()
            if sample.mask.any():
                gray[sample.mask] = cv2.equalizeHist(gray[sample.mask][None])[0]
        if sample.image.ndim == 2:
            return repaint(sample, gray)
        brightening = gray.astype(np.int16) - sample.gray
        return repaint(sample, np.clip(sample.image + brightening[..., None], 0, 255).astype(np.uint8))

    def _clahe(self, gray: NDArray[np.uint8], wrap: bool) -> NDArray[np.uint8]:
        rows, columns = check_shape("grid", self.grid, most=256)
        limit = check_positive("clip_limit", self.clip_limit)
        if not wrap:
            return cv2.createCLAHE(limit, (columns, rows)).apply(gray)
        # One more cell on each side joins the strip's two ends without a seam.
        width = gray.shape[1]
        cell = -(-width // columns)
        ring = cv2.copyMakeBorder(gray, 0, 0, cell, cell * (columns + 1) - width, cv2.BORDER_WRAP)
        return cv2.createCLAHE(limit, (columns + 2, rows)).apply(ring)[:, cell : cell + width]
