"""The points of a texture on which several filters agree."""

from collections.abc import Sequence

import cv2
import numpy as np

from irisfuse.core import ImageStage, Sample, check_positive
from irisfuse.exceptions import InputError

from ._denoise import Denoise
from ._equalize import Equalize
from ._masking import fill_masked, pad_image, repaint

_WINDOW = 5


class LaplacianOfGaussian(ImageStage):
    """Smooth the usable pixels and take their Laplacian, clipped to 0..255, so that dark spots turn bright.

    Parameters
    ----------
    sigma : float
        The Gaussian's reach in pixels. Its window is two deviations on each side: 5 x 5 by default.

    Examples
    --------
    >>> spot = np.pad([[0]], 4, constant_values=200)
    >>> LaplacianOfGaussian().transform([spot])[0].image[4].tolist()
    [0, 0, 0, 18, 51, 18, 0, 0, 0]
    """

    def __init__(self, sigma: float = 1.0) -> None:
        self.sigma = sigma

    def apply(self, sample: Sample) -> Sample:
        """Filter one sample."""
        sigma = check_positive("sigma", self.sigma, most=40)
        margin = int(np.ceil(2 * sigma)) + 1
        padded = pad_image(fill_masked(sample.image, sample.mask), margin, sample.unwrapped)
        smooth = cv2.GaussianBlur(padded.astype(np.float32), (2 * margin - 1,) * 2, sigma)
        laplacian = cv2.Laplacian(smooth, cv2.CV_32F)[margin:-margin, margin:-margin]
        return repaint(sample, np.rint(laplacian.clip(0, 255)).astype(np.uint8))


class StableFeatures(ImageStage):
    """Keep the usable pixels that every filter darkens, and turn the others black. The result is grey.

    The image-processing layer of *Unsteady State Lightweight Iris Certification Based on
    Multi-Algorithm Parallel Integration*.

    Parameters
    ----------
    filters : list of ImageStage, optional
        Any that keep the image's size. By default the paper's six: Gaussian, box, median and
        bilateral smoothing over 5 x 5, histogram equalisation, and the Laplacian of Gaussian.
    strict : bool
        Whether ``Equalize`` too must darken a pixel, as the paper has it. By default any change will
        do, because equalising brightens all of a dark image and would leave nothing; and it has no
        say where it changes less than half of the image, which was then equalised already.

    Examples
    --------
    >>> ridges = np.tile([100, 100, 100, 180], (4, 2))
    >>> StableFeatures([Denoise("box")]).transform([ridges])[0].image[0].tolist()
    [0, 0, 0, 180, 0, 0, 0, 180]
    """

    def __init__(self, filters: Sequence[ImageStage] | None = None, *, strict: bool = False) -> None:
        self.filters = filters
        self.strict = strict

    def apply(self, sample: Sample) -> Sample:
        """Thin out one sample."""
        sample = sample.replace(image=sample.gray)
        # Filled once here, the image need not be filled by each smoothing filter in turn.
        filled = Sample(fill_masked(sample.image, sample.mask), unwrapped=sample.unwrapped)
        stable = sample.mask.copy()
        for stage in self._filters():
            would_fill = isinstance(stage, Denoise | LaplacianOfGaussian)
            filtered = stage.apply(filled if would_fill else sample).gray
            if filtered.shape != stable.shape:
                raise InputError(f"A filter must keep the image's size, and {type(stage).__name__} does not.")
            if self.strict or not isinstance(stage, Equalize):
                stable &= filtered < sample.image
            elif 2 * np.count_nonzero(changed := filtered != sample.image) > np.count_nonzero(sample.mask):
                stable &= changed
        return repaint(sample, sample.image * stable)

    def _filters(self) -> Sequence[ImageStage]:
        if self.filters is None:
            smoothing = [
                Denoise(method, size=_WINDOW) for method in ("gaussian", "box", "median", "bilateral")
            ]
            return [*smoothing, Equalize("histogram"), LaplacianOfGaussian()]
        if not (isinstance(self.filters, Sequence) and all(isinstance(f, ImageStage) for f in self.filters)):
            raise InputError(f"filters is a list of image stages, such as [Denoise()], not {self.filters!r}.")
        return self.filters
