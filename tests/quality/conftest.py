import cv2
import numpy as np
import pytest

from irisfuse import Sample
from irisfuse.core import Boundary, Geometry


@pytest.fixture(scope="session")
def disc():
    """Draw a pupil of level 20 in an iris of 100 on 200, with its exact boundaries."""

    def draw(pupil=20, iris=60, centre=(160, 120), offset=0, harmonics=()):
        geometry = Geometry(
            Boundary(centre[0] + offset, centre[1], pupil, harmonics), Boundary(*centre, iris)
        )
        image = np.full((241, 321), 200, np.uint8)
        image[geometry.iris.fill(image.shape)] = 100
        image[geometry.pupil.fill(image.shape)] = 20
        return Sample(image, geometry.annulus(image.shape), geometry)

    return draw


@pytest.fixture(scope="session")
def blur():
    return lambda sample, sigma: sample.replace(image=cv2.GaussianBlur(sample.image, (0, 0), sigma))
