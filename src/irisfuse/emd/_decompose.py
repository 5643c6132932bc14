"""The public decompositions: checking, the ensemble's noise, and sharing out the work."""

from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from irisfuse.core import check_choice, check_count, map_chunks
from irisfuse.exceptions import InputError, InputTypeError

from ._sifting import Rules, sum_modes

MAX_LENGTH = 2**22
"""The most samples in one signal."""

_MAX_IMFS = 64
_MAX_SIFTS = 1000  # Where the stopping rule is never met.
_STOP = (0.075, 0.75, 0.075)
_TILE_SAMPLES = 2**18  # Noisy samples in one thread's task: enough to pay for starting it.

Ends = Literal["mirror", "periodic"]
Seed = int | np.random.Generator | np.random.RandomState | None


def emd(
    signals: ArrayLike,
    *,
    n_imfs: int = 5,
    n_sifts: int | None = 10,
    stop: tuple[float, float, float] = _STOP,
    ends: Ends = "mirror",
    n_jobs: int | None = None,
) -> np.ndarray:
    """Split signals into intrinsic mode functions, fastest first, and a residue.

    Parameters
    ----------
    signals : array-like of shape (..., n)
        Finite, evenly sampled signals of at most ``MAX_LENGTH`` samples.
    n_imfs : int, default=5
        The number of modes. Those that a signal lacks are zero.
    n_sifts : int or None, default=10
        Sifts for each mode. ``None`` sifts until ``stop`` is met, 1,000 times at most.
    stop : (small, large, share), default=(0.075, 0.75, 0.075)
        With ``n_sifts=None``, a mode is done when the ratio of its envelopes' mean to their amplitude
        exceeds ``small`` on at most ``share`` of the samples, and ``large`` on none.
    ends : {"mirror", "periodic"}, default="mirror"
        How the extrema continue past the ends. A ring of the iris is periodic.
    n_jobs : int, optional
        The number of threads; every core by default. It never changes the result.

    Returns
    -------
    ndarray of shape (..., n_imfs + 1, n)
        The modes, then the residue. The rows sum to the signal.

    References
    ----------
    "The empirical mode decomposition and the Hilbert spectrum for nonlinear and non-stationary time
    series analysis"; "On empirical mode decomposition and its algorithms".

    Examples
    --------
    >>> t = np.arange(512)
    >>> emd(np.sin(t) + np.sin(t / 8), n_imfs=2).shape
    (3, 512)
    """
    return eemd(
        signals, n_imfs=n_imfs, n_trials=1, n_sifts=n_sifts, noise=0, stop=stop, ends=ends, n_jobs=n_jobs
    )


