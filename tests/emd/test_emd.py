import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.interpolate import CubicSpline
from scipy.signal import find_peaks

from irisfuse.emd import MAX_LENGTH, eemd, emd, meemd
from irisfuse.exceptions import InputError, InputTypeError

T = np.arange(512)
FAST, SLOW = np.sin(2 * np.pi * T / 8 + 0.3), np.sin(2 * np.pi * T / 64 + 0.2)
both_ends = pytest.mark.parametrize("ends", ["mirror", "periodic"])


def walks(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).cumsum(axis=-1)


def periodic_envelopes(signal, guide):
    """SciPy's periodic splines through the signal at the guide's maxima, and at its minima."""
    n = len(guide)
    for sign in (1, -1):
        peaks = find_peaks(sign * np.tile(guide, 3))[0]
        peaks = peaks[(peaks >= n) & (peaks < 2 * n)] - n
        peaks = np.append(peaks, peaks[0] + n)
        yield CubicSpline(peaks, signal[..., peaks % n], axis=-1, bc_type="periodic")(np.arange(n))


def test_modes_match_pyemd_away_from_the_ends():
    signal = walks(4000)
    expected = pytest.importorskip("PyEMD").EMD(FIXE=10).emd(signal, max_imf=3)
    np.testing.assert_allclose(emd(signal, n_imfs=3)[:, 1000:-1000], expected[:, 1000:-1000], atol=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_mirrored_ends_match_pyemd_given_natural_splines(seed):
    peer = pytest.importorskip("PyEMD").EMD(FIXE=10)
    peer.spline_points = lambda t, knots: (t, CubicSpline(*knots, bc_type="natural")(t))
    signal = np.random.default_rng(seed).normal(size=100 + seed)
    np.testing.assert_allclose(emd(signal, n_imfs=1), peer.emd(signal, max_imf=1), atol=1e-7)


def test_a_large_ensemble_is_nearer_to_pyemd_than_its_own_next_run():
    pyemd = pytest.importorskip("PyEMD")
    signal = FAST + SLOW
    peer = pyemd.EEMD(40, 0.2 * signal.std() / np.ptp(signal), ext_EMD=pyemd.EMD(FIXE=10), parallel=False)
    peer.noise_seed(0)
    expected, again = (peer.eemd(signal, max_imf=4)[:4] for _ in range(2))
    assert np.std(eemd(signal, n_imfs=4, n_trials=200)[:4] - expected) < np.std(again - expected)


@pytest.mark.parametrize("n", [37, 64, 511])
@pytest.mark.parametrize("flat_peaks", [False, True])
def test_periodic_sift_matches_scipy(n, flat_peaks):
    for seed in range(10):
        signal = np.random.default_rng(seed).normal(size=n)
        signal = signal.round() if flat_peaks else signal
        expected = signal - sum(periodic_envelopes(signal, signal)) / 2
        np.testing.assert_allclose(emd(signal, n_sifts=1, ends="periodic")[0], expected, atol=1e-5)


def test_periodic_modes_roll_with_the_signal():
    signal = walks(512)
    rolled = emd(np.roll(signal, 77), ends="periodic")
    np.testing.assert_allclose(rolled, np.roll(emd(signal, ends="periodic"), 77, axis=-1), atol=1e-3)


@both_ends
@pytest.mark.parametrize("n_sifts", [10, None])
def test_tones_separate_fastest_first(ends, n_sifts):
    modes = emd(FAST + SLOW, ends=ends, n_sifts=n_sifts)
    assert np.corrcoef(modes[0], FAST)[0, 1] > 0.99
    assert np.corrcoef(modes[1, 64:-64], SLOW[64:-64])[0, 1] > 0.99


def test_stopping_rule_stops_at_the_first_balanced_mode():
    signal = mode = np.random.default_rng(0).normal(size=200)
    while True:
        upper, lower = periodic_envelopes(mode, mode)
        ratio = np.abs((upper + lower) / (upper - lower))
        if np.mean(ratio > 0.1) <= 0.2 and ratio.max() <= 0.9:
            break
        mode = mode - (upper + lower) / 2
    assert mode is not signal
    np.testing.assert_allclose(
        emd(signal, n_sifts=None, stop=(0.1, 0.9, 0.2), ends="periodic")[0], mode, atol=1e-5
    )


def test_projection_sift_matches_scipy():
    from irisfuse.emd._decompose import _spread_directions

    signal = np.random.default_rng(0).normal(size=(3, 101))
    directions = _spread_directions(16, 3)
    mean = np.mean([list(periodic_envelopes(signal, way @ signal)) for way in directions], axis=(0, 1))
    modes = meemd(signal, method="projections", n_directions=16, n_sifts=1, noise=0, ends="periodic")
    np.testing.assert_allclose(modes[:, 0], signal - mean, atol=1e-5)
    np.testing.assert_allclose(directions.T @ directions / 16, np.eye(3) / 3, atol=0.1)


@pytest.mark.parametrize("n_sifts", [10, None])
def test_projections_put_a_shared_tone_in_the_same_mode(n_sifts):
    signal = np.array([FAST + SLOW, SLOW, FAST])
    together = meemd(signal, method="projections", noise=0, n_sifts=n_sifts, ends="periodic")
    assert np.corrcoef(together[0, 1], SLOW)[0, 1] > 0.98
    assert np.corrcoef(together[1, 1], SLOW)[0, 1] > 0.98
    assert np.corrcoef(meemd(signal, noise=0)[1, 0], SLOW)[0, 1] > 0.98


def test_channels_get_noise_of_their_own_and_signals_share_it():
    twins = np.array([walks(256)] * 2)
    assert not np.allclose(*meemd(twins))
    np.testing.assert_array_equal(*eemd(twins))
    assert not np.allclose(eemd(twins), eemd(twins, random_state=1))
    assert not np.allclose(eemd(twins, random_state=None), eemd(twins, random_state=None))


@both_ends
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 3), st.integers(1, 70)),
        elements=st.floats(-1e3, 1e3) | st.integers(-2, 2),
        fill=st.nothing(),
    ),
    st.sampled_from(["channels", "projections"]),
    st.sampled_from([0, 0.2]),
    st.sampled_from([10, None]),
)
def test_rows_sum_to_any_signal(ends, signal, method, noise, n_sifts):
    modes = meemd(signal, method=method, n_directions=8, n_trials=2, noise=noise, n_sifts=n_sifts, ends=ends)
    assert modes.shape == (len(signal), 6, signal.shape[1])
    np.testing.assert_allclose(modes.sum(axis=1), signal, atol=1e-6)


