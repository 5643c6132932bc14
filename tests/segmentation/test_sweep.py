import numpy as np
import pytest

from irisfuse.core import Boundary, full_turn
from irisfuse.exceptions import InputError, MissingStageError
from irisfuse.normalization import ScaledSheet
from irisfuse.segmentation import SweepSegmenter

SHAPE = (240, 320)


def draw(pupil, iris):
    image = np.select([pupil.fill(SHAPE), iris.fill(SHAPE)], [15, 140], 215)
    image[Boundary(pupil.x + 6, pupil.y, 5).fill(SHAPE)] = 255
    return np.clip(image + np.random.default_rng(0).normal(0, 2, SHAPE), 0, 255).astype(np.uint8)


def gap(found, true):
    return np.hypot(*(found.points(full_turn(32)) - true.points(full_turn(32))).T).max()


@pytest.mark.parametrize(("x", "y", "inner", "outer"), [(160, 120, 30, 90), (130, 112, 44, 101)])
def test_drawn_circles_are_found_through_glare(x, y, inner, outer):
    pupil, iris = Boundary(x, y, inner), Boundary(x, y, outer)
    [eye] = SweepSegmenter().transform([draw(pupil, iris)])
    assert gap(eye.geometry.pupil, pupil) < 1
    assert gap(eye.geometry.iris, iris) < 0.05 * outer
    assert ScaledSheet().apply(eye).image.shape == pytest.approx((outer - inner, 360), abs=4)


def test_a_larger_region_that_is_not_round_is_passed_over():
    pupil = Boundary(160, 130, 25)
    image = draw(pupil, Boundary(160, 130, 80))
    image[5:30, 60:260] = 15
    assert gap(SweepSegmenter().transform([image])[0].geometry.pupil, pupil) < 1
    [literal] = SweepSegmenter(min_roundness=0).transform([image])
    assert literal.rejection or gap(literal.geometry.pupil, pupil) > 20


def test_a_lash_that_joins_the_pupil_to_the_lid_is_cut():
    pupil = Boundary(160, 130, 25)
    image = draw(pupil, Boundary(160, 130, 80))
    image[40:48, 60:260] = image[40:130, 158:162] = 15
    assert gap(SweepSegmenter().transform([image])[0].geometry.pupil, pupil) < 2


def test_contours_follow_an_oval_pupil_and_an_offset_iris():
    pupil, iris = Boundary(160, 120, 34, (2.5, 0)), Boundary(165, 120, 95)
    circles, contours = (
        SweepSegmenter(contours=on).transform([draw(pupil, iris)])[0] for on in (False, True)
    )
    assert gap(contours.geometry.pupil, pupil) < 1 < 2 < gap(circles.geometry.pupil, pupil)
    assert gap(contours.geometry.iris, iris) < 2 < 4 < gap(circles.geometry.iris, iris)


def test_images_without_an_eye_are_rejected():
    noise = np.random.default_rng(0).integers(0, 256, SHAPE)
    blanks = [np.zeros(SHAPE), np.ones(SHAPE), np.zeros((1, 1)), noise]
    assert all(sample.rejection for sample in SweepSegmenter().transform(blanks))


def test_mistakes_are_named(strips):
    with pytest.raises(InputError, match="strip"):
        SweepSegmenter().transform(strips[:1])
    with pytest.raises(InputError, match="thresholds"):
        SweepSegmenter(thresholds=[50]).transform([np.zeros(SHAPE)])
    with pytest.raises(MissingStageError, match="segmented"):
        ScaledSheet().transform([np.zeros(SHAPE)])
