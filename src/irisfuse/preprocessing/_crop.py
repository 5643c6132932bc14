"""The region of interest."""

import numpy as np

from irisfuse.core import ImageStage, Sample, check_count, check_shape
from irisfuse.exceptions import InputError, UnusableImageError


class Crop(ImageStage):
    """Cut out a region of interest (ROI).

    On a 64 x 512 strip, the default keeps the inner half of the lower half of the iris, which lids seldom
    hide. A strip that loses columns no longer goes all the way round, and so becomes a plain image.

    Parameters
    ----------
    shape : (int, int)
        The rows and columns to keep.
    top, left : int
        The first row and the first column.

    Examples
    --------
    >>> Crop().transform([np.zeros((64, 512))])[0].image.shape
    (32, 256)
    """

    def __init__(self, shape: tuple[int, int] = (32, 256), *, top: int = 0, left: int = 0) -> None:
        self.shape = shape
        self.top = top
        self.left = left

    def apply(self, sample: Sample) -> Sample:
        """Crop one sample."""
        rows, columns = check_shape("shape", self.shape)
        top, left = check_count("top", self.top, least=0), check_count("left", self.left, least=0)
        box = np.s_[top : top + rows, left : left + columns]
        mask = sample.mask[box]
        if mask.shape != (rows, columns):
            raise InputError(
                f"A region of shape {self.shape} at row {top}, column {left} does not fit in an image of "
                f"{sample.mask.shape}. Choose a smaller one, or a larger RubberSheet."
            )
        if not mask.any():
            raise UnusableImageError("no pixel of the region of interest is usable")
        geometry, unwrapped = sample.geometry, sample.unwrapped and columns == sample.mask.shape[1]
        if geometry is not None and not unwrapped:
            geometry = None if sample.unwrapped else geometry.moved(1, -left, -top)
        return sample.replace(image=sample.image[box], mask=mask, geometry=geometry, unwrapped=unwrapped)