@both_ends
@pytest.mark.parametrize("signal", [[3.0], [1, 2], [1, 3, 2], np.full(50, 0.1), np.arange(50) ** 2])
def test_a_trend_is_all_residue(ends, signal):
    modes = emd(signal, ends=ends)
    assert not modes[:-1].any()
    np.testing.assert_array_equal(modes[-1], signal)


def test_a_constant_gets_no_noise():
    assert not eemd(np.full(50, 0.1))[:-1].any()


@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_scale_does_not_matter(scale):
    np.testing.assert_array_equal(eemd(walks(100) * scale), eemd(walks(100)) * scale)


@both_ends
@pytest.mark.parametrize("shape", [(2, 20, 509), (3, 15_000)])
def test_result_ignores_batch_position_and_threads(ends, shape):
    signals = walks(*shape)
    together = eemd(signals, ends=ends, n_jobs=1)
    np.testing.assert_array_equal(eemd(signals[::-1], ends=ends, n_jobs=3)[::-1], together)
    last = (-1,) * (len(shape) - 1)
    np.testing.assert_array_equal(eemd(signals[last], ends=ends), together[last])
    np.testing.assert_array_equal(signals, walks(*shape))


def test_an_empty_batch_gives_an_empty_result():
    assert eemd(np.zeros((0, 16))).shape == (0, 6, 16)


@pytest.mark.parametrize(
    ("signal", "options", "message"),
    [
        ([[1, np.nan, 2]], {}, "NaN"),
        ([[1, np.inf, 2]], {}, "infinite"),
        (np.ma.masked_equal([[1, 0, 2]], 0), {}, "masked"),
        ([[]], {}, "at least one sample"),
        ([1, 2, 3], {}, "n_channels"),
        ([[1, 2], [1]], {}, "differ in length"),
        (np.broadcast_to(0, (1000, MAX_LENGTH + 1)), {}, "limit"),
        *(
            ([[1, 2, 1]], {name: value}, name)
            for name, value in [
                ("n_imfs", 0),
                ("n_trials", 2.5),
                ("n_sifts", 0),
                ("noise", np.nan),
                ("stop", (1, 2)),
                ("ends", "wrap"),
                ("method", "rows"),
                ("n_directions", 0),
                ("random_state", -1),
            ]
        ),
    ],
)
def test_bad_input_is_refused_by_name(signal, options, message):
    with pytest.raises(InputError, match=message):
        meemd(signal, **options)


def test_complex_signals_are_refused():
    with pytest.raises(InputTypeError, match="real numbers"):
        emd(np.ones(8, complex))
