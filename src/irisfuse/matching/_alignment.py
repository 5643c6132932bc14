"""The kernel that aligns two packed codes and counts where they agree.

Each code takes half of a rotation, in opposite directions, so that swapping them changes nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import kernel

from ._lanes import LANES, load, maximum, permutation, popcount, splat, store, total

Words = NDArray[np.uint32]

UNIT = 256  # Penalties are whole numbers of this part of a bit, which keeps every sum exact.

_next_sector = permutation([(lane + 2) % LANES for lane in range(LANES)])
_previous_sector = permutation([(lane - 2) % LANES for lane in range(LANES)])

# Steps of the kernel own no arrays, so they can do without reference counts.
_step = kernel(_nrt=False, forceinline=True)


class Search(NamedTuple):
    """Which alignments to try.

    Attributes
    ----------
    max_shift, slide : int
        The columns that the whole code may turn, and that each cell may move on from there.
    row_bits : int
        The bits that make a row, by which each cell may also move in or out; 0 for no such move.
    stride : int
        The words in a column.
    turn_penalty, slide_penalty : int
        What eight columns of turn, and one column of slide, cost each compared bit, in ``UNIT``.
    """

    max_shift: int
    slide: int
    row_bits: int
    stride: int
    turn_penalty: int
    slide_penalty: int


@kernel
def align(probes: Words, references: Words, search: Search) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Give each pair's lead of agreeing over differing bits, in ``UNIT``, and the bits compared."""
    words, reach = probes.shape[1], search.max_shift + search.slide
    margin = (reach + 1) // 2 * search.stride
    probe, reference = _scratch(2 * (words + 2 * margin)), _scratch(2 * (words + 2 * margin))
    table = _scratch(2 * (2 * reach + 1))
    leads = np.zeros((len(probes), len(references)), np.int32)
    counts = np.zeros_like(leads)
    for i in range(len(probes)):
        _unroll(probes, i, margin, probe)
        for j in range(len(references)):
            _unroll(references, j, margin, reference)
            _count_every_shift(probe, reference, words, margin, search, table)
            leads[i, j], counts[i, j] = _best_alignment(probe, reference, words, margin, search, table)
    return leads, counts


@kernel
def _scratch(rows: int) -> Words:
    """Give rows of lanes that do not straddle cache lines."""
    memory = np.zeros((rows + 1) * LANES, np.uint32)
    start = (-np.int64(memory.ctypes.data) % 64) // 4
    return memory[start : start + rows * LANES]


@_step
def _unroll(codes: Words, index: int, margin: int, out: Words) -> None:
    """Copy a code, with each cell continued into its neighbours for ``margin`` words on both sides."""
    rows, start = 2 * codes.shape[1], 2 * margin
    for row in range(rows):
        store(out, start + row, load(codes, index * rows + row))
    for row in range(start):
        store(out, start + rows + row, _next_sector(load(out, start + row)))
        store(out, start - 1 - row, _previous_sector(load(out, start + rows - 1 - row)))


@_step
def _tally(
    a_bits: Words, a_mask: Words, b_bits: Words, b_mask: Words, differing: Words, compared: Words
) -> Words:
    both = a_mask & b_mask
    return differing + popcount((a_bits ^ b_bits) & both), compared + popcount(both)


@_step
def _record(table: Words, entry: int, differing: Words, compared: Words) -> None:
    store(table, entry, (compared - differing - differing) * splat(UNIT))
    store(table, entry + 1, compared)


