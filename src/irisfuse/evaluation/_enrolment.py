"""The protocols that enrol on the training images: identification, claims and open-set."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Pipeline, Templates, progress
from irisfuse.metrics import mate_ranks, threshold_at_fmr

from ._outcome import SEARCH, Outcome
from ._plan import Plan, record_fold, varied
from ._scores import TILE, Scores, as_scores, collect
from ._splits import Split, split_images, split_people
from ._study import Rows, Study

FOLDS_OF_IMAGES = 5
_STAND_IN_STRANGERS = 0.25
_ENOUGH_ACCEPTS = 3


def enrol_and_probe(model: Any, study: Study, plan: Plan) -> Outcome:
    """Score each held-out image against every enrolled identity."""
    members, strangers = study.rows, study.rows[:0]
    if plan.protocol == "open-set":
        [(members, strangers)] = split_people(study, plan.strangers, plan.seed)
    splits = split_images(
        study.only(members), FOLDS_OF_IMAGES if plan.split is None else plan.split, plan.seed
    )
    splits = [
        (train, np.r_[test, strangers[fold :: len(splits)]]) for fold, (train, test) in enumerate(splits)
    ]
    probed = np.concatenate([test for _, test in splits])
    outcome = Outcome()

    def blocks() -> Iterator[Scores]:
        with progress(len(splits), plan.protocol.capitalize(), "fold") as bar:
            for split in splits:
                yield from _score_fold(model, study, plan, split, probed, outcome)
                bar.update()

    outcome.scores = collect(blocks())
    return outcome


def _score_fold(
    model: Any, study: Study, plan: Plan, split: Split, probed: Rows, outcome: Outcome
) -> Iterator[Scores]:
    train, test = split
    tuned = plan.tuned(model, study, train)
    model = varied(model, tuned)
    fitted = plan.fit(model, study, train)
    threshold = fitted.threshold
    is_fitted_here = threshold is None and plan.protocol != "identification"
    if is_fitted_here:
        threshold = _fit_threshold(model, study.only(train), plan, outcome)
    outcome.folds.append(record_fold(fitted, train, test, threshold, tuned))

    enrolled, firsts = np.unique(study.identities[train], return_index=True)
    # One row stands for an identity in every fold, so that it counts as one trial.
    stand_ins = np.unique(study.identities, return_index=True)[1][enrolled]
    outcome.note("fte", stand_ins, ~np.isin(study.classes[enrolled], fitted.last_stage.classes_))
    if len(unprobed := np.setdiff1d(train, probed)):
        outcome.note_rejections(unprobed, fitted.rejections(study.inputs(unprobed)))

    for start in range(0, len(test), TILE):
        rows = test[start : start + TILE]
        templates = Templates.of(fitted, study.inputs(rows))
        outcome.note_rejections(rows, templates.rejections)
        outcome.note("fta", rows, ~templates.usable)
        distances = templates.identity_distances(study.classes[enrolled])
        searches = _search(study, rows, enrolled, distances, _answers(fitted, study, templates))
        if is_fitted_here and threshold is not None:
            searches["answer"][searches["nearest"] > threshold] = -1
        outcome.searches = np.concatenate([outcome.searches, searches])
        yield as_scores(study, rows[:, None], train[firsts], distances, threshold)


def _answers(model: Pipeline, study: Study, templates: Templates) -> Rows:
    """Give the number of the identity that the model names for each probe, or -1."""
    answers = np.full(len(templates.usable), -1)
    if templates.usable.any():
        numbers = {label: number for number, label in enumerate(study.classes.tolist())}
        labels = np.asarray(model.last_stage.predict(templates.features)).tolist()
        answers[templates.usable] = [numbers.get(label, -1) for label in labels]
    return answers


def _search(study: Study, rows: Rows, enrolled: Rows, distances: Any, answers: Rows) -> NDArray[np.void]:
    searches = np.empty(len(rows), SEARCH)
    searches["probe"], searches["answer"], searches["rank"] = rows, answers, np.inf
    searches["nearest"] = distances.min(axis=1)
    searches["enrolled"] = mated = np.isin(study.identities[rows], enrolled)
    mates = np.searchsorted(enrolled, study.identities[rows[mated]])
    searches["rank"][mated] = mate_ranks(distances[mated], mates)
    return searches


def _fit_threshold(model: Any, training: Study, plan: Plan, outcome: Outcome) -> float | None:
    """Let some of the training people play strangers, and accept only the planned share of their tries."""
    if plan.false_accepts is None or len(np.unique(training.persons[training.rows])) < 3:
        return None
    [(members, strangers)] = split_people(training, _STAND_IN_STRANGERS, plan.seed)
    fitted = plan.fit(model, training, members)
    distances = Templates.of(fitted, training.inputs(strangers)).identity_distances(
        fitted.last_stage.classes_
    )
    tries = distances.min(axis=1) if plan.protocol == "open-set" else distances
    tries = tries[np.isfinite(tries)]  # Rejected strangers must not make room for others.
    if 0 < tries.size < _ENOUGH_ACCEPTS / plan.false_accepts:
        outcome.notes.add(
            f"The training people are too few to fit a threshold for false_accepts={plan.false_accepts:g}, "
            "so it may accept far more."
        )
    return threshold_at_fmr(tries, plan.false_accepts) if tries.size else None
