import cv2
import numpy as np
import pytest
from scipy import ndimage

from irisfuse import Sample
from irisfuse.exceptions import InputError
from irisfuse.preprocessing import Denoise, Equalize, Grayscale, Resize, fill_masked

FILTERS = [*map(Denoise, ["gaussian", "median", "box", "bilateral"]), Equalize(), Equalize("histogram")]
every_stage = pytest.mark.parametrize("stage", [*FILTERS, Grayscale(), Resize((20, 90))], ids=repr)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


@every_stage
@pytest.mark.parametrize("shape", [(40, 70), (40, 70, 3)])
@pytest.mark.parametrize("unwrapped", [False, True])
def test_masked_pixels_never_reach_usable_ones(stage, shape, unwrapped):
    image, mask = noise(*shape), ndimage.gaussian_filter(noise(40, 70) - 127.5, 3) > 0
    repainted = image.copy()
    repainted[~mask] = 255
    first, second = stage.transform([Sample(each, mask, unwrapped=unwrapped) for each in (image, repainted)])
    assert first.mask.any()
    np.testing.assert_array_equal(first.image[first.mask], second.image[second.mask])


@pytest.mark.parametrize("stage", FILTERS, ids=repr)
def test_filters_leave_masked_pixels_alone(stage):
    image, mask = noise(40, 70, 3), noise(40, 70, seed=1) > 99
    result = stage.apply(Sample(image, mask))
    np.testing.assert_array_equal(result.image[~mask], image[~mask])
    assert (result.image != image).any()


@every_stage
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1, 3), (3, 2, 3)])
@pytest.mark.parametrize("usable", [False, True])
@pytest.mark.parametrize("unwrapped", [False, True])
def test_tiny_and_fully_masked_images_pass(stage, shape, usable, unwrapped):
    result = stage.apply(Sample(noise(*shape), np.full(shape[:2], usable), unwrapped=unwrapped))
    assert (result.mask == usable).all()


@pytest.mark.parametrize(
    ("stage", "oracle"),
    [
        (Denoise(sigma=2), lambda image, mode: ndimage.gaussian_filter(image, 2, truncate=3, mode=mode)),
        (Denoise("box", size=5), lambda image, mode: ndimage.uniform_filter(image, 5, mode=mode)),
        (Denoise("median"), lambda image, mode: ndimage.median_filter(image, 3, mode=mode)),
    ],
)
def test_denoise_matches_scipy_and_wraps_strips(stage, oracle):
    image = noise(30, 40)
    np.testing.assert_allclose(stage.apply(Sample(image)).image, oracle(image * 1.0, "mirror"), atol=1.5)
    strip = stage.apply(Sample(image, unwrapped=True)).image
    np.testing.assert_allclose(strip[6:-6], oracle(image * 1.0, "wrap")[6:-6], atol=1.5)


def test_bilateral_keeps_an_edge_and_smooths_its_sides():
    step = np.where(np.arange(40) < 20, 50, 200) + noise(30, 40) // 16
    result = Denoise("bilateral").apply(Sample(step)).image
    assert result[:, 19].max() < 70 < 195 < result[:, 20].min()
    assert result[:, :20].std() < step[:, :20].std() / 2


def test_clahe_matches_opencv_and_leaves_no_seam_on_a_strip():
    image = noise(64, 128) // 4 + np.arange(128, dtype=np.uint8)
    stage = Equalize(clip_limit=3, grid=(2, 4))
    np.testing.assert_array_equal(stage.apply(Sample(image)).image, cv2.createCLAHE(3, (4, 2)).apply(image))
    straight, turned = (stage.apply(Sample(np.roll(image, by, 1), unwrapped=True)).image for by in (0, 32))
    np.testing.assert_array_equal(np.roll(straight, 32, 1), turned)


def test_histogram_equalisation_flattens_the_usable_pixels():
    mask = noise(80, 80, seed=1) > 127
    result = Equalize("histogram").apply(Sample(noise(80, 80) // 4 + 90, mask)).image[mask]
    np.testing.assert_allclose(np.percentile(result, [0, 25, 50, 75, 100]), np.linspace(0, 255, 5), atol=6)


def test_fill_keeps_usable_pixels_and_stays_within_their_range():
    image, mask = noise(33, 47) // 4 + 100, np.arange(47) < np.arange(33)[:, None]
    filled = fill_masked(np.where(mask, image, 0), mask)
    np.testing.assert_array_equal(filled[mask], image[mask])
    assert 100 <= filled.min() <= filled.max() <= 163


def test_grayscale_picks_a_channel():
    image = noise(5, 6, 3)
    np.testing.assert_array_equal(Grayscale("blue").apply(Sample(image)).image, image[..., 2])
    np.testing.assert_allclose(Grayscale().apply(Sample(image)).image, image @ [0.299, 0.587, 0.114], atol=1)


def test_resize_carries_the_boundaries_while_it_keeps_the_proportions(eyes):
    sample = eyes.samples[0]
    rows, columns = sample.mask.shape
    half = Resize((rows // 2, columns // 2)).apply(sample)
    assert half.geometry.iris.radius == pytest.approx(sample.geometry.iris.radius / 2)
    assert half.geometry.annulus(half.mask.shape)[half.mask].mean() > 0.98
    assert Resize((rows, columns // 2)).apply(sample).geometry is None


@pytest.mark.parametrize(
    ("stage", "name"),
    [
        (Denoise("wiener"), "method"),
        (Denoise(size=4), "odd"),
        (Denoise(sigma=0), "sigma"),
        (Equalize(grid=8), "grid"),
        (Equalize(clip_limit=np.nan), "clip_limit"),
        (Grayscale("cyan"), "channel"),
        (Resize((0, 5)), "shape"),
    ],
)
def test_bad_parameters_are_named(stage, name):
    with pytest.raises(InputError, match=name):
        stage.transform([noise(9, 9)])
