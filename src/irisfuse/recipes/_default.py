"""The most accurate fast recogniser."""

from irisfuse.core import Pipeline, make_pipeline
from irisfuse.features import IrisCode
from irisfuse.matching import HammingMatcher
from irisfuse.normalization import RubberSheet
from irisfuse.quality import QualityFilter
from irisfuse.segmentation import IrisSegmenter


def default(*, random_state: int | None = None) -> Pipeline:
    """Make the default recogniser, which needs no training, no download and no torch.

    ``distances`` works unfitted, ``fit`` enrols, and ``predict`` names no one for a stranger.

    Parameters
    ----------
    random_state : int, optional
        Every recipe takes it. Nothing in this one is random.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> ann, ann_again, stranger, _ = make_eyes(2, 2).images
    >>> default().fit([ann], ["ann"]).predict([ann_again, stranger]).tolist()
    ['ann', '']
    """
    return make_pipeline(IrisSegmenter(), QualityFilter(), RubberSheet(), IrisCode(), HammingMatcher())
