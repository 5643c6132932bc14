"""The kernel that aligns two packed codes and counts where they agree.

Each code takes half of a rotation, in opposite directions, so that swapping them changes nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import kernel

from ._lanes import LANES, MOST_POPCOUNTS, load, maximum, permutation, popcount, settle, splat, store, total

Words = NDArray[np.uint32]
Tally = tuple[Words, Words]  # Each cell's bits that differ, and its bits compared.

UNIT = 256  # Penalties are whole numbers of this part of a bit, which keeps every sum exact.
SPACING = 8  # Neighbouring columns of a code say much the same, so a sample shows how two codes lie.

_LEAST_WORDS_TO_SAMPLE = 32
_RADIAL_SLIDE = 1  # A cell that moves by a row may also move by so many columns.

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
        The bits that make a row, by which each cell may also move in or out; 0 for no such move,
        as it must be with no slide.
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


class Pair(NamedTuple):
    """Two unrolled codes, of so many words in a cell, with a margin of words on both sides."""

    a: Words
    b: Words
    words: int
    margin: int


@kernel
def align(probes: Words, references: Words, search: Search) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Give each pair's lead of agreeing over differing bits, in ``UNIT``, and the bits compared."""
    words, reach = probes.shape[1], search.max_shift + search.slide
    margin = (reach + 1) // 2 * search.stride
    probe, reference = _scratch(2 * (words + 2 * margin)), _scratch(2 * (words + 2 * margin))
    table = _scratch(4 * (reach + 1))
    leads = np.zeros((len(probes), len(references)), np.int32)
    counts = np.zeros_like(leads)
    for i in range(len(probes)):
        _unroll(probes, i, margin, probe)
        for j in range(len(references)):
            _unroll(references, j, margin, reference)
            leads[i, j], counts[i, j] = _best_alignment(Pair(probe, reference, words, margin), search, table)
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
def _tally(a_bits: Words, a_mask: Words, b_bits: Words, b_mask: Words, sums: Tally) -> Tally:
    both = a_mask & b_mask
    return sums[0] + popcount((a_bits ^ b_bits) & both), sums[1] + popcount(both)


@_step
def _carry(sums: Tally, part: Tally) -> Tally:
    return sums[0] + settle(part[0]), sums[1] + settle(part[1])


@_step
def _lead(sums: Tally) -> Words:
    return (sums[1] - sums[0] - sums[0]) * splat(UNIT)


@_step
def _count_two_shifts(
    still: Words,
    here: int,
    moving: Words,
    first: int,
    second: int,
    words: int,
    spacing: int,
    table: Words,
    entry: int,
) -> None:
    """Write each cell's lead and bits compared, for two places of one code. The other is loaded once."""
    one = other = zero = splat(0), splat(0)
    row = 0
    while row < 2 * words:
        one_part = other_part = zero
        stop = min(row + 2 * spacing * MOST_POPCOUNTS, 2 * words)
        while row < stop:
            bits, mask = load(still, here + row), load(still, here + row + 1)
            one_part = _tally(bits, mask, load(moving, first + row), load(moving, first + row + 1), one_part)
            other_part = _tally(
                bits, mask, load(moving, second + row), load(moving, second + row + 1), other_part
            )
            row += 2 * spacing
        one, other = _carry(one, one_part), _carry(other, other_part)
    store(table, entry, _lead(one))
    store(table, entry + 1, one[1])
    store(table, entry + 2, _lead(other))
    store(table, entry + 3, other[1])


@_step
def _starts(pair: Pair, shift: int, search: Search) -> tuple[int, int]:
    """Give the row at which each code begins, once it has taken its half of the shift."""
    start, step = 2 * pair.margin, 2 * search.stride
    return start + ((shift + 1) >> 1) * step, start + ((1 - shift) >> 1) * step


