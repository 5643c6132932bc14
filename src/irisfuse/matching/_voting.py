"""Soft voting, in which each member earns its weight."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax
from sklearn.base import clone
from sklearn.utils import check_random_state

from irisfuse.core import map_chunks, name_steps
from irisfuse.exceptions import InputError, InputTypeError

from ._classifier import ClassifierMatcher, calibrate, hold_out, log_probabilities, raised
from ._members import NamedMembers
from ._mlp import MLPMatcher
from ._svm import SVMMatcher
from ._trees import GradientBoostingMatcher, RandomForestMatcher, XGBoostMatcher

_POWERS = (0.25, 8.0)
_LEAST_WEIGHT = 0.02
_WEIGHING_STEPS = 200


class VotingMatcher(NamedMembers, ClassifierMatcher):
    """Average the probabilities of several classifiers.

    With a few images of each identity, trees are far weaker than an SVM, and an equal vote is
    worse than its best member. So by default the members are first tried on held-out images,
    where each gets the confidence and the weight that best explain the true identities. Those
    with any weight are then fitted on all images. Without evidence, the first member decides.

    The default members are those of *A Hybrid Multi-Domain Feature Fusion Model Integrating
    MEEMD and Dual CNN for Iris Recognition*.

    Parameters
    ----------
    members : list of classifiers or of (name, classifier), optional
        Any with ``predict_proba``; their parameters are reached as ``name__parameter``. By default
        an SVM, an MLP, a random forest, gradient boosting and, if it is installed, XGBoost.
    weights : "auto", "uniform" or sequence of float
    n_jobs : int, optional
        Threads, each fitting one member; by default all cores.
    random_state : int, optional
        Also seeds the members that have no seed.

    Attributes
    ----------
    weights_ : dict of str to float
        Each member's share of the vote.
    members_ : dict of str to classifier
        The fitted members that have a share. They know the identities by index into ``classes_``.
    powers_ : dict of str to float
        The power to which each member's probabilities are raised.

    Examples
    --------
    >>> from irisfuse.matching import CosineMatcher, SVMMatcher
    >>> matcher = VotingMatcher([SVMMatcher(), CosineMatcher()], weights=[3, 1])
    >>> matcher.fit([[1, 0], [0, 1]], ["ann", "bob"]).weights_
    {'svmmatcher': 0.75, 'cosinematcher': 0.25}
    """

    def __init__(
        self,
        members: Sequence[Any] | None = None,
        *,
        weights: str | Sequence[float] = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.members = members
        self.weights = weights
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _named_members(self) -> list[tuple[str, Any]]:
        if self.members is not None:
            return super()._named_members()
        members = [SVMMatcher(), MLPMatcher(), RandomForestMatcher(), GradientBoostingMatcher()]
        return name_steps([*members, XGBoostMatcher()] if find_spec("xgboost") else members)

    def _train(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        random = check_random_state(self.random_state)
        named = self._named_members()
        members = {name: _seeded(member, random) for name, member in named}
        if not members or len(members) < len(named):
            raise InputError("VotingMatcher needs at least one member, and a different name for each.")

        if isinstance(self.weights, str) and self.weights == "auto":
            weights, powers = self._audition(list(members.values()), vectors, owners, random)
        else:
            weights, powers = self._given_weights(len(members)), np.ones(len(members))
        self.weights_ = dict(zip(members, (weights / weights.sum()).tolist(), strict=True))
        self.powers_ = dict(zip(members, powers.tolist(), strict=True))
        voters = [name for name in members if self.weights_[name]]
        fitted = self._for_each([members[name] for name in voters], lambda m: m.fit(vectors, owners))
        self.members_ = dict(zip(voters, fitted, strict=True))

    def _scores(self, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
        votes = [
            np.log(self.weights_[name]) + raised(log_probabilities(member, vectors), self.powers_[name])
            for name, member in self.members_.items()
        ]
        return np.asarray(logsumexp(votes, axis=0))

    def _given_weights(self, count: int) -> NDArray[np.float64]:
        weights = np.ones(count) if np.array_equal(self.weights, "uniform") else np.asarray(self.weights)
        is_numbers = weights.shape == (count,) and weights.dtype.kind in "iuf"
        if not (is_numbers and weights.min() >= 0 and 0 < weights.sum() < np.inf):
            raise InputError(
                f"weights is 'auto', 'uniform' or {count} numbers that are not negative and not all "
                f"zero, not {self.weights!r}."
            )
        return weights.astype(float)

    def _audition(self, members: list[Any], vectors: Any, owners: Any, random: Any) -> tuple[Any, Any]:
        """Give each member's weight and power, from how it does on held-out rows."""
        held, favourite = hold_out(owners, random), np.eye(len(members))[0]
        if not held.any():
            return favourite, np.ones(len(members))

        def attempt(member: Any) -> tuple[float, Any]:
            scores = log_probabilities(clone(member).fit(vectors[~held], owners[~held]), vectors[held])
            return calibrate(scores, owners[held], _POWERS)

        powers, likelihoods = map(np.array, zip(*self._for_each(members, attempt), strict=True))
        # Expectation-maximisation for a mixture, with one made-up row that only the favourite explains.
        weights = np.full(len(members), 1 / len(members))
        for _ in range(_WEIGHING_STEPS):
            credit = softmax(likelihoods + np.log(weights + 1e-300)[:, None], axis=0)
            weights = (credit.sum(axis=1) + favourite) / (held.sum() + 1)
        return np.where(weights < min(_LEAST_WEIGHT, weights.max()), 0, weights), powers

    def _for_each(self, members: list[Any], work: Any) -> list[Any]:
        options: dict[str, Any] = {"n_jobs": self.n_jobs, "label": "VotingMatcher", "unit": "member"}
        return list(map_chunks(lambda chunk: work(chunk[0]), members, max_size=1, **options))


def _seeded(member: Any, random: np.random.RandomState) -> Any:
    if not hasattr(member, "predict_proba"):
        raise InputTypeError(f"A member votes with predict_proba, which {member!r} does not have.")
    seeds = {
        key: random.randint(2**31 - 1)
        for key, value in member.get_params().items()
        if key.endswith("random_state") and value is None
    }
    return clone(member).set_params(**seeds)
