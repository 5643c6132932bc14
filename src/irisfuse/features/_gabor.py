"""Banks of Gabor filters."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from irisfuse.core import Extractor, Sample, check_count, check_positive
from irisfuse.exceptions import InputError
from irisfuse.preprocessing import pad_image

from ._maps import MapEncoder
from ._pooling import Grid, pool_means
from ._region import Region

_ONE_OCTAVE = 0.56  # The envelope, in wavelengths, that passes one octave.


def gabor_bank(
    image: NDArray[Any],
    wavelengths: Sequence[float] = (4, 8, 16),
    n_orientations: int = 4,
    *,
    sigma: float = _ONE_OCTAVE,
    zero_mean: bool = True,
    wrap: bool = False,
) -> NDArray[np.complex64]:
    """Convolve an image with a bank of complex Gabor kernels.

    A kernel is a plane wave under a round Gaussian of unit sum, cut off at three deviations.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        Fill any masked-out pixels first, with :func:`irisfuse.preprocessing.fill_masked`.
    wavelengths : sequence of float
        In pixels. The wave number ``(pi / 2) / sqrt(2) ** v`` is the wavelength ``4 * sqrt(2) ** v``.
    n_orientations : int
        Directions of the wave over half a turn, from the x axis towards the y axis.
    sigma : float
        The Gaussian's deviation, in wavelengths. The default passes one octave; the "sigma = 2 pi" of
        kernels that are written by wave number is 1.
    zero_mean : bool
        Whether to cancel each kernel's response to plain brightness.
    wrap : bool
        Whether the columns wrap round, as a strip's do. Other edges are mirrored.

    Returns
    -------
    ndarray of complex64, shape (n_wavelengths, n_orientations, height, width)

    Examples
    --------
    >>> stripes = np.tile(np.sin(2 * np.pi * np.arange(64) / 8), (32, 1))
    >>> np.abs(gabor_bank(stripes, (4, 8), 2, wrap=True)).mean(axis=(2, 3)).round(1)
    array([[0.1, 0. ],
           [0.5, 0. ]], dtype=float32)
    """
    return np.array(list(_scales(image, wavelengths, n_orientations, sigma, zero_mean, wrap)))


def _scales(
    image: NDArray[Any], wavelengths: Any, n_orientations: int, sigma: float, zero_mean: bool, wrap: bool
) -> Iterator[NDArray[np.complex64]]:
    """Yield one wavelength's responses at a time, which bounds the memory for a large image."""
    if np.ndim(image) != 2:
        raise InputError(f"A Gabor bank takes a grey image (height, width), not {np.shape(image)}.")
    if np.ndim(wavelengths) != 1 or not len(wavelengths):
        raise InputError(f"wavelengths must list one or more, such as (4, 8), not {wavelengths!r}.")
    n_orientations = check_count("n_orientations", n_orientations, most=64)
    sigma = check_positive("sigma", sigma, most=4)
    angles = np.arange(n_orientations) * np.pi / n_orientations
    for wavelength in wavelengths:
        deviation = sigma * check_positive("wavelengths", wavelength, most=256)
        reach = math.ceil(3 * deviation)
        offsets = np.arange(-reach, reach + 1)
        envelope = np.exp(-0.5 * (offsets / deviation) ** 2)
        # The last of the waves is flat, and so measures the brightness.
        numbers = np.c_[[np.sin(angles), np.cos(angles)], [0, 0]] * 2 * np.pi / wavelength
        down, across = (envelope / envelope.sum() * np.exp(1j * numbers[..., None] * offsets)).astype("F")
        responses = _convolve(pad_image(np.asarray(image, np.float32), reach, wrap), down, across)
        if zero_mean:
            responses.real[:-1] -= (down.sum(1) * across.sum(1)).real[:-1, None, None] * responses.real[-1]
        yield responses[:-1]


def _convolve(padded: NDArray[Any], down: NDArray[Any], across: NDArray[Any]) -> NDArray[np.complex64]:
    """Convolve with separable kernels, one in each row of ``down`` and ``across``, and drop the margin."""
    (height, width), margin = padded.shape, down.shape[1] - 1
    rows, columns = fft.next_fast_len(height), fft.next_fast_len(width)
    spectrum = fft.fft2(padded, (rows, columns))
    responses = np.empty((len(down), height - margin, width - margin), np.complex64)
    gains = zip(fft.fft(down, rows), fft.fft(across, columns), strict=True)
    for index, (vertical, horizontal) in enumerate(gains):
        lines = fft.ifft(spectrum * vertical[:, None], axis=0, overwrite_x=True)[margin:height]
        responses[index] = fft.ifft(lines * horizontal, overwrite_x=True)[:, margin:width]
    return responses


class Gabor(Extractor):
    """The mean and the deviation of each Gabor filter's magnitude, in each cell of a grid.

    After *Texture Features for Browsing and Retrieval of Image Data*.

    Parameters
    ----------
    wavelengths, n_orientations, sigma
        As for :func:`gabor_bank`.
    grid : (int, int)
        Rows and columns of cells.

    Examples
    --------
    >>> Gabor(4 * 2 ** (np.arange(5) / 2), 8, grid=(4, 4)).transform([np.zeros((128, 128))]).shape
    (1, 1280)
    """

    def __init__(
        self,
        wavelengths: Sequence[float] = (4, 8, 16),
        n_orientations: int = 4,
        *,
        sigma: float = _ONE_OCTAVE,
        grid: Grid = (8, 16),
    ) -> None:
        self.wavelengths = wavelengths
        self.n_orientations = n_orientations
        self.sigma = sigma
        self.grid = grid

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's features, as (rows, columns, wavelengths, orientations, mean and deviation)."""
        region, pooled = Region.of(sample), []
        image = region.filled() / np.float32(255)
        bank = self.wavelengths, self.n_orientations, self.sigma
        for responses in _scales(image, *bank, zero_mean=True, wrap=region.wraps):
            magnitudes = np.moveaxis(np.abs(responses), 0, -1)
            means, squares = (
                pool_means(maps, region.mask, self.grid) for maps in (magnitudes, magnitudes**2)
            )
            pooled.append(np.stack([means, np.sqrt(np.maximum(squares - means**2, 0))], axis=-1))
        return np.stack(pooled, axis=2)


class GaborMap(MapEncoder):
    """The mean magnitude over a Gabor bank, as a :class:`FeatureMap`.

    Parameters
    ----------
    wavelengths, n_orientations, sigma
        As for :func:`gabor_bank`.
    shape : (int, int)
        The map's rows and columns. An image is first resized to them.

    Examples
    --------
    >>> GaborMap().transform([np.zeros((64, 512))])
    [FeatureMap(1 x 32 x 256, 100% usable)]
    """

    def __init__(
        self,
        wavelengths: Sequence[float] = (4, 8),
        n_orientations: int = 4,
        *,
        sigma: float = _ONE_OCTAVE,
        shape: tuple[int, int] = (32, 256),
    ) -> None:
        self.wavelengths = wavelengths
        self.n_orientations = n_orientations
        self.sigma = sigma
        self.shape = shape

    def _describe(self, region: Region) -> NDArray[Any]:
        responses = gabor_bank(
            region.image / 255, self.wavelengths, self.n_orientations, sigma=self.sigma, wrap=region.wraps
        )
        return np.abs(responses).mean(axis=(0, 1))
