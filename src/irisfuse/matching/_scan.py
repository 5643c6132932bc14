"""A quick estimate of the alignment kernel's result, which picks the codes that deserve it."""

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import kernel

from ._alignment import SPACING, Search, Words, _count_two_shifts, _entry, _scratch, _unroll, _worth
from ._lanes import load, prefetch, total


@kernel
def scan(probes: Words, references: Words, search: Search) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Estimate what ``align`` gives, from every eighth word of the references, at every second shift.

    There is no radial move. Only the probe turns, so the references are read where they lie.
    """
    max_shift, slide, _, stride, turn_penalty, slide_penalty = search
    search = Search(
        (max_shift + 1) // 2, (slide + 1) // 2, 0, 2 * stride, 2 * turn_penalty, 2 * slide_penalty
    )
    words, reach, step = probes.shape[1], search.max_shift + search.slide, 2 * search.stride
    margin = (reach + 1) * search.stride
    probe, table = _scratch(2 * (words + 2 * margin)), _scratch(4 * (reach + 1))
    leads = np.zeros((len(probes), len(references)), np.int32)
    counts = np.zeros_like(leads)
    for i in range(len(probes)):
        _unroll(probes, i, margin, probe)
        for j in range(len(references)):
            upcoming = min(j + 2, len(references) - 1) * 2 * words
            for row in range(upcoming, upcoming + 2 * words, 2 * SPACING):
                prefetch(references, row)
                prefetch(references, row + 1)
            for shift in range(-reach, reach + 1, 2):
                at, entry = 2 * margin + shift * step, _entry(shift, search)
                _count_two_shifts(
                    references, 2 * words * j, probe, at, at + step, words, SPACING, table, entry
                )
            best, best_shift = -(1 << 40), 0
            for shift in range(-search.max_shift, search.max_shift + 1, 2 if search.slide else 1):
                worth = _worth(table, shift, search)
                best_shift, best = shift if worth > best else best_shift, max(worth, best)
            leads[i, j] = SPACING * best
            counts[i, j] = SPACING * total(load(table, _entry(best_shift, search) + 1))
    return leads, counts
