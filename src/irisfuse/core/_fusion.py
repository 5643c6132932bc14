"""Extractors side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.pipeline import FeatureUnion
from sklearn.utils import Tags, get_tags

from irisfuse.exceptions import InputError

from ._batch import Batch, rejection_of
from ._chain import Chain
from ._flow import Flow, leaves, name_steps, streams
from ._stages import Computed, Stage, attach, usable_values


class Fusion(FeatureUnion, Stage):
    """Give each sample to several extractors, and join their features.

    Vectors are concatenated, and feature maps are stacked as channels.
    If one member rejects a sample, the row is rejected.

    Parameters
    ----------
    transformer_list : list of estimator or of (str, estimator)
        Extractors, or pipelines that end in features. Unnamed members are named after their
        class. Set a member to ``"drop"`` to leave it out.
    n_jobs : int, optional
        Threads, when the fusion is used on its own. Inside a pipeline, the pipeline decides.
    transformer_weights : dict, optional
        A factor for some members' vectors, by name.

    Examples
    --------
    >>> from irisfuse.features import HOG, LBP
    >>> list(Fusion([LBP(), HOG()]).set_params(hog="drop").named_transformers)
    ['lbp', 'hog']
    """

    def __init__(
        self,
        transformer_list: Sequence[Any],
        *,
        n_jobs: int | None = None,
        transformer_weights: Mapping[str, float] | None = None,
    ) -> None:
        super().__init__(transformer_list, n_jobs=n_jobs, transformer_weights=transformer_weights)

    def __setattr__(self, name: str, value: Any) -> None:
        # scikit-learn reaches members by name, so they are named as soon as they are set.
        if name == "transformer_list" and not all(isinstance(member, tuple) for member in value):
            value = name_steps(value)
        super().__setattr__(name, value)

    @property
    def learns(self) -> bool:  # type: ignore[override]
        """Whether any member must be fitted."""
        return any(get_tags(step).requires_fit for _, step in leaves(self._members))

    @property
    def chunk_size(self) -> int:  # type: ignore[override]
        """The most images that a thread takes at once."""
        return max(getattr(step, "chunk_size", 1) for _, step in leaves(self._members))

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit the members that learn."""
        if self.learns:
            self.fit_transform(X, y, **params)
        return self

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit the members that learn, and join their features."""
        flow = Flow(self.n_jobs, fitting=True, params={f"self__{key}": part for key, part in params.items()})
        return usable_values(flow.through([("self", self)], Batch.of(X, y)))

    def transform(self, X: Any) -> Any:
        """Join the members' features. Outside a pipeline, a rejected image raises."""
        if isinstance(X, Computed):
            return X.values
        return usable_values(Flow(self.n_jobs).through([("self", self)], Batch.of(X)))

    def __sklearn_tags__(self) -> Tags:
        return Stage.__sklearn_tags__(self)

    @property
    def _members(self) -> list[tuple[str, Any]]:
        members = [(name, member) for name, member in self.transformer_list if member != "drop"]
        if not members:
            raise InputError("A Fusion needs at least one member that is not dropped.")
        if strays := set(self.transformer_weights or ()) - set(self.named_transformers):
            raise InputError(f"transformer_weights names {sorted(strays)}, which are not members.")
        return members

    @property
    def _branches(self) -> list[list[Any]]:
        """Each member's stages that act after fitting."""
        return [
            [step for _, step in leaves([member]) if not hasattr(step, "fit_resample")]
            for member in self._members
        ]

    @property
    def _streams(self) -> bool:
        return all(branch and all(map(streams, branch)) for branch in self._branches)

    def _attach(self, chain: Chain) -> Chain:
        trunk = chain.fork()
        return chain.merge(self, [attach(branch, trunk) for branch in self._branches], self._joiner())

    def _stand_in(self) -> Any:
        return self._joiner()(*(branch[-1]._stand_in() for branch in self._branches))

    def _collect(self, rows: list[Any]) -> Any:
        return np.array(rows) if isinstance(rows[0], np.ndarray) else rows

    def _branch_out(self, flow: Flow, name: str, batch: Batch) -> Batch:
        """Carry the whole batch down each branch, for members that need all rows at once."""
        branches = []
        for member_name, member in self._members:
            branch = flow.through([(f"{name}__{member_name}", member)], replace(batch, rejected={}))
            if not np.isin(branch.origins, batch.origins).all():
                raise InputError("Augmentation cannot be inside a Fusion's member. Put it before the Fusion.")
            values = branch.values if isinstance(branch.values, list) else np.asarray(branch.values)
            rows = dict(zip(branch.origins.tolist(), values, strict=False))
            branches.append((values[0], {**rows, **branch.rejected}))
        join = self._joiner()
        joined = [join(*(rows[origin] for _, rows in branches)) for origin in batch.origins.tolist()]
        batch = batch.holding(joined).without(joined)
        values = self._collect(batch.values if len(batch.origins) else [join(*(row for row, _ in branches))])
        return batch.holding(values if isinstance(values, list) else self.transform(Computed(values)))

    def _joiner(self) -> Any:
        weights = [(self.transformer_weights or {}).get(name, 1.0) for name, _ in self._members]

        def join(*parts: Any) -> Any:
            if rejection := next(filter(None, map(rejection_of, parts)), None):
                return rejection
            if all(hasattr(part, "stack") for part in parts):
                return parts[0].stack(parts)
            vectors = [np.asarray(part, dtype=getattr(part, "dtype", float)).ravel() for part in parts]
            return np.concatenate([vector * weight for vector, weight in zip(vectors, weights, strict=True)])

        return join
