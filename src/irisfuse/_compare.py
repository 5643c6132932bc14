"""Deciding whether two images show the same eye."""

from dataclasses import dataclass
from enum import StrEnum
from numbers import Real
from typing import Any

import numpy as np

from irisfuse.core import Pipeline, Rejection, Templates, as_inputs, name_of
from irisfuse.exceptions import InputError
from irisfuse.features import IrisCode
from irisfuse.matching import HammingMatcher, ScoreFusion
from irisfuse.templates import Template, TemplateEncoder


class Status(StrEnum):
    """How a comparison ended. After ``UNUSABLE``, ask for another picture."""

    MATCH = "match"
    NO_MATCH = "no_match"
    UNUSABLE = "unusable"


@dataclass(frozen=True)
class Decision:
    """The result of a comparison. It is true only for a match.

    Attributes
    ----------
    status : Status
    distance : float
        Lower is more alike, and ``inf`` when the status is unusable.
    threshold : float
        The largest distance that would have been a match.
    reason : str or None
        Why nothing could be decided.
    """

    status: Status
    distance: float
    threshold: float
    reason: str | None = None

    @classmethod
    def of(cls, distance: float, threshold: float, reason: str | None = None) -> "Decision":
        """Decide from a distance, or from the reason that there is none."""
        if reason is not None or not np.isfinite(distance):
            return cls(
                Status.UNUSABLE, np.inf, threshold, reason or "the irises have too little in view in common"
            )
        return cls(Status.MATCH if distance <= threshold else Status.NO_MATCH, float(distance), threshold)

    @property
    def match(self) -> bool:
        """Whether the images show the same eye."""
        return self.status is Status.MATCH

    def __bool__(self) -> bool:
        return self.match

    def __str__(self) -> str:
        if self.status is Status.UNUSABLE:
            return f"unusable: {self.reason}"
        verdict = "match" if self.match else "no match"
        return f"{verdict}: distance {self.distance:.3f}, threshold {self.threshold:.3f}"


def compare(a: Any, b: Any, *, model: Pipeline | None = None, threshold: float | None = None) -> Decision:
    """Decide whether two images show the same eye.

    Parameters
    ----------
    a, b : image or Template
        A missing or undecodable file raises. An image with no usable iris gives the status unusable.
    model : Pipeline, optional
        One that compares pairs; :func:`irisfuse.recipes.default` by default.
    threshold : float, optional
        The largest distance that is a match; the model's own by default.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> one, same, other, _ = make_eyes(2, 2).images
    >>> compare(one, same).match, compare(one, other).match
    (True, False)
    """
    encoder = TemplateEncoder(model)
    threshold = decision_threshold(encoder.model, threshold)
    images = as_inputs([a, b])
    if any(isinstance(image, Template) for image in images):
        pair = encoder.encode(images)
        rejections = [side if isinstance(side, Rejection) else None for side in pair]
        distance = np.inf if any(rejections) else encoder.distances(pair[:1], pair[1:]).item()
    else:
        templates = Templates.of(encoder.model, images)
        rejections, distance = list(templates.rejections), templates[:1].distances(templates[1:]).item()
    reasons = [
        f"{name_of(image) or f'the {place} image'}: {rejection.reason}"
        for place, image, rejection in zip(("first", "second"), images, rejections, strict=True)
        if rejection
    ]
    return Decision.of(distance, threshold, "; ".join(reasons) or None)


def decision_threshold(model: Pipeline, threshold: float | None) -> float:
    """Give the caller's threshold, or else the model's, for a model that compares pairs."""
    matcher = model.last_stage
    if threshold is None and not _borrows_threshold(model):
        threshold = model.threshold
    if threshold is None:
        raise InputError("This model has no threshold. Pass threshold=, or set one with irisfuse.calibrate.")
    is_signed = isinstance(matcher, ScoreFusion)  # Its distances are z-scores.
    if not (isinstance(threshold, Real) and np.isfinite(threshold) and (is_signed or threshold >= 0)):
        raise InputError(f"The threshold is a finite distance, so it cannot be {threshold!r}.")
    return float(threshold)


def _borrows_threshold(model: Pipeline) -> bool:
    """Say whether the threshold that was measured for iris codes would be applied to other codes."""
    matcher = model.last_stage
    is_automatic = isinstance(matcher, HammingMatcher) and isinstance(matcher.threshold, str)
    return is_automatic and not any(isinstance(part, IrisCode) for part in model.get_params().values())
