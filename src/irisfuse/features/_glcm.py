"""Stages that describe texture by grey-level co-occurrence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample
from irisfuse.exceptions import InputError, UnusableImageError

from ._cooccurrence import glcm, glcm_statistic, sliding_glcm
from ._maps import FeatureMap, MapEncoder
from ._pooling import Grid
from ._region import Region


class GLCM(Extractor):
    """Statistics of the grey-level co-occurrence matrices at four angles, in each cell of a grid.

    Only pairs of usable pixels count. The levels are fixed, so equalise dim images first.
    After *Textural Features for Image Classification*.

    Parameters
    ----------
    statistics : sequence of str
        Any of those of :func:`glcm_statistic`.
    levels, distance, grid
        As for :func:`glcm`.

    Examples
    --------
    >>> GLCM(["contrast", "entropy"], grid=(1, 1)).transform([np.zeros((64, 512))]).shape
    (1, 8)
    """

    def __init__(
        self,
        statistics: Sequence[str] = ("contrast", "correlation", "energy", "homogeneity"),
        *,
        levels: int = 16,
        distance: int = 3,
        grid: Grid = (8, 16),
    ) -> None:
        self.statistics = statistics
        self.levels = levels
        self.distance = distance
        self.grid = grid

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's features, as (rows, columns, angles, statistics)."""
        image, mask, wrap = Region.of(sample)
        matrices = glcm(image, mask, levels=self.levels, distance=self.distance, grid=self.grid, wrap=wrap)
        values = [glcm_statistic(matrices, name) for name in _listed(self.statistics)]
        return np.stack(values, axis=-1, dtype=np.float32)


class GLCMMap(MapEncoder):
    """Co-occurrence statistics in a sliding window, averaged over four angles, as a :class:`FeatureMap`.

    Parameters
    ----------
    statistics : sequence of str
        One channel for each; see :func:`glcm_statistic`.
    window, levels, distance
        As for :func:`sliding_glcm`.
    shape : (int, int)
        The map's rows and columns. An image is first resized to them.

    Examples
    --------
    >>> GLCMMap().transform([np.zeros((64, 512))])
    [FeatureMap(1 x 32 x 256, 100% usable)]
    """

    def __init__(
        self,
        statistics: Sequence[str] = ("contrast",),
        *,
        window: int = 7,
        levels: int = 8,
        distance: int = 1,
        shape: tuple[int, int] = (32, 256),
    ) -> None:
        self.statistics = statistics
        self.window = window
        self.levels = levels
        self.distance = distance
        self.shape = shape

    def _map(self, region: Region) -> FeatureMap:
        image, mask, wrap = region
        options = {"window": self.window, "levels": self.levels, "distance": self.distance}
        maps = [sliding_glcm(image, mask, name, wrap=wrap, **options) for name in _listed(self.statistics)]
        values = np.mean(maps, axis=1).astype(np.float32)
        usable = mask & np.isfinite(values)
        if not usable.any():
            raise UnusableImageError("too few pixels are usable")
        return FeatureMap(np.where(usable, values, 0), usable, wrap)


def _listed(statistics: Sequence[str]) -> Sequence[str]:
    if not statistics:
        raise InputError('statistics must name one or more, such as ["contrast"].')
    return [statistics] if isinstance(statistics, str) else statistics
