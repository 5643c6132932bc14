"""The record that image stages pass on."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.exceptions import InputError, MissingStageError

from ._geometry import Geometry
from ._overlay import draw_overlay
from ._pixels import as_pixels, frozen


@dataclass(frozen=True)
class Rejection:
    """Which stage found an image unusable, and why."""

    stage: str
    reason: str

    def __str__(self) -> str:
        return f"{self.stage}: {self.reason}"


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Sample:
    """An image and what is known about it. It never changes: see :meth:`replace`.

    Attributes
    ----------
    image : ndarray of uint8, shape (height, width) or (height, width, 3)
        Grey or RGB. Other arrays are converted.
    mask : ndarray of bool, shape (height, width)
        True on usable iris. Until something sets it, it is true everywhere.
    geometry : Geometry or None
        The boundaries, in the coordinates of the image that was segmented.
    quality : mapping of str to float
        The measures taken so far.
    source : str or None
        The file that the image came from.
    rejection : Rejection or None
        Why the image is unusable, if it is.
    unwrapped : bool
        Whether the image is a strip, with radius down its rows and angle along its columns.

    Examples
    --------
    >>> sample = Sample(np.zeros((240, 320)))
    >>> sample.replace(source="dark.png")
    Sample(240 x 320 grey, source='dark.png')
    """

    image: NDArray[np.uint8]
    mask: NDArray[np.bool_] = field(default=None)  # type: ignore[arg-type]
    geometry: Geometry | None = None
    quality: Mapping[str, float] = field(default_factory=dict)
    source: str | None = None
    rejection: Rejection | None = None
    unwrapped: bool = False

    def __init__(
        self,
        image: Any,
        mask: Any = None,
        geometry: Geometry | None = None,
        quality: Mapping[str, float] | None = None,
        source: str | None = None,
        rejection: Rejection | None = None,
        unwrapped: bool = False,
    ) -> None:
        image = as_pixels(image)
        mask = np.ones(image.shape[:2], bool) if mask is None else np.asarray(mask, dtype=bool)
        if mask.shape != image.shape[:2]:
            raise InputError(f"The mask has the shape {mask.shape}, but the image has {image.shape[:2]}.")
        vars(self).update(
            image=image,
            mask=frozen(mask),
            geometry=geometry,
            quality=MappingProxyType(dict(quality or {})),
            source=source,
            rejection=rejection,
            unwrapped=unwrapped,
        )

    @cached_property
    def gray(self) -> NDArray[np.uint8]:
        """The image in grey, of shape (height, width)."""
        return self.image if self.image.ndim == 2 else frozen(cv2.cvtColor(self.image, cv2.COLOR_RGB2GRAY))

    def replace(self, **changes: Any) -> "Sample":
        """Give a copy with some fields changed."""
        return dataclasses.replace(self, **changes)

    def __reduce__(self) -> tuple[Any, ...]:
        notes = (self.geometry, dict(self.quality), self.source, self.rejection, self.unwrapped)
        return type(self), (self.image, self.mask, *notes)

    def __float__(self) -> float:
        # Any estimator that wants numbers ends up here, whoever wrote it.
        raise MissingStageError(
            "This stage needs features, but it was given images. "
            "Put an extractor before it, such as LBP() or IrisCode()."
        )

    def __repr__(self) -> str:
        height, width = self.mask.shape
        kind = ("grey" if self.image.ndim == 2 else "RGB") + (" strip" if self.unwrapped else "")
        parts = [f"{height} x {width} {kind}"]
        if self.source is not None:
            parts.append(f"source={self.source!r}")
        if self.rejection is not None:
            parts.append(f"rejected by {self.rejection}")
        elif self.geometry is not None:
            parts.append(f"iris radius {self.geometry.iris.radius:.0f}")
        return f"Sample({', '.join(parts)})"

    def overlay(self, max_side: int | None = None) -> NDArray[np.uint8]:
        """Draw the boundaries and the masked-out iris on an RGB copy of the image."""
        geometry = None if self.unwrapped else self.geometry
        return draw_overlay(self.image, self.mask, geometry, max_side)

    def _repr_png_(self) -> bytes:
        return bytes(cv2.imencode(".png", self.overlay(max_side=640)[..., ::-1])[1])
