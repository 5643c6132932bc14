"""Carrying a batch through any steps: our stages, other people's transformers and augmentation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sklearn.pipeline

from irisfuse.exceptions import UnusableImageError

from ._batch import Batch, take
from ._cache import Cache
from ._reading import as_inputs
from ._stages import Stage, stream

Steps = Sequence[tuple[str, Any]]


def name_steps(steps: Sequence[Any]) -> list[tuple[str, Any]]:
    """Name each step that has no name, as scikit-learn's ``make_pipeline`` does."""
    bare = [step for step in steps if not isinstance(step, tuple)]
    named = iter(sklearn.pipeline.make_pipeline(*bare).steps)
    return [step if isinstance(step, tuple) else next(named) for step in steps]


def leaves(steps: Steps, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the steps that act, with nested pipelines opened up."""
    for name, step in steps:
        if isinstance(step, sklearn.pipeline.Pipeline):
            yield from leaves(step.steps, f"{prefix}{name}__")
        elif step is not None and not (isinstance(step, str) and step == "passthrough"):
            yield prefix + name, step


def streams(step: Any) -> bool:
    """Say whether a step, once fitted, takes images one by one."""
    return isinstance(step, Stage) and getattr(step, "_streams", True)


def summarize_rejections(batch: Batch) -> str:
    """Count the rejected rows by reason."""
    counts = Counter(str(rejection) for rejection in batch.rejections if rejection)
    return "; ".join(f"{count} x {reason}" for reason, count in counts.most_common())


@dataclass(frozen=True)
class Flow:
    """One pass over some steps, which fits them on the way if ``fitting``."""

    n_jobs: int | None = None
    cache: Cache | None = None
    fitting: bool = False
    params: Mapping[str, Any] = field(default_factory=dict)

    def through(self, steps: Steps, batch: Batch) -> Batch:
        """Transform the batch by each step in turn."""
        pending: list[Stage] = []
        for name, step in leaves(steps):
            augments = hasattr(step, "fit_resample")
            if augments and not self.fitting:
                continue
            if not augments and streams(step) and not (self.fitting and step.learns):
                pending.append(step)
                continue
            batch, pending = stream(pending, batch, self.n_jobs, self.cache), []
            if augments:
                batch = self._augment(step, batch)
            elif hasattr(step, "_branch_out"):
                batch = step._branch_out(self, name, batch)
            elif streams(step):
                self.fit(name, step, batch.holding(as_inputs(batch.values)))
                pending.append(step)
            elif self.fitting and hasattr(step, "fit_transform"):
                batch = batch.holding(self.fit(name, step, batch, "fit_transform"))
            else:
                if self.fitting:
                    self.fit(name, step, batch)
                batch = batch.holding(step.transform(batch.values))
        return stream(pending, batch, self.n_jobs, self.cache)

    def fit(self, name: str, step: Any, batch: Batch, method: str = "fit") -> Any:
        """Fit one step on the usable rows, with the parameters addressed to it."""
        require_usable(batch)
        params = {}
        for key, value in self.params.items():
            if key.startswith(f"{name}__"):
                per_row = np.shape(value)[:1] == (batch.size,) and (batch.origins >= 0).all()
                params[key.removeprefix(f"{name}__")] = take(value, batch.origins) if per_row else value
        return getattr(step, method)(batch.values, batch.labels, **params)

    def _augment(self, step: Any, batch: Batch) -> Batch:
        require_usable(batch)
        values, labels = step.fit_resample(batch.values, batch.labels)
        labels = None if labels is None else np.asarray(labels)
        return replace(batch, values=values, labels=labels, origins=-1 - np.arange(len(values)))


def require_usable(batch: Batch) -> None:
    """Refuse to fit on nothing."""
    if not len(batch.origins):
        reasons = summarize_rejections(batch) or "none was given"
        raise UnusableImageError(f"There is no usable image to fit on: {reasons}.")
