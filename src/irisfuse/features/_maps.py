"""Feature maps: descriptions that keep the image's layout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Encoder, Sample, check_shape
from irisfuse.exceptions import InputError, UnusableImageError
from irisfuse.preprocessing import resize_image

from ._region import Region


@dataclass(frozen=True, eq=False, repr=False)
class FeatureMap:
    """One image's features, pixel by pixel. ``Fusion`` stacks maps as channels.

    As an array it is a flat vector, in which a masked value is its channel's mean.

    Attributes
    ----------
    values : ndarray of float32, shape (channels, rows, columns)
    mask : ndarray of bool, of the same shape
        True where a value describes usable iris.
    cyclic : bool
        Whether the columns run round the iris, so that a rotation shifts them.

    Examples
    --------
    >>> np.asarray(FeatureMap(np.array([[[1.0, 9.0, 3.0]]]), np.array([[[True, False, True]]])))
    array([1., 2., 3.], dtype=float32)
    """

    values: NDArray[np.float32]
    mask: NDArray[np.bool_]
    cyclic: bool = False

    dtype = np.dtype(np.float32)

    def __post_init__(self) -> None:
        if self.values.ndim != 3 or self.mask.shape != self.values.shape:
            raise InputError(
                "A feature map's values and mask share the shape (channels, rows, columns), "
                f"but these have {self.values.shape} and {self.mask.shape}."
            )

    @staticmethod
    def stack(parts: Sequence["FeatureMap"]) -> "FeatureMap":
        """Join the channels of maps of one size."""
        if len(sizes := {part.values.shape[1:] for part in parts}) > 1:
            raise InputError(f"Maps of the sizes {sorted(sizes)} cannot be stacked. Give them one shape.")
        return FeatureMap(
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.mask for part in parts]),
            all(part.cyclic for part in parts),
        )

    def blank(self) -> "FeatureMap":
        """Give the map of this layout that stands for a rejected image. As an array it is NaN."""
        return replace(self, values=np.zeros_like(self.values), mask=np.zeros_like(self.mask))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.floating]:
        with np.errstate(invalid="ignore"):
            means = self.values.sum((1, 2), where=self.mask) / self.mask.sum((1, 2))
        return np.where(self.mask, self.values, means[:, None, None]).ravel().astype(dtype or self.dtype)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FeatureMap) and all(
            map(np.array_equal, vars(self).values(), vars(other).values())
        )

    def __repr__(self) -> str:
        return f"FeatureMap({' x '.join(map(str, self.values.shape))}, {self.mask.mean():.0%} usable)"


class MapEncoder(Encoder):
    """A stage from samples to :class:`FeatureMap`. A subclass writes ``_describe``.

    Parameters
    ----------
    shape : (int, int)
        The rows and columns to which an image is first resized.
    """

    def __init__(self, *, shape: tuple[int, int] = (32, 256)) -> None:
        self.shape = shape

    def extract(self, sample: Sample) -> FeatureMap:
        """Map one sample."""
        shape, region = check_shape("shape", self.shape, most=4096), Region.of(sample)
        mask = resize_image(region.mask.astype(np.float32), shape) > 0.5
        if not mask.any():
            raise UnusableImageError("too few pixels are usable")
        return self._map(Region(resize_image(region.filled(), shape), mask, region.wraps))

    def _describe(self, region: Region) -> NDArray[Any]:
        """Give (rows, columns) or (channels, rows, columns), for a region whose gaps are already filled."""
        raise NotImplementedError(f"{type(self).__name__} must define _describe(region).")

    def _map(self, region: Region) -> FeatureMap:
        values = self._describe(region).astype(np.float32).reshape(-1, *region.mask.shape)
        return FeatureMap(values, np.broadcast_to(region.mask, values.shape), region.wraps)


class IntensityMap(MapEncoder):
    """The grey levels themselves, from 0 to 1, as a :class:`FeatureMap`.

    Parameters
    ----------
    shape : (int, int)
        The map's rows and columns. An image is resized to them.

    Examples
    --------
    >>> IntensityMap().transform([np.zeros((64, 512))])
    [FeatureMap(1 x 32 x 256, 100% usable)]
    """

    def _describe(self, region: Region) -> NDArray[Any]:
        return region.image / 255