@_step
def _count_every_shift(a: Words, b: Words, words: int, margin: int, search: Search, table: Words) -> None:
    """Fill the table with each cell's lead and bits compared, for each shift from -reach to reach."""
    reach, zero = search.max_shift + search.slide, splat(0)
    for shift in range(-reach, reach + 1, 2):
        # Two shifts at a time: one of the codes stands still between them, which saves its loads.
        is_odd, step = shift & 1, 2 * search.stride
        at_a, at_b = 2 * margin + ((shift + 1) >> 1) * step, 2 * margin + ((1 - shift) >> 1) * step
        still, moving = (a, b) if is_odd else (b, a)
        here, first = (at_a, at_b) if is_odd else (at_b, at_a)
        second = first if shift == reach else first - step if is_odd else first + step
        differing, compared, next_differing, next_compared = zero, zero, zero, zero
        for row in range(0, 2 * words, 2):
            bits, mask = load(still, here + row), load(still, here + row + 1)
            differing, compared = _tally(
                bits, mask, load(moving, first + row), load(moving, first + row + 1), differing, compared
            )
            next_differing, next_compared = _tally(
                bits,
                mask,
                load(moving, second + row),
                load(moving, second + row + 1),
                next_differing,
                next_compared,
            )
        entry = 2 * (shift + reach)
        _record(table, entry, differing, compared)
        if shift < reach:
            _record(table, entry + 2, next_differing, next_compared)


@_step
def _slid(table: Words, shift: int, search: Search) -> Words:
    """Give each cell's best lead within its slide of a shift."""
    entry = 2 * (shift + search.max_shift + search.slide)
    best, cost = load(table, entry), load(table, entry + 1) * splat(search.slide_penalty)
    for columns in range(1, search.slide + 1):
        moved = maximum(load(table, entry - 2 * columns), load(table, entry + 2 * columns))
        best = maximum(best, moved - cost * splat(columns))
    return best


@_step
def _best_alignment(
    a: Words, b: Words, words: int, margin: int, search: Search, table: Words
) -> tuple[int, int]:
    reach = search.max_shift + search.slide
    best, first, last = -(1 << 40), 0, 0
    for shift in range(-search.max_shift, search.max_shift + 1):
        lead = total(_slid(table, shift, search) - _turn_cost(table, shift, search))
        if lead >= best:
            first, last, best = shift if lead > best else first, shift, lead

    final, bits = -(1 << 40), 0
    for shift in range(first, last + 1):  # More than one only on a tie, which must not favour a direction.
        cells, cost = _slid(table, shift, search), _turn_cost(table, shift, search)
        if total(cells - cost) < best:
            continue
        compared = load(table, 2 * (shift + reach) + 1)
        if search.row_bits:
            for columns in range(-search.slide, search.slide + 1):
                moved = _radial_lead(a, b, words, margin, shift + columns, search)
                cells = maximum(cells, moved - compared * splat(abs(columns) * search.slide_penalty))
        lead, count = total(cells - cost), total(compared)
        if lead > final or (lead == final and count > bits):
            final, bits = lead, count
    return final, bits


@_step
def _turn_cost(table: Words, shift: int, search: Search) -> Words:
    compared = load(table, 2 * (shift + search.max_shift + search.slide) + 1)
    return compared * splat(abs(shift) * search.turn_penalty // 8)


@_step
def _radial_lead(a: Words, b: Words, words: int, margin: int, shift: int, search: Search) -> Words:
    """Give each cell's better lead, with one code or the other moved out by a row."""
    step, up, zero = 2 * search.stride, splat(search.row_bits), splat(0)
    at_a, at_b = 2 * margin + ((shift + 1) >> 1) * step, 2 * margin + ((1 - shift) >> 1) * step
    differing, compared, other_differing, other_compared = zero, zero, zero, zero
    for row in range(0, 2 * words, 2):
        a_bits, a_mask = load(a, at_a + row), load(a, at_a + row + 1)
        b_bits, b_mask = load(b, at_b + row), load(b, at_b + row + 1)
        differing, compared = _tally(a_bits << up, a_mask << up, b_bits, b_mask, differing, compared)
        other_differing, other_compared = _tally(
            a_bits, a_mask, b_bits << up, b_mask << up, other_differing, other_compared
        )
    leads = maximum(compared - differing - differing, other_compared - other_differing - other_differing)
    return leads * splat(UNIT)
