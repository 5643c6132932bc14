"""MEEMD, LBP and two frozen networks, fused."""

from collections.abc import Sequence
from typing import Any

from irisfuse.core import Fusion, Pipeline, make_pipeline
from irisfuse.features import CNN, LBP, MEEMD, VGG16, ResNet152
from irisfuse.matching import VotingMatcher
from irisfuse.normalization import RubberSheet
from irisfuse.preprocessing import Denoise, Equalize
from irisfuse.quality import QualityFilter
from irisfuse.segmentation import IrisSegmenter
from irisfuse.selection import PCASelector

_PAPER_BACKBONES = {"vgg16": VGG16, "resnet152": ResNet152}


def meemd_fusion(
    backbones: Sequence[Any] = ("vgg16", "resnet152"), *, random_state: int | None = 0
) -> Pipeline:
    """Make a classifier of identities from MEEMD, LBP and CNN features, reduced by PCA.

    It needs the extra ``irisfuse[cnn]``, and downloads the networks' weights on first use.
    The paper finds the iris by Canny edges: for that, set ``irissegmenter=ClassicalSegmenter()``.

    Parameters
    ----------
    backbones : sequence of str or of extractors
        Names of timm models, or stages such as ``ResNet152(weights="resnet152.safetensors")``.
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
    networks = map(_network, [backbones] if isinstance(backbones, str) else backbones)
    return make_pipeline(
        IrisSegmenter(),
        QualityFilter(),
        RubberSheet(),
        Denoise(),
        Equalize(),
        Fusion([MEEMD(random_state=random_state), LBP(), *networks]),
        PCASelector(),
        VotingMatcher(random_state=random_state),
    )


def _network(backbone: Any) -> Any:
    if not isinstance(backbone, str):
        return backbone
    return backbone, _PAPER_BACKBONES[backbone]() if backbone in _PAPER_BACKBONES else CNN(backbone)
