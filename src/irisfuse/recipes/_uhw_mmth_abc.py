"""Unbalanced Haar wavelets and texton histograms, into networks that a bee colony starts."""

from typing import Any, Literal

from sklearn.neighbors import KNeighborsClassifier

from irisfuse.core import Fusion, Pipeline, check_choice, make_pipeline
from irisfuse.features import MMTH, UnbalancedHaar
from irisfuse.matching import ColonyNetworkMatcher
from irisfuse.normalization import RubberSheet, ScaledSheet
from irisfuse.preprocessing import AdaptiveMedian, Equalize, Grayscale
from irisfuse.quality import QualityFilter
from irisfuse.segmentation import IrisSegmenter, SweepSegmenter
from irisfuse.selection import ClusterPCASelector, PCASelector

_SEARCHES: dict[str, Any] = {"abc": "bees", "ga": "genetic", "plain": "none"}


def uhw_mmth_abc(
    variant: Literal["published", "best"] = "published",
    *,
    wavelet: str = "unbalanced",
    classifier: Literal["abc", "ga", "plain", "knn"] = "abc",
    random_state: int | None = 0,
) -> Pipeline:
    """Make a verifier with one small network for each identity, on wavelet and texton features.

    Parameters
    ----------
    variant : {"published", "best"}
        The paper's system; or its two extractors on fine grids, after our segmenter, which errs far less.
    wavelet : str
        ``"unbalanced"``, or any of PyWavelets, such as ``"haar"``, ``"coif1"``, ``"sym4"`` or ``"bior2.2"``.
    classifier : {"abc", "ga", "plain", "knn"}
        Networks that a bee colony, a genetic algorithm or chance starts; or the three nearest neighbours.
    random_state : int, optional
        Seeds the clusters and the networks.

    References
    ----------
    *A Dimensionality Reduced Iris Recognition System with Aid of AI Techniques*.

    Examples
    --------
    >>> uhw_mmth_abc(classifier="ga")["matcher"]
    ColonyNetworkMatcher(random_state=0, search='genetic')
    """
    if check_choice("classifier", classifier, (*_SEARCHES, "knn")) == "knn":
        matcher = KNeighborsClassifier(3, weights="distance")
    else:
        matcher = ColonyNetworkMatcher(_SEARCHES[classifier], random_state=random_state)

    if check_choice("variant", variant, ("published", "best")) == "best":
        profiles = UnbalancedHaar(wavelet, output="profiles", n_rings=16, n_columns=128)
        features = Fusion([("wavelets", profiles), ("textons", MMTH(8, 9, grid=(8, 16)))])
        front = IrisSegmenter(), QualityFilter(), RubberSheet(), Equalize()
        return make_pipeline(*front, features, PCASelector(100), ("matcher", matcher))

    textons = make_pipeline(MMTH(), ClusterPCASelector(whiten=True, random_state=random_state))
    features = Fusion([("wavelets", UnbalancedHaar(wavelet, n_wavelets=1)), ("textons", textons)])
    return make_pipeline(
        Grayscale(), AdaptiveMedian(), SweepSegmenter(), ScaledSheet(), features, ("matcher", matcher)
    )
