import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

from irisfuse.core import Code
from irisfuse.exceptions import InputError
from irisfuse.matching import HammingMatcher

SEEDS = st.integers(0, 2**32 - 1)
CYCLIC_SHAPES = st.tuples(
    st.integers(1, 5), st.sampled_from([2, 6, 16, 40]), st.sampled_from([8, 24, 64, 256])
)


def cyclic(bits, mask=True):
    return Code.pack(bits, mask, encoder="test", cyclic=True)


def random_code(rng, shape=(4, 16, 256), seen=0.8):
    return cyclic(rng.random(shape) < 0.5, rng.random(shape) < seen)


@given(SEEDS, CYCLIC_SHAPES, st.booleans())
def test_packing_loses_nothing(seed, shape, is_cyclic):
    bits, mask = np.random.default_rng(seed).random((2, *shape)) < 0.6
    code = Code.pack(bits, mask, encoder="test", cyclic=is_cyclic)
    np.testing.assert_array_equal(code.mask, mask)
    np.testing.assert_array_equal(code.bits, bits & mask)
    assert code.n_bits == mask.sum()


@given(SEEDS, CYCLIC_SHAPES, st.integers(0, 15))
def test_rigid_distance_is_the_masked_share_at_the_best_rotation(seed, shape, max_shift):
    rng = np.random.default_rng(seed)
    a, b = random_code(rng, shape, 0.9), random_code(rng, shape, 0.9)
    tallies = []
    for shift in range(-max_shift, max_shift + 1):
        both = a.mask & np.roll(b.mask, shift, axis=2)
        differing = ((a.bits ^ np.roll(b.bits, shift, axis=2)) & both).sum()
        tallies.append((both.sum() - 2 * differing, both.sum(), differing))
    _, compared, differing = max(tallies)
    matcher = HammingMatcher(max_shift=max_shift, slide=0, normalize=False, min_overlap=0)
    assert matcher.distances([a], [b]).item() == pytest.approx(differing / compared, abs=1e-6)


@given(SEEDS, CYCLIC_SHAPES, st.integers(0, 9), st.integers(0, 5))
def test_distances_are_symmetric_and_zero_on_the_diagonal(seed, shape, max_shift, slide):
    rng = np.random.default_rng(seed)
    codes = [random_code(rng, shape) for _ in range(4)]
    matcher = HammingMatcher(max_shift=max_shift, slide=slide)
    distances = matcher.distances(codes, codes)
    np.testing.assert_array_equal(distances, distances.T)
    np.testing.assert_array_equal(distances.diagonal(), 0)
    np.testing.assert_array_equal(distances, matcher.distances(codes))


@given(SEEDS, st.integers(1, 700))
def test_flat_codes_agree_with_scipy(seed, length):
    bits = np.random.default_rng(seed).random((5, length)) < 0.5
    codes = [Code.pack([[row]], encoder="test") for row in bits]
    np.testing.assert_allclose(HammingMatcher().distances(codes), cdist(bits, bits, "hamming"), atol=1e-6)


def test_counts_do_not_overflow_where_every_bit_differs():
    ones = np.ones((4, 32, 256), bool)
    matcher = HammingMatcher(slide=0, normalize=False)
    assert matcher.distances([cyclic(ones)], [cyclic(~ones), cyclic(ones)]).tolist() == [[1, 0]]


@given(SEEDS, st.integers(-26, 26))
def test_the_sampled_search_finds_any_rotation_of_a_noisy_copy(seed, shift):
    rng = np.random.default_rng(seed)
    bits, flips = rng.random((4, 16, 256)) < 0.5, rng.random((4, 16, 256)) < 0.35
    pair = [cyclic(bits)], [cyclic(np.roll(bits ^ flips, shift, axis=2))]
    assert HammingMatcher(normalize=False).distances(*pair).item() == pytest.approx(flips.mean())


def test_tiles_and_threads_change_nothing():
    rng = np.random.default_rng(0)
    codes = [random_code(rng, (4, 16, 32)) for _ in range(130)]
    with parallel_config(n_jobs=3):
        together = HammingMatcher().distances(codes)
    np.testing.assert_array_equal(together, [HammingMatcher().distances([code], codes)[0] for code in codes])


