"""MEEMD, LBP and two frozen networks, fused."""

from collections.abc import Sequence
from typing import Any, Literal

from sklearn.preprocessing import MinMaxScaler

from irisfuse.core import Fusion, Pipeline, check_choice, make_pipeline
from irisfuse.features import CNN, LBP, MEEMD, VGG16, ResNet152
from irisfuse.matching import SVMMatcher, VotingMatcher
from irisfuse.normalization import RubberSheet
from irisfuse.preprocessing import Denoise, Equalize
from irisfuse.quality import QualityFilter
from irisfuse.segmentation import IrisSegmenter
from irisfuse.selection import PCASelector

_PAPER_BACKBONES = {"vgg16": VGG16, "resnet152": ResNet152}


def meemd_fusion(
    backbones: Sequence[Any] = ("vgg16", "resnet152"),
    *,
    variant: Literal["published", "best"] = "published",
    random_state: int | None = 0,
) -> Pipeline:
    """Make a classifier of identities from MEEMD, LBP and CNN features, reduced by PCA.

    It needs the extra ``irisfuse[cnn]``, and downloads the networks' weights on first use.
    The paper finds the iris by Canny edges: for that, set ``irissegmenter=ClassicalSegmenter()``.

    Parameters
    ----------
    backbones : sequence of str or of extractors
        Names of timm models, or stages such as ``ResNet152(weights="resnet152.safetensors")``.
    variant : {"published", "best"}
        The paper's networks, read at their ends, and its voting classifier. Or else an early layer of each
        named network (VGG16 or a ResNet) on a grid, and a linear SVM, which errs less and is far quicker.
    random_state : int, optional
        Seeds MEEMD's noise and the classifiers.

    References
    ----------
    *A Hybrid Multi-Domain Feature Fusion Model Integrating MEEMD and Dual CNN for Iris Recognition*.

    Examples
    --------
    >>> list(meemd_fusion()["fusion"].named_transformers)
    ['meemd', 'lbp', 'vgg16', 'resnet152']
    """
    is_best = check_choice("variant", variant, ("published", "best")) == "best"
    backbones = [backbones] if isinstance(backbones, str) else backbones
    networks = [(name, _network(name, is_best)) if isinstance(name, str) else name for name in backbones]
    ending = [PCASelector(), VotingMatcher(random_state=random_state)]
    if is_best:  # A unit that hardly fired in training would swamp the rest, once standardised.
        ending = [MinMaxScaler(clip=True), PCASelector(), SVMMatcher()]
    return make_pipeline(
        IrisSegmenter(),
        QualityFilter(),
        RubberSheet(),
        Denoise(),
        Equalize(),
        Fusion([MEEMD(random_state=random_state), LBP(), *networks]),
        *ending,
    )


def _network(name: str, early: bool) -> CNN:
    network = _PAPER_BACKBONES[name]() if name in _PAPER_BACKBONES else CNN(name)
    if early:
        layer = "conv3_3" if name.startswith("vgg16") else "layer2"
        network.set_params(layer=layer, grid=(4, 16), size=(32, 256))
    return network
