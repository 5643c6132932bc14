import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from irisfuse.exceptions import InputError
from irisfuse.matching import HammingMatcher
from irisfuse.metrics import sample_pairs
from irisfuse.selection import ClusterPCASelector, ThresholdCode, fuzzy_c_means


@given(st.integers(0, 99), st.integers(1, 4), st.floats(1.2, 3))
def test_fuzzy_c_means_descends_to_its_equations(seed, n_clusters, fuzziness):
    points = np.random.default_rng(seed).normal(size=(30, 3))
    memberships, centres, history = fuzzy_c_means(points, n_clusters, fuzziness=fuzziness, random_state=seed)
    assert memberships.sum(axis=1) == pytest.approx(1)
    assert (np.diff(history) <= 1e-9).all()
    distances = np.linalg.norm(points[:, None] - centres, axis=2)
    ratios = (distances[:, :, None] / distances[:, None]) ** (2 / (fuzziness - 1))
    assert memberships == pytest.approx(1 / ratios.sum(axis=2))
    weights = memberships**fuzziness
    assert centres == pytest.approx(weights.T @ points / weights.sum(axis=0)[:, None], abs=0.02)


def test_identical_points_share_the_clusters_evenly():
    assert fuzzy_c_means(np.zeros((4, 2)), random_state=0).memberships == pytest.approx(0.5)


def test_each_family_of_columns_gets_its_own_pca():
    features = np.random.default_rng(0).normal(size=(40, 12)) + np.tile([0, 20], 6)
    selector = ClusterPCASelector(random_state=0).fit(features)
    assert sorted(columns.tolist() for columns in selector.columns_) == [
        [*range(0, 12, 2)],
        [*range(1, 12, 2)],
    ]
    expected = np.hstack([PCA(3).fit_transform(features[:, columns]) for columns in selector.columns_])
    assert np.abs(selector.transform(features)) == pytest.approx(np.abs(expected))


def test_a_lone_column_is_given_company_and_a_rejected_row_stays_nan():
    features = np.random.default_rng(0).normal(size=(40, 10)) + np.eye(10)[0] * 100
    features[:, 9], features[3] = 1, np.nan
    reduced = ClusterPCASelector(random_state=0).fit_transform(features)
    assert reduced.shape == (40, 6)
    assert np.flatnonzero(np.isnan(reduced).any(axis=1)).tolist() == [3]


def test_the_cut_goes_where_identities_differ():
    random, identities = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    features = random.random((60, 40)) + 5 * (random.random((20, 40)) > 0.8)[identities]
    coder = ThresholdCode().fit(features, identities)
    assert coder.cut_ > np.quantile(features, 0.65)
    bits = features > coder.cut_
    assert HammingMatcher().distances(coder.transform(features)) == pytest.approx(
        (bits[:, None] != bits).mean(2)
    )
    assert ThresholdCode().fit(features).cut_ == np.median(features)


def test_codes_from_different_cuts_are_not_compared():
    one, other = (ThresholdCode(cut).fit_transform([[1, 2, 3]]) for cut in (1, 2))
    with pytest.raises(InputError, match="different encoders"):
        HammingMatcher().distances(one, other)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=40).map(np.array))
def test_sampled_pairs_are_of_their_kind_and_exist_where_they_can(identities):
    genuine, impostor = sample_pairs(identities)
    assert (identities[genuine[0]] == identities[genuine[1]]).all() and (genuine[0] < genuine[1]).all()
    assert (identities[impostor[0]] != identities[impostor[1]]).all()
    assert bool(genuine.size) == (len(set(identities)) < len(identities))
    assert bool(impostor.size) == (len(set(identities)) > 1)
