"""How an iris was lit."""

from irisfuse.core import ImageStage, Sample


class BrightnessMeter(ImageStage):
    """Note the usable pixels' mean grey level as ``quality["brightness"]``, before equalisation hides it.

    :class:`~irisfuse.matching.CredibleMatcher` estimates the lighting from it.

    Examples
    --------
    >>> import numpy as np
    >>> BrightnessMeter().transform([np.array([[10, 30]])])[0].quality["brightness"]
    20.0
    """

    def apply(self, sample: Sample) -> Sample:
        """Measure one sample."""
        brightness = sample.gray[sample.mask].sum() / max(sample.mask.sum(), 1)
        return sample.replace(quality={**sample.quality, "brightness": float(brightness)})
