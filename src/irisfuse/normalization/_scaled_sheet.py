"""Unwrapping at the iris's own scale."""

from irisfuse.core import ImageStage, Sample, check_count
from irisfuse.exceptions import MissingStageError

from ._rubber_sheet import RubberSheet


class ScaledSheet(ImageStage):
    """Unwrap the iris into a strip with one row for each pixel of its width, so that none is stretched.

    Strips then differ in height. This is the scale-based normalisation of *A Dimensionality Reduced
    Iris Recognition System with Aid of AI Techniques*.

    Parameters
    ----------
    n_columns : int
        Clockwise from three o'clock.

    Examples
    --------
    >>> import numpy as np
    >>> from irisfuse.core import Boundary, Geometry
    >>> eye = Sample(np.zeros((240, 320)), geometry=Geometry(Boundary(160, 120, 30), Boundary(160, 120, 100)))
    >>> ScaledSheet().transform([eye])[0].image.shape
    (70, 360)
    """

    def __init__(self, n_columns: int = 360) -> None:
        self.n_columns = n_columns

    def apply(self, sample: Sample) -> Sample:
        """Unwrap one segmented sample."""
        columns = check_count("n_columns", self.n_columns, most=2**14)
        if sample.geometry is None or sample.unwrapped:
            raise MissingStageError("ScaledSheet takes segmented eyes. Put IrisSegmenter() just before it.")
        rows = max(round(sample.geometry.iris.radius - sample.geometry.pupil.radius), 1)
        return RubberSheet((rows, columns)).apply(sample)
