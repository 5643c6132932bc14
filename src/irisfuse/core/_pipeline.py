"""A scikit-learn pipeline that understands rejected images."""

import warnings
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any, Self, TypeVar, cast

import joblib
import numpy as np
import sklearn.pipeline
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if

from irisfuse.exceptions import InputError, InputTypeError, MissingStageError, RejectionWarning

from ._batch import Batch
from ._cache import as_cache
from ._flow import Flow, leaves, name_steps, require_usable, summarize_rejections
from ._labels import name_rows, refuse_unknown_label
from ._sample import Rejection
from ._stages import Stage

Method = TypeVar("Method", bound=Callable[..., Any])


def _ends_with(method: str) -> Callable[["Pipeline"], bool]:
    return lambda pipeline: hasattr(pipeline.last_stage, method)


def _transforms(pipeline: "Pipeline") -> bool:
    return pipeline.last_stage is None or hasattr(pipeline.last_stage, "transform")


def _in_its_threads(method: Method) -> Method:
    """Let the pipeline's ``n_jobs`` reach every step, the matcher included."""

    @wraps(method)
    def limited(pipeline: "Pipeline", *args: Any, **kwargs: Any) -> Any:
        with nullcontext() if pipeline.n_jobs is None else joblib.parallel_config(n_jobs=pipeline.n_jobs):
            return method(pipeline, *args, **kwargs)

    return cast(Method, limited)