@_step
def _count_shifts(pair: Pair, low: int, high: int, spacing: int, search: Search, table: Words) -> None:
    """Fill the table for the shifts from low to high, from every so many words."""
    step = 2 * search.stride
    for shift in range(low, high + 1, 2):
        at_a, at_b = _starts(pair, shift, search)
        still, moving = (pair.a, pair.b) if shift & 1 else (pair.b, pair.a)
        here, first = (at_a, at_b) if shift & 1 else (at_b, at_a)
        second = first if shift == high else first - step if shift & 1 else first + step
        _count_two_shifts(
            still, here, moving, first, second, pair.words, spacing, table, _entry(shift, search)
        )


@_step
def _entry(shift: int, search: Search) -> int:
    return 2 * (shift + search.max_shift + search.slide)


@_step
def _slid(table: Words, shift: int, search: Search) -> Words:
    """Give each cell's best lead within its slide of a shift."""
    entry = _entry(shift, search)
    best, cost = load(table, entry), load(table, entry + 1) * splat(search.slide_penalty)
    penalty = cost
    for columns in range(1, search.slide + 1):
        moved = maximum(load(table, entry - 2 * columns), load(table, entry + 2 * columns))
        best, penalty = maximum(best, moved - penalty), penalty + cost
    return best


@_step
def _turn_cost(table: Words, shift: int, search: Search) -> Words:
    return load(table, _entry(shift, search) + 1) * splat(abs(shift) * search.turn_penalty // 8)


@_step
def _worth(table: Words, shift: int, search: Search) -> int:
    return total(_slid(table, shift, search) - _turn_cost(table, shift, search))


@_step
def _best_turns(table: Words, low: int, high: int, search: Search) -> tuple[int, int, int]:
    """Give the greatest worth, and the first and last shifts that have it: a tie must favour no direction."""
    best, first, last = -(1 << 40), 0, 0
    for shift in range(low, high + 1):
        worth = _worth(table, shift, search)
        if worth >= best:
            first, last, best = shift if worth > best else first, shift, worth
    return best, first, last


@_step
def _best_alignment(pair: Pair, search: Search, table: Words) -> tuple[int, int]:
    low, high = -search.max_shift, search.max_shift
    if search.slide and pair.words >= _LEAST_WORDS_TO_SAMPLE:
        # Cells slide anyway, so a sample of the columns can say where to look.
        _count_shifts(pair, low - search.slide, high + search.slide, SPACING, search, table)
        _, first, last = _best_turns(table, low, high, search)
        low, high = max(first - 1, low), min(last + 1, high)
    _count_shifts(pair, low - search.slide, high + search.slide, 1, search, table)
    best, first, last = _best_turns(table, low, high, search)

    final, bits = -(1 << 40), 0
    for shift in range(first, last + 1):
        if _worth(table, shift, search) == best:
            cells, compared = _slid(table, shift, search), load(table, _entry(shift, search) + 1)
            if search.row_bits:
                for columns in range(-_RADIAL_SLIDE, _RADIAL_SLIDE + 1):
                    moved = _radial_lead(pair, shift + columns, search)
                    cells = maximum(cells, moved - compared * splat(abs(columns) * search.slide_penalty))
            lead, count = total(cells - _turn_cost(table, shift, search)), total(compared)
            if lead > final or (lead == final and count > bits):
                final, bits = lead, count
    return final, bits


@_step
def _radial_lead(pair: Pair, shift: int, search: Search) -> Words:
    """Give each cell's better lead, with one code or the other moved out by a row."""
    (at_a, at_b), up = _starts(pair, shift, search), splat(search.row_bits)
    one = other = zero = splat(0), splat(0)
    for start in range(0, 2 * pair.words, 2 * MOST_POPCOUNTS):
        one_part = other_part = zero
        for row in range(start, min(start + 2 * MOST_POPCOUNTS, 2 * pair.words), 2):
            a_bits, a_mask = load(pair.a, at_a + row), load(pair.a, at_a + row + 1)
            b_bits, b_mask = load(pair.b, at_b + row), load(pair.b, at_b + row + 1)
            one_part = _tally(a_bits << up, a_mask << up, b_bits, b_mask, one_part)
            other_part = _tally(a_bits, a_mask, b_bits << up, b_mask << up, other_part)
        one, other = _carry(one, one_part), _carry(other, other_part)
    return maximum(_lead(one), _lead(other))
