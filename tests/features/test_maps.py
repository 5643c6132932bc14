"""Gabor, CS-LBP, Haar and GLCM, as vectors and as maps."""

import numpy as np
import pytest
import pywt
from scipy import ndimage
from skimage.feature import graycomatrix, graycoprops
from skimage.filters import gabor_kernel

from irisfuse import Fusion, Sample, make_pipeline, matching
from irisfuse.exceptions import InputError, UnusableImageError
from irisfuse.features import (
    CSLBP,
    GLCM,
    CSLBPMap,
    Gabor,
    GaborMap,
    GLCMMap,
    Haar,
    HaarMap,
    IntensityMap,
    gabor_bank,
    glcm,
    glcm_statistic,
    sliding_glcm,
)
from irisfuse.selection import PCASelector

MAPS = [IntensityMap(), GaborMap(), CSLBPMap(), HaarMap(), HaarMap("db2", tiled=True), GLCMMap()]
STATISTICS = "contrast dissimilarity homogeneity mean variance std correlation ASM energy entropy".split()  # noqa: SIM905
ANGLES = np.arange(4) * np.pi / 4
every_stage = pytest.mark.parametrize(
    "stage", [Gabor(), CSLBP(), Haar(), Haar("coif1"), GLCM(), *MAPS], ids=repr
)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@every_stage
def test_repainting_masked_pixels_changes_nothing(stage, eyes, strips):
    for sample in (eyes.samples[0], strips[0]):
        repainted = np.where(sample.mask, sample.gray, noise(*sample.mask.shape))
        np.testing.assert_array_equal(*stage.transform([sample, sample.replace(image=repainted)]))


@every_stage
def test_any_size_gives_one_finite_length(stage):
    images = [noise(4, 7), noise(112, 92), noise(50, 61, 3), np.zeros((20, 20))]
    features = np.array(stage.transform([*images, Sample(noise(5, 9), unwrapped=True)]))
    assert features.shape == (5, len(stage.get_feature_names_out()))
    assert np.isfinite(features).all()


@every_stage
def test_an_image_with_no_usable_pixel_is_rejected(stage):
    with pytest.raises(UnusableImageError, match="no pixel is usable"):
        stage.transform([Sample(noise(9, 9), np.zeros((9, 9)))])


@pytest.mark.parametrize("stage", [GaborMap(), CSLBPMap(), GLCMMap(["contrast", "entropy"])], ids=repr)
def test_turning_the_eye_rolls_the_map(stage):
    straight, turned = stage.transform(
        [Sample(np.roll(noise(32, 256), n, 1), unwrapped=True) for n in (0, 5)]
    )
    assert turned.cyclic
    np.testing.assert_allclose(np.roll(straight.values, 5, axis=2), turned.values, atol=1e-5)


def test_gabor_bank_matches_scikit_image():
    image = noise(40, 50) / 255
    responses = gabor_bank(image, [5, 7], 4, sigma=1, zero_mean=False)
    for ours, wavelength in zip(responses, [5, 7], strict=True):
        for response, angle in zip(ours, ANGLES, strict=True):
            theirs = gabor_kernel(1 / wavelength, angle, sigma_x=wavelength, sigma_y=wavelength, n_stds=5)
            np.testing.assert_allclose(response, ndimage.convolve(image, theirs, mode="mirror"), atol=1e-3)


def test_a_grating_excites_its_own_filter_most_and_brightness_none():
    y, x = np.indices((48, 48))
    grating = np.cos(2 * np.pi / 8 * (y - x) / 2**0.5)
    features = Gabor(grid=(1, 1)).extract(Sample(grating / 2 + 0.5))[0, 0, ..., 0]
    assert np.unravel_index(features.argmax(), features.shape) == (1, 3)
    assert np.abs(gabor_bank(np.ones((9, 9)), sigma=0.3)).max() < 1e-5


def test_cslbp_follows_its_formula_and_ignores_a_brightness_offset():
    image, stage = noise(20, 30) // 2, CSLBPMap(radius=2, shape=(20, 30))
    centres = np.indices(image.shape)
    circle = [2 * np.array([-np.sin(angle), np.cos(angle)])[:, None, None] for angle in ANGLES]
    near, far = (
        np.array(
            [
                ndimage.map_coordinates(image / 255, centres + side * step, order=1, mode="mirror")
                for step in circle
            ]
        )
        for side in (1, -1)
    )
    expected = np.tensordot([1, 2, 4, 8], near - far > 0.01, 1)
    plain, brighter = stage.transform([image, image + 100])
    np.testing.assert_array_equal(plain.values[0], expected)
    assert plain == brighter
    assert len(np.unique(expected)) == 16


