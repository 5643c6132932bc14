import numpy as np
from skimage.color import rgb2lab

from irisfuse import Sample
from irisfuse.features import Color


def test_moments_of_the_usable_pixels_match_scikit_image():
    random = np.random.default_rng(0)
    image, mask = random.integers(0, 256, (12, 40, 3), np.uint8), random.random((12, 40)) < 0.7
    cells = Color(grid=(1, 2)).extract(Sample(image, mask))
    for cell, half in zip(cells[0], (np.s_[:, :20], np.s_[:, 20:]), strict=True):
        lab = rgb2lab(image[half])[mask[half]]
        np.testing.assert_allclose(cell, [*lab.mean(axis=0), *lab.std(axis=0)], atol=0.3)
