import numpy as np
import pytest
import pywt
from scipy import ndimage
from sklearn.decomposition import PCA

from irisfuse import Sample
from irisfuse.features import MMTH, GaborBlocks, HaarBlocks, UnbalancedHaar

TEXTURE = np.random.default_rng(0).integers(0, 256, (32, 256), np.uint8)


def test_gabor_blocks_equal_the_papers_kernel():
    number, angle, sigma = np.pi / 2 / np.sqrt(2), np.pi / 4, 2 * np.pi
    y, x = np.mgrid[-17:18, -17:18]
    envelope = number**2 / (2 * np.pi * sigma**2) * np.exp(-(number**2) * (x**2 + y**2) / (2 * sigma**2))
    kernel = envelope * np.exp(1j * number * (x * np.cos(angle) + y * np.sin(angle)))
    amplitudes = np.abs(ndimage.convolve(TEXTURE - TEXTURE.mean(), kernel, mode="mirror"))
    features = GaborBlocks().transform([TEXTURE]).reshape(4, 8, 4, 4)
    assert features[..., 1, 1] == pytest.approx(amplitudes.reshape(4, 8, 8, 32).mean(axis=(1, 3)), rel=0.01)


def test_haar_blocks_equal_pywavelets_and_pca():
    expected = []
    for band in pywt.dwt2(TEXTURE, "haar")[1]:
        for block in (block for half in np.vsplit(band, 2) for block in np.hsplit(half, 2)):
            expected.append(np.abs(block.T @ PCA(1).fit(block.T).components_[0]).mean())
    assert HaarBlocks().transform([TEXTURE])[0] == pytest.approx(expected, rel=1e-4)
    assert min(expected) > 1


@pytest.mark.parametrize(("spread", "measure"), [("deviation", np.std), ("variance", np.var)])
def test_mmth_equals_a_loop_over_windows(spread, measure):
    image = TEXTURE[:12, :15] // 40 + 100

    def histogram(padded, n_bins):
        windows = np.lib.stride_tricks.sliding_window_view(padded.astype(float), (3, 3)).reshape(-1, 9)
        means = windows.mean(axis=1)
        typical = np.abs(windows[:, 4] - means) <= measure(windows, axis=1) + 1e-9
        return np.bincount(np.rint(means[typical]).astype(int), minlength=n_bins) / len(windows)

    padded = np.pad(image, 2, "reflect").astype(float)
    degrees = np.degrees(np.arctan2(ndimage.sobel(padded, 0), ndimage.sobel(padded, 1))).round(6) % 180
    expected = np.r_[histogram(padded[1:-1, 1:-1], 256), histogram(degrees[1:-1, 1:-1] // 10, 18)]
    assert MMTH(spread=spread).transform([image])[0] == pytest.approx(expected)


@pytest.mark.parametrize("extractor", [GaborBlocks(), HaarBlocks(), MMTH(grid=(2, 4)), UnbalancedHaar()])
def test_masked_pixels_do_not_count(extractor):
    mask = np.arange(256) > 3 * np.arange(32)[:, None]
    one, other = extractor.transform([Sample(TEXTURE, mask), Sample(TEXTURE * mask, mask)])
    assert np.array_equal(one, other)
