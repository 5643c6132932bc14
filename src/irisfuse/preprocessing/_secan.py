"""A denoiser that is trained on the images at hand."""

from functools import partial
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from irisfuse import nn
from irisfuse.core import (
    ImageStage,
    Sample,
    as_inputs,
    check_count,
    check_positive,
    check_share,
    import_extra,
    read_image,
)
from irisfuse.exceptions import UnusableImageError

from ._denoise import Denoise
from ._masking import fill_masked, repaint

_PATCH, _BATCH = 64, 2
_MOST_IMAGES = 200
_STEPS_PER_IMAGE = 5


def add_noise(
    image: NDArray[np.uint8], sigma: float = 10.0, impulses: float = 0.02, random_state: Any = None
) -> NDArray[np.uint8]:
    """Add Gaussian noise of ``sigma`` grey levels, and make the share ``impulses`` of pixels black or white.

    Examples
    --------
    >>> np.unique(add_noise(np.full((9, 9), 100, np.uint8), 0, 0.5, random_state=0))
    array([  0, 100, 255], dtype=uint8)
    """
    random = check_random_state(random_state)
    noisy = np.rint(image + random.normal(0, sigma, image.shape)).clip(0, 255).astype(np.uint8)
    struck = random.random_sample(image.shape) < impulses
    noisy[struck] = 255 * random.randint(2, size=struck.sum())
    return noisy


class SECAN(ImageStage):
    """Denoise with a context aggregation network that has squeeze-and-excitation (SE-CAN).

    ``fit`` adds noise to random patches, and trains the network to give what a bilateral filter makes of
    the clean ones. It so learns to remove impulses, which that filter keeps. It needs no labels, and the
    extra ``irisfuse[cnn]``. Colours are filtered one by one. Masked-out pixels neither count nor change.
    After *CBAM-DenseNet with multi-feature quality filtering: advancing accuracy in small-sample iris
    recognition*.

    Parameters
    ----------
    teacher : image stage, optional
        The filter to imitate. By default ``Denoise("bilateral")``.
    sigma, impulses : float
        Each patch gets up to this much noise; see :func:`add_noise`.
    width, depth : int
        The channels, and the 3 x 3 layers. Their dilations double, but for the last.
    squeeze : bool
        Whether to reweight the channels before the output. Without it this is a plain CAN.
    reduction : int
        How much narrower the hidden layer of that reweighting is than its input.
    n_steps : int, optional
        Batches of two 64 x 64 patches, from at most 200 of the images. By default five for each image.
    learning_rate : float
    device : str
        A torch device. ``"auto"`` takes CUDA or MPS if there is one, and those run in mixed precision.
    random_state : int, optional

    Attributes
    ----------
    weights_ : dict of str to ndarray
    history_ : dict
        Under ``loss``, each step's mean squared error, with white as 1.

    Examples
    --------
    >>> images = np.random.default_rng(0).random((2, 64, 64))
    >>> SECAN(n_steps=2).fit_transform(images)[0].image.shape  # doctest: +SKIP
    (64, 64)
    """

    learns = True

    def __init__(
        self,
        teacher: Any = None,
        *,
        sigma: float = 20.0,
        impulses: float = 0.04,
        width: int = 24,
        depth: int = 8,
        squeeze: bool = True,
        reduction: int = 4,
        n_steps: int | None = None,
        learning_rate: float = 2e-3,
        device: str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.teacher = teacher
        self.sigma = sigma
        self.impulses = impulses
        self.width = width
        self.depth = depth
        self.squeeze = squeeze
        self.reduction = reduction
        self.n_steps = n_steps
        self.learning_rate = learning_rate
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train on clean images."""
        import_extra("torch", "cnn")
        random = check_random_state(self.random_state)
        rate = check_positive("learning_rate", self.learning_rate)
        sigma = check_share("sigma", self.sigma, most=255)
        impulses = check_share("impulses", self.impulses)
        self.architecture_: dict[str, Any] = {
            "width": check_count("width", self.width, most=256),
            "depth": check_count("depth", self.depth, most=12),
            "squeeze": bool(self.squeeze),
            "reduction": check_count("reduction", self.reduction),
        }
        lessons = self._lessons(as_inputs(X), random)
        usual_steps = _STEPS_PER_IMAGE * len(lessons)
        n_steps = usual_steps if self.n_steps is None else check_count("n_steps", self.n_steps)

        def next_batch() -> Any:
            chosen = random.randint(len(lessons), size=_BATCH)
            patches = np.array([_patch(lessons[index], random) for index in chosen])
            for patch in patches[..., 0]:
                patch[:] = add_noise(patch, sigma * random.rand(), impulses * random.rand(), random)
            return np.moveaxis(patches, -1, 0) / np.float32(255)

        build = partial(nn.CAN, **self.architecture_)
        self.weights_, losses = nn.train_filter(build, next_batch, n_steps, rate, self.device, random)
        self.history_ = {"loss": losses}
        return self

    def apply(self, sample: Sample) -> Sample:
        """Denoise one sample."""
        import_extra("torch", "cnn")
        filled = np.atleast_3d(fill_masked(sample.image, sample.mask))
        planes: Any = np.moveaxis(filled, -1, 0) / np.float32(255)
        planes = nn.run_filter(partial(nn.CAN, **self.architecture_), self.weights_, planes, self.device)
        image = np.rint(255 * np.moveaxis(planes, 0, -1).clip(0, 1)).astype(np.uint8)
        return repaint(sample, image.reshape(sample.image.shape))

    def _lessons(self, images: Any, random: np.random.RandomState) -> list[NDArray[np.uint8]]:
        """Give some grey images with the teacher's result, each as (height, width, 2)."""
        teacher, lessons = Denoise("bilateral") if self.teacher is None else self.teacher, []
        for index in random.permutation(len(images))[:_MOST_IMAGES]:
            sample = read_image(images[index])
            if sample.mask.any():
                gray = fill_masked(sample.gray, sample.mask)
                short = [max(_PATCH - side, 0) for side in gray.shape]
                gray = cv2.copyMakeBorder(gray, 0, short[0], 0, short[1], cv2.BORDER_REFLECT_101)
                lessons.append(np.dstack([gray, teacher.transform([gray])[0].gray]))
        if not lessons:
            raise UnusableImageError("There is no usable image to fit on.")
        return lessons


def _patch(image: NDArray[np.uint8], random: np.random.RandomState) -> NDArray[np.uint8]:
    top, left = (random.randint(side - _PATCH + 1) for side in image.shape[:2])
    return image[top : top + _PATCH, left : left + _PATCH]
