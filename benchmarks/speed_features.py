"""Time the extractors beside their peers. The networks' weights do not affect the times."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import torch
import torchvision
from numpy.lib.stride_tricks import sliding_window_view
from skimage.feature import graycomatrix, graycoprops, hog, local_binary_pattern
from skimage.filters import gabor

from irisfuse import Sample
from irisfuse.datasets import make_eyes
from irisfuse.features import CSLBP, GLCM, HOG, LBP, VGG16, Gabor, GLCMMap, ResNet152
from irisfuse.normalization import RubberSheet

from ._timing import Comparison, cpu_seconds, print_comparisons


def compare_textures(name: str, samples: list[Sample]) -> Iterator[Comparison]:
    """The peer is spared the mask, and for LBP the histograms too."""
    height, width = samples[0].mask.shape
    for stage, peer in [
        (LBP(8, 1.0), partial(local_binary_pattern, P=8, R=1, method="uniform")),
        (LBP(16, 2), partial(local_binary_pattern, P=16, R=2, method="uniform")),
        (HOG(grid=(4, 32)), partial(hog, pixels_per_cell=(height // 4, width // 32), cells_per_block=(2, 2))),
    ]:
        ours = cpu_seconds(partial(stage.transform, samples))
        theirs = cpu_seconds(lambda peer=peer: [peer(sample.gray) for sample in samples])
        yield Comparison(f"{stage}, {name}", ours / len(samples), "scikit-image", theirs / len(samples))


def compare_banks(strips: list[Sample]) -> Iterator[Comparison]:
    """The peer is spared the mask and the pooling. It has no CS-LBP, so its plain LBP stands in."""
    angles, strip = np.arange(4) * np.pi / 4, strips[0].gray

    def statistics(patch: np.ndarray, stage: GLCM | GLCMMap) -> list[np.ndarray]:
        matrices = graycomatrix(patch // (256 // stage.levels), [stage.distance], angles, stage.levels, True)
        return [graycoprops(matrices, name) for name in stage.statistics]

    cells = [cell for band in np.vsplit(strip, 8) for cell in np.hsplit(band, 16)]
    windows = sliding_window_view(np.pad(strip[::2, ::2], 3), (7, 7)).reshape(-1, 7, 7)
    for stage, peer in [
        (
            Gabor(),
            lambda: [gabor(strip / 255, 1 / length, angle) for length in (4, 8, 16) for angle in angles],
        ),
        (CSLBP(), partial(local_binary_pattern, strip, P=8, R=2)),
        (GLCM(), lambda: [statistics(cell, GLCM()) for cell in cells]),
        (GLCMMap(), lambda: [statistics(window, GLCMMap()) for window in windows]),
    ]:
        ours = cpu_seconds(partial(stage.transform, strips)) / len(strips)
        yield Comparison(f"{stage}, 64 x 512", ours, "scikit-image", cpu_seconds(peer, warm_up=False))


def compare_networks(strips: list[Sample], folder: Path) -> Iterator[Comparison]:
    """The peer is given tensors that are ready, at the better of two batch sizes. We start from strips."""
    batch = torch.rand(len(strips), 3, 224, 224)
    for stage, name in [(VGG16(device="cpu"), "vgg16"), (ResNet152(device="cpu"), "resnet152")]:
        peer = torchvision.models.get_model(name).eval()
        torch.save(peer.state_dict(), folder / f"{name}.pth")
        with torch.inference_mode():
            peer(batch[:1])
            theirs = min(
                cpu_seconds(partial(peer, part), warm_up=False) / len(part) for part in (batch[:1], batch)
            )
        stage.set_params(weights=folder / f"{name}.pth").transform(strips[:1])
        ours = cpu_seconds(partial(stage.transform, strips), warm_up=False) / len(strips)
        yield Comparison(f"{name}, 224 x 224", ours, "torchvision", theirs)


if __name__ == "__main__":
    strips = RubberSheet().transform(make_eyes(16, 1, random_state=0).samples)
    photograph = Sample(np.random.default_rng(0).integers(0, 256, (1200, 1600), np.uint8))
    with joblib.parallel_config(n_jobs=1), tempfile.TemporaryDirectory() as folder:
        print_comparisons(
            [
                *compare_textures("64 x 512", strips),
                *compare_textures("1200 x 1600", [photograph]),
                *compare_banks(strips),
                *compare_networks(strips, Path(folder)),
            ]
        )
