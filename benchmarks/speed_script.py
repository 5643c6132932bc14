"""Time the MEEMD fusion evaluation from files, beside the same method as a plain script.

Both use ResNet-50, a linear SVM and five folds, and extract each image's features once. The script's
networks have random weights, which take as long. Loading the networks is not timed on either side.
"""

import tempfile
from functools import partial

import numpy as np
import torch
import torchvision
from scipy import ndimage, stats
from skimage import exposure, feature, filters, io, transform
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from irisfuse import evaluate, recipes
from irisfuse.datasets import Dataset
from irisfuse.matching import SVMMatcher

from ._files import write_eyes
from ._timing import Comparison, print_comparisons, timed
from .speed_emd import pyemd_modes


def unwrap(image: np.ndarray) -> np.ndarray:
    edges, turn = feature.canny(image, sigma=3), np.linspace(0, 2 * np.pi, 512, endpoint=False)
    outlines = []
    for radii in (np.arange(20, 70, 2), np.arange(85, 130, 2)):
        votes = transform.hough_circle(edges, radii)
        index, y, x = np.unravel_index(votes.argmax(), votes.shape)
        outlines.append(np.array([y + radii[index] * np.sin(turn), x + radii[index] * np.cos(turn)])[:, None])
    depth = np.linspace(0, 1, 64)[:, None]
    strip = ndimage.map_coordinates(image, outlines[0] * (1 - depth) + outlines[1] * depth, order=1)
    return exposure.equalize_adapthist(filters.gaussian(strip, 1))


def describe(path: str, networks: list[torch.nn.Module]) -> np.ndarray:
    strip = unwrap(io.imread(path) / 255)
    modes = np.zeros((8, 5, 512))
    for ring, found in zip(modes, pyemd_modes(strip.reshape(8, 8, 512).mean(axis=1)), strict=True):
        ring[: len(found)] = found[:5]
    moments = [
        moment(modes.reshape(8, 5, 16, 32), axis=-1)
        for moment in (np.mean, np.var, stats.skew, stats.kurtosis)
    ]
    patterns = feature.local_binary_pattern(np.uint8(255 * strip), 8, 3, "uniform").astype(int)
    cells = patterns.reshape(8, 8, 16, 32).swapaxes(1, 2).reshape(128, -1)
    histograms = [np.bincount(cell, minlength=10) for cell in cells]
    square = torch.tensor(transform.resize(strip, (224, 224))).float().expand(1, 3, -1, -1)
    with torch.inference_mode():
        deep = [network(square) for network in networks]
    return np.nan_to_num(np.concatenate([np.ravel(part) for part in (moments, histograms, *deep)]))


def plain_script(data: Dataset, networks: list[torch.nn.Module]) -> None:
    table = [describe(path, networks) for path in data.images]
    cross_val_score(make_pipeline(StandardScaler(), PCA(0.9), SVC(kernel="linear")), table, data.identities)


def main() -> None:
    vgg, resnet = torchvision.models.vgg16().eval(), torchvision.models.resnet50().eval()
    vgg.classifier, resnet.fc = vgg.classifier[:4], torch.nn.Identity()
    model = recipes.meemd_fusion(("vgg16", "resnet50")).set_params(votingmatcher=SVMMatcher())
    with tempfile.TemporaryDirectory() as folder:
        data = write_eyes(folder, 4, 5)
        model[:-2].transform(data.images[:1])
        ours = timed(partial(evaluate, model, data, "identification"))[1]
        theirs = timed(partial(plain_script, data, [vgg, resnet]))[1]
    print_comparisons([Comparison(f"MEEMD fusion, {len(data)} files", ours, "A plain script", theirs)])


if __name__ == "__main__":
    main()
