import numpy as np
import pytest

from irisfuse import Boundary, Geometry, Sample
from irisfuse.exceptions import InputError, MissingStageError
from irisfuse.normalization import RubberSheet


def target(scale=1, turn=0.0):
    """An iris whose brightness is a known function of depth and angle."""
    y, x = (np.indices((200 * scale, 200 * scale)) - 100 * scale) / scale
    depth, angle = (np.hypot(x, y) - 30) / 50, np.arctan2(y, x)
    image = np.clip(0.3 + 0.3 * depth + 0.2 * np.sin(5 * (angle - turn)), 0, 1)
    return Sample(image, geometry=Geometry(Boundary(100, 100, 30), Boundary(100, 100, 80)).moved(scale))


@pytest.mark.parametrize("scale", [1, 7])
def test_rows_are_depth_and_columns_are_angle_at_any_size(scale):
    strip = RubberSheet((20, 120)).apply(target(scale)).image / 255
    depth, angle = (np.arange(20)[:, None] + 0.5) / 20, np.arange(120) * np.pi / 60
    np.testing.assert_allclose(strip, 0.3 + 0.3 * depth + 0.2 * np.sin(5 * angle), atol=0.012)


def test_a_rotation_becomes_a_shift():
    upright, turned = RubberSheet().transform([target(), target(turn=2 * np.pi * 9 / 512)])
    np.testing.assert_allclose(np.roll(upright.image, 9, axis=1), turned.image, atol=1)


def test_iris_beyond_the_frame_is_masked():
    whole = target()
    strip = RubberSheet().apply(Sample(whole.image[:101], geometry=whole.geometry))
    assert strip.mask[:, 260:508].all() and not strip.mask[:, 6:250].any()


def test_it_asks_for_a_segmenter():
    with pytest.raises(MissingStageError, match="IrisSegmenter"):
        RubberSheet().transform([np.zeros((9, 9))])


@pytest.mark.parametrize("shape", [64, (0, 512), (64.5, 512)])
def test_a_bad_shape_is_named(eyes, shape):
    with pytest.raises(InputError, match="shape must be"):
        RubberSheet(shape).transform(eyes.samples[:1])
