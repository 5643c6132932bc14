"""The one-line experiment."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from irisfuse.core import Cache, as_cache, as_pipeline
from irisfuse.exceptions import InputError, InputTypeError, MissingStageError

from ._baseline import note_baseline
from ._enrolment import enrol_and_probe
from ._plan import Plan
from ._report import Report
from ._search import Tuning, search
from ._setup import describe_setup
from ._study import Study
from ._verification import verify


def evaluate(
    model: Any,
    data: Any,
    protocol: str | None = None,
    *,
    split: Any = None,
    pairs: Any = None,
    strangers: float = 0.25,
    false_accepts: float | None = 0.01,
    tune: Mapping[str, Any] | None = None,
    n_trials: int | None = None,
    memory: Any = None,
    random_state: Any = 0,
) -> Report:
    """Measure a model's error rates, with everything fitted on training data alone.

    A rejected image stays in, as an error. Of identical images, only the first takes part.

    Parameters
    ----------
    model : Pipeline or estimator
        It is copied, and never changed. A seed left at ``None`` gets ``random_state``.
    data : Dataset or tuple of (images, identities)
    protocol : {"identification", "verification", "claims", "open-set"}, optional
        By default verification if the model compares pairs, and else identification.
    split : int, float, str or splitter, optional
        How each identity's images are split: a number of folds (by default 5), a share to hold out,
        ``"first-3"`` to train on the first three, ``"session"`` to train on the earliest session, or
        a scikit-learn splitter. Verification splits people instead, into folds or by a share: by
        default into 2 folds if the model learns, and else not at all.
    pairs : array-like of shape (n_pairs, 2), optional
        For verification, the row numbers or paths to compare in place of all pairs.
    strangers : float
        For open-set, the share of people who are never enrolled.
    false_accepts : float or None
        For a matcher with no threshold of its own: the FMR (claims) or FPIR (open-set) for which
        one is fitted. That takes a second fit in each fold.
    tune : dict, optional
        Parameters to choose inside each training fold. See :func:`tune`.
    n_trials : int, optional
        The number of Bayesian trials. By default the whole grid is tried.
    memory : path or Cache, optional
        Where to keep each image's results, so that a later run resumes. By default the model's
        own, or else memory that is freed on return.
    random_state : int
        The seed of the splits, the tuning and the intervals.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from irisfuse.matching import EuclideanMatcher
    >>> data = make_blobs(50, n_features=8, centers=10, random_state=0)
    >>> evaluate(EuclideanMatcher(), data, "identification").accuracy
    1.0
    """
    if n_trials is not None and not tune:
        raise InputError("n_trials needs tune, the parameters to search over.")
    plan = make_plan(model, protocol, memory, random_state, pairs=pairs)
    plan = replace(plan, split=split, strangers=strangers, false_accepts=false_accepts)
    study = Study.of(data)
    setup = describe_setup(model, study, plan, tune, n_trials)
    if tune:
        plan = replace(plan, choose=lambda model, rows: search(model, rows, plan, tune, n_trials).best_params)
    outcome = (verify if plan.protocol == "verification" else enrol_and_probe)(model, study, plan)
    if plan.protocol == "identification":
        note_baseline(study, outcome)
    return Report(plan.protocol, study, outcome, setup)


def tune(
    model: Any,
    data: Any,
    space: Mapping[str, Any],
    protocol: str | None = None,
    *,
    n_trials: int | None = None,
    memory: Any = None,
    random_state: Any = 0,
) -> Tuning:
    """Choose parameters on all the data, for a model to deploy.

    It lowers the share misidentified, or for the other protocols the EER. To measure the tuned
    model honestly, pass the same space to ``evaluate(..., tune=space)``.

    Parameters
    ----------
    model, data, protocol, memory, random_state
        As for :func:`evaluate`.
    space : dict
        A list of values for each parameter, named as for ``set_params``. With ``n_trials``,
        also a distribution from SciPy or Optuna.
    n_trials : int, optional
        The number of trials of a Bayesian search, which needs the extra ``irisfuse[tuning]``.
        By default the whole grid is tried.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> data = make_blobs(30, n_features=8, centers=5, random_state=0)
    >>> tune(KNeighborsClassifier(), data, {"n_neighbors": [15, 1]}).best_params
    {'n_neighbors': 1}
    """
    return search(model, Study.of(data), make_plan(model, protocol, memory, random_state), space, n_trials)


def make_plan(model: Any, protocol: str | None, memory: Any, random_state: Any, pairs: Any = None) -> Plan:
    """Fill in the defaults that depend on the model."""
    if not hasattr(model, "get_params") or isinstance(model, type):
        raise InputTypeError(
            f"The model is a pipeline, such as recipes.default(), not {type(model).__name__}."
        )
    pipeline = as_pipeline(model)
    compares = hasattr(pipeline.last_stage, "distances")
    if not (compares or hasattr(pipeline.last_stage, "predict")):
        raise MissingStageError(
            f"This pipeline ends in {type(pipeline.last_stage).__name__}, which names no one. "
            "End it with a matcher, such as CosineMatcher() or SVMMatcher()."
        )
    if protocol is None:
        protocol = "verification" if compares or pairs is not None else "identification"
    if not isinstance(random_state, Integral):
        random_state = check_random_state(random_state).randint(np.iinfo(np.int32).max)
    cache = as_cache(pipeline.memory if memory is None else memory)
    return Plan(protocol, cache or Cache(), int(random_state), pairs=pairs, owns_cache=cache is None)
