"""Scored pairs, in bounded memory.

Too many pairs to keep are thinned. The hardest ones stay as they are, and the others merge into
groups that grow with their rank. A group stands as one of its pairs, with the group's size as its
weight, so every rate keeps a small relative error.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Templates, progress
from irisfuse.metrics import ErrorCurve

from ._study import Rows, Study

Scores = NDArray[np.void]

SCORE = np.dtype(
    [
        ("distance", float),
        ("probe", np.int32),
        ("reference", np.int32),
        ("weight", np.uint32),
        ("genuine", bool),
        ("accepted", bool),
    ]
)
MOST_KEPT = 4_000_000
HARDEST_KEPT = 100_000
TILE = 1536


def as_scores(
    study: Study, probes: Rows, references: Rows, distances: Any, threshold: float | None
) -> Scores:
    """Record pairs of rows. The three arrays are broadcast together."""
    scores = np.empty(np.shape(distances), SCORE)
    scores["distance"] = distances = np.where(np.isnan(distances), np.inf, distances)
    scores["probe"], scores["reference"], scores["weight"] = probes, references, 1
    scores["genuine"] = study.identities[probes] == study.identities[references]
    scores["accepted"] = False if threshold is None else (distances <= threshold) & (distances < np.inf)
    return scores.ravel()


def distance_tiles(templates: Templates) -> Iterator[tuple[slice, slice, NDArray[np.floating]]]:
    """Yield the distance matrix a tile at a time, on and above its diagonal."""
    edges = [slice(start, start + TILE) for start in range(0, len(templates.usable), TILE)]
    tiles = list(combinations_with_replacement(edges, 2))
    with progress(len(tiles), "Comparing", "tile") as bar:
        for down, across in tiles:
            yield down, across, templates[down].distances(None if across is down else templates[across])
            bar.update()


def all_pairs(study: Study, rows: Rows, templates: Templates, threshold: float | None) -> Iterator[Scores]:
    """Score each unordered pair of these rows."""
    for down, across, distances in distance_tiles(templates):
        scores = as_scores(study, rows[down, None], rows[across], distances, threshold)
        yield scores[~np.tri(len(distances), dtype=bool).ravel()] if across is down else scores


def collect(blocks: Iterable[Scores]) -> Scores:
    """Join blocks of scores, thinning them once there are too many to keep."""
    kept, seen = [np.empty(0, SCORE)], 0
    for block in blocks:
        kept.append(block if seen <= MOST_KEPT else thin(block, HARDEST_KEPT))
        seen += len(block)
        if sum(map(len, kept)) > MOST_KEPT:
            kept = [thin(np.concatenate(kept), HARDEST_KEPT)]
    return np.concatenate(kept)


def thin(scores: Scores, hardest: int) -> Scores:
    """Keep this many of the hardest pairs of each kind. Rates change by about one part in as many."""
    parts = []
    for genuine in (True, False):
        rows = np.flatnonzero(scores["genuine"] == genuine)
        rows = rows[np.argsort(scores["distance"][rows])][:: -1 if genuine else 1]
        ranks = np.cumsum(scores["weight"][rows], dtype=float)
        groups = np.where(ranks <= hardest, ranks, np.floor(hardest * (1 + np.log(ranks / hardest))))
        # No group spans a change of decision, so those counts stay exact.
        marks = (groups, scores["accepted"][rows], np.isinf(scores["distance"][rows]))
        is_last = np.ones(len(rows), bool)
        is_last[:-1] = np.logical_or.reduce([mark[1:] != mark[:-1] for mark in marks])
        ends = np.flatnonzero(is_last)
        part = scores.take(rows[ends - np.diff(ends, prepend=-1) // 2])
        part["weight"] = np.diff(ranks[ends], prepend=0)
        parts.append(part[::-1] if genuine else part)
    return np.concatenate(parts)


def curve_of(scores: Scores) -> ErrorCurve:
    """Give the error curve of some scores."""
    sides = scores["genuine"], ~scores["genuine"]
    is_thinned = (scores["weight"] > 1).any()
    weights = [scores["weight"][side] if is_thinned else None for side in sides]
    return ErrorCurve(scores["distance"][sides[0]], scores["distance"][sides[1]], *weights)
