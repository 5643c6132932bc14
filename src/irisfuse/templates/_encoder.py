"""A model, as the maker and the comparer of templates."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from irisfuse import recipes
from irisfuse.core import (
    Code,
    Codes,
    Pipeline,
    Rejection,
    Templates,
    as_inputs,
    as_pipeline,
    digest_model,
    leaves,
    name_of,
    pair_matcher,
    take,
)
from irisfuse.exceptions import EncoderMismatchError, InputTypeError, UnusableImageError
from irisfuse.matching import ScoreFusion
from irisfuse.quality import QualityFilter

from ._block import Block
from ._form import Form
from ._template import Template

_BATCH = 4096
_DIGEST_LENGTH = 16
_NOT_OF_ENCODING = ("classes_", "spread_", "starts_", "templates_", "threshold", "unenrolled_")


class TemplateEncoder:
    """Turn images into templates, and compare templates, by a model that compares pairs.

    Parameters
    ----------
    model : Pipeline, optional
        :func:`irisfuse.recipes.default` by default. Fit it first if it learns, and do not change it after.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> encoder = TemplateEncoder()
    >>> templates = encoder.encode(make_eyes(2, 2).images)
    >>> (encoder.distances(templates[:1], templates[1:]) < encoder.model.threshold).tolist()
    [[True, False, False]]
    """

    def __init__(self, model: Any = None) -> None:
        if model is not None and not hasattr(model, "get_params"):
            raise InputTypeError(
                f"The model is a pipeline, as irisfuse.load gives, not {type(model).__name__}."
            )
        self.model = recipes.default() if model is None else as_pipeline(model)
        self.matcher = pair_matcher(self.model)

    @cached_property
    def digest(self) -> str:
        """Names the stages, parameters and weights that make the templates, but not how they are matched."""
        return digest_model(_encoding_stages(self.model), _NOT_OF_ENCODING)[:_DIGEST_LENGTH]

    def encode(self, images: Any, *, enrolment: bool = False) -> list[Template | Rejection]:
        """Give each image's template, or why it has none. A template passes through, if it is this encoder's.

        With ``enrolment``, an image that is good enough only for a probe is rejected.
        """
        images, results = as_inputs(images), list[Template | Rejection]()
        for start in range(0, len(images), _BATCH):
            batch = images[start : start + _BATCH]
            made = iter(self._extract([image for image in batch if not isinstance(image, Template)]))
            batch = [self._own(image) if isinstance(image, Template) else next(made) for image in batch]
            results += self._fit_to_enrol(batch) if enrolment else batch
        return results

    def encode_one(self, image: Any) -> Template:
        """Give one image's template for enrolment, or raise."""
        [template] = self.encode([image], enrolment=True)
        if isinstance(template, Rejection):
            raise UnusableImageError(f"Cannot enrol {name_of(image) or 'the image'}: {template.reason}.")
        return template

    def wrap(self, features: Any) -> list[Template]:
        """Make templates of codes or vectors that this model's other stages have already given."""
        return self._templates(Block((_as_part(features),)))

    def gather(self, templates: Sequence[Any]) -> Block:
        """Put one or more of this encoder's templates side by side."""
        if not (len(templates) and all(isinstance(template, Template) for template in templates)):
            raise InputTypeError(
                "Expected one or more templates. Encode images first, and leave out rejections."
            )
        return self._own(templates[0]).form.read([template.to_bytes() for template in templates])

    def distances(self, probes: Any, references: Any, *, exact: bool = True) -> NDArray[np.floating]:
        """Compare templates, in lists or in blocks, giving shape (n_probes, n_references).

        Unless ``exact``, the matcher may give ``inf`` for references that are far from being the nearest.
        """
        probes, references = (
            side if isinstance(side, Block) else self.gather(side) for side in (probes, references)
        )
        return compare_blocks(self.matcher, probes, references, exact)

    def _own(self, template: Template) -> Template:
        if template.form.encoder != self.digest:
            raise EncoderMismatchError(
                f"A template from the encoder {template.form.encoder} cannot be used with {self.digest}. "
                "Use the model that made it, or encode its image again."
            )
        return template

    def _extract(self, images: list[Any]) -> list[Template | Rejection]:
        if not images:
            return []
        found = Templates.of(self.model, images)
        made = iter(self._templates(_as_block(found[found.usable])) if found.usable.any() else ())
        return [rejection or next(made) for rejection in found.rejections]

    def _templates(self, block: Block) -> list[Template]:
        return [Template(content) for content in Form.of_block(block, self.digest).write(block)]

    def _fit_to_enrol(self, results: list[Template | Rejection]) -> list[Template | Rejection]:
        templates = [result for result in results if isinstance(result, Template)]
        if not templates:
            return results
        part, judge = self.gather(templates).parts[0], getattr(self.matcher, "enrolment_rejections", None)
        verdicts = iter(judge(part) if judge else [None] * len(templates))
        return [next(verdicts) or result if isinstance(result, Template) else result for result in results]


def compare_blocks(
    matcher: Any, probes: Block, references: Block, exact: bool = True
) -> NDArray[np.floating]:
    """Give the distances between two blocks of one form. It needs a model's last stage alone."""
    pairs = zip(probes.parts, references.parts, strict=True)
    if not exact and hasattr(matcher, "near_distances"):
        return np.asarray(matcher.near_distances(*next(pairs)))
    return _fused_distances(matcher, pairs)


def _fused_distances(matcher: Any, pairs: Iterator[tuple[Any, Any]]) -> NDArray[np.floating]:
    if isinstance(matcher, ScoreFusion):
        members = matcher.active_members().values()
        return matcher.combine([_fused_distances(member.last_stage, pairs) for member in members])
    return np.asarray(matcher.distances(*next(pairs)))


def _encoding_stages(model: Pipeline) -> list[Any]:
    """List the stages that decide a template's values."""
    *stages, matcher = (step for _, step in leaves(model.steps))
    stages = [
        stage for stage in stages if not (isinstance(stage, QualityFilter) or hasattr(stage, "fit_resample"))
    ]
    members = matcher.active_members().values() if isinstance(matcher, ScoreFusion) else ()
    if hasattr(matcher, "encode") and not members:
        stages.append(matcher)
    for stage in stages:
        if type(stage).__module__.startswith(("irisfuse.", "sklearn.")):  # Others may not say when they are.
            check_is_fitted(stage, msg="%(name)s learns from data. Fit the model before making templates.")
    return [*stages, *map(_encoding_stages, members)]


def _as_block(found: Templates) -> Block:
    """Give a row for each input, with blanks for what a fusion's member rejected."""
    rows = np.maximum(found.places, 0)
    if isinstance(found.matcher, ScoreFusion):
        block = Block(tuple(part for member in found.values[rows].parts for part in _as_block(member).parts))
    else:
        block = Block((_as_part(take(found.values, rows)),))
    block.blank(~found.usable, np.nan)
    return block


def _as_part(features: Any) -> Any:
    if isinstance(features, Codes):
        return features
    if isinstance(features, list) and isinstance(features[0], Code):
        return Codes.of(features)
    vectors = np.array(features.toarray() if hasattr(features, "toarray") else features)
    if vectors.dtype.kind not in "biuf":
        raise InputTypeError("Templates hold codes or vectors. Put an extractor before this model's matcher.")
    return vectors.reshape(len(vectors), -1).astype(np.result_type(vectors, np.float32), copy=False)
