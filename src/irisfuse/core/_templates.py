"""Features that are extracted once and then compared many times."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import take
from ._pipeline import Pipeline


def as_pipeline(model: Any) -> Pipeline:
    """Give a :class:`Pipeline` as it is, and make any other estimator the only step of one."""
    return model if isinstance(model, Pipeline) else Pipeline([("model", model)])


@dataclass(frozen=True, eq=False)
class Templates:
    """What a pipeline hands to its last stage for each input. Index it to pick inputs.

    Attributes
    ----------
    matcher : estimator
        The last stage.
    values : sequence
        The features.
    places : ndarray of int
        Each input's row of ``values``, or -1 if it was rejected.
    rejections : ndarray of Rejection or None
    """

    matcher: Any
    values: Any
    places: NDArray[np.intp]
    rejections: NDArray[np.object_]

    @classmethod
    def of(cls, pipeline: Pipeline, X: Any) -> "Templates":
        """Pass each input once through every step but the last."""
        batch, matcher = pipeline._features(X), pipeline.last_stage
        if hasattr(matcher, "encode"):  # It extracts features of its own.
            batch = batch.holding(matcher.encode(batch.values))
        if hasattr(matcher, "rejections"):
            batch = batch.without(matcher.rejections(batch.values))
        places = batch.spread(np.arange(len(batch.origins)), -1)
        return cls(matcher, batch.values, places, np.array(batch.rejections, object))

    def __getitem__(self, rows: Any) -> "Templates":
        return replace(self, places=self.places[rows], rejections=self.rejections[rows])

    @property
    def usable(self) -> NDArray[np.bool_]:
        """Which inputs were not rejected."""
        return self.places >= 0

    @property
    def features(self) -> Any:
        """The rows of the usable inputs."""
        return take(self.values, self.places[self.usable])

    def distances(self, references: "Templates | None" = None) -> NDArray[np.floating]:
        """Compare with the references, or all pairs. A rejected input is ``inf`` from everything."""
        rows, columns = self.usable, (references or self).usable
        if not (rows.any() and columns.any()):
            return np.full((len(rows), len(columns)), np.inf)
        found = self.matcher.distances(self.features, references and references.features)
        return _spread(found, rows, columns)

    def identity_distances(self, identities: NDArray[Any]) -> NDArray[np.floating]:
        """Give the distance to each of these sorted identities; ``inf`` for one that is not enrolled.

        For a classifier, the distance is minus its probability, or else minus its score or its vote.
        """
        rows, columns = self.usable, np.isin(identities, self.matcher.classes_)
        if not rows.any():
            return np.full((len(rows), len(columns)), np.inf)
        found = _identity_distances(self.matcher, self.features)
        return _spread(found[:, np.isin(self.matcher.classes_, identities)], rows, columns)


def _identity_distances(matcher: Any, features: Any) -> NDArray[np.floating]:
    if hasattr(matcher, "identity_distances"):
        return np.asarray(matcher.identity_distances(features))
    if hasattr(matcher, "predict_proba"):
        return -np.asarray(matcher.predict_proba(features))
    if hasattr(matcher, "decision_function"):
        scores = np.asarray(matcher.decision_function(features))
        return np.c_[scores, -scores] if scores.ndim == 1 else -scores
    return -(np.asarray(matcher.predict(features))[:, None] == matcher.classes_).astype(float)


def _spread(found: Any, rows: NDArray[np.bool_], columns: NDArray[np.bool_]) -> NDArray[np.floating]:
    found = np.asarray(found)
    if rows.all() and columns.all():
        return found
    distances = np.full((len(rows), len(columns)), np.inf, np.result_type(found, np.float32))
    distances[np.ix_(rows, columns)] = found
    return distances
