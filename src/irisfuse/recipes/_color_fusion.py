"""An iris code, colour and a frozen network, for photographs in visible light."""

from typing import Any

from irisfuse.core import Pipeline, make_pipeline
from irisfuse.features import VGG16, Color, IrisCode
from irisfuse.matching import ScoreFusion, SVMMatcher
from irisfuse.normalization import RubberSheet
from irisfuse.preprocessing import Equalize
from irisfuse.quality import QualityFilter
from irisfuse.segmentation import IrisSegmenter
from irisfuse.selection import PCASelector


def color_fusion(network: Any = None, *, random_state: int | None = None) -> Pipeline:
    """Make a classifier for colour images, which averages the scores of a coarse code, colour and a CNN.

    Dark irises show little texture in visible light, so it errs far more than near-infrared systems do.
    It names the nearest enrolled identity even for a stranger, unless ``scorefusion__threshold`` is set.

    Parameters
    ----------
    network : extractor, optional
        By default an early layer of VGG16, which needs the extra ``irisfuse[cnn]`` and a download.
    random_state : int, optional
        Every recipe takes it. Nothing in this one is random.

    Examples
    --------
    >>> [name for name, _ in color_fusion()["scorefusion"].members]
    ['code', 'color', 'network']
    """
    extractors = {
        "code": [IrisCode((8, 64), scale=2)],
        "color": [Equalize("histogram"), Color((8, 16))],
        "network": [VGG16(layer="conv3_3", grid=(4, 8), size=(32, 128)) if network is None else network],
    }
    members = [
        (name, make_pipeline(*stages, PCASelector(0.99), SVMMatcher())) for name, stages in extractors.items()
    ]
    return make_pipeline(IrisSegmenter(), QualityFilter(), RubberSheet(), ScoreFusion(members))
