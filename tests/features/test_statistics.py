import numpy as np
import pytest
from scipy import stats
from skimage.feature import graycomatrix, graycoprops

from irisfuse import Sample
from irisfuse.features import TextureStatistics


def test_matches_scikit_image_and_scipy(strips):
    image = strips[0].gray
    pairs = graycomatrix(image // 32, [1], np.arange(4) * np.pi / 4, 8, symmetric=True, normed=True)
    gaps, pixels = np.abs(np.arange(8) - np.arange(8)[:, None]), image.ravel() / 255
    expected = {
        "contrast": graycoprops(pairs, "contrast").mean(),
        "correlation": graycoprops(pairs, "correlation").mean(),
        "energy": graycoprops(pairs, "ASM").mean(),
        "homogeneity": (pairs.mean(axis=(2, 3)) / (1 + gaps)).sum(),
        "inverse_difference_moment": graycoprops(pairs, "homogeneity").mean(),
        "mean": pixels.mean(),
        "deviation": pixels.std(),
        "variance": pixels.var(),
        "rms": np.sqrt((pixels**2).mean()),
        "smoothness": 1 - 1 / (1 + pixels.var()),
        "skewness": stats.skew(pixels),
        "kurtosis": stats.kurtosis(pixels, fisher=False),
        "entropy": stats.entropy(np.bincount(image.ravel()), base=2),
    }
    table = TextureStatistics().set_output(transform="pandas").transform([image])
    assert table.iloc[0].to_dict() == pytest.approx(expected, rel=1e-4)


def test_masked_pixels_do_not_count_and_flat_images_are_finite():
    noise = np.random.default_rng(0).integers(256, size=(32, 32), dtype=np.uint8)
    mask = np.tri(32, dtype=bool)
    flat, masked = TextureStatistics().transform([noise * 0 + 77, Sample(np.where(mask, 77, noise), mask)])
    assert np.isfinite(flat).all()
    np.testing.assert_allclose(masked, flat)
