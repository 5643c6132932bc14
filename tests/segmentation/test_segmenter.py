import cv2
import numpy as np
import pytest

from irisfuse import Sample
from irisfuse.datasets import make_eyes, make_non_eyes
from irisfuse.exceptions import WeightsError
from irisfuse.segmentation import IrisSegmenter, fine_tune


def segment(image, **options):
    return IrisSegmenter(**options).transform([image])[0]


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def error(found, true):
    """The worst error of a centre or a radius, in pixels."""
    pairs = (found.pupil, true.pupil), (found.iris, true.iris)
    return max(max(abs(a.x - b.x), abs(a.y - b.y), abs(a.radius - b.radius)) for a, b in pairs)


@pytest.mark.parametrize(
    "camera",
    [
        {},
        {"color": True},
        {"shape": (300, 400), "iris_radius": 35},
        {"shape": (400, 200), "iris_radius": 60},
        {"shape": (900, 1200), "iris_radius": 36},
    ],
    ids=str,
)
def test_boundaries_and_masks_agree_with_the_truth(camera):
    eyes = make_eyes(4, 1, random_state=1, **camera)
    for found, true in zip(IrisSegmenter().transform(eyes.images), eyes.samples, strict=True):
        assert error(found.geometry, true.geometry) < 0.05 * true.geometry.iris.radius
        assert overlap(found.mask, true.mask) > 0.85


def test_a_multi_megapixel_image_gives_the_same_boundaries(eyes):
    large = segment(cv2.resize(eyes.images[0], None, fx=10, fy=10, interpolation=cv2.INTER_CUBIC))
    assert error(large.geometry.moved(0.1, -0.45, -0.45), segment(eyes.images[0]).geometry) < 0.5


def test_drawn_circles_are_found_to_a_fraction_of_a_pixel():
    y, x = np.indices((240, 320))
    distance = np.hypot(x - 150.3, y - 118.6)
    image = 20 + 90 * np.clip(distance - 29.9, 0, 1) + 90 * np.clip(distance - 89.7, 0, 1)
    geometry = segment(image / 255).geometry
    for boundary, radius in (geometry.pupil, 30.4), (geometry.iris, 90.2):
        assert (boundary.x, boundary.y, boundary.radius) == pytest.approx((150.3, 118.6, radius), abs=0.7)


def test_images_without_an_open_eye_are_rejected():
    odd = [np.zeros((1, 1)), np.ones((3, 5000)), np.random.default_rng(0).random((240, 320))]
    samples = IrisSegmenter().transform([*make_non_eyes(30, random_state=5), *odd])
    assert {sample.rejection and sample.rejection.reason for sample in samples} == {"no open eye was found"}
    assert not any(sample.mask.any() for sample in samples)


@pytest.mark.parametrize("camera", [{}, {"shape": (500, 500), "iris_radius": 36}], ids=["close", "far"])
def test_two_eyes_are_refused(camera):
    assert "more than one eye" in segment(np.hstack(make_eyes(2, 1, **camera).images)).rejection.reason


def test_given_boundaries_or_a_given_mask_are_kept(eyes):
    true = eyes.samples[0]
    with_boundaries = segment(Sample(true.image, geometry=true.geometry))
    assert with_boundaries.geometry == true.geometry
    assert overlap(with_boundaries.mask, true.mask) > 0.9

    left_half = true.mask & (np.arange(320) < true.geometry.iris.x + 60)
    with_mask = segment(Sample(true.image, left_half))
    assert error(with_mask.geometry, true.geometry) < 3
    assert not (with_mask.mask & ~left_half).any()


def test_missing_or_damaged_weights_are_named(eyes, tmp_path):
    (tmp_path / "damaged.onnx").write_text("not a network")
    for name in "missing.onnx", "damaged.onnx":
        with pytest.raises(WeightsError, match=name):
            segment(eyes.images[0], weights=tmp_path / name)


def test_fine_tuning_learns_a_users_convention(eyes, tmp_path):
    pytest.importorskip("onnxscript")
    # This user leaves out a margin along the lids.
    openings = [cv2.erode(opening.view(np.uint8), np.ones((31, 1))) > 0 for opening in eyes.openings]
    masks = [sample.mask & opening for sample, opening in zip(eyes.samples, openings, strict=True)]
    tuned = fine_tune(eyes.images[:20], masks[:20], tmp_path / "mine.onnx", n_steps=30)

    def agreement(segmenter):
        found = segmenter.transform(eyes.images[20:])
        return np.mean([overlap(sample.mask, mask) for sample, mask in zip(found, masks[20:], strict=True)])

    assert agreement(tuned) > agreement(IrisSegmenter()) + 0.01
