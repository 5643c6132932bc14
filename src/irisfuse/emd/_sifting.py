"""Sifting. A signal has one or more channels, which share the extrema of each projection."""

from typing import NamedTuple

import numpy as np

from irisfuse.core import kernel

from ._blocks import WIDTH, inner_kernel, load, padded, store
from ._knots import WRAPPED_KNOTS, Knots, find_knots
from ._splines import Splines, draw_splines, fit_splines


class Rules(NamedTuple):
    periodic: bool
    max_sifts: int
    stops_early: bool
    stop: tuple[float, float, float]
    directions: np.ndarray  # (n_directions, n_channels)


class Workspace(NamedTuple):
    knots: Knots
    splines: Splines
    remainder: np.ndarray  # This and the next two have a row for each channel.
    mode: np.ndarray
    middle: np.ndarray  # Upper plus lower envelope, summed over the directions.
    spread: np.ndarray  # The distance between the envelopes, summed likewise.
    squares: np.ndarray
    projection: np.ndarray
    curve: np.ndarray


def sum_modes(
    signals: np.ndarray, scales: np.ndarray, noise: np.ndarray, n_imfs: int, rules: Rules
) -> np.ndarray:
    """Decompose ``signal + scale * noise`` for each trial, and add up the modes.

    ``signals`` is (n_signals, n_groups, n_channels, n), ``scales`` lacks its last axis, and ``noise`` has
    trials in place of its first. Groups are sifted apart. The result has ``n_imfs`` before the last axis.
    """
    n_channels, n = signals.shape[2:]
    size = (n // WIDTH + 2) * WIDTH
    n_knots = n + 2 * WRAPPED_KNOTS
    columns = tuple(padded(n_knots) for _ in range(9))
    work = Workspace(
        Knots(padded(n_knots, dtype=np.int32), padded(n_knots, dtype=np.uint32)),
        Splines(columns[0], columns[1], columns[2:5], columns[5:]),
        *(padded(n_channels, size) for _ in range(3)),
        *(padded(size) for _ in range(4)),
    )
    work.remainder[:, n:] = work.projection[n:] = np.nan
    total = np.zeros((*signals.shape[:3], n_imfs, n))
    _sum_modes(signals, scales, noise, rules, work, total)
    return total


@kernel(_nrt=False)
def _sum_modes(
    signals: np.ndarray,
    scales: np.ndarray,
    noise: np.ndarray,
    rules: Rules,
    work: Workspace,
    total: np.ndarray,
) -> None:
    n_signals, n_groups, n_channels, n_imfs, n = total.shape
    remainder, mode = work.remainder, work.mode
    for s, g, trial in np.ndindex(n_signals, n_groups, len(noise)):
        for c in range(n_channels):
            scale = scales[s, g, c]
            for i in range(n):
                remainder[c, i] = signals[s, g, c, i] + scale * noise[trial, g, c, i]
        for imf in range(n_imfs):
            if not _sift(n, rules, work):
                break
            for c in range(n_channels):
                for i in range(n):
                    total[s, g, c, imf, i] += mode[c, i]
                    remainder[c, i] -= mode[c, i]


@inner_kernel
def _sift(n: int, rules: Rules, work: Workspace) -> bool:
    """Sift the remainder's fastest mode into ``work.mode``. False if only a trend is left."""
    mode = work.mode
    for i in range(0, mode.size, WIDTH):
        store(mode, i, load(work.remainder, i))
    for _ in range(rules.max_sifts):
        n_used = _trace_envelopes(n, rules, work)
        if n_used == 0:
            return False
        if rules.stops_early and _is_balanced(work.middle, work.spread, n, rules.stop):
            break
        for c in range(len(mode)):
            _add(mode[c], -0.5 / n_used, work.middle[c], n)
    return True


@inner_kernel
def _trace_envelopes(n: int, rules: Rules, work: Workspace) -> int:
    """Fill ``middle``, and ``spread`` if the rules need it. Count the directions with enough extrema."""
    knots, splines, _, mode, middle, spread, squares, projection, curve = work
    n_channels = len(mode)
    n_used = 0
    for d in range(len(rules.directions)):
        if n_channels > 1:
            _clear(projection, n)
            for c in range(n_channels):
                _add(projection, rules.directions[d, c], mode[c], n)
        count = find_knots(projection if n_channels > 1 else mode[0], n, rules.periodic, knots)
        if count == 0:
            continue
        for c in range(n_channels):
            fit_splines(mode[c], knots, count, splines)
            draw_splines(knots, count, splines, 1.0, n, curve if n_used else middle[c])
            if n_used:
                _add(middle[c], 1.0, curve, n)
            if rules.stops_early:
                draw_splines(knots, count, splines, -1.0, n, curve)
                for i in range(n):
                    squares[i] = curve[i] * curve[i] + (squares[i] if c else 0.0)
        if rules.stops_early:
            for i in range(n):
                spread[i] = np.sqrt(squares[i]) + (spread[i] if n_used else 0.0)
        n_used += 1
    return n_used


@inner_kernel
def _is_balanced(middle: np.ndarray, spread: np.ndarray, n: int, stop: tuple[float, float, float]) -> bool:
    """Is the envelopes' mean small beside their amplitude nearly everywhere, and nowhere large?"""
    small, large, share = stop
    n_over = 0
    for i in range(n):
        square = 0.0
        for c in range(len(middle)):
            square += middle[c, i] * middle[c, i]
        offset = np.sqrt(square)
        if offset > large * spread[i]:
            return False
        n_over += offset > small * spread[i]
    return n_over <= share * n


@inner_kernel
def _add(target: np.ndarray, weight: float, source: np.ndarray, n: int) -> None:
    for i in range(0, n, WIDTH):
        store(target, i, load(target, i) + weight * load(source, i))


@inner_kernel
def _clear(target: np.ndarray, n: int) -> None:
    for i in range(n):
        target[i] = 0.0