@pytest.mark.parametrize("axis", [1, 2], ids=["radial", "angular"])
def test_cells_follow_a_local_deformation_that_a_rigid_match_cannot(axis):
    bits = np.random.default_rng(0).random((4, 16, 256)) < 0.5
    bent = np.concatenate([bits[..., :128], np.roll(bits, 1 if axis == 1 else 3, axis)[..., 128:]], axis=2)
    pair = [cyclic(bits)], [cyclic(bent)]
    assert HammingMatcher(slide=0, normalize=False).distances(*pair).item() > 0.2
    assert HammingMatcher(normalize=False).distances(*pair).item() < 0.06


def test_fewer_or_more_redundant_bits_are_weaker_evidence():
    rng = np.random.default_rng(0)

    def distance(seen, repeats):
        bits, flips = rng.random((2, 4, 16, 256 // repeats)).repeat(repeats, axis=3)
        mask = np.arange(256) < 256 * seen
        return (
            HammingMatcher()
            .distances([cyclic(bits < 0.5, mask)], [cyclic((bits < 0.5) ^ (flips < 0.3))])
            .item()
        )

    assert distance(1, 1) < distance(0.3, 1) - 0.03
    assert distance(1, 1) < distance(1, 4) - 0.03


def test_too_little_overlap_and_blank_codes_never_match():
    bits = np.random.default_rng(0).random((4, 16, 256)) < 0.5
    whole, sliver = cyclic(bits), cyclic(bits, np.arange(256) < 8)
    assert np.isinf(HammingMatcher().distances([sliver, whole.blank()], [whole, sliver, whole.blank()])).all()
    assert np.isnan(np.asarray(whole.blank())).all()
    assert HammingMatcher().fit([whole], ["ann"]).predict([whole, sliver]).tolist() == ["ann", ""]


def test_the_threshold_tightens_with_the_gallery():
    matcher = HammingMatcher()
    assert matcher.threshold_ == matcher.search_threshold(1) > matcher.search_threshold(10**3)
    assert matcher.search_threshold(10**3) > matcher.search_threshold(10**6)


def test_codes_of_different_encoders_are_never_compared():
    one, other = (Code.pack([[[1, 0]]], encoder=name) for name in "ab")
    with pytest.raises(InputError, match="different encoders"):
        HammingMatcher().distances([one], [other])


def test_vectors_are_cut_at_fitted_medians():
    vectors = np.random.default_rng(0).normal(5, 1, (9, 40))
    with pytest.raises(NotFittedError):
        HammingMatcher().distances(vectors)
    matcher = HammingMatcher().fit(vectors, range(9))
    bits = vectors > np.median(vectors, axis=0)
    np.testing.assert_allclose(matcher.distances(vectors), cdist(bits, bits, "hamming"), atol=1e-6)
    assert matcher.predict(vectors + 0.2).tolist() == list(range(9))


def test_flat_codes_keep_the_threshold_that_they_are_given():
    codes = [Code.pack([[row]], encoder="test") for row in np.eye(8)]
    probe = Code.pack([[[1, 1, 1, 0, 0, 0, 0, 0]]], encoder="test")  # Two bits of eight from the first.
    matcher = HammingMatcher(0.25).fit(codes, range(8))
    assert matcher.predict([probe]).tolist() == [0]
    assert matcher.set_params(threshold="auto").threshold_ is None


@pytest.mark.parametrize("setting", [{"min_overlap": 5}, {"min_overlap": np.nan}, {"min_enrolled": np.nan}])
def test_a_limit_that_is_no_share_is_refused(setting):
    codes = [random_code(np.random.default_rng(0))]
    with pytest.raises(InputError, match=next(iter(setting))):
        HammingMatcher(**setting).fit(codes, ["ann"]).enrolment_rejections(codes)


def test_vectors_of_bits_keep_every_column():
    bits = np.random.default_rng(0).random((21, 64)) < 0.5
    distances = HammingMatcher().fit(bits.astype(float), range(21)).distances(bits.astype(float))
    np.testing.assert_allclose(distances, cdist(bits, bits, "hamming"), atol=1e-6)
