"""Discrete wavelets: Haar's, or any other of PyWavelets."""

from typing import Any

import cv2
import numpy as np
import pywt
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample, check_count
from irisfuse.exceptions import InputError, UnusableImageError
from irisfuse.preprocessing import resize_image

from ._maps import FeatureMap, MapEncoder
from ._pooling import Grid, pool_means
from ._region import Region


def wavelet_bands(image: NDArray[Any], wavelet: str = "haar") -> NDArray[np.float32]:
    """Split an image by one level of a discrete wavelet, with periodic edges.

    Parameters
    ----------
    image : ndarray of shape (height, width)
    wavelet : str
        Any of ``pywt.wavelist(kind="discrete")``, such as ``"coif1"``, ``"sym4"`` or ``"bior2.2"``.

    Returns
    -------
    ndarray of shape (4, height / 2, width / 2), rounded up
        The approximation, and the horizontal, vertical and diagonal details.

    Examples
    --------
    >>> wavelet_bands(np.array([[1, 0], [1, 0]])).ravel().round(3)
    array([1., 0., 1., 0.], dtype=float32)
    """
    try:
        filters = pywt.Wavelet(wavelet)
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f'wavelet must be one of pywt.wavelist(kind="discrete"), such as "haar", not {wavelet!r}.'
        ) from None
    approximation, details = pywt.dwt2(np.asarray(image, np.float32), filters, mode="periodization")
    return np.array([approximation, *details])


class Haar(Extractor):
    """The mean and the mean magnitude of each wavelet detail band, in each cell of a grid.

    After *Efficient Iris Recognition through Improvement of Feature Vector and Classifier*.

    Parameters
    ----------
    wavelet : str
        As for :func:`wavelet_bands`.
    n_levels : int
        How many times the approximation is split. Each level has three detail bands.
    grid : (int, int)
        Rows and columns of cells.

    Examples
    --------
    >>> Haar("sym4", 2, grid=(2, 8)).transform([np.zeros((64, 512))]).shape
    (1, 192)
    """

    def __init__(self, wavelet: str = "haar", n_levels: int = 3, *, grid: Grid = (8, 16)) -> None:
        self.wavelet = wavelet
        self.n_levels = n_levels
        self.grid = grid

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's features, as (rows, columns, levels, three means and three magnitudes)."""
        region, pooled = Region.of(sample), []
        approximation, usable = region.filled() / np.float32(255), region.mask.astype(np.float32)
        for _ in range(check_count("n_levels", self.n_levels, most=12)):
            approximation, *details = wavelet_bands(approximation, self.wavelet)
            usable = resize_image(usable, approximation.shape)
            pooled.append(pool_means(np.dstack([*details, *np.abs(details)]), usable, self.grid))
        return np.stack(pooled, axis=2)


class HaarMap(MapEncoder):
    """The four bands of one wavelet level, as a :class:`FeatureMap`.

    Parameters
    ----------
    wavelet : str
        As for :func:`wavelet_bands`.
    tiled : bool
        Whether the bands are the quarters of one channel. Otherwise each is enlarged to a channel of its
        own, and so lines up with other maps.
    shape : (int, int)
        The map's rows and columns, both even if tiled. An image is first resized to them.

    Examples
    --------
    >>> HaarMap().transform([np.zeros((64, 512))])
    [FeatureMap(4 x 32 x 256, 100% usable)]
    >>> HaarMap(tiled=True).transform([np.zeros((64, 512))])
    [FeatureMap(1 x 32 x 256, 100% usable)]
    """

    def __init__(
        self, wavelet: str = "haar", *, tiled: bool = False, shape: tuple[int, int] = (32, 256)
    ) -> None:
        self.wavelet = wavelet
        self.tiled = tiled
        self.shape = shape

    def _describe(self, region: Region) -> NDArray[Any]:
        bands = wavelet_bands(region.image / 255, self.wavelet)
        return np.array([cv2.resize(band, region.mask.shape[::-1]) for band in bands])

    def _map(self, region: Region) -> FeatureMap:
        if not self.tiled:
            return super()._map(region)
        if any(side % 2 for side in region.mask.shape):
            raise InputError(f"Tiled bands need a shape of even numbers, not {self.shape}.")
        approximation, horizontal, vertical, diagonal = wavelet_bands(region.image / 255, self.wavelet)
        mask = resize_image(region.mask.astype(np.float32), approximation.shape) > 0.5
        if not mask.any():
            raise UnusableImageError("too few pixels are usable")
        tiles = np.block([[approximation, horizontal], [vertical, diagonal]])
        return FeatureMap(tiles[None], np.tile(mask, (1, 2, 2)))
