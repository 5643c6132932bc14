import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs

from irisfuse import Sample, evaluate, make_pipeline
from irisfuse.core import Extractor, Templates
from irisfuse.evaluation import ablate
from irisfuse.exceptions import InputError, UnusableImageError
from irisfuse.matching import CosineMatcher, CredibleMatcher, EuclideanMatcher, HammingMatcher, SVMMatcher
from irisfuse.preprocessing import Equalize
from irisfuse.quality import BrightnessMeter

N = 20
X, Y = make_blobs(6 * N, n_features=16, centers=N, cluster_std=5, random_state=0)


class Row(Extractor):
    def __init__(self, index):
        self.index = index

    def extract(self, sample):
        if not sample.image.any():
            raise UnusableImageError("it is blank")
        return sample.image[self.index].astype(float)


def photographs(seed, given):
    """In the dark only the first row shows the identity, and in the light only the second."""
    patterns, random = np.random.default_rng(99).integers(0, 200, (N, 2, 16)), np.random.default_rng(seed)
    samples, identities = [], np.repeat(np.arange(N), 8)
    for place, identity in enumerate(identities):
        light = place % 2
        image = patterns[identity] + random.integers(0, 20, (2, 16))
        image[1 - light] = random.integers(0, 220, 16)
        lamp = np.full((8, 16), 120 if given else 40 + 160 * light)
        samples.append(Sample(np.vstack([image, lamp]), quality={"lighting": light} if given else None))
    return samples, identities


def layer(**settings):
    members = [
        (name, make_pipeline(Row(row), EuclideanMatcher(60))) for row, name in enumerate(["dark", "light"])
    ]
    return CredibleMatcher(members, **{"n_conditions": 2, "random_state": 0, **settings})


@pytest.mark.parametrize("given", [True, False])
def test_it_is_right_in_both_lights_where_each_member_is_right_in_one(given):
    training, test = photographs(0, given), photographs(1, given)
    matcher = layer().fit(*training)
    assert matcher.credibility_[:2].argmax(axis=1).tolist() == [0, 1]
    assert matcher.score(*test) > 0.97
    assert (
        max(layer().set_params(**{name: "drop"}).fit(*training).score(*test) for name in ("dark", "light"))
        < 0.6
    )


def test_credibility_counts_trials_as_the_paper_does():
    matcher = layer(balanced=False).fit(*photographs(0, given=True))
    enrolled = N - N // 5
    assert matcher.enrolled_credibility_[:2] == pytest.approx(1 - (1 - np.eye(2)) / enrolled)
    assert matcher.stranger_credibility_ == pytest.approx(1)
    assert matcher.credibility_.min() > 0.95
    assert layer().fit(*photographs(0, given=True)).credibility_[:2] == pytest.approx(0.5 + np.eye(2) / 2)


def test_unknown_lighting_goes_to_the_overall_winner():
    matcher, (samples, _) = layer().fit(*photographs(0, given=True)), photographs(1, given=True)
    winner = matcher.credibility_[-1].argmax()
    probes = [sample.replace(quality=quality) for sample in samples[:2] for quality in ({"lighting": 7}, {})]
    assert (matcher.predict(probes) == 0).tolist() == [winner == 0] * 2 + [winner == 1] * 2


def test_noted_brightness_outlasts_equalisation():
    samples, identities = photographs(0, given=False)
    model = make_pipeline(BrightnessMeter(), Equalize("histogram"), layer()).fit(samples, identities)
    assert model[-1].conditions_[1] == pytest.approx(np.median([sample.image.mean() for sample in samples]))


@pytest.mark.parametrize("rule", ["majority", "weighted", "posterior"])
def test_the_other_rules_equal_their_definitions(rule):
    members = [EuclideanMatcher(), CosineMatcher(), HammingMatcher(), SVMMatcher()]
    matcher = CredibleMatcher(members, rule=rule, random_state=0).fit(X[:90], Y[:90])
    tables = [
        Templates.of(each, X[90:]).identity_distances(matcher.classes_) for each in matcher.members_.values()
    ]
    thresholds, deviations, slopes, offsets = matcher.calibrations_.T
    margins = (np.dstack(tables) - thresholds) / deviations
    if rule == "posterior":
        chances = 1 / (1 + np.exp(slopes * margins + offsets))
        expected = chances.prod(axis=2) >= (1 - chances).prod(axis=2)
    else:
        votes = matcher.credibility_[-1] if rule == "weighted" else np.ones(4)
        expected = (margins <= 0) @ votes > votes.sum() / 2
    assert np.array_equal(matcher.identity_distances(X[90:]) <= 0, expected)
    assert 0 < expected.mean() < 0.2
    assert not hasattr(matcher, "distances")


def test_a_fitted_threshold_balances_the_errors_on_new_images():
    data = make_blobs(600, n_features=8, centers=60, cluster_std=3, random_state=0)
    report = evaluate(CredibleMatcher([EuclideanMatcher()]), data, "claims", split=0.3)
    assert report.eer / 2 < min(report.fmr, report.fnmr) <= max(report.fmr, report.fnmr) < 2 * report.eer


def test_it_compares_pairs_and_can_be_ablated():
    matcher = CredibleMatcher([("length", EuclideanMatcher()), ("angle", CosineMatcher())], random_state=0)
    fitted = clone(matcher).fit(X, Y)
    assert fitted.distances(X[:3], X) == pytest.approx(fitted.distances(X)[:3], abs=1e-6)
    assert list(ablate(matcher, (X, Y), "claims", split=0.3)) == ["length + angle", "angle", "length"]


def test_a_rejected_probe_is_no_one_and_one_image_each_will_do():
    samples, identities = photographs(0, given=False)
    model = make_pipeline(layer()).fit(samples[::8], identities[::8])
    assert model.predict([samples[2], np.zeros((10, 16))]).tolist() == [0, -1]


def test_mistakes_are_named():
    with pytest.raises(InputError, match="three identities"):
        CredibleMatcher([EuclideanMatcher()]).fit(X[:2], [0, 1])
    with pytest.raises(InputError, match="rule"):
        CredibleMatcher([EuclideanMatcher()], rule="mean").fit(X, Y)
    with pytest.raises(InputError, match="numbers the condition"):
        layer().fit([Sample(np.ones((2, 2)), quality={"lighting": "dim"})] * 4, [0, 0, 1, 1])
