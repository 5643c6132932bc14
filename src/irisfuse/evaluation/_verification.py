"""The verification protocol: pairs of images, from people that the model has not learned."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from irisfuse.core import Templates
from irisfuse.exceptions import InputError, MissingStageError

from ._outcome import Outcome
from ._plan import Plan, record_fold, varied
from ._scores import Scores, all_pairs, as_scores, collect
from ._splits import Split, split_people
from ._study import Rows, Study

FOLDS_OF_PEOPLE = 2  # Pairs across folds are lost, and two folds lose the fewest.


def learns(model: Any, study: Study, plan: Plan) -> bool:
    """Say whether the model must be fitted before it compares pairs."""
    pipeline = plan.prepare(model)
    if not hasattr(pipeline.last_stage, "distances"):
        raise MissingStageError(
            f"Verification compares pairs, but this pipeline ends in {type(pipeline.last_stage).__name__}, "
            'which does not. Use protocol="claims", or a distance matcher such as CosineMatcher().'
        )
    try:
        pipeline.distances(study.inputs(study.rows[:2]))
    except NotFittedError:
        return True
    return False


def verify(model: Any, study: Study, plan: Plan) -> Outcome:
    """Score all pairs, or the listed ones."""
    pairs = None if plan.pairs is None else _read_pairs(study, plan.pairs)
    tested = study.rows if pairs is None else np.unique(pairs)
    if learns(model, study, plan) or plan.choose or plan.split is not None:
        splits = _split(study, tested, plan)
    else:
        splits = [(tested[:0], tested)]
        if plan.owns_cache:  # Each image passes once from here on.
            plan.cache.freeze()

    outcome = Outcome()
    outcome.scores = collect(
        block for split in splits for block in _score_fold(model, study, plan, split, pairs, outcome)
    )
    if pairs is not None:
        outcome.left_out["pairs"] = len(plan.pairs) - int(outcome.scores["weight"].sum())
    for kind, genuine in (("genuine", True), ("impostor", False)):
        if not (outcome.scores["genuine"] == genuine).any():
            raise InputError(
                f"There is no {kind} pair to test. Verification needs an identity with two different images, "
                "and two identities, among people that the model has not learned from."
            )
    return outcome


def _split(study: Study, tested: Rows, plan: Plan) -> list[Split]:
    unlisted = study.rows[~np.isin(study.persons[study.rows], study.persons[tested])]
    if len(np.unique(study.identities[unlisted])) >= 2:
        return [(unlisted, tested)]
    splits = split_people(study, FOLDS_OF_PEOPLE if plan.split is None else plan.split, plan.seed)
    return [(train, np.intersect1d(test, tested)) for train, test in splits if np.isin(test, tested).any()]


def _score_fold(
    model: Any, study: Study, plan: Plan, split: Split, pairs: Rows | None, outcome: Outcome
) -> Iterator[Scores]:
    train, test = split
    tuned = plan.tuned(model, study, train)
    fitted = plan.fit(varied(model, tuned), study, train) if len(train) else plan.prepare(model)
    templates, threshold = Templates.of(fitted, study.inputs(test)), fitted.threshold

    outcome.folds.append(record_fold(fitted, train, test, threshold, tuned))
    outcome.note_rejections(test, templates.rejections)
    outcome.note("fta", test, ~templates.usable)
    identities, firsts = np.unique(study.identities[test], return_index=True)
    outcome.note("fte", test[firsts], ~np.isin(identities, study.identities[test[templates.usable]]))

    if pairs is None:
        yield from all_pairs(study, test, templates, threshold)
        return
    places = np.searchsorted(test, pairs[np.isin(pairs, test).all(axis=1)])
    distances = np.empty(len(places))
    order = np.argsort(places[:, 0], kind="stable")
    for group in filter(len, np.split(order, np.flatnonzero(np.diff(places[order, 0])) + 1)):
        distances[group] = templates[places[group[:1], 0]].distances(templates[places[group, 1]])[0]
    yield as_scores(study, test[places[:, 0]], test[places[:, 1]], distances, threshold)


def _read_pairs(study: Study, pairs: Any) -> Rows:
    """Give the pairs as rows, without those of an image with itself or its copy."""
    table = np.asarray(pairs)
    if table.ndim != 2 or table.shape[1] != 2:
        raise InputError(f"pairs has the shape (n_pairs, 2), of row numbers or paths, not {table.shape}.")
    known: dict[Any, int] = {key: row for row, name in enumerate(study.names()) for key in (row, name)}
    keys = [os.fspath(key) if isinstance(key, os.PathLike) else key for key in table.ravel().tolist()]
    if strays := [key for key in keys if key not in known]:
        raise InputError(f"pairs names {strays[0]!r}, which is neither a row number nor a path of the data.")
    rows = study.originals[[known[key] for key in keys]].reshape(-1, 2)
    return rows[rows[:, 0] != rows[:, 1]]