def eemd(
    signals: ArrayLike,
    *,
    n_imfs: int = 5,
    n_trials: int = 20,
    n_sifts: int | None = 10,
    noise: float = 0.2,
    stop: tuple[float, float, float] = _STOP,
    ends: Ends = "mirror",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Average the modes of noisy copies of each signal, which keeps each scale in one mode.

    Parameters
    ----------
    signals : array-like of shape (..., n)
    n_imfs, n_sifts, stop, ends, n_jobs
        As in :func:`emd`.
    n_trials : int, default=20
        The number of noisy copies.
    noise : float, default=0.2
        The white noise's standard deviation, as a share of the signal's.
    random_state : int, Generator, RandomState or None, default=0
        Seeds the noise. Every signal gets the same draws, so its batch does not matter.

    Returns
    -------
    ndarray of shape (..., n_imfs + 1, n)
        The mean modes, then the signal less their sum.

    References
    ----------
    "Ensemble empirical mode decomposition: a noise-assisted data analysis method".

    Examples
    --------
    >>> signals = np.random.default_rng(0).normal(size=(8, 512))
    >>> np.allclose(eemd(signals).sum(axis=-2), signals)
    True
    """
    array = _check_signals(signals, "(..., n)", min_ndim=1)
    rules = _make_rules(n_sifts, stop, ends, np.ones((1, 1)))
    return _decompose(array, (1, 1), n_imfs, n_trials, noise, rules, random_state, n_jobs)


def meemd(
    signals: ArrayLike,
    *,
    method: Literal["channels", "projections"] = "channels",
    n_directions: int = 64,
    n_imfs: int = 5,
    n_trials: int = 20,
    n_sifts: int | None = 10,
    noise: float = 0.2,
    stop: tuple[float, float, float] = _STOP,
    ends: Ends = "mirror",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Decompose signals of several channels by ensemble EMD, each channel with noise of its own.

    Parameters
    ----------
    signals : array-like of shape (..., n_channels, n)
    method : {"channels", "projections"}, default="channels"
        ``"channels"`` sifts each channel alone. ``"projections"`` sifts them together, at the extrema of
        their projections, so that a scale falls in the same mode in every channel. It does about
        ``n_directions`` times the work. With ``noise=0`` it is plain multivariate EMD.
    n_directions : int, default=64
        The number of projections.
    n_imfs, n_trials, n_sifts, noise, stop, ends, random_state, n_jobs
        As in :func:`eemd`.

    Returns
    -------
    ndarray of shape (..., n_channels, n_imfs + 1, n)
        Each channel's modes, then its residue.

    References
    ----------
    "A Hybrid Multi-Domain Feature Fusion Model Integrating MEEMD and Dual CNN for Iris Recognition";
    "Multivariate empirical mode decomposition".

    Examples
    --------
    >>> signal = np.random.default_rng(0).normal(size=(3, 256))
    >>> meemd(signal, method="projections", noise=0).shape
    (3, 6, 256)
    """
    array = _check_signals(signals, "(..., n_channels, n)", min_ndim=2)
    check_choice("method", method, ("channels", "projections"))
    check_count("n_directions", n_directions)
    n_channels = array.shape[-2]
    together = method == "projections" and n_channels > 1
    directions = _spread_directions(n_directions, n_channels) if together else np.ones((1, 1))
    layout = (1, n_channels) if together else (n_channels, 1)
    rules = _make_rules(n_sifts, stop, ends, directions)
    return _decompose(array, layout, n_imfs, n_trials, noise, rules, random_state, n_jobs)


def _decompose(
    array: np.ndarray,
    layout: tuple[int, int],
    n_imfs: int,
    n_trials: int,
    noise: float,
    rules: Rules,
    random_state: Seed,
    n_jobs: int | None,
) -> np.ndarray:
    """Run the ensemble on signals whose ``layout`` is (independent groups, channels in each)."""
    check_count("n_imfs", n_imfs, most=_MAX_IMFS)
    check_count("n_trials", n_trials)
    if not (isinstance(noise, Real) and 0 <= noise <= 1000):
        raise InputError(f"noise is a share of the signal's deviation, from 0 to 1000, not {noise!r}.")
    n_trials = n_trials if noise else 1
    seed = _draw_seed(random_state)
    shape = (*layout, array.shape[-1])
    signals = array.reshape(-1, *shape)

    # Scaling by a power of two is exact, and keeps the sums and squares of any signal in range.
    exponents = np.frexp(np.abs(signals).max(axis=(2, 3), keepdims=True))[1].clip(max=1023)
    levelled = np.ldexp(signals, -exponents)
    levelled -= levelled[..., :1].copy()
    scales = float(noise) * levelled.std(axis=-1)

    # Trials are grouped by the signal's size alone, so their sum is rounded alike in any batch.
    size = int(np.prod(shape))
    trials_per_tile = min(max(_TILE_SAMPLES // size, 1), n_trials)
    signals_per_tile = max(_TILE_SAMPLES // (size * trials_per_tile * len(rules.directions)), 1)
    tiles = [
        (slice(first, first + signals_per_tile), first_trial)
        for first in range(0, len(signals), signals_per_tile)
        for first_trial in range(0, n_trials, trials_per_tile)
    ]

    def run(chunk: list[tuple[slice, int]]) -> np.ndarray:
        [(rows, first_trial)] = chunk
        count = min(trials_per_tile, n_trials - first_trial)
        draws = np.random.default_rng([seed, first_trial]).standard_normal((count, *shape))
        return sum_modes(levelled[rows], scales[rows], draws, n_imfs, rules)

    result = np.zeros((len(signals), *layout, n_imfs + 1, shape[-1]))
    modes = result[..., :-1, :]
    totals = map_chunks(run, tiles, max_size=1, n_jobs=n_jobs, label="EMD", unit="task")
    for (rows, _), total in zip(tiles, totals, strict=True):
        modes[rows] += total
    modes *= np.ldexp(1 / n_trials, exponents[..., None])
    result[..., -1, :] = signals - modes.sum(axis=-2)
    return result.reshape(*array.shape[:-1], *result.shape[-2:])


def _spread_directions(n_directions: int, n_channels: int) -> np.ndarray:
    """Unit vectors spread evenly over the sphere, from a scrambled Hammersley set."""
    from scipy.stats import norm, qmc

    halton = qmc.Halton(n_channels - 1, seed=0).random(n_directions)
    points = norm.ppf(np.column_stack([(np.arange(n_directions) + 0.5) / n_directions, halton]))
    return np.ascontiguousarray(points / np.linalg.norm(points, axis=1, keepdims=True))


def _check_signals(signals: ArrayLike, shape: str, min_ndim: int) -> np.ndarray:
    try:
        array = np.asarray(signals)
    except ValueError as error:
        raise InputError(
            "The signals differ in length: decompose each length in a call of its own."
        ) from error
    if array.dtype.kind not in "biuf":
        raise InputTypeError(f"Signals must be real numbers, not {array.dtype}.")
    if array.ndim < min_ndim or 0 in array.shape[-min_ndim:]:
        raise InputError(f"Signals must have the shape {shape}, with at least one sample, not {array.shape}.")
    if array.shape[-1] > MAX_LENGTH:
        raise InputError(
            f"A signal has {array.shape[-1]:,} samples; the limit is {MAX_LENGTH:,}. Split or resample it."
        )
    array = np.ascontiguousarray(array, dtype=np.float64)
    if not np.isfinite(array).all() or np.ma.is_masked(signals):
        raise InputError("Signals hold NaN, infinite or masked values. Fill or cut those samples first.")
    return array


def _make_rules(n_sifts: int | None, stop: Any, ends: str, directions: np.ndarray) -> Rules:
    max_sifts = _MAX_SIFTS if n_sifts is None else n_sifts
    check_count("n_sifts", max_sifts)
    check_choice("ends", ends, ("mirror", "periodic"))
    if np.shape(stop) != (3,) or not all(isinstance(value, Real) and float(value) >= 0 for value in stop):
        raise InputError(f"stop must be three numbers (small, large, share), none negative, not {stop!r}.")
    small, large, share = map(float, stop)
    return Rules(ends == "periodic", int(max_sifts), n_sifts is None, (small, large, share), directions)


def _draw_seed(random_state: Seed) -> int:
    try:
        return int(np.random.default_rng(random_state).integers(2**63))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"random_state must be a whole number from 0, a NumPy generator or None, not {random_state!r}."
        ) from error
