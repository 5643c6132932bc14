import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

from irisfuse.exceptions import InputError
from irisfuse.features import UnbalancedHaar, unbalanced_haar, universal_threshold


def wavelet(start, cut, end, length):
    vector, size = np.zeros(length), end - start + 1
    vector[start : cut + 1] = np.sqrt(1 / (cut - start + 1) - 1 / size)
    vector[cut + 1 : end + 1] = -np.sqrt(1 / (end - cut) - 1 / size)
    return vector


@given(st.lists(st.integers(0, 255), min_size=2, max_size=40), st.floats(0.5, 1))
def test_the_basis_is_orthonormal_and_inverts(signal, balance):
    expansion, length = unbalanced_haar(signal, balance), len(signal)
    basis = np.array(
        [np.full(length, length**-0.5), *(wavelet(*each, length) for each in expansion.supports)]
    )
    assert basis @ basis.T == pytest.approx(np.eye(length))
    assert basis[1:] @ signal == pytest.approx(expansion.coefficients, abs=1e-9)
    assert expansion.inverse() == pytest.approx(signal, abs=1e-9)


def test_every_break_is_the_best_that_the_balance_allows():
    signal = np.random.default_rng(0).normal(size=50)
    expansion = unbalanced_haar(signal)
    for (start, _, end), coefficient in zip(expansion.supports, expansion.coefficients, strict=True):
        allowed = [
            cut for cut in range(start, end) if 5 * max(cut - start + 1, end - cut) <= 4 * (end - start + 1)
        ]
        assert abs(coefficient) == pytest.approx(
            max(abs(wavelet(start, cut, end, 50) @ signal) for cut in allowed)
        )


def test_breaks_in_the_middle_give_haar():
    signals = np.random.default_rng(0).normal(size=(2, 3, 64))
    expected = np.concatenate(pywt.wavedec(signals, "haar")[1:], axis=-1)
    assert unbalanced_haar(signals, 0.5).coefficients == pytest.approx(expected)


def test_thresholding_leaves_a_noisy_step_one_wavelet():
    step = np.repeat([3.0, 0.0], [300, 700])
    noisy = step + np.random.default_rng(1).normal(0, 0.2, 1000)
    assert universal_threshold(noisy) == pytest.approx(0.2 * np.sqrt(2 * np.log(1000)), rel=0.1)
    kept = unbalanced_haar(noisy).thresholded(universal_threshold(noisy))
    assert kept.supports[kept.coefficients != 0].tolist() == [[0, 299, 999]]
    assert kept.inverse() == pytest.approx(step, abs=0.05)


def test_features_give_each_rings_jump():
    strip = np.repeat([np.repeat([200, 50], [cut, 360 - cut]) for cut in (90, 216)], 8, axis=0)
    features = (
        UnbalancedHaar(output="coefficients", n_rings=2, n_wavelets=2).transform([strip]).reshape(2, 2, 4)
    )
    assert features[:, 0, :3] == pytest.approx(np.array([[0, 0.25, 1], [0, 0.6, 1]]))
    assert features[0, 0, 3] == pytest.approx(150 * np.sqrt(90 * 270 / 360))
    assert not features[:, 1].any()


def test_haar_itself_equals_the_balanced_transform(strips):
    for output in ("coefficients", "profiles"):
        settings = {"output": output, "n_columns": 128}
        ours = UnbalancedHaar(balance=0.5, **settings).transform(strips[:2])
        assert UnbalancedHaar("haar", **settings).transform(strips[:2]) == pytest.approx(ours, abs=1e-3)


@pytest.mark.parametrize("name", ["coif1", "sym4", "bior2.2"])
def test_other_wavelets_give_the_same_layout(name, strips):
    positions = UnbalancedHaar(name).transform(strips[:2])
    assert positions.shape == (2, 96) and 0 <= positions.min() < positions.max() <= 1
    ours, theirs = (
        UnbalancedHaar(each, output="profiles").transform(strips[:1]) for each in ("unbalanced", name)
    )
    assert np.corrcoef(ours, theirs)[0, 1] > 0.8


def test_mistakes_are_named():
    for signal, balance in (([1], 0.8), ([1, np.nan], 0.8), ([1, 2], 0.4)):
        with pytest.raises(InputError):
            unbalanced_haar(signal, balance)
    with pytest.raises(InputError, match="wavelet is"):
        UnbalancedHaar("coiflet").transform([np.zeros((8, 8))])
