from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure

from irisfuse import Rejection, plot
from irisfuse.exceptions import InputError, InputTypeError, MissingStageError


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_strip_is_tinted_exactly_where_it_is_masked(strips, ax):
    assert plot.strip(strips[0], ax) is ax
    picture = ax.images[0].get_array()
    assert np.array_equal(picture[..., 0] == picture[..., 2], strips[0].mask)


def test_a_rejected_eye_shows_its_reason(eyes, ax):
    sample = eyes.samples[0].replace(rejection=Rejection("Stage", r"costs $\x$"))
    assert plot.segmentation(sample, ax).get_title() == r"Rejected: costs $\x$"
    ax.figure.draw_without_rendering()


def test_a_code_shows_every_bit_and_nothing_under_its_mask(ax):
    bits, mask = np.random.default_rng(0).random((2, 3, 4, 16)) < 0.5
    picture = plot.code(SimpleNamespace(bits=bits, mask=mask), ax).images[0].get_array().reshape(3, 4, 16, 3)
    assert np.array_equal(picture[mask][:, 0] > 127, bits[mask])
    assert len(np.unique(picture[~mask], axis=0)) == 1


def test_modes_lie_below_their_sum_without_overlap(ax):
    modes = np.random.default_rng(0).normal(size=(3, 50)) * [[9], [1], [0]]
    traces = [line.get_ydata() for line in plot.modes(modes, ax).lines]
    assert np.allclose(np.diff(traces), np.diff([modes.sum(axis=0), *modes]))
    assert (np.min(traces, axis=1)[:-1] > np.max(traces, axis=1)[1:]).all()


def test_wrong_input_names_the_fix(eyes, strips):
    with pytest.raises(MissingStageError, match="RubberSheet"):
        plot.strip(eyes.samples[0])
    with pytest.raises(InputTypeError, match="one Sample"):
        plot.segmentation(strips)
    with pytest.raises(InputTypeError, match="IrisCode"):
        plot.code(strips[0])
    with pytest.raises(InputError, match="shape"):
        plot.modes(np.ones(9))
