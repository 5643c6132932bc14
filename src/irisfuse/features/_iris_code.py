"""The binary code of the default recogniser."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from irisfuse.core import Code, Encoder, Sample, check_positive, check_shape, check_share
from irisfuse.exceptions import InputError, MissingStageError, UnusableImageError

# Stored templates name this, so any change to the bits that an image gives must raise it.
_REVISION = 1

_ROWS, _COLUMNS = 32, 256  # The strip is filtered at this size, and the lengths below are in its pixels.
_BACKGROUND_SIGMA = (3, 5)
_OUTLIER = 3.6  # In mean absolute deviations. Lashes that the mask missed lie beyond it.
_LEAST_SUPPORT = 0.8
_LEAST_POINTS = 512
# Rows crowd towards the pupil, where texture is richest, and stop short of the blurred limbus.
_FIRST_ROW, _LAST_ROW, _CROWDING = 0.02, 0.9, 1.3


class _Wavelet(NamedTuple):
    """A log-Gabor along the angle, times a Gabor along the radius."""

    wavelength: float
    bandwidth: float
    odd: bool
    radial_sigma: float
    radial_wavelength: float = np.inf
    radially_odd: bool = False


_WAVELETS = (
    _Wavelet(7, 0.5, False, 1.0),  # Fibres.
    _Wavelet(12, 0.5, True, 1.0),  # The sides of crypts.
    _Wavelet(12, 0.5, False, 1.6, 7, radially_odd=True),  # Their ends.
    _Wavelet(20, 0.4, False, 1.8, 5),  # Furrows and the collarette.
)


class IrisCode(Encoder):
    """Encode a strip as the signs of four Gabor wavelets, at several scales along and across it.

    A bit is masked where the iris is hidden, and where its response is too near zero to be stable.
    Follows *How Iris Recognition Works* and *The Best Bits in an Iris Code*.

    Parameters
    ----------
    shape : (int, int)
        The rows and columns of points to encode. The default gives 16,384 bits, 4 kB with the mask.
        Rows must be even, columns 8, 16, 32, 64, 128 or 256, and their product at least 512.
    scale : float
        Multiplies the wavelets' sizes. The default suits irises from 35 pixels in radius.
    fragile : float
        Mask the bits whose response is below this share of the mean magnitude.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> from irisfuse.normalization import RubberSheet
    >>> IrisCode().transform(RubberSheet().transform(make_eyes(1, 1).samples))[0].bits.shape
    (4, 16, 256)
    """

    revision = _REVISION

    def __init__(self, shape: tuple[int, int] = (16, 256), scale: float = 1.0, fragile: float = 0.16) -> None:
        self.shape = shape
        self.scale = scale
        self.fragile = fragile

    def extract(self, sample: Sample) -> Code:
        """Encode one strip."""
        if not sample.unwrapped:
            raise MissingStageError("IrisCode takes strips. Put IrisSegmenter() and RubberSheet() before it.")
        rows, columns = check_shape("shape", self.shape, most=_COLUMNS)
        if _COLUMNS % columns:
            raise InputError(f"The columns of a code must divide {_COLUMNS}, and {columns} does not.")
        if rows * columns < _LEAST_POINTS:
            raise InputError(
                f"A code needs {_LEAST_POINTS} points to tell eyes apart, not {rows} x {columns}."
            )
        scale = check_positive("scale", self.scale)
        fragile = check_share("fragile", self.fragile, most=3)

        texture, weight = _texture(sample.gray, sample.mask)
        angular, radial, footprints = _filters(rows, scale)
        responses = radial @ fft.irfft(fft.rfft(texture) * angular)
        support = footprints @ _blur(weight, (0, 1.4))
        responses, seen = (
            plane[..., :: _COLUMNS // columns] for plane in (responses, support > _LEAST_SUPPORT)
        )

        strength = np.abs(responses) * seen
        n_seen = np.maximum(seen.sum(axis=(1, 2), keepdims=True), 1)
        typical = strength.sum(axis=(1, 2), keepdims=True) / n_seen
        mask = strength > np.maximum(fragile * typical, 1e-3)
        if not mask.any():
            raise UnusableImageError("the iris shows no texture")
        encoder = f"IrisCode {_REVISION}, scale {scale:g}, fragile {fragile:g}"
        return Code.pack(responses > 0, mask, encoder=encoder, cyclic=True)


def _texture(
    gray: NDArray[np.uint8], mask: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Give the strip without its lighting, zero where hidden, and how much of each pixel is usable."""
    weight = mask.astype(np.float32)
    light, weight = (
        cv2.resize(plane, (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA)
        for plane in (gray * weight, weight)
    )
    background = _blur(light, _BACKGROUND_SIGMA) / np.maximum(_blur(weight, _BACKGROUND_SIGMA), 1e-6)
    texture = light - weight * background
    limit = _OUTLIER * np.abs(texture).sum() / max(weight.sum(), 1) * weight
    return np.clip(texture, -limit, limit), weight


def _blur(plane: NDArray[np.float32], sigma: tuple[float, float]) -> NDArray[np.float32]:
    reach = int(3 * sigma[1])
    wrapped = cv2.copyMakeBorder(plane, 0, 0, reach, reach, cv2.BORDER_WRAP)
    size = (2 * reach + 1, 2 * int(3 * sigma[0]) + 1)
    return cv2.GaussianBlur(wrapped, size, sigmaX=sigma[1], sigmaY=sigma[0])[:, reach:-reach]


@lru_cache(maxsize=8)
def _filters(
    rows: int, scale: float
) -> tuple[NDArray[np.complex64], NDArray[np.float32], NDArray[np.float32]]:
    """Give each wavelet's spectrum along the angle, and its kernel and envelope at each row of the code."""
    frequencies = np.maximum(fft.rfftfreq(_COLUMNS), 1e-9) * scale
    depths = _FIRST_ROW + (_LAST_ROW - _FIRST_ROW) * ((np.arange(rows) + 0.5) / rows) ** _CROWDING
    offsets = (np.arange(_ROWS) + 0.5 - _ROWS * depths[:, None]) / scale
    spectra, kernels, envelopes = [], [], []
    for wavelet in _WAVELETS:
        gain = np.exp(-0.5 * (np.log(frequencies * wavelet.wavelength) / np.log(wavelet.bandwidth)) ** 2)
        spectra.append([gain * (-1j if wavelet.odd else 1)])
        envelope = np.exp(-0.5 * (offsets / wavelet.radial_sigma) ** 2) + 1e-12
        envelopes.append(envelope / envelope.sum(axis=1, keepdims=True))
        wave = np.sin if wavelet.radially_odd else np.cos
        kernels.append(envelopes[-1] * wave(2 * np.pi * offsets / wavelet.radial_wavelength))
    return np.array(spectra, np.complex64), np.array(kernels, np.float32), np.array(envelopes, np.float32)
