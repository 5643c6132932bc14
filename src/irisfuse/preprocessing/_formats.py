"""Changes of colour and size."""

import numpy as np

from irisfuse.core import ImageStage, Sample, check_choice, check_shape

from ._masking import fill_masked, resize_image

_CHANNELS = ("red", "green", "blue")


class Grayscale(ImageStage):
    """Turn colour images grey. Grey ones pass unchanged.

    Parameters
    ----------
    channel : {"luma", "red", "green", "blue"}
        Red is the nearest to infrared, and shows the most texture in a dark iris.

    Examples
    --------
    >>> Grayscale().transform([np.zeros((8, 8, 3))])[0].image.shape
    (8, 8)
    """

    def __init__(self, channel: str = "luma") -> None:
        self.channel = channel

    def apply(self, sample: Sample) -> Sample:
        """Convert one sample."""
        channel = check_choice("channel", self.channel, ("luma", *_CHANNELS))
        if channel == "luma" or sample.image.ndim == 2:
            return sample.replace(image=sample.gray)
        return sample.replace(image=sample.image[..., _CHANNELS.index(channel)])


class Resize(ImageStage):
    """Resize images and their masks. Masked-out pixels are first filled from the usable ones.

    Boundaries are scaled with the image. They are dropped if its proportions change, so unwrap first.

    Parameters
    ----------
    shape : (int, int)
        Rows and columns.

    Examples
    --------
    >>> Resize((128, 128)).transform([np.zeros((240, 320))])[0].image.shape
    (128, 128)
    """

    def __init__(self, shape: tuple[int, int] = (128, 128)) -> None:
        self.shape = shape

    def apply(self, sample: Sample) -> Sample:
        """Resize one sample."""
        rows, columns = shape = check_shape("shape", self.shape, most=2**13)
        geometry = sample.geometry
        if geometry is not None and not sample.unwrapped:
            scale = columns / sample.mask.shape[1]
            shift = (scale - 1) / 2  # Pixel centres, not corners, have whole coordinates.
            in_proportion = abs(scale * sample.mask.shape[0] - rows) <= 1
            geometry = geometry.moved(scale, shift, shift) if in_proportion else None
        return sample.replace(
            image=resize_image(fill_masked(sample.image, sample.mask), shape),
            mask=resize_image(sample.mask.astype(np.float32), shape) > 0.5,
            geometry=geometry,
        )
