"""Four texture maps, embedded by a DenseNet with attention."""

from typing import Any

from irisfuse.core import Fusion, Pipeline, check_choice, check_count, make_pipeline
from irisfuse.features import CSLBPMap, GaborMap, GLCMMap, HaarMap
from irisfuse.matching import CBAMDenseNet
from irisfuse.normalization import RubberSheet
from irisfuse.preprocessing import SECAN, Augment, Crop, Equalize
from irisfuse.quality import BrennerFilter, QualityFilter, QualityGrader
from irisfuse.segmentation import HoughSegmenter, IrisSegmenter


def cbam_densenet(
    size: str = "compact",
    *,
    scheme: int = 4,
    front_end: str = "default",
    device: str = "auto",
    random_state: int | None = 0,
) -> Pipeline:
    """Make a recogniser that trains a CBAM-DenseNet on stacked texture maps.

    Once fitted it also compares people whom it has not seen. It needs the extra ``irisfuse[cnn]``, and
    downloads nothing. Liveness takes a series of frames, and so is a separate call:
    :func:`irisfuse.quality.check_liveness`.

    Parameters
    ----------
    size : {"compact", "densenet121"}
    scheme : {1, 2, 3, 4}
        The maps to stack with GLCM's: Gabor's, CS-LBP's, Haar's, or all three.
    front_end : {"default", "paper"}
        The paper's has the Brenner gate, SE-CAN, Hough circles and the SVM grader. By design it turns about
        a fifth of the images away. The default has ``IrisSegmenter`` and ``QualityFilter``.
    device : str
        A torch device.
    random_state : int, optional

    References
    ----------
    *CBAM-DenseNet with multi-feature quality filtering: advancing accuracy in small-sample iris recognition*.

    Examples
    --------
    >>> list(cbam_densenet(scheme=2)["fusion"].named_transformers)
    ['cslbpmap', 'glcmmap']
    """
    maps: list[Any] = [GaborMap(), CSLBPMap(), HaarMap()]
    if check_count("scheme", scheme, most=4) < 4:
        maps = [maps[scheme - 1]]
    front: list[Any] = [IrisSegmenter(), QualityFilter()]
    if check_choice("front_end", front_end, ("default", "paper")) == "paper":
        denoiser = SECAN(device=device, random_state=random_state)
        front = [BrennerFilter(), denoiser, HoughSegmenter(), QualityGrader(random_state=random_state)]
    return make_pipeline(
        *front,
        RubberSheet(),
        Augment(random_state=random_state),
        Crop((56, 512)),
        Equalize("histogram"),
        Fusion([*maps, GLCMMap()]),
        CBAMDenseNet(size, device=device, random_state=random_state),
    )