class Pipeline(sklearn.pipeline.Pipeline):
    """Stages in sequence, where an unusable image keeps its row and gets a reason.

    Rejected images are left out of fitting. Every method returns one row for each input, and
    a rejected one gets ``unknown_label`` from :meth:`predict`, ``inf`` from :meth:`distances`,
    NaN from :meth:`transform`, equal probabilities, and the lowest finite score.
    A step with ``fit_resample``, such as augmentation, acts only while fitting.
    Nested pipelines run with the outermost one's settings.

    Parameters
    ----------
    steps : list of (str, estimator)
        The stages, in order.
    memory : path or Cache, optional
        Keep what the image stages and extractors make of each image, and never compute it again.
    n_jobs : int, optional
        Threads for the stages. By default :func:`joblib.parallel_config` decides, or else all cores.
    unknown_label : object, optional
        What :meth:`predict` gives for no one: by default -1 among numbers and ``""`` among strings.

    Attributes
    ----------
    classes_ : ndarray
        Every label given to :meth:`fit`.
    unenrolled_ : ndarray
        The labels that had no usable image.
    """

    def __init__(
        self,
        steps: list[tuple[str, Any]],
        *,
        memory: Any = None,
        n_jobs: int | None = None,
        unknown_label: Any = None,
    ) -> None:
        super().__init__(steps, memory=memory)
        self.n_jobs = n_jobs
        self.unknown_label = unknown_label

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return super().__getitem__(index)
        if index.step not in (1, None):
            raise InputError("A pipeline can be sliced only with a step of 1.")
        return type(self)(**{**self.get_params(deep=False), "steps": self.steps[index]})

    @property
    def last_stage(self) -> Any:
        """The last step that acts, inside any nested pipeline."""
        return next((step for _, step in reversed(list(leaves(self.steps)))), None)

    @property
    def threshold(self) -> float | None:
        """The distance at which the last stage accepts a one-to-one claim, if it has one."""
        matcher = self.last_stage
        threshold = getattr(matcher, "threshold_", getattr(matcher, "threshold", None))
        gives_distances = hasattr(matcher, "distances") or hasattr(matcher, "identity_distances")
        return float(threshold) if gives_distances and not isinstance(threshold, str | None) else None

    @property
    def classes_(self) -> NDArray[Any]:
        """Every label given to :meth:`fit`, enrolled or not."""
        enrolled = self.last_stage.classes_
        unenrolled = getattr(self, "unenrolled_", ())
        return np.union1d(enrolled, unenrolled) if len(unenrolled) else enrolled

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit every stage on the usable images. ``params`` are named ``step__parameter``."""
        self._fit_rows(Batch.of(X, y), params)
        return self

    @available_if(_transforms)
    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit, and give one row of output for each input."""
        inputs = Batch.of(X, y)
        batch = self._fit_rows(inputs, params)
        is_output = not hasattr(self.last_stage, "predict") and (batch.origins >= 0).all()
        return self._as_output(batch, X) if is_output else self.transform(inputs.values)

    @available_if(_ends_with("predict"))
    def fit_predict(self, X: Any, y: Any = None, **params: Any) -> NDArray[Any]:
        """Fit, and label the same inputs."""
        inputs = Batch.of(X).values
        return self.fit(inputs, y, **params).predict(inputs)

    @available_if(_transforms)
    def transform(self, X: Any) -> Any:
        """Give one row for each input: features, codes or samples."""
        return self._as_output(self._flow().through(self.steps, Batch.of(X)), X)

    @available_if(_ends_with("predict"))
    @_in_its_threads
    def predict(self, X: Any, **params: Any) -> NDArray[Any]:
        """Name the identity in each image, or give ``unknown_label``."""
        batch, last = self._features(X), self.last_stage
        if hasattr(last, "match_indices"):
            labels, indices = last.classes_, last.match_indices(batch.values, **params)
        else:
            labels = np.asarray(last.predict(batch.values, **params))
            indices = np.arange(len(labels))
        return name_rows(labels, batch.spread(indices, -1), self.unknown_label)

    @available_if(_ends_with("predict_proba"))
    @_in_its_threads
    def predict_proba(self, X: Any, **params: Any) -> NDArray[np.floating]:
        """Give probabilities of shape (n_images, n_classes). Only :meth:`predict` decides."""
        batch = self._features(X)
        probabilities = self._for_every_class(self.last_stage.predict_proba(batch.values, **params), 0.0)
        return batch.spread(probabilities, 1 / probabilities.shape[1])

    @available_if(_ends_with("predict_proba"))
    def predict_log_proba(self, X: Any, **params: Any) -> NDArray[np.floating]:
        """Give the logarithm of :meth:`predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X, **params))

    @available_if(_ends_with("decision_function"))
    @_in_its_threads
    def decision_function(self, X: Any, **params: Any) -> NDArray[np.floating]:
        """Give scores, higher for more alike, of shape (n_images, n_classes); 1-D for two classes."""
        batch = self._features(X)
        scores = np.asarray(self.last_stage.decision_function(batch.values, **params))
        lowest = np.finfo(scores.dtype).min
        if len(getattr(self, "unenrolled_", ())):
            scores = self._for_every_class(np.c_[-scores, scores] if scores.ndim == 1 else scores, lowest)
            if scores.shape[1] == 2:
                scores = scores[:, 1] / 2 - scores[:, 0] / 2
        return batch.spread(scores, lowest)

    @available_if(_ends_with("score_samples"))
    def score_samples(self, X: Any) -> NDArray[np.floating]:
        """Give the last stage's score of each image."""
        batch = self._features(X)
        scores = self.last_stage.score_samples(batch.values)
        return batch.spread(scores, np.finfo(scores.dtype).min)

    @available_if(_ends_with("predict"))
    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Give the accuracy, with rejected images counted as errors."""
        batch = Batch.of(X, y)
        correct = self.predict(batch.values).astype(object) == np.asarray(batch.labels, object)
        return float(np.average(correct, weights=sample_weight))

    @_in_its_threads
    def distances(self, probes: Any, references: Any = None) -> NDArray[np.floating]:
        """Compare every probe with every reference. Lower is more alike.

        Parameters
        ----------
        probes, references : sequence of images
            Without references, all pairs of probes are compared.

        Returns
        -------
        ndarray of shape (n_probes, n_references)
            ``inf`` where an image was rejected or two irises overlap too little.
        """
        matcher = pair_matcher(self)
        rows = self._features(probes)
        columns = rows if references is None else self._features(references)
        distances = matcher.distances(rows.values, None if references is None else columns.values)
        return columns.spread(rows.spread(distances, np.inf).T, np.inf).T

    def rejections(self, X: Any) -> list[Rejection | None]:
        """Give, for each image, why it is rejected, or ``None`` if it is usable."""
        steps = list(leaves(self.steps))
        while steps and not isinstance(steps[-1][1], Stage) and not hasattr(steps[-1][1], "rejections"):
            steps.pop()
        judge = steps.pop()[1] if steps and not isinstance(steps[-1][1], Stage) else None
        batch = self._flow().through(steps, Batch.of(X))
        return (batch if judge is None else batch.without(judge.rejections(batch.values))).rejections

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        stages = [step for _, step in leaves(self.steps)]
        tags.requires_fit = any(
            not hasattr(stage, "__sklearn_tags__") or get_tags(stage).requires_fit for stage in stages
        )
        tags.input_tags.two_d_array = not (stages and isinstance(stages[0], Stage))
        return tags

    def _flow(self, fitting: bool = False, params: dict[str, Any] | None = None) -> Flow:
        return Flow(self.n_jobs, as_cache(self.memory), fitting, params or {})

    def _features(self, X: Any) -> Batch:
        return self._flow().through(list(leaves(self.steps))[:-1], Batch.of(X))

    @_in_its_threads
    def _fit_rows(self, batch: Batch, params: dict[str, Any]) -> Batch:
        steps, last, given = list(leaves(self.steps)), self.last_stage, batch.labels
        self._check_steps(steps, params)
        classifies = hasattr(last, "__sklearn_tags__") and is_classifier(last)
        if classifies and given is not None:
            refuse_unknown_label(given, self.unknown_label)

        flow = self._flow(True, params)
        if _transforms(self) and not hasattr(last, "predict"):
            batch = flow.through(steps, batch)
            require_usable(batch)
        else:
            batch = flow.through(steps[:-1], batch)
            if hasattr(last, "enrolment_rejections"):
                batch = batch.without(last.enrolment_rejections(batch.values))
            flow.fit(steps[-1][0], last, batch)

        if given is None or batch.labels is None:
            self.unenrolled_: NDArray[Any] = np.array([])
        else:
            self.unenrolled_ = np.setdiff1d(given, last.classes_ if classifies else batch.labels)
        self._warn_of_rejections(batch)
        return batch

    def _check_steps(self, steps: list[tuple[str, Any]], params: dict[str, Any]) -> None:
        names = [name for name, _ in self.steps]
        if len(set(names)) < len(names):
            raise InputError(f"Each step needs a name of its own, but the names are {names}.")
        for name, step in steps[:-1]:
            if not (hasattr(step, "transform") or hasattr(step, "fit_resample")):
                raise InputTypeError(f"The step {name!r} has no transform, so it can only come last.")
        for key in params:
            if not any(key.startswith(f"{name}__") for name, _ in steps):
                raise InputError(f"The fit parameter {key!r} names no step. Write it as step__parameter.")

    def _warn_of_rejections(self, batch: Batch) -> None:
        count = sum(rejection is not None for rejection in batch.rejections)
        if count:
            message = (
                f"{count} of {batch.size} images were left out of fitting ({summarize_rejections(batch)})."
            )
            if len(self.unenrolled_):
                message += f" {len(self.unenrolled_)} identities have no usable image: see unenrolled_."
            warnings.warn(message, RejectionWarning, stacklevel=5)

    def _for_every_class(self, scores: Any, fill: Any) -> NDArray[np.floating]:
        """Add a column for each identity that could not be enrolled."""
        if not len(getattr(self, "unenrolled_", ())):
            return np.asarray(scores)
        widened = np.full((len(scores), len(self.classes_)), fill, scores.dtype)
        widened[:, np.searchsorted(self.classes_, self.last_stage.classes_)] = scores
        return widened

    @staticmethod
    def _as_output(batch: Batch, X: Any) -> Any:
        output = batch.restored()
        return output.set_axis(X.index) if hasattr(output, "iloc") and hasattr(X, "iloc") else output


def pair_matcher(pipeline: Pipeline) -> Any:
    """Give a pipeline's last stage, which must be one that compares pairs."""
    if not hasattr(pipeline.last_stage, "distances"):
        raise MissingStageError(
            f"This pipeline ends in {type(pipeline.last_stage).__name__}, which does not compare pairs. "
            "End it with HammingMatcher(), CosineMatcher() or EuclideanMatcher()."
        )
    return pipeline.last_stage


def make_pipeline(
    *steps: Any, memory: Any = None, n_jobs: int | None = None, unknown_label: Any = None
) -> Pipeline:
    """Make a :class:`Pipeline`, naming each step after its class.

    Examples
    --------
    >>> from irisfuse.normalization import RubberSheet
    >>> from irisfuse.segmentation import IrisSegmenter
    >>> list(make_pipeline(IrisSegmenter(), RubberSheet()).named_steps)
    ['irissegmenter', 'rubbersheet']
    """
    return Pipeline(name_steps(steps), memory=memory, n_jobs=n_jobs, unknown_label=unknown_label)
