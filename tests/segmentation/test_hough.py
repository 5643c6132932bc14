import numpy as np
import pytest

from irisfuse.core import Boundary
from irisfuse.segmentation import HoughSegmenter


def gap(one, other):
    return max(np.hypot(one.x - other.x, one.y - other.y), abs(one.radius - other.radius))


@pytest.mark.parametrize(
    ("x", "y", "inner", "outer"), [(150, 120, 30, 90), (200, 100, 20, 55), (120, 130, 55, 100)]
)
def test_drawn_circles_are_found_within_two_pixels(x, y, inner, outer):
    pupil, iris = Boundary(x + 2, y, inner), Boundary(x, y, outer)
    image = np.select([pupil.fill((240, 320)), iris.fill((240, 320))], [25, 110], 200)
    found = HoughSegmenter().transform([image + np.random.default_rng(0).integers(0, 9, image.shape)])[0]
    assert max(gap(found.geometry.pupil, pupil), gap(found.geometry.iris, iris)) <= 2


def test_synthetic_eyes_are_found(eyes):
    for found, true in zip(HoughSegmenter().transform(eyes.images[::5]), eyes.samples[::5], strict=True):
        assert gap(found.geometry.iris, true.geometry.iris) < 0.08 * true.geometry.iris.radius
        assert (found.mask & true.mask).sum() > 0.8 * (found.mask | true.mask).sum()


def test_images_with_no_eye_are_rejected():
    random = np.random.default_rng(0)
    halves = np.repeat([[20, 200]], 160, axis=1).repeat(240, axis=0)
    spot = np.where(Boundary(160, 120, 30).fill((240, 320)), 20, 200)
    images = [np.zeros((240, 320)), random.random((240, 320)), random.random((32, 40)), halves, spot]
    assert all(sample.rejection for sample in HoughSegmenter().transform(images))
