"""The settings of an experiment, and how it fits a model."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from irisfuse.core import Cache, Pipeline, as_pipeline
from irisfuse.exceptions import InputError, RejectionWarning

from ._outcome import Fold
from ._study import Rows, Study

PROTOCOLS = ("identification", "verification", "claims", "open-set")


@dataclass(frozen=True)
class Plan:
    """See :func:`evaluate`.

    Attributes
    ----------
    owns_cache : bool
        Whether no one will use the cache after this experiment.
    choose : callable, optional
        Gives the parameters to use, from the model and a study of the training rows.
    """

    protocol: str
    cache: Cache
    seed: int
    split: Any = None
    pairs: Any = None
    strangers: float = 0.25
    false_accepts: float | None = None
    owns_cache: bool = False
    choose: Callable[[Any, Study], dict[str, Any]] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.protocol, str):
            raise InputError("The labels go with the images, as in evaluate(model, (images, identities)).")
        if self.protocol not in PROTOCOLS:
            raise InputError(f"The protocol is one of {', '.join(PROTOCOLS)}, not {self.protocol!r}.")
        if self.pairs is not None and self.protocol != "verification":
            raise InputError(f"A list of pairs is for verification, not for {self.protocol}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed is a whole number from 0 to 2**32 - 1, not {self.seed}.")
        for name in ("strangers", "false_accepts"):
            if (share := getattr(self, name)) is not None and not 0 < share < 1:
                raise InputError(f"{name} is a fraction between 0 and 1, not {share}.")

    def prepare(self, model: Any) -> Pipeline:
        """Give an unfitted copy that uses the cache throughout, and leaves no seed to chance."""
        pipeline = as_pipeline(clone(model))
        params = pipeline.get_params()
        for part in (pipeline, *params.values()):
            if isinstance(part, Pipeline):
                part.memory = self.cache
        unseeded = [key for key, value in params.items() if key.endswith("__random_state") and value is None]
        return pipeline.set_params(**dict.fromkeys(unseeded, self.seed))

    def fit(self, model: Any, study: Study, rows: Rows) -> Pipeline:
        """Fit a copy of the model on these rows."""
        pipeline = self.prepare(model)
        with warnings.catch_warnings(action="ignore", category=RejectionWarning):  # The report lists them.
            pipeline.fit(study.inputs(rows), study.labels(rows))
        # A scikit-learn search around a pipeline would hide its rejections.
        searched = getattr(pipeline.last_stage, "best_estimator_", None)
        return searched if isinstance(searched, Pipeline) and len(pipeline) == 1 else pipeline

    def tuned(self, model: Any, study: Study, rows: Rows) -> dict[str, Any]:
        """Give the parameters that these rows favour."""
        return self.choose(model, study.only(rows)) if self.choose else {}


def varied(model: Any, params: Mapping[str, Any]) -> Any:
    """Give an unfitted copy with some parameters changed."""
    model, params = clone(model), clone(dict(params), safe=False)
    try:
        return model.set_params(**params)
    except ValueError as error:
        raise InputError(f"The model cannot take {', '.join(params)}. {error}") from error


def record_fold(model: Pipeline, train: Rows, test: Rows, threshold: float | None, tuned: Any) -> Fold:
    """Keep what a report needs of a fitted model."""
    return Fold(train, test, threshold, tuned, dict(getattr(model.last_stage, "history_", None) or {}))
