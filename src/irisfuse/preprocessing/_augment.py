"""Augmentation."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from irisfuse.core import ImageStage, Sample, check_count, check_share
from irisfuse.exceptions import InputError

from ._denoise import Denoise
from ._masking import fill_masked, repaint

_BLUR_SIGMA = 2.0


class Augment(ImageStage):
    """Add altered copies of each training image. It acts only while a pipeline is fitted.

    Each copy draws every alteration anew. Test images pass unchanged, so no copy of one is trained on.
    Put it after ``RubberSheet``: a strip turns as the eye would, by a shift of its columns. Any other image
    turns about its centre, and its copies have no boundaries.

    Parameters
    ----------
    n_copies : int
        Copies of each image, besides the image itself.
    rotations : sequence of float
        A copy turns by one of these angles in degrees, either way.
    brightness, contrast : float
        The most by which each changes, as a share.
    blur : float
        Half of the copies are blended with this share of a blurred one.
    flip : bool
        Whether to mirror half of the copies along each axis. No camera shows an iris mirrored.
    random_state : int, optional

    Examples
    --------
    >>> samples, identities = Augment(2).fit_resample([np.zeros((8, 8)), np.ones((8, 8))], ["ann", "bob"])
    >>> identities.tolist()
    ['ann', 'bob', 'ann', 'bob', 'ann', 'bob']
    """

    def __init__(
        self,
        n_copies: int = 2,
        *,
        rotations: Sequence[float] = (2, 4),
        brightness: float = 0.25,
        contrast: float = 0.25,
        blur: float = 0.2,
        flip: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_copies = n_copies
        self.rotations = rotations
        self.brightness = brightness
        self.contrast = contrast
        self.blur = blur
        self.flip = flip
        self.random_state = random_state

    def apply(self, sample: Sample) -> Sample:
        """Pass a sample on as it is."""
        return sample

    def fit_resample(self, X: Any, y: Any = None) -> tuple[list[Sample], NDArray[Any] | None]:
        """Give the samples followed by their copies, and the label of each."""
        n_copies = check_count("n_copies", self.n_copies, least=0, most=1000)
        for name in ("brightness", "contrast", "blur"):
            check_share(name, getattr(self, name))
        if np.ndim(self.rotations) != 1 or not np.isfinite(self.rotations).all():
            raise InputError(f"rotations lists angles in degrees, such as (2, 4), not {self.rotations!r}.")
        samples, random = self.transform(X), check_random_state(self.random_state)
        copies = [self._turn(self._relight(sample, random), random) for sample in samples * n_copies]
        return samples + copies, None if y is None else np.tile(y, n_copies + 1)

    def _relight(self, sample: Sample, random: np.random.RandomState) -> Sample:
        if not sample.mask.any():
            return sample
        image = sample.image.astype(np.float32)
        if random.rand() < 0.5:
            image += self.blur * (Denoise(sigma=_BLUR_SIGMA).apply(sample).image - image)
        mean = image[sample.mask].mean()
        brightness, contrast = 1 + random.uniform(-1, 1, 2) * (self.brightness, self.contrast)
        image = brightness * (mean + contrast * (image - mean))
        return repaint(sample, np.rint(image.clip(0, 255)).astype(np.uint8))

    def _turn(self, sample: Sample, random: np.random.RandomState) -> Sample:
        degrees = random.choice(self.rotations) * random.choice([-1, 1]) if len(self.rotations) else 0
        (height, width), geometry = sample.mask.shape, None
        if sample.unwrapped:
            shift, geometry = round(degrees / 360 * width), sample.geometry
            image, mask = (np.roll(plane, shift, axis=1) for plane in (sample.image, sample.mask))
        else:
            turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -float(degrees), 1)
            filled = fill_masked(sample.image, sample.mask)
            image = cv2.warpAffine(filled, turn, (width, height), borderMode=cv2.BORDER_REFLECT_101)
            mask = cv2.warpAffine(sample.mask.astype(np.float32), turn, (width, height)) > 0.5
        axes = tuple(axis for axis in (0, 1) if self.flip and random.rand() < 0.5)
        return sample.replace(image=np.flip(image, axes), mask=np.flip(mask, axes), geometry=geometry)
