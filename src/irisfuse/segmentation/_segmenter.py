"""The default segmenter."""

import os
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Geometry, ImageStage, Sample
from irisfuse.exceptions import InputError, UnusableImageError

from ._contours import ANGLES
from ._network import SHIPPED_WEIGHTS, Network
from ._refinement import refine
from ._search import Eye, examine, find_eyes
from ._window import HIDDEN, OPENING, Window, reddish_gray

_SURELY_HIDDEN = 0.5  # A logit. Texture still shows through what the network is unsure of.


class IrisSegmenter(ImageStage):
    """Find the iris in a close-up or a whole-eye image, in near-infrared or colour, at any size.

    A small network, trained on synthetic eyes, finds the pupil, the iris, the lids, lashes and glare.
    Both boundaries are then refined on the full-size image, and may be slightly elliptical.
    An image with no open eye, or with two, is rejected.

    What a :class:`~irisfuse.Sample` already has is kept: given boundaries it gets only a mask,
    and given a mask only boundaries.

    Parameters
    ----------
    weights : path or bytes, optional
        A network from :func:`fine_tune`, in place of the shipped one. A saved model carries its own.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> [sample] = IrisSegmenter().transform(make_eyes(1, 1).images)
    >>> 70 < sample.geometry.iris.radius < 90
    True
    """

    def __init__(self, weights: str | os.PathLike[str] | bytes | None = None) -> None:
        self.weights = weights

    def apply(self, sample: Sample) -> Sample:
        """Segment one image."""
        if sample.unwrapped:
            raise InputError("IrisSegmenter takes images of eyes, so it goes before RubberSheet.")
        network = Network(self._source)
        gray, has_mask = reddish_gray(sample.image), not sample.mask.all()
        if sample.geometry is not None:
            geometry, window = sample.geometry, Window.close_up(sample.geometry.iris)
            logits = network.look(gray, window)
        else:
            eye = _eye_under(sample.mask, network, gray) if has_mask else _only_eye(network, gray)
            geometry, window, logits = refine(gray, eye), eye.window, eye.logits
        if has_mask:
            mask = sample.mask & geometry.annulus(gray.shape)
        else:
            mask = _paint_mask(geometry, window, logits, gray.shape)
        if not mask.any():
            raise UnusableImageError("no part of the iris is visible")
        return sample.replace(geometry=geometry, mask=mask)

    @property
    def _source(self) -> Path | bytes:
        return self.weights if isinstance(self.weights, bytes) else Path(self.weights or SHIPPED_WEIGHTS)

    def _before_saving(self) -> dict[str, bytes]:
        """Keep the network itself, since the shipped one may change and a file may move."""
        return {"weights": self._source if isinstance(self._source, bytes) else self._source.read_bytes()}

    def _after_loading(self) -> None:
        if not isinstance(self.weights, bytes):
            raise InputError("the segmenter's weights are missing")
        if self.weights == SHIPPED_WEIGHTS.read_bytes():
            self.weights = None


def _only_eye(network: Network, gray: NDArray[np.uint8]) -> Eye:
    eyes = find_eyes(network, gray)
    if not eyes:
        raise UnusableImageError("no open eye was found")
    if len(eyes) > 1:
        raise UnusableImageError("the image shows more than one eye; crop it to one")
    return eyes[0]


def _eye_under(mask: NDArray[np.bool_], network: Network, gray: NDArray[np.uint8]) -> Eye:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    eye = examine(network, gray, Boundary(left + width / 2, top + height / 2, max(width, height, 2) / 2))
    if eye is None:
        raise UnusableImageError("no open eye was found under the given mask")
    return eye


def _paint_mask(
    geometry: Geometry, window: Window, logits: NDArray[np.float32], shape: tuple[int, ...]
) -> NDArray[np.bool_]:
    """Mark, at full size, the part of the annulus that the network sees clearly."""
    outline = geometry.iris.points(ANGLES)
    left, top = np.maximum(outline.min(axis=0).astype(int) - 2, 0)
    right, bottom = np.maximum(outline.max(axis=0).astype(int) + 3, 0)
    mask = np.zeros(shape, bool)
    box = mask[top:bottom, left:right]
    if box.size:
        to_cells = np.array([[1, 0, left - window.left], [0, 1, top - window.top]]) / window.step
        clear = np.minimum(logits[OPENING], _SURELY_HIDDEN - logits[HIDDEN])
        clear = cv2.warpAffine(
            clear, to_cells, box.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        box[:] = (clear > 0) & geometry.moved(1, -left, -top).annulus(box.shape)
    return mask