@pytest.mark.parametrize("wavelet", ["haar", "sym4", "bior2.2"])
def test_wavelets_match_pywavelets(wavelet):
    image = noise(32, 64)
    _, coarse, fine = pywt.wavedec2(image / 255, wavelet, "periodization", 2)
    expected = [[*np.mean(bands, axis=(1, 2)), *np.abs(bands).mean(axis=(1, 2))] for bands in (fine, coarse)]
    np.testing.assert_allclose(
        Haar(wavelet, 2, grid=(1, 1)).extract(Sample(image))[0, 0], expected, atol=1e-5
    )
    tiles = HaarMap(wavelet, tiled=True, shape=image.shape).extract(Sample(image)).values[0]
    np.testing.assert_allclose(tiles[16:, 32:], fine[2], atol=1e-5)


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("distance", [1, 3])
def test_glcm_matches_scikit_image(name, distance):
    image = noise(11, 13)
    image[:6, :6] = 70  # A flat window has no variance to divide by.

    def expected(patch):
        return graycoprops(graycomatrix(patch // 32, [distance], ANGLES, 8, True, True), name)[0]

    whole = glcm_statistic(glcm(image, distance=distance), name)[0, 0]
    np.testing.assert_allclose(whole, expected(image), atol=1e-5)
    sliding = sliding_glcm(image, statistic=name, distance=distance)
    for y, x in np.ndindex(image.shape):
        window = image[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4]
        np.testing.assert_allclose(sliding[:, y, x], expected(window), atol=1e-6)


def test_glcm_counts_only_pairs_of_usable_pixels():
    image, mask = noise(7, 7), noise(7, 7).T > 60
    counts = graycomatrix(np.where(mask, image // 32, 8), [1], ANGLES, 9, symmetric=True)[:8, :8]
    expected = graycoprops(counts, "contrast")[0]
    np.testing.assert_allclose(glcm_statistic(glcm(image, mask))[0, 0], expected, rtol=1e-5)
    np.testing.assert_allclose(sliding_glcm(image, mask)[:, 3, 3], expected)


def test_fusion_stacks_maps_and_keeps_a_rejected_row(strips):
    hidden = strips[0].replace(mask=np.zeros((64, 512)))
    stacked, blank = make_pipeline(Fusion([GaborMap(), HaarMap()])).transform([strips[0], hidden])
    assert stacked.values.shape == blank.values.shape == (5, 32, 256)
    np.testing.assert_array_equal(stacked.values[1:], HaarMap().extract(strips[0]).values)
    assert np.isnan(blank).all()
    assert Fusion([GaborMap(), CSLBP()]).transform(strips[:1]).shape == (1, 8192 + 2048)
    with pytest.raises(InputError, match="cannot be stacked"):
        Fusion([GaborMap(), HaarMap(shape=(8, 8))]).transform(strips[:1])


@pytest.mark.parametrize("selector", ["passthrough", PCASelector()], ids=repr)
@pytest.mark.parametrize("matcher", [matching.EuclideanMatcher(), matching.SVMMatcher()], ids=repr)
def test_maps_chain_with_selectors_and_matchers(selector, matcher, eyes, strips):
    maps = Fusion([CSLBPMap(shape=(8, 64)), GLCMMap(shape=(8, 64))])
    model = make_pipeline(maps, selector, matcher).fit(strips[::2], eyes.identities[::2])
    assert model.score(strips[1::2], eyes.identities[1::2]) > 0.5


@pytest.mark.parametrize(
    ("stage", "name"),
    [
        (Gabor(wavelengths=()), "wavelengths"),
        (Gabor(sigma=0), "sigma"),
        (CSLBP(n_points=7), "n_points"),
        (CSLBP(threshold=-1), "threshold"),
        (Haar("morl"), "wavelet"),
        (Haar(3), "wavelet"),
        (HaarMap(tiled=True, shape=(5, 8)), "even"),
        (GLCM(["sharpness"]), "statistic"),
        (GLCM(levels=1), "levels"),
        (GLCMMap(window=4), "window"),
        (IntensityMap(shape=3), "shape"),
    ],
)
def test_bad_parameters_are_named(stage, name):
    with pytest.raises(InputError, match=name):
        stage.transform([noise(9, 9)])
