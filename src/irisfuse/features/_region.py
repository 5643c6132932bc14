"""The part of a sample that an extractor describes."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Sample, full_turn
from irisfuse.exceptions import UnusableImageError
from irisfuse.preprocessing import fill_masked, pad_image


class Region(NamedTuple):
    """A strip, a plain image, or the box round a segmented iris.

    An extractor keeps masked-out pixels from its result in one of two ways: it filters ``filled()``,
    or it counts only the pixels in ``clear(reach)``.
    """

    image: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    wraps: bool

    @classmethod
    def of(cls, sample: Sample, *, color: bool = False) -> "Region":
        """Cut the region from a sample, in grey unless ``color``."""
        box = np.s_[:, :]
        if sample.geometry is not None and not sample.unwrapped:
            outline = sample.geometry.iris.points(full_turn(64))
            left, top = np.maximum(np.floor(outline.min(axis=0)), 0).astype(int)
            right, bottom = np.maximum(np.ceil(outline.max(axis=0)) + 1, 0).astype(int)
            box = np.s_[top:bottom, left:right]
        if not sample.mask[box].any():
            raise UnusableImageError("no pixel is usable")
        return cls((sample.image if color else sample.gray)[box], sample.mask[box], sample.unwrapped)

    def filled(self) -> NDArray[np.uint8]:
        """The image, with the usable pixels continued smoothly over the others."""
        return fill_masked(self.image, self.mask)

    def padded(self, reach: int) -> NDArray[np.uint8]:
        """The image with a margin, which wraps round a strip."""
        return pad_image(self.image, reach, self.wraps)

    def clear(self, reach: int) -> NDArray[np.bool_]:
        """The pixels with only usable ones within ``reach`` rows and columns."""
        window = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
        eroded = cv2.erode(pad_image(self.mask.view(np.uint8), reach, self.wraps), window)
        clear = eroded[reach : reach + self.mask.shape[0], reach : reach + self.mask.shape[1]].astype(bool)
        if not clear.any():
            raise UnusableImageError(f"no usable patch is {len(window)} pixels across")
        return clear
