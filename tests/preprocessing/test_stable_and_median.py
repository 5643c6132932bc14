import numpy as np
import pytest
from scipy import ndimage

from irisfuse import Sample
from irisfuse.exceptions import InputError
from irisfuse.preprocessing import (
    AdaptiveMedian,
    Crop,
    Denoise,
    Equalize,
    LaplacianOfGaussian,
    Resize,
    StableFeatures,
)


def median_by_hand(image, max_size, deviations):
    padded, cleaned = np.pad(image, max_size // 2, "reflect").astype(float), image.copy()
    for (y, x), level in np.ndenumerate(image):
        for reach in range(1, max_size // 2 + 1):
            top, left = y + max_size // 2 - reach, x + max_size // 2 - reach
            window = padded[top : top + 2 * reach + 1, left : left + 2 * reach + 1]
            if window.min() < np.median(window) < window.max():
                break
        if abs(level - window.mean()) > deviations * window.std():
            cleaned[y, x] = np.median(window)
    return cleaned


@pytest.mark.parametrize("levels", [[0, 90, 90, 90, 130, 255], range(256)])
def test_the_adaptive_median_equals_a_loop_over_pixels(levels):
    image = np.random.default_rng(0).choice(levels, (14, 17)).astype(np.uint8)
    cleaned = AdaptiveMedian(7, 1.47).transform([image])[0].image
    assert np.array_equal(cleaned, median_by_hand(image, 7, 1.47))
    assert 0 < (cleaned != image).mean() < 0.3


def test_the_adaptive_median_removes_impulses_and_keeps_a_ramp():
    ramp = np.tile(np.arange(60, 180, 4, dtype=np.uint8), (20, 1))
    noisy = ramp.copy()
    noisy[5, 8], noisy[12, 20] = 255, 0
    assert np.array_equal(AdaptiveMedian().transform([noisy])[0].image[:, 1:-1], ramp[:, 1:-1])


def test_the_laplacian_of_gaussian_equals_scipy(strips):
    image = strips[0].image[:20, :60]
    smooth = ndimage.gaussian_filter(image.astype(float), 1, radius=2, mode="mirror")
    expected = ndimage.laplace(smooth, mode="mirror").clip(0, 255)
    assert np.abs(LaplacianOfGaussian().transform([image])[0].image - expected).max() < 0.51


def test_stable_features_are_those_that_every_filter_darkens():
    image = np.random.default_rng(0).integers(1, 256, (16, 24), np.uint8)
    kept = StableFeatures([Denoise("median"), Denoise("box", size=5)]).transform([image])[0].image
    box = np.rint(ndimage.uniform_filter(image.astype(float), 5, mode="mirror"))
    assert np.array_equal(
        kept, image * ((image > ndimage.median_filter(image, 3, mode="mirror")) & (image > box))
    )


def test_the_six_filters_keep_a_share_of_dark_and_of_equalised_images(strips):
    [region] = Crop().transform(strips[:1])
    dark = region.replace(image=region.image // 3)
    for sample in (region, dark, *Equalize("histogram").transform(strips[:1])):
        assert 0.05 < (StableFeatures().apply(sample).image[sample.mask] > 0).mean() < 0.5
    assert (StableFeatures(strict=True).apply(dark).image[dark.mask] > 0).mean() < 0.02


@pytest.mark.parametrize("stage", [AdaptiveMedian(), LaplacianOfGaussian(), StableFeatures()])
def test_masked_pixels_neither_count_nor_change(stage):
    images = np.random.default_rng(0).integers(0, 256, (2, 24, 40), np.uint8)
    mask = np.arange(40) < np.arange(10, 34)[:, None]
    images[1][mask] = images[0][mask]
    one, other = stage.transform([Sample(image, mask) for image in images])
    assert np.array_equal(one.image[mask], other.image[mask])
    assert np.array_equal(one.image[~mask], images[0][~mask])


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        (AdaptiveMedian(4), "odd"),
        (AdaptiveMedian(deviations=0), "deviations"),
        (StableFeatures(["gaussian"]), "image stages"),
        (StableFeatures([Resize((4, 4))]), "size"),
    ],
)
def test_bad_settings_are_named(stage, message):
    with pytest.raises(InputError, match=message):
        stage.transform([np.zeros((8, 8))])
