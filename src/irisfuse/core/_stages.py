"""The bases of all stages that take images. A subclass writes one method, for one sample."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.validation import check_is_fitted

from irisfuse.exceptions import InputError, InputTypeError, MissingStageError, UnusableImageError

from ._batch import Batch, rejection_of
from ._cache import Cache
from ._chain import Chain, Job
from ._parallel import cluster_for, map_chunks
from ._reading import as_inputs
from ._sample import Rejection, Sample


@dataclass(frozen=True)
class Computed:
    """Features that a pipeline already has. They pass through ``transform`` for ``set_output`` to act."""

    values: Any


class Stage(BaseEstimator):
    """What :class:`ImageStage`, :class:`Encoder` and :class:`Extractor` share.

    Attributes
    ----------
    learns : bool
        Set it in a subclass that writes ``fit``. Other stages work unfitted.
    chunk_size : int
        The most images that a thread takes at once.
    """

    learns = False
    chunk_size = 16

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing, as this stage has nothing to learn."""
        return self

    def transform(self, X: Any) -> Any:
        """Give one result for each image in ``X``."""
        return stream([self], Batch.of(X)).restored()

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit, and then transform."""
        X = as_inputs(X)
        return self.fit(X, y, **params).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing, as this stage's output is not a table."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.learns
        tags.input_tags.two_d_array = False
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags

    def _attach(self, chain: Chain) -> Chain:
        if self.learns:
            check_is_fitted(self)
        return chain.then(self, self._stream)

    def _stream(self, rows: Iterable[Any]) -> Iterator[Any]:
        raise NotImplementedError

    def _collect(self, rows: list[Any]) -> Any:
        return rows

    def _stand_in(self) -> Any:
        """Give a typical result, which shows the shape of the output without any input."""
        return Sample(np.random.default_rng(0).integers(64, 192, (64, 512), np.uint8), unwrapped=True)

    def _attempt(self, method: Callable[[Sample], Any], row: Any) -> Any:
        """Give the method's result for a usable row, or else the rejection."""
        if rejection := rejection_of(row):
            return rejection
        if not isinstance(row, Sample):
            raise MissingStageError(
                f"{type(self).__name__} takes images, but it was given {type(row).__name__}. Image stages "
                "go before the extractor, extractors go side by side in a Fusion, and a dict of traits "
                "needs a stage that picks one."
            )
        try:
            return method(row)
        except UnusableImageError as error:
            return Rejection(type(self).__name__, str(error))


class ImageStage(Stage):
    """A stage from samples to samples. Write :meth:`apply`.

    Examples
    --------
    >>> class Invert(ImageStage):
    ...     def apply(self, sample):
    ...         return sample.replace(image=255 - sample.image)
    >>> int(Invert().transform([np.zeros((8, 8))])[0].image.min())
    255
    """

    def apply(self, sample: Sample) -> Sample:
        """Process one sample. To reject it, raise ``UnusableImageError`` with the reason."""
        raise NotImplementedError(f"{type(self).__name__} must define apply(sample).")

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Pass the names on, as images have none."""
        return input_features

    def _stream(self, rows: Iterable[Any]) -> Iterator[Sample]:
        for row in rows:
            result = self._attempt(self.apply, row)
            if isinstance(result, Sample):
                yield result
            elif not isinstance(result, Rejection):
                raise InputTypeError(
                    f"{type(self).__name__}.apply must return a Sample, such as "
                    f"sample.replace(image=...), not {type(result).__name__}."
                )
            elif rejection_of(row):
                yield row
            else:
                yield row.replace(rejection=result, mask=np.zeros_like(row.mask))


class Encoder(Stage):
    """A stage from samples to typed values, such as binary codes. Write :meth:`extract`.

    A value has ``__array__``, which gives it as a vector, and ``blank()``, which gives the value
    of the same layout that stands for a rejected image.
    """

    def extract(self, sample: Sample) -> Any:
        """Describe one sample. To reject it, raise ``UnusableImageError`` with the reason."""
        raise NotImplementedError(f"{type(self).__name__} must define extract(sample).")

    def transform(self, X: Any) -> Any:
        """Give one result for each image in ``X``. Outside a pipeline, a rejected image raises."""
        return X.values if isinstance(X, Computed) else usable_values(stream([self], Batch.of(X)))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the features by the stage and their position."""
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{index}" for index in range(np.size(self._stand_in()))], object)

    def _stream(self, rows: Iterable[Any]) -> Iterator[Any]:
        return (self._attempt(self.extract, row) for row in rows)

    def _stand_in(self) -> Any:
        return self.extract(super()._stand_in())


