"""Crop, Augment and SECAN."""

import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio as psnr

from irisfuse import Sample, make_pipeline
from irisfuse.exceptions import InputError
from irisfuse.features import LBP
from irisfuse.matching import CosineMatcher
from irisfuse.preprocessing import SECAN, Augment, Crop, Denoise, add_noise

PLAIN = {"brightness": 0, "contrast": 0, "blur": 0, "rotations": ()}


def test_a_cropped_strip_wraps_only_if_it_keeps_every_column(strips):
    part, ring = Crop(top=2, left=3).apply(strips[0]), Crop((8, 512)).apply(strips[0])
    np.testing.assert_array_equal(part.image, strips[0].image[2:34, 3:259])
    np.testing.assert_array_equal(part.mask, strips[0].mask[2:34, 3:259])
    assert (part.unwrapped, part.geometry, ring.unwrapped) == (False, None, True)


def test_crop_moves_boundaries_and_refuses_what_it_cannot_cut(eyes):
    eye = eyes.samples[0]
    assert Crop((150, 200), top=5, left=9).apply(eye).geometry == eye.geometry.moved(1, -9, -5)
    assert "region of interest" in Crop((2, 2)).transform([eye])[0].rejection.reason
    with pytest.raises(InputError, match="does not fit"):
        Crop((32, 999)).apply(eye)


def test_augmentation_acts_only_while_fitting(eyes, strips):
    model = make_pipeline(Augment(2), LBP(), CosineMatcher()).fit(strips, eyes.identities)
    assert len(model[-1].templates_) == 3 * len(strips)
    np.testing.assert_array_equal(model[:-1].transform(strips), LBP().transform(strips))


def test_a_strip_turns_by_a_shift_of_its_columns(strips):
    copies = Augment(12, **PLAIN | {"rotations": [45]}).fit_resample(strips[:1])[0][1:]
    for plane in ("image", "mask"):
        expected = {np.roll(getattr(strips[0], plane), shift, 1).tobytes() for shift in (-64, 64)}
        assert {getattr(copy, plane).tobytes() for copy in copies} == expected


def test_a_plain_image_turns_about_its_centre_and_flips():
    image = np.arange(81).reshape(9, 9)
    for options, expected in [
        ({"rotations": [90]}, [np.rot90(image), np.rot90(image, 3)]),
        ({"flip": True}, [image, image[::-1], image[:, ::-1], image[::-1, ::-1]]),
    ]:
        copies = Augment(30, **PLAIN | options).fit_resample([image])[0][1:]
        assert {tuple(copy.image.flat) for copy in copies} == {tuple(each.flat) for each in expected}


def test_light_changes_within_its_limits_and_by_the_seed():
    image = np.tile([80, 120], (8, 4))
    copies, again = (Augment(40, blur=0, rotations=()).fit_resample([image])[0] for _ in range(2))
    means = np.array([copy.image.mean() for copy in copies])
    contrasts = np.array([copy.image.std() for copy in copies]) / means / 0.2
    assert 74 < means.min() < 85 < 115 < means.max() < 126
    assert 0.72 < contrasts.min() < 0.85 < 1.15 < contrasts.max() < 1.28
    np.testing.assert_array_equal(copies[-1].image, again[-1].image)


@pytest.fixture(scope="module")
def denoiser(eyes):
    pytest.importorskip("torch")
    return SECAN(width=12, depth=3, n_steps=250, learning_rate=0.01).fit(eyes.images[:10])


def test_secan_removes_the_impulses_that_its_teacher_keeps(denoiser, eyes):
    clean = eyes.samples[-1].gray
    noisy = [add_noise(clean, random_state=0)]
    ours, teacher = (
        psnr(clean, stage.transform(noisy)[0].image) for stage in (denoiser, Denoise("bilateral"))
    )
    assert ours > teacher + 3


def test_secan_respects_the_mask_and_takes_colour_of_any_size(denoiser, strips):
    strip = strips[0]
    repainted = strip.replace(image=np.where(strip.mask, strip.image, 200))
    plain, painted, tiny = denoiser.transform([strip, repainted, np.arange(30).reshape(2, 5, 3)])
    np.testing.assert_array_equal(plain.image[strip.mask], painted.image[strip.mask])
    assert (painted.image[~strip.mask] == 200).all()
    assert tiny.image.shape == (2, 5, 3)


def test_secan_is_seeded_and_trains_on_small_images():
    pytest.importorskip("torch")
    images = [Sample(np.random.default_rng(0).random((9, 20)))]
    one, same, other = (SECAN(depth=2, random_state=seed).fit(images).history_ for seed in (1, 1, 2))
    assert one == same != other
