import numpy as np
import pytest

from irisfuse.matching import RandomForestMatcher, SVMMatcher, SVMRFMatcher


@pytest.mark.parametrize("blend", [True, False])
def test_solves_xor_which_the_svm_cannot(blend):
    rows = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    labels = rows.prod(axis=1) > 0
    svm, hybrid = (
        matcher.fit(rows[:300], labels[:300]).score(rows[300:], labels[300:])
        for matcher in (SVMMatcher(), SVMRFMatcher(blend=blend, random_state=0))
    )
    assert svm < 0.7
    assert hybrid > 0.93


@pytest.mark.parametrize("seed", range(4))
def test_solves_xor_of_four_clusters_where_each_fold_draws_another_line(seed):
    corners, labels = np.tile([[0, 0], [1, 1], [0, 1], [1, 0]], (50, 1)), np.tile([0, 0, 1, 1], 50)
    rows, probes = corners + np.random.default_rng(seed).normal(0, 0.1, (2, 200, 2))
    assert SVMRFMatcher(n_estimators=20, random_state=seed).fit(rows, labels).score(probes, labels) > 0.95


def test_shuffled_labels_give_chance_and_margins_are_out_of_fold(monkeypatch):
    rows, labels, seen = np.random.default_rng(0).normal(size=(400, 200)), np.arange(400) % 4, []
    fit = RandomForestMatcher.fit
    monkeypatch.setattr(RandomForestMatcher, "fit", lambda self, X, y: seen.append(X) or fit(self, X, y))
    hybrid = SVMRFMatcher(n_estimators=20, random_state=0).fit(rows[:100], labels[:100])
    assert hybrid.svm_.score(rows[:100], labels[:100]) == 1
    assert (seen[0][:, 200:].argmax(axis=1) == labels[:100]).mean() < 0.4
    assert hybrid.score(rows[100:], labels[100:]) == pytest.approx(0.25, abs=0.08)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sizes", [[2], [3], [1, 2, 5]])
def test_keeps_up_with_the_svm_on_few_images(sizes):
    random = np.random.default_rng(0)
    centres = random.normal(size=(30, 60))
    labels, truth = np.repeat(np.arange(30), np.resize(sizes, 30)), np.arange(300) % 30
    rows, probes = (centres[each] + random.normal(size=(len(each), 60)) for each in (labels, truth))
    svm = SVMMatcher().fit(rows, labels).score(probes, truth)
    assert SVMRFMatcher(random_state=0).fit(rows, labels).score(probes, truth) > svm - 0.03 > 0.8