class Extractor(TransformerMixin, Encoder):
    """A stage from samples to a 2-D array. Write :meth:`extract`, to give one vector.

    The vector's length must depend on the parameters alone, since images differ in size.

    Examples
    --------
    >>> class Histogram(Extractor):
    ...     def extract(self, sample):
    ...         return np.bincount(sample.gray[sample.mask] // 16, minlength=16)
    >>> Histogram().transform([np.zeros((8, 8)), np.ones((4, 6))]).shape
    (2, 16)
    """

    def transform(self, X: Any) -> Any:
        """Give features of shape (n_images, n_features). Outside a pipeline, a rejected image raises."""
        return super().transform(X)

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit, and then transform."""
        return Stage.fit_transform(self, X, y, **params)

    def _collect(self, rows: list[Any]) -> NDArray[Any]:
        lengths = {np.size(row) for row in rows}
        if len(lengths) > 1:
            raise InputError(
                f"{type(self).__name__} gave vectors of {min(lengths)} to {max(lengths)} values. "
                "Their length must not depend on the image; RubberSheet() gives images of one size."
            )
        return np.array([np.ravel(row) for row in rows])


class BatchExtractor(Extractor):
    """An extractor that gains from taking several images at once, such as a network."""

    def prepare(self, sample: Sample) -> Any:
        """Reduce one sample to what :meth:`extract_batch` needs, or raise ``UnusableImageError``."""
        raise NotImplementedError(f"{type(self).__name__} must define prepare(sample).")

    def extract_batch(self, prepared: list[Any]) -> Iterable[ArrayLike]:
        """Give one vector for each prepared sample."""
        raise NotImplementedError(f"{type(self).__name__} must define extract_batch(prepared).")

    def extract(self, sample: Sample) -> Any:
        """Describe one sample."""
        return next(iter(self.extract_batch([self.prepare(sample)])))

    def _stream(self, rows: Iterable[Any]) -> Iterator[Any]:
        prepared = [self._attempt(self.prepare, row) for row in rows]
        usable = [row for row in prepared if not isinstance(row, Rejection)]
        vectors = iter(self.extract_batch(usable) if usable else ())
        return (row if isinstance(row, Rejection) else next(vectors) for row in prepared)


def attach(stages: Sequence[Stage], chain: Chain) -> Chain:
    """Append stages to a chain."""
    for stage in stages:
        chain = stage._attach(chain)
    return chain


def stream(
    stages: Sequence[Stage], batch: Batch, n_jobs: int | None = None, cache: Cache | None = None
) -> Batch:
    """Run consecutive stages over a batch, in chunks and in threads."""
    if not stages:
        return batch
    chain, last = attach(stages, Chain(cache)), stages[-1]

    def run(images: Iterable[Any]) -> Iterator[Any]:
        chunks = map_chunks(
            lambda chunk: list(chain.run([Job(image) for image in chunk])),
            list(images),
            max_size=max(stage.chunk_size for stage in stages),
            n_jobs=n_jobs,
            label=type(last).__name__,
            portable=True,
        )
        yield from (row for chunk in chunks for row in chunk)

    images = as_inputs(batch.values)[: len(batch.origins)]
    if cache and cache.folder is None and cluster_for(n_jobs):  # Workers cannot reach a cache in memory.
        rows = list(chain.elsewhere(run).run([Job(image) for image in images]))
    else:
        rows = list(run(images))
    batch = batch.holding(rows).without(rows)
    values = last._collect(batch.values if len(batch.origins) else [last._stand_in()])
    return batch.holding(values if isinstance(values, list) else last.transform(Computed(values)))


def usable_values(batch: Batch) -> Any:
    """Give a batch's values to a caller that cannot be told about rejections."""
    for place, rejection in enumerate(batch.rejections):
        if rejection:
            raise UnusableImageError(
                f"Image {place} was rejected ({rejection}), so it has no features. "
                "An irisfuse Pipeline, from irisfuse.make_pipeline, keeps such rows and gives their reasons."
            )
    return batch.restored()
