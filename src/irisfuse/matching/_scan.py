"""A quick estimate of the alignment kernel's result, which picks the codes that deserve it.

Neighbouring columns of a code say much the same, so every fourth holds most of the evidence.
"""

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import kernel

from ._alignment import Search, Words, _record, _scratch, _slid, _step, _tally, _turn_cost, _unroll
from ._lanes import load, prefetch, splat, total

SPACING = 4


@kernel
def scan(probes: Words, references: Words, search: Search) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Estimate what ``align`` gives, from every fourth column of the references and with no radial move."""
    words, reach = probes.shape[1], search.max_shift + search.slide
    margin = (reach + 1) * search.stride
    probe, table = _scratch(2 * (words + 2 * margin)), _scratch(4 * (reach + 1))
    leads = np.zeros((len(probes), len(references)), np.int32)
    counts = np.zeros_like(leads)
    for i in range(len(probes)):
        _unroll(probes, i, margin, probe)
        for j in range(len(references)):
            upcoming = min(j + 2, len(references) - 1) * 2 * words
            for row in range(upcoming, upcoming + 2 * words, 2 * SPACING * search.stride):
                prefetch(references, row)
                prefetch(references, row + 1)
            _count_sampled_columns(probe, references, j, margin, search, table)
            best, best_shift = -(1 << 40), 0
            for shift in range(-search.max_shift, search.max_shift + 1, 2 if search.slide else 1):
                lead = total(_slid(table, shift, search) - _turn_cost(table, shift, search))
                best_shift, best = shift if lead > best else best_shift, max(lead, best)
            leads[i, j] = SPACING * best
            counts[i, j] = SPACING * total(load(table, 2 * (best_shift + reach) + 1))
    return leads, counts


@_step
def _count_sampled_columns(
    probe: Words, references: Words, index: int, margin: int, search: Search, table: Words
) -> None:
    """Fill the table with each cell's lead and bits compared. Only the probe turns, two shifts at a time."""
    reach, step, zero = search.max_shift + search.slide, 2 * search.stride, splat(0)
    rows = 2 * references.shape[1]
    for shift in range(-reach, reach + 1, 2):
        differing, compared, next_differing, next_compared = zero, zero, zero, zero
        for word in range(0, step, 2):
            row = word
            while row < rows:
                bits, mask = load(references, index * rows + row), load(references, index * rows + row + 1)
                at = 2 * margin + shift * step + row
                differing, compared = _tally(
                    bits, mask, load(probe, at), load(probe, at + 1), differing, compared
                )
                next_differing, next_compared = _tally(
                    bits,
                    mask,
                    load(probe, at + step),
                    load(probe, at + step + 1),
                    next_differing,
                    next_compared,
                )
                row += SPACING * step
        entry = 2 * (shift + reach)
        _record(table, entry, differing, compared)
        _record(table, entry + 2, next_differing, next_compared)
