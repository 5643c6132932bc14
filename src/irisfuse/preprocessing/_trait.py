"""Picking one trait from a multi-biometric input."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from irisfuse.core import Rejection, Sample, Stage, read_image
from irisfuse.exceptions import InputTypeError


class Trait(Stage):
    """Pick one image from each input, which is a dict of traits or a DataFrame's row.

    It begins a trait's own pipeline. Join several in a ``Fusion`` or a ``ScoreFusion``.
    An input is rejected if the key is absent, or its value is ``None``, NaN or ``""``.

    Parameters
    ----------
    name : str
        The key, such as ``"face"`` or ``"left"``.

    Examples
    --------
    >>> person = {"face": np.zeros((112, 92)), "iris": None}
    >>> Trait("face").transform([person])
    [Sample(112 x 92 grey)]
    >>> print(Trait("iris").transform([person])[0].rejection)
    Trait: 'iris' is missing
    """

    def __init__(self, name: str = "iris") -> None:
        self.name = name

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Pass the names on, as images have none."""
        return input_features

    def _stream(self, rows: Iterable[Any]) -> Iterator[Sample]:
        return map(self._pick, rows)

    def _pick(self, row: Any) -> Sample:
        if not isinstance(row, Mapping):
            raise InputTypeError(
                f"Trait({self.name!r}) takes a dict of images, but was given one image. Put it first in its "
                f"pipeline, and pass a list such as [{{{self.name!r}: image, ...}}], or a DataFrame."
            )
        image = row.get(self.name)
        is_nan = isinstance(image, float) and np.isnan(image)
        if image is None or is_nan or (isinstance(image, str) and not image):
            return Sample([[0]], [[False]], rejection=Rejection("Trait", f"{self.name!r} is missing"))
        return read_image(image)
