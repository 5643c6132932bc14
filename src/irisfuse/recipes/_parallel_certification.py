"""Gabor and Haar matchers in parallel, with the more credible one deciding."""

from typing import Literal

from irisfuse.core import Pipeline, check_choice, make_pipeline
from irisfuse.features import GaborBlocks, HaarBlocks, IrisCode
from irisfuse.matching import CosineMatcher, CredibleMatcher, GatedNetworkMatcher, HammingMatcher
from irisfuse.normalization import RubberSheet
from irisfuse.preprocessing import Crop, Equalize, StableFeatures
from irisfuse.quality import BrightnessMeter, QualityFilter
from irisfuse.segmentation import IrisSegmenter
from irisfuse.selection import PCASelector, ThresholdCode


def parallel_certification(
    variant: Literal["published", "best"] = "published", *, random_state: int | None = 0
) -> Pipeline:
    """Make a verifier in three layers: stable features, two matchers, and a decision by credibility.

    Parameters
    ----------
    variant : {"published", "best"}
        The paper's system; or its decision layer over our iris code and the unrounded Gabor
        amplitudes, which errs far less.
    random_state : int, optional
        Chooses the trials that measure credibility.

    References
    ----------
    *Unsteady State Lightweight Iris Certification Based on Multi-Algorithm Parallel Integration*.

    Examples
    --------
    >>> [name for name, _ in parallel_certification()["crediblematcher"].members]
    ['gabor', 'haar']
    """
    front = IrisSegmenter(), QualityFilter(), RubberSheet(), BrightnessMeter()
    stable = Equalize("histogram"), Crop(), StableFeatures()
    if check_choice("variant", variant, ("published", "best")) == "best":
        amplitudes = make_pipeline(*stable, GaborBlocks(), PCASelector(), CosineMatcher())
        members = [("code", make_pipeline(IrisCode(), HammingMatcher())), ("gabor", amplitudes)]
        return make_pipeline(*front, CredibleMatcher(members, random_state=random_state))
    members = [
        ("gabor", make_pipeline(GaborBlocks(), ThresholdCode(), HammingMatcher(threshold=None))),
        ("haar", make_pipeline(HaarBlocks(), GatedNetworkMatcher())),
    ]
    decision = CredibleMatcher(members, balanced=False, random_state=random_state)
    return make_pipeline(*front, *stable, decision)
