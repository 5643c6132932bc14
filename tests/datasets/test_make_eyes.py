import numpy as np
import pytest

from irisfuse import IrisfuseError
from irisfuse.datasets import make_eyes, make_non_eyes


def test_the_seed_fixes_every_pixel_and_more_eyes_keep_the_earlier_ones():
    few, more, other = make_eyes(1, 2), make_eyes(2, 3), make_eyes(1, 2, random_state=1)
    np.testing.assert_array_equal(few.images, more.images[:2])
    assert not np.array_equal(few.images, other.images)
    np.testing.assert_array_equal(make_non_eyes(4), make_non_eyes(4))


def test_the_truth_describes_the_picture(eyes):
    for sample, opening in zip(eyes.samples, eyes.openings, strict=True):
        pupil = sample.geometry.pupil.fill(opening.shape)
        sclera = opening & ~sample.geometry.iris.fill(opening.shape)
        assert not (sample.mask & (pupil | ~opening)).any()
        assert (
            np.median(sample.image[pupil])
            < np.median(sample.image[sample.mask])
            < np.median(sample.image[sclera])
        )


def test_texture_belongs_to_the_identity(eyes, strips):
    spectra = np.abs(np.fft.rfft([strip.image[8:30, 32:224] for strip in strips])[..., 4:40]).reshape(
        len(strips), -1
    )
    likeness = np.corrcoef(spectra) - np.eye(len(strips))
    assert np.mean(eyes.identities[likeness.argmax(axis=1)] == eyes.identities) > 0.8


def test_size_and_colour_are_as_asked():
    sample = make_eyes(1, 1, shape=(90, 200), iris_radius=20, color=True, difficulty=1).samples[0]
    assert sample.image.shape == (90, 200, 3)
    assert sample.geometry.iris.radius == pytest.approx(20, rel=0.1)


@pytest.mark.parametrize("options", [{"n_images": 0}, {"difficulty": 2}, {"shape": (4, 4)}])
def test_impossible_requests_are_refused(options):
    with pytest.raises(IrisfuseError):
        make_eyes(**options)
