"""Natural cubic splines through the even knots and through the odd knots, both at once."""

from typing import Any, NamedTuple

import numpy as np

from ._blocks import WIDTH, inner_kernel, load, store
from ._knots import Knots

_RAMP = np.arange(WIDTH, dtype=np.float64)
_LAST_STRIDE = 16


class Splines(NamedTuple):
    """One number for each knot. A knot's piece runs to the second knot after it."""

    value: np.ndarray
    bend: np.ndarray  # A sixth of the second derivative.
    rows: tuple[np.ndarray, ...]  # Three columns. The solver multiplies stale entries by 0: keep them finite.
    cubics: tuple[np.ndarray, ...]  # Four coefficients.


@inner_kernel
def fit_splines(signal: np.ndarray, knots: Knots, count: int, splines: Splines) -> None:
    """Fit both envelopes to the signal's values at the knots."""
    time, value = knots.time, splines.value
    below, above, right = splines.rows
    for k in range(count):
        value[k] = signal[knots.sample[k]]

    # Row k says: bend[k] + below[k] * bend[k - 2] + above[k] * bend[k + 2] = right[k].
    for k in range(0, count, WIDTH):
        behind, ahead = load(time, k) - load(time, k - 2), load(time, k + 2) - load(time, k)
        rise_behind, rise_ahead = load(value, k) - load(value, k - 2), load(value, k + 2) - load(value, k)
        span = 2.0 * (behind + ahead)
        inverse = 1.0 / (behind * ahead * span)  # One division serves for all three.
        inverse_span = inverse * behind * ahead
        store(below, k, behind * inverse_span)
        store(above, k, ahead * inverse_span)
        store(right, k, (rise_ahead * behind - rise_behind * ahead) * inverse)
    for column in splines.rows:  # The two outermost knots at each end have no bend.
        store(column, 2 - WIDTH, 0.0)
        store(column, count - 2, 0.0)
        store(column, count - 2 + WIDTH, 0.0)
    _solve(below, above, right, count, splines.bend)


@inner_kernel
def _solve(below: np.ndarray, above: np.ndarray, right: np.ndarray, count: int, out: np.ndarray) -> None:
    """Solve the tridiagonal rows by parallel cyclic reduction, in which no row waits for another.

    Each pass couples a row to rows twice as far away, and about squares the coupling. That starts at
    one half at most, so four passes take it to about 1e-9, however many rows there are.
    """
    start, stride = 0, 2
    while stride < _LAST_STRIDE:
        for k in range(start, start + count, WIDTH):
            low, high = load(below, k), load(above, k)
            scale = 1.0 / (low * load(above, k - stride) + high * load(below, k + stride) - 1.0)
            rest = low * load(right, k - stride) + high * load(right, k + stride) - load(right, k)
            low, high = low * load(below, k - stride), high * load(above, k + stride)
            # In place, over rows that this pass has finished with.
            store(below, k - _LAST_STRIDE, low * scale)
            store(above, k - _LAST_STRIDE, high * scale)
            store(right, k - _LAST_STRIDE, rest * scale)
        start, stride = start - _LAST_STRIDE, 2 * stride
    for k in range(start, start + count, WIDTH):
        coupled = load(below, k) * load(right, k - stride) + load(above, k) * load(right, k + stride)
        store(out, k - start, load(right, k) - coupled)


@inner_kernel
def _pieces(time: np.ndarray, value: np.ndarray, bend: np.ndarray, k: int) -> tuple[Any, Any, Any, Any]:
    """The cubics that start at knots ``k`` to ``k + 7``, lowest power first."""
    width = load(time, k + 2) - load(time, k)
    inverse = 1.0 / width
    here, ahead = load(bend, k), load(bend, k + 2)
    slope = (load(value, k + 2) - load(value, k)) * inverse - width * (2.0 * here + ahead)
    return load(value, k), slope, 3.0 * here, (ahead - here) * inverse


@inner_kernel
def draw_splines(knots: Knots, count: int, splines: Splines, sign: float, n: int, out: np.ndarray) -> None:
    """Write the envelopes' sum (``sign=1``), or plus or minus their difference (``sign=-1``)."""
    time = knots.time
    constant, linear, square, cube = splines.cubics
    # Between two neighbouring knots the result is one cubic: this knot's piece plus the last one's.
    for k in range(0, count, WIDTH):
        a0, a1, a2, a3 = _pieces(time, splines.value, splines.bend, k)
        b0, b1, b2, b3 = _pieces(time, splines.value, splines.bend, k - 1)
        gap = load(time, k) - load(time, k - 1)
        store(constant, k, a0 + sign * (b0 + gap * (b1 + gap * (b2 + gap * b3))))
        store(linear, k, a1 + sign * (b1 + gap * (2.0 * b2 + 3.0 * gap * b3)))
        store(square, k, a2 + sign * (b2 + 3.0 * gap * b3))
        store(cube, k, a3 + sign * b3)

    # Each stretch is drawn in whole blocks, and the next stretch paints over the excess.
    first, last = 1, count - 3
    while time[first + 1] <= 0:
        first += 1
    while time[last] >= n:
        last -= 1
    ramp = load(_RAMP, 0)
    i, t = 0, ramp - time[first]
    for k in range(np.uint64(first), np.uint64(last + 1)):
        c0, c1, c2, c3 = constant[k], linear[k], square[k], cube[k]
        stop = min(time[k + np.uint64(1)], n)
        store(out, i, c0 + t * (c1 + t * (c2 + t * c3)))
        while i + WIDTH < stop:
            i, t = i + WIDTH, t + WIDTH
            store(out, i, c0 + t * (c1 + t * (c2 + t * c3)))
        i, t = stop, ramp
