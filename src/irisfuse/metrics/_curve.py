"""The trade-off between false matches and false non-matches."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._distribution import LARGEST, Distribution


class ErrorCurve:
    """FMR against FNMR over every threshold, for several figures from one sort.

    Parameters
    ----------
    genuine, impostor : array-like
        The distances of pairs from one eye, and of pairs from two.
    genuine_weights, impostor_weights : array-like, optional
        How many comparisons each distance stands for.

    Examples
    --------
    >>> curve = ErrorCurve([0.1, 0.2, 0.3, 0.45], [0.4, 0.5, 0.5, np.inf])
    >>> curve.eer, curve.fnmr_at_fmr(0.25), curve.auc
    (0.25, 0.0, 0.9375)
    """

    def __init__(
        self,
        genuine: ArrayLike,
        impostor: ArrayLike,
        genuine_weights: ArrayLike | None = None,
        impostor_weights: ArrayLike | None = None,
    ) -> None:
        self._genuine = Distribution(genuine, genuine_weights)
        self._impostor = Distribution(impostor, impostor_weights)

    @cached_property
    def thresholds(self) -> NDArray[np.floating]:
        """The thresholds at which the curve turns, in rising order."""
        steps = np.unique(self._genuine.values)
        steps = steps[np.isfinite(steps)]
        return np.concatenate([[-LARGEST], np.c_[np.nextafter(steps, -np.inf), steps].ravel(), [LARGEST]])

    @cached_property
    def fmr(self) -> NDArray[np.floating]:
        """The false match rate at each of :attr:`thresholds`."""
        return self._impostor.share_within(self.thresholds)

    @cached_property
    def fnmr(self) -> NDArray[np.floating]:
        """The false non-match rate at each of :attr:`thresholds`."""
        return 1 - self._genuine.share_within(self.thresholds)

    @property
    def eer(self) -> float:
        """The rate at which FMR and FNMR cross. It is never below the share of infinite genuine distances."""
        gap = self.fmr - self.fnmr
        return math.nan if np.isnan(gap[0]) else float(np.interp(0, gap, self.fnmr))

    @property
    def auc(self) -> float:
        """The chance that a genuine pair is closer than an impostor pair, with a tie counting half."""
        return float(np.trapezoid(1 - np.r_[1, self.fnmr, 0], np.r_[0, self.fmr, 1]))

    @property
    def decidability(self) -> float:
        """Daugman's d': the gap between the means of the finite distances, in pooled deviations."""
        (low, low_variance), (high, high_variance) = self._genuine.moments(), self._impostor.moments()
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(abs(high - low) / np.sqrt((low_variance + high_variance) / 2))

    def fnmr_at_fmr(self, fmr: float) -> float:
        """Give the lowest FNMR within this FMR, or NaN with fewer than ``1 / fmr`` impostor pairs."""
        threshold = self._impostor.highest_threshold(fmr)
        if math.isnan(threshold) or 0 < fmr * self._impostor.total < 1 - 1e-9:
            return math.nan
        return float(1 - self._genuine.share_within(threshold))
