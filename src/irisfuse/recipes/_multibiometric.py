"""Iris, face and fingerprint, fused."""

from collections.abc import Collection, Sequence
from typing import Any

from irisfuse.core import Fusion, Pipeline, check_choice, make_pipeline
from irisfuse.exceptions import InputError
from irisfuse.features import Gabor, TextureStatistics
from irisfuse.matching import CosineMatcher, ScoreFusion, SVMRFMatcher
from irisfuse.normalization import RubberSheet
from irisfuse.preprocessing import Denoise, Equalize, Resize, Trait
from irisfuse.segmentation import IrisSegmenter
from irisfuse.selection import GABFOSelector, PCASelector

from ._default import default

_WAVELENGTHS = (4, 5.66, 8, 11.31, 16)


def multibiometric(
    traits: Sequence[str] = ("iris", "face", "fingerprint"),
    *,
    irises: Collection[str] = ("iris",),
    fusion: str = "features",
    allow_missing: bool = False,
    random_state: int | None = 0,
) -> Pipeline:
    """Make a classifier of people from several traits. ``X`` is a list of dicts, or a DataFrame.

    By default, an input with a missing or unusable trait is rejected. Both kinds of fusion name the
    nearest enrolled person, even for a stranger, unless ``scorefusion__threshold`` is set.

    Parameters
    ----------
    traits : sequence of str
        The keys to use.
    irises : collection of str
        Those of the traits that show an eye, in which to find the iris. The paper segments nothing,
        and so describes skin and lashes too: for that, pass ``()``.
    fusion : {"features", "scores"}
        The paper's joined features, with GA-BFO selection, PCA and the SVM-RF hybrid. Or else the mean
        of z-scores, from :func:`default` for each iris and from PCA and cosines for each other trait.
    allow_missing : bool
        Whether fusion of scores goes on with the traits that it has. A person can then choose to
        face the weakest trait alone.
    random_state : int, optional
        Seeds the selection and the forest.

    References
    ----------
    *Optimized hybrid SVM-RF multi-biometric framework for enhanced authentication using fingerprint,
    iris, and face recognition*.

    Examples
    --------
    >>> list(multibiometric().named_steps)
    ['fusion', 'gabfoselector', 'pcaselector', 'svmrfmatcher']
    >>> both_eyes = multibiometric(["left", "right"], irises=["left", "right"], fusion="scores")
    """
    traits, irises = ([names] if isinstance(names, str) else list(names) for names in (traits, irises))
    if not traits or len(set(traits)) < len(traits):
        raise InputError(f"traits must name one or more keys, each once, not {traits}.")
    if strays := set(irises) - {"iris", *traits}:
        raise InputError(f"irises names {sorted(strays)}, which are not among the traits {traits}.")

    if check_choice("fusion", fusion, ("features", "scores")) == "scores":
        members = [(trait, make_pipeline(Trait(trait), *_recognizer(trait in irises))) for trait in traits]
        return make_pipeline(ScoreFusion(members, allow_missing=allow_missing))
    if allow_missing:
        raise InputError("Joined features need every trait. To go on without one, pass fusion='scores'.")
    return make_pipeline(
        Fusion([(trait, make_pipeline(Trait(trait), *_texture(trait in irises))) for trait in traits]),
        GABFOSelector(random_state=random_state),
        PCASelector(0.95),
        SVMRFMatcher(random_state=random_state),
    )


def _texture(is_iris: bool) -> list[Any]:
    unwrapping = [IrisSegmenter(), RubberSheet()] if is_iris else []
    features = Fusion([Gabor(_WAVELENGTHS, 8, grid=(4, 4)), TextureStatistics()])
    return [*unwrapping, Resize((128, 128)), Denoise("median"), Equalize(), features]


def _recognizer(is_iris: bool) -> list[Any]:
    return default().steps if is_iris else [*_texture(False), PCASelector(0.95), CosineMatcher()]
