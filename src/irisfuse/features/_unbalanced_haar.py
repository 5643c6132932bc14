"""Where the brightness jumps, along rings of the iris."""

from typing import Any, Literal

import numpy as np
import pywt
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample, check_choice, check_count
from irisfuse.exceptions import InputError
from irisfuse.preprocessing import resize_image

from ._region import Region
from ._unbalanced_haar_transform import hard_threshold, unbalanced_haar, universal_threshold

_ROUNDING = 1e-3  # In grey levels. A smaller coefficient is rounding error, even where there is no noise.


class UnbalancedHaar(Extractor):
    """The start, break and end of the strongest unbalanced Haar wavelets, in each ring of a strip.

    Each ring's mean profile is transformed, and coefficients below the universal threshold are
    dropped. After *A Dimensionality Reduced Iris Recognition System with Aid of AI Techniques*.

    Parameters
    ----------
    wavelet : str
        ``"unbalanced"``, or any of PyWavelets, such as ``"haar"``, ``"coif1"``, ``"sym4"`` or
        ``"bior2.2"``. Those have the supports of Haar's wavelets, which always break in the middle.
    output : {"positions", "coefficients", "profiles"}
        The three positions of each wavelet, as shares of a turn; those and its coefficient; or the
        inverse transform of all that passes the threshold, less its mean.
    n_rings, n_columns : int
        The size to which the strip is averaged.
    n_wavelets : int
        How many of the strongest to keep in each ring. Zeros stand for any that are missing.
    balance : float
        As for :func:`unbalanced_haar`.

    Examples
    --------
    >>> strip = np.tile(np.repeat([200, 50], [108, 252]), (64, 1))
    >>> UnbalancedHaar().transform([strip])[0, :6].astype(float).round(2).tolist()
    [0.0, 0.3, 1.0, 0.0, 0.0, 0.0]
    """

    def __init__(
        self,
        wavelet: str = "unbalanced",
        *,
        output: Literal["positions", "coefficients", "profiles"] = "positions",
        n_rings: int = 8,
        n_columns: int = 360,
        n_wavelets: int = 4,
        balance: float = 0.8,
    ) -> None:
        self.wavelet = wavelet
        self.output = output
        self.n_rings = n_rings
        self.n_columns = n_columns
        self.n_wavelets = n_wavelets
        self.balance = balance

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's features, as (rings, wavelets, 3 or 4), or for profiles (rings, columns)."""
        output = check_choice("output", self.output, ("positions", "coefficients", "profiles"))
        columns = check_count("n_columns", self.n_columns, least=2, most=2**14)
        shape = check_count("n_rings", self.n_rings, most=1024), columns
        rings = resize_image(Region.of(sample).filled().astype(np.float32), shape).astype(np.float64)
        limits = np.maximum(universal_threshold(rings), _ROUNDING)
        coefficients, supports, profiles = self._expand(rings, limits)
        if output == "profiles":
            return np.asarray(profiles - profiles.mean(axis=1, keepdims=True), np.float32)

        count = check_count("n_wavelets", self.n_wavelets, most=columns - 1)
        positions = np.minimum((supports + np.array([0, 1, 1])) / columns, 1)
        table = np.dstack([positions, coefficients]) * (coefficients != 0)[..., None]
        strongest = np.argsort(-np.abs(coefficients), axis=1, kind="stable")[:, :count, None]
        kept = np.take_along_axis(table, strongest, axis=1)
        return np.asarray(kept[..., : 3 if output == "positions" else 4], np.float32)

    def _expand(self, rings: NDArray[Any], limits: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """Give the coefficients that pass the limits, their supports, and the inverse transform."""
        if self.wavelet == "unbalanced":
            expansion = unbalanced_haar(rings, self.balance).thresholded(limits)
            return expansion.coefficients, expansion.supports, expansion.inverse()
        if self.wavelet not in pywt.wavelist(kind="discrete"):
            raise InputError(
                f'wavelet is "unbalanced" or one of pywt.wavelist(kind="discrete"), not {self.wavelet!r}.'
            )
        return _expand_evenly(rings, limits, self.wavelet)


def _expand_evenly(rings: NDArray[Any], limits: NDArray[Any], wavelet: str) -> tuple[NDArray[Any], ...]:
    """Split down to one sample, which ``pywt.wavedec`` warns against for all but Haar's wavelet."""
    smooth, details, supports = rings, list[Any](), list[Any]()
    while smooth.shape[1] > 1:
        smooth, detail = pywt.dwt(smooth, wavelet, "periodization")
        half = 2 ** len(details)
        details.insert(0, hard_threshold(detail, limits))
        supports.insert(0, 2 * half * np.arange(detail.shape[1])[:, None] + [0, half - 1, 2 * half - 1])
    coefficients = np.hstack(details)
    profiles = pywt.waverec([smooth, *details], wavelet, "periodization")[:, : rings.shape[1]]
    return coefficients, np.broadcast_to(np.vstack(supports), (*coefficients.shape, 3)), profiles
