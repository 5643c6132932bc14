"""The extractors that need no network."""

import numpy as np
import pytest
from scipy import stats
from skimage.feature import hog, local_binary_pattern

from irisfuse import Sample
from irisfuse.emd import meemd
from irisfuse.exceptions import InputError, UnusableImageError
from irisfuse.features import HOG, LBP, MEEMD
from irisfuse.features._pooling import pool_histograms, pool_means

every_stage = pytest.mark.parametrize(
    "stage",
    [
        LBP(),
        LBP(12, 2.5, rotation_invariant=False),
        HOG(),
        MEEMD(n_trials=2),
        MEEMD(grid=(3, 2), method="projections", n_directions=4, n_trials=1),
    ],
    ids=repr,
)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@every_stage
def test_repainting_masked_pixels_changes_nothing(stage, eyes, strips):
    for sample in (eyes.samples[0], strips[0]):
        assert not sample.mask.all()
        color = np.dstack([sample.gray] * 3)
        repainted = np.where(sample.mask[..., None], color, noise(*color.shape))
        np.testing.assert_array_equal(*stage.transform([sample, sample.replace(image=repainted)]))


@every_stage
def test_any_size_gives_one_finite_length(stage):
    images = [noise(1, 1), noise(2, 7), noise(112, 92), noise(50, 61, 3), np.zeros((20, 20))]
    features = stage.transform([*images, Sample(noise(1, 3), unwrapped=True)])
    assert features.shape == (6, len(stage.get_feature_names_out()))
    assert np.isfinite(features).all()


@every_stage
def test_an_image_with_no_usable_pixel_is_rejected(stage):
    with pytest.raises(UnusableImageError, match="no pixel is usable"):
        stage.transform([Sample(noise(9, 9), np.zeros((9, 9)))])


def test_the_grid_follows_a_segmented_iris(eyes):
    sample = eyes.samples[0]
    shifted = Sample(
        np.pad(sample.gray, (40, 0)), np.pad(sample.mask, (40, 0)), sample.geometry.moved(x=40, y=40)
    )
    np.testing.assert_array_equal(*LBP().transform([sample, shifted]))


@pytest.mark.parametrize(
    "stage", [LBP(grid=(2, 8)), HOG(grid=(2, 8), block=(1, 1)), MEEMD(grid=(2, 8), noise=0)]
)
def test_turning_the_eye_by_one_cell_rolls_the_cells(stage):
    straight, turned = (
        stage.extract(Sample(np.roll(noise(16, 512), by, 1), unwrapped=True)) for by in (0, 64)
    )
    np.testing.assert_allclose(np.roll(straight, 1, axis=1), turned, rtol=1e-2, atol=1e-3)


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")
@pytest.mark.parametrize(("n_points", "radius"), [(8, 1), (16, 2), (24, 3), (6, 1.5)])
@pytest.mark.parametrize("method", ["uniform", "nri_uniform"])
def test_lbp_matches_scikit_image(n_points, radius, method):
    image, reach = noise(40, 50), int(np.ceil(radius))
    # With one cell for each pixel, each histogram gives that pixel's code.
    stage = LBP(n_points, radius, grid=image.shape, rotation_invariant=method == "uniform")
    inner = np.s_[reach:-reach, reach:-reach]
    ours = stage.extract(Sample(image)).argmax(axis=-1)[inner]
    theirs = local_binary_pattern(image, n_points, radius, method)[inner]
    if method == "nri_uniform":  # It numbers the turns of a pattern in another order.
        ours = np.array([np.median(theirs[ours == code]) for code in ours.flat]).reshape(ours.shape)
    assert np.mean(ours == theirs) > 0.998  # It breaks exact ties by rounding.


def test_lbp_ignores_a_quarter_turn_and_brightness():
    image = noise(30, 40) // 32
    features = LBP(8, 2, grid=(1, 1)).transform([image, np.rot90(image), image + 100])
    assert (features == features[0]).all()
    assert features[0].sum() == pytest.approx(1)


def test_hog_matches_scikit_image():
    image = noise(48, 64)
    expected = hog(image, 9, (16, 16), (2, 2), "L2-Hys")
    np.testing.assert_allclose(HOG(grid=(3, 4), block=(2, 2)).transform([image])[0], expected, atol=1e-5)


def test_meemd_moments_match_scipy():
    image = noise(16, 256)
    modes = meemd(image.reshape(4, 4, 256).mean(axis=1), ends="periodic", random_state=3)[:, :-1]
    expected = [moment(modes, axis=-1) for moment in (np.mean, np.var, stats.skew, stats.kurtosis)]
    features = MEEMD(grid=(4, 1), random_state=3).extract(Sample(image, unwrapped=True))
    np.testing.assert_allclose(features[:, 0], np.stack(expected, axis=-1), rtol=1e-4, atol=1e-5)


def test_pooling_averages_usable_pixels_and_gives_empty_cells_the_whole_mean():
    bins, mask = noise(4, 6) % 3, np.ones((4, 6), bool)
    mask[:2, :3] = mask[3, 5] = False
    one_hot = np.eye(3)[bins]
    for pooled in (pool_means(one_hot, mask, (2, 2)), pool_histograms(bins, 3, mask, (2, 2))):
        np.testing.assert_allclose(pooled[0, 0], one_hot[mask].mean(axis=0))
        np.testing.assert_allclose(pooled[1, 1], one_hot[2:, 3:][mask[2:, 3:]].mean(axis=0))


def test_pooling_shares_a_pixel_between_cells_by_area():
    pooled = pool_means(np.array([[[0.0], [3.0], [6.0]]]), np.ones((1, 3)), (2, 2))
    np.testing.assert_allclose(pooled[..., 0], [[1, 5], [1, 5]])


@pytest.mark.parametrize(
    ("stage", "name"),
    [
        (LBP(n_points=0), "n_points"),
        (LBP(radius=-1), "radius"),
        (LBP(grid=(0, 2)), "grid"),
        (HOG(block=2), "block"),
        (HOG(n_orientations=2.5), "n_orientations"),
        (MEEMD(n_imfs=0), "n_imfs"),
        (MEEMD(random_state=np.random.default_rng(0)), "random_state"),
    ],
)
def test_bad_parameters_are_named(stage, name):
    with pytest.raises(InputError, match=name):
        stage.transform([noise(9, 9)])
