"""The knots of a signal's envelopes: its extrema, continued past both ends.

Maxima and minima alternate, so one list holds both, and each envelope takes every second knot.
"""

from typing import NamedTuple

import numpy as np

from ._blocks import WIDTH, copy_indices, inner_kernel, load

MIN_EXTREMA = 3
# Knots added at each end. A spline forgets its ends about fourfold with each of its knots,
# so twelve for each envelope make it periodic to about one part in ten million.
MIRRORED_KNOTS = 4
WRAPPED_KNOTS = 24

_BITS = np.arange(256)[:, None] >> np.arange(WIDTH) & 1
_BIT_COUNTS = _BITS.sum(axis=1).astype(np.uint8)
_SET_BITS = np.argsort(-_BITS, axis=1, kind="stable").astype(np.int32).ravel()


class Knots(NamedTuple):
    time: np.ndarray  # int32: where each knot stands, which may be outside the signal.
    sample: np.ndarray  # uint32: the sample that gives its value.


@inner_kernel
def find_knots(signal: np.ndarray, n: int, periodic: bool, knots: Knots) -> int:
    """Fill ``knots`` and count them; 0 if the signal is a trend. NaN must follow its ``n`` samples."""
    if periodic:
        signal[n] = signal[0]
    n_steps = n if periodic else n - 1
    first = WRAPPED_KNOTS if periodic else MIRRORED_KNOTS
    end = _find_sharp_extrema(signal, n_steps, periodic, knots, first)
    if end < 0:
        end = _find_any_extrema(signal, n_steps, periodic, knots, first)
    count = end - first
    if count < MIN_EXTREMA:
        return 0
    if periodic:
        for k in range(WRAPPED_KNOTS):
            for new, old, shift in ((first - 1 - k, end - 1 - k, -n), (end + k, first + k, n)):
                knots.time[new] = knots.time[old] + shift
                knots.sample[new] = knots.sample[old]
    else:
        for outermost, inward, edge in ((first, 1, 0), (end - 1, -1, n - 1)):
            _mirror(signal, knots, outermost, inward, edge, count)
    return end + first


@inner_kernel
def _find_sharp_extrema(signal: np.ndarray, n_steps: int, periodic: bool, knots: Knots, end: int) -> int:
    """Append the extrema, without a branch, and return the list's end; -1 if two neighbours are equal."""
    first = end
    before = n_steps - 1 if periodic else 0
    rose = 1 if signal[before] < signal[before + 1] else 0
    ties = 0
    for i in range(0, n_steps, WIDTH):
        here, ahead = load(signal, i), load(signal, i + 1)
        rises = here < ahead
        ties |= here == ahead
        turns = (rises ^ (rises << 1 | rose)) & 0xFF
        rose = rises >> 7
        copy_indices(knots.time, end, _SET_BITS, WIDTH * turns, i)
        end += _BIT_COUNTS[turns]
    for k in range(first, end, WIDTH):
        copy_indices(knots.sample, k, knots.time, k, 0)
    if end > first and knots.time[end - 1] == n_steps:  # The turn into the padding.
        end -= 1
    return -1 if ties else end


@inner_kernel
def _find_any_extrema(signal: np.ndarray, n_steps: int, periodic: bool, knots: Knots, end: int) -> int:
    """Append the extrema, taking the middle of each flat one, and return the list's end."""
    last_step, flat_from = 0.0, 0
    for i in range(-n_steps if periodic else 0, n_steps):  # A first lap finds what leads into sample 0.
        at = i + n_steps if i < 0 else i
        step = signal[at + 1] - signal[at]
        if step == 0:
            continue
        if i >= 0 and last_step != 0 and (step > 0) != (last_step > 0):
            middle = (flat_from + i) // 2
            knots.time[end] = middle
            knots.sample[end] = middle % n_steps
            end += 1
        last_step, flat_from = step, i + 1
    return end


@inner_kernel
def _mirror(signal: np.ndarray, knots: Knots, outermost: int, inward: int, edge: int, count: int) -> None:
    """Reflect knots about the outermost extremum, or about the edge where that would not enclose it."""
    time, sample = knots
    outer, inner = signal[sample[outermost]], signal[sample[outermost + inward]]
    enclosed = signal[edge] > inner if outer > inner else signal[edge] < inner
    reaches = (
        count > MIRRORED_KNOTS and inward * (2 * time[outermost] - time[outermost + 3 * inward] - edge) < 0
    )
    axis = outermost
    if not (enclosed and reaches):
        axis -= inward
        time[axis] = sample[axis] = edge
    for k in range(1, MIRRORED_KNOTS + 1 - abs(axis - outermost)):
        time[axis - k * inward] = 2 * time[axis] - time[axis + k * inward]
        sample[axis - k * inward] = sample[axis + k * inward]
