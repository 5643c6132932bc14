"""Lowering a one-to-one threshold, so that many tries err about as rarely as one."""

import copy
import math
from collections.abc import Mapping
from itertools import islice

import numpy as np

from irisfuse.matching import HammingMatcher, ScoreFusion
from irisfuse.templates import Block, Template, TemplateEncoder

from . import _tables
from ._database import Database

_SAMPLE = 64
_LOG_RATE_PER_DEVIATION = 2.5  # A normal tail falls at least this fast beyond a rate of 1 in 100.
_DEVIATIONS_PER_MAD = 1.48


def tightened(
    threshold: float,
    n_tries: int,
    encoder: TemplateEncoder,
    database: Database,
    newcomers: Mapping[str, Template],
) -> float:
    """Give the threshold for so many tries. ``newcomers`` has a template of each identity being enrolled.

    Normalised iris codes have a rule of their own. Other distances are taken to have a normal tail,
    as wide as it is between the gallery's identities.
    """
    if n_tries <= 1:
        return threshold
    matcher = encoder.matcher
    with database.transaction() as db:
        form = _tables.form(db) or next(iter(newcomers.values())).form
        layout = form.layouts[0]
        if isinstance(matcher, HammingMatcher) and matcher.normalize and layout and layout.cyclic:
            return float(copy.copy(matcher).set_params(threshold=threshold).search_threshold(n_tries))
        sample = {entry.identity: entry.content for entry in _tables.one_of_each(db, _SAMPLE)}
    sample |= {identity: bytes(template) for identity, template in islice(newcomers.items(), _SAMPLE)}
    step = _spread(encoder, form.read([*sample.values()])) * math.log(n_tries) / _LOG_RATE_PER_DEVIATION
    if isinstance(matcher, ScoreFusion) and matcher.normalize:
        return threshold - step
    # A factor in place of a step keeps a distance above zero.
    return threshold and threshold * math.exp(-step / threshold)


def _spread(encoder: TemplateEncoder, strangers: Block) -> float:
    """Estimate the deviation of their distances by medians, which a duplicate among them cannot move."""
    if len(strangers) < 3:
        return 0.0
    distances = encoder.distances(strangers, strangers)[np.triu_indices(len(strangers), 1)]
    distances = distances[np.isfinite(distances)]
    if not distances.size:
        return 0.0
    return _DEVIATIONS_PER_MAD * float(np.median(np.abs(distances - np.median(distances))))
