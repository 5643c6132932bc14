"""Teaching the segmenter, from synthetic eyes or from a user's own masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, Sample, import_extra

from ._window import CLOSE_UP_RADIUS, CLOSE_UP_SIDE, HIDDEN, IRIS, OPENING, PUPIL, Window, reddish_gray

_BATCH_SIZE = 24
_LARGEST_RADIUS = 1.6 * CLOSE_UP_RADIUS
_PLANES_OF_BITS = ((np.arange(16)[:, None] >> np.arange(4)) % 2 * 255).astype(np.uint8)


@dataclass(frozen=True)
class Lesson:
    """An image, and the network's planes as the bits of one more image."""

    gray: NDArray[np.uint8]
    bits: NDArray[np.uint8]
    iris: Boundary | None
    knows_lids: bool

    @classmethod
    def of(cls, sample: Sample, opening: NDArray[np.bool_] | None = None) -> "Lesson":
        """Make a lesson from a segmented sample. One without boundaries shows no iris."""
        gray, geometry = reddish_gray(sample.image), sample.geometry
        if geometry is None:
            return cls(gray, np.zeros_like(gray), None, knows_lids=True)
        planes = [geometry.pupil.fill(gray.shape), geometry.iris.fill(gray.shape), sample.mask]
        if opening is not None:
            planes[OPENING:] = opening, planes[IRIS] & ~planes[PUPIL] & opening & ~sample.mask
        bits = np.packbits(planes, axis=0, bitorder="little")[0]
        scale = min(_LARGEST_RADIUS / geometry.iris.radius, 1)
        if scale < 1:
            gray = cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            bits = cv2.resize(bits, gray.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return cls(
            gray, bits, geometry.iris.moved(scale, (scale - 1) / 2, (scale - 1) / 2), opening is not None
        )

    def vary(self, rng: np.random.Generator) -> tuple[NDArray[np.float32], ...]:
        """Give a random view: the network's input, its target planes, and each target's weight."""
        window = self._choose_window(rng)
        curve = np.cumsum(np.exp(rng.normal(0, 0.3, 5)))
        levels = np.interp(
            np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2)), np.linspace(0, 1, 6), [0, *curve]
        )
        image = window.network_input(cv2.LUT(self.gray, np.rint(levels * 255 / curve[-1]).astype(np.uint8)))
        targets = window.read(_PLANES_OF_BITS.take(self.bits, axis=0)) * np.float32(1 / 255)

        weights = np.zeros_like(targets)
        weights[window.inside(self.gray.shape)] = 1
        annulus = np.maximum(targets[..., IRIS] - targets[..., PUPIL], 0)
        weights[..., OPENING] *= 0.15 + targets[..., IRIS] if self.knows_lids else annulus
        weights[..., HIDDEN] *= 2 * annulus * targets[..., OPENING] * self.knows_lids
        views = image[..., None], targets, weights
        return tuple(view[:, ::-1] for view in views) if rng.random() < 0.5 else views

    def _choose_window(self, rng: np.random.Generator) -> Window:
        """Frame the iris as the second look does, or the whole image as the first does."""
        shape, side = (CLOSE_UP_SIDE, CLOSE_UP_SIDE), max(self.gray.shape)
        iris = self.iris
        if iris is not None and rng.random() < np.interp(iris.radius, [22, 55], [0, 0.85]):
            x, y = rng.normal((iris.x, iris.y), 0.06 * iris.radius)
            return Window.around(x, y, iris.radius / CLOSE_UP_RADIUS * np.exp(rng.normal(0, 0.08)), shape)
        zoom = rng.uniform(0.8, 1.1) if rng.random() < 0.85 else rng.uniform(0.3, 0.8)
        x, y = rng.normal(np.array(self.gray.shape[::-1]) / 2, side * (1.15 - zoom) / 3)
        return Window.around(x, y, zoom * side / CLOSE_UP_SIDE, shape)


def teach(
    lessons: Sequence[Lesson],
    path: Path,
    *,
    start: Path | None,
    n_steps: int,
    learning_rate: float,
    device: str,
    seed: int,
) -> list[float]:
    """Train a network, from a saved one or from nothing, and save it."""
    # Only saving needs onnxscript, but by then the training would be lost.
    torch, *_ = (import_extra(name, "cnn") for name in ("torch", "onnx", "onnxscript"))
    from irisfuse import nn

    rng = np.random.default_rng(seed)

    def next_batch() -> tuple[Any, Any, Any]:
        views = [lessons[index].vary(rng) for index in rng.integers(len(lessons), size=_BATCH_SIZE)]
        images, targets, weights = map(np.stack, zip(*views, strict=True))
        return images, targets, weights

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = nn.UNet() if start is None else nn.load_unet(start)
    losses = nn.train_unet(network, next_batch, n_steps, learning_rate, nn.pick_device(device))
    nn.save_unet(network, path)
    return losses
