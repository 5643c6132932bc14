import cv2
import numpy as np
import pytest

from irisfuse import Boundary, Geometry
from irisfuse.core import full_turn
from irisfuse.exceptions import InputError
from irisfuse.segmentation import ClassicalSegmenter, fit_circle, search_circle

TRUTH = Geometry(Boundary(172, 118, 28), Boundary(170, 120, 80))


def drawn_eye():
    """Two discs under a lid that ends at row 70, with one lash, one crypt and one highlight."""
    image = np.full((240, 320), 200, np.uint8)
    image[TRUTH.iris.fill(image.shape)] = 110
    image[TRUTH.pupil.fill(image.shape)] = 15
    rows, columns = np.indices(image.shape)
    image[rows < 70 + (columns - 170) ** 2 / 800] = 170
    cv2.line(image, (125, 60), (125, 105), 20, 2)
    cv2.circle(image, (150, 170), 3, 30, cv2.FILLED)
    cv2.circle(image, (220, 140), 4, 255, cv2.FILLED)
    return image


def distance(found, true):
    return max(abs(found.x - true.x), abs(found.y - true.y), abs(found.radius - true.radius))


@pytest.mark.parametrize("scale", [0.5, 1, 5])
def test_finds_drawn_circles_at_any_size(scale):
    image = cv2.resize(drawn_eye(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found = ClassicalSegmenter().transform([image])[0].geometry
    true = TRUTH.moved(scale, (scale - 1) / 2, (scale - 1) / 2)
    assert distance(found.pupil, true.pupil) < max(1.5 * scale, 1.5)
    assert distance(found.iris, true.iris) < max(1.5 * scale, 1.5)


def test_masks_the_lid_the_lash_and_the_glare_but_not_the_crypt():
    mask = ClassicalSegmenter().transform([drawn_eye()])[0].mask
    assert not any(mask[row, column] for row, column in [(60, 170), (100, 125), (140, 220), (118, 172)])
    assert all(mask[row, column] for row, column in [(170, 150), (100, 135), (190, 170)])


def test_agrees_with_the_truth_of_synthetic_eyes(eyes):
    found = ClassicalSegmenter().transform(eyes.images)
    overlaps = [
        (a.mask & b.mask).sum() / (a.mask | b.mask).sum() for a, b in zip(found, eyes.samples, strict=True)
    ]
    assert np.mean(overlaps) > 0.8


def test_rejects_what_shows_no_eye():
    noise = np.random.default_rng(0).integers(0, 256, (240, 320))
    lone_disc = np.where(TRUTH.iris.fill((240, 320)), 20, 200)
    images = [np.zeros((240, 320)), np.ones((240, 320)), noise, lone_disc, noise[:1], noise[:9, :9]]
    assert all(sample.rejection for sample in ClassicalSegmenter().transform(images))


def test_a_circle_is_fitted_despite_a_lid():
    points = TRUTH.iris.points(full_turn(200))
    points[:, 1] = np.maximum(points[:, 1], 80)
    circle, share = fit_circle(points)
    assert distance(circle, TRUTH.iris) < 0.5
    assert share == pytest.approx(2 / 3, abs=0.05)
    assert fit_circle(np.c_[np.arange(9.0), np.arange(9.0)]) is None


def test_a_concentric_search_keeps_its_centre():
    smooth = cv2.GaussianBlur(drawn_eye(), (0, 0), 2)
    circle, contrast = search_circle(smooth, (170, 120), (45, 110))
    assert (circle.x, circle.y) == (170, 120)
    assert circle.radius == pytest.approx(80, abs=2)
    assert contrast > 30


@pytest.mark.parametrize("setting", [{"dilation": 0.5}, {"min_visible": 15}, {"min_visible": np.nan}])
def test_bad_parameters_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        ClassicalSegmenter(**setting).transform([drawn_eye()])
