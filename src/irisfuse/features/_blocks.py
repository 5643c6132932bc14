"""One number for each block of a filtered image."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample, check_shape
from irisfuse.exceptions import UnusableImageError

from ._gabor import gabor_bank
from ._haar import wavelet_bands
from ._pooling import Grid, pool_means
from ._region import Region


class GaborBlocks(Extractor):
    """The mean amplitude of each Gabor filter in each block: by default 16 filters and 32 blocks.

    With :class:`~irisfuse.selection.ThresholdCode` after it, this is the 512-bit code of *Unsteady
    State Lightweight Iris Certification Based on Multi-Algorithm Parallel Integration*.

    Parameters
    ----------
    wavelengths, n_orientations, sigma
        As for :func:`gabor_bank`. The defaults are the paper's.
    grid : (int, int)
        Rows and columns of blocks.

    Examples
    --------
    >>> GaborBlocks().transform([np.zeros((32, 256))]).shape
    (1, 512)
    """

    def __init__(
        self,
        wavelengths: Sequence[float] = (4, 4 * 2**0.5, 8, 8 * 2**0.5),
        n_orientations: int = 4,
        *,
        sigma: float = 1.0,
        grid: Grid = (4, 8),
    ) -> None:
        self.wavelengths = wavelengths
        self.n_orientations = n_orientations
        self.sigma = sigma
        self.grid = grid

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's amplitudes in grey levels, as (rows, columns, filters)."""
        region = Region.of(sample)
        responses = gabor_bank(
            region.filled(), self.wavelengths, self.n_orientations, sigma=self.sigma, wrap=region.wraps
        )
        amplitudes = np.abs(responses).reshape(-1, *region.mask.shape)
        return pool_means(np.moveaxis(amplitudes, 0, -1), region.mask, self.grid)


class HaarBlocks(Extractor):
    """The strength of the first principal component in each block of the three finest wavelet bands.

    A block's columns are projected, uncentred, on their first axis, and the magnitudes are averaged.
    By default these are the 12 features of *Unsteady State Lightweight Iris Certification Based on
    Multi-Algorithm Parallel Integration*.

    Parameters
    ----------
    wavelet : str
        As for :func:`wavelet_bands`.
    grid : (int, int)
        Rows and columns of blocks.

    Examples
    --------
    >>> HaarBlocks().transform([np.zeros((32, 256))]).shape
    (1, 12)
    """

    def __init__(self, wavelet: str = "haar", *, grid: Grid = (2, 2)) -> None:
        self.wavelet = wavelet
        self.grid = grid

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's features, as (bands, rows, columns)."""
        rows, columns = check_shape("grid", self.grid, most=1024)
        bands: NDArray[Any] = wavelet_bands(Region.of(sample).filled(), self.wavelet)[1:]
        height, width = bands.shape[1] // rows, bands.shape[2] // columns
        if not (height and width):
            raise UnusableImageError(f"the image is too small for {rows} x {columns} blocks")
        blocks = bands[:, : rows * height, : columns * width].astype(np.float64)
        blocks = blocks.reshape(3, rows, height, columns, width).swapaxes(2, 3)
        centred = blocks - blocks.mean(axis=-1, keepdims=True)
        axes = np.linalg.eigh(centred @ centred.swapaxes(-1, -2))[1][..., -1]
        return np.asarray(np.abs(axes[..., None, :] @ blocks).mean(axis=(-2, -1)), np.float32)
