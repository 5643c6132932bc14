import csv
import json
import pickle
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from irisfuse import evaluate, make_pipeline, metrics
from irisfuse.matching import EuclideanMatcher

AWKWARD = '=1+1 <b onclick="x">$a_$'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


class WithHistory(EuclideanMatcher):
    def fit(self, X, y):
        self.history_ = {"loss": [3, 2, 1], "validation_loss": [4, 3, 3]}
        return super().fit(X, y)


def test_too_few_pairs_are_not_reported_as_zero(make_vectors):
    report = evaluate(EuclideanMatcher(), make_vectors(noise=0.01))
    summary = json.loads(report.to_json(), parse_constant=pytest.fail)
    assert summary["fnmr_at_fmr_1e-4"] is None
    assert summary["intervals"]["eer"] == pytest.approx([0, 3 / 200], rel=0.02)
    assert "too few to show" in str(report)
    assert "none in 200" in str(report)
    assert report.to_frame().loc["eer", "trials"] == 200
    with pytest.raises(AttributeError, match="Its figures are eer"):
        _ = report.accuracy


def test_intervals_follow_people_and_not_images(make_vectors):
    data = make_vectors(20, 10, noise=0.01)
    scrambled = data.persons < 10
    data.images[scrambled] = np.random.default_rng(1).normal(size=(scrambled.sum(), 8))
    accuracy, low, high, _ = evaluate(EuclideanMatcher(), data, "identification").figures["accuracy"]
    assert low < accuracy < high
    assert high - low == pytest.approx(2 * 1.96 * 0.48 / np.sqrt(20), rel=0.2)


def test_every_interval_holds_its_figure(make_vectors):
    report = evaluate(EuclideanMatcher(), make_vectors(100), "identification", split=2)
    for name, (value, low, high, _) in report.figures.items():
        assert low <= value <= high, name
    predictions = report.predictions
    expected = metrics.classification_rates(predictions["identity"], predictions["predicted"])
    assert {name: getattr(report, name) for name in expected} == pytest.approx(expected)


def test_an_identity_is_one_trial_of_enrolment_however_many_folds(make_vectors):
    assert evaluate(EuclideanMatcher(), make_vectors(), "identification").figures["fte"].trials == 20


def test_a_report_says_what_rests_on_too_few_people(make_vectors):
    def notes(protocol, **options):
        report = evaluate(EuclideanMatcher(), make_vectors(24, 2), protocol, split=0.5, **options)
        return " ".join(report.to_dict()["notes"])

    assert "too few to fit a threshold" in notes("open-set")
    assert "no threshold" in notes("open-set", false_accepts=None)
    assert "fewer than 20 people" in notes("verification")
    assert notes("claims") == ""


def test_a_seed_repeats_a_run_and_a_report_pickles(make_vectors):
    data = make_vectors()
    first, again, other = (
        evaluate(EuclideanMatcher(), data, "claims", random_state=seed) for seed in (1, 1, 2)
    )
    assert first.to_json() == pickle.loads(pickle.dumps(again)).to_json()
    assert first.eer != other.eer


def test_exported_scores_give_the_same_rate_and_labels_stay_text(make_vectors, tmp_path):
    data = make_vectors()
    report = evaluate(EuclideanMatcher(), replace(data, identities=np.char.add(AWKWARD, data.identities)))
    report.save_scores(tmp_path / "scores.csv")
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    sides = [[float(row["distance"]) for row in rows if row["genuine"] == kind] for kind in "10"]
    assert metrics.eer(*sides) == report.eer
    assert rows[0]["probe_identity"] == f"'{AWKWARD}0L"


def test_the_page_stands_alone_and_shows_eyes_only_on_request(pictures, stages, tmp_path):
    Gate, Pixels, _ = stages
    paths = [tmp_path / f"{row} & 'x'.png" for row in range(40)]
    for path, image in zip(paths, pictures[0], strict=True):
        Image.fromarray(image).save(path)
    data = paths, [f"{AWKWARD}{label}" for label in pictures[1]]
    report = evaluate(make_pipeline(Gate(), Pixels(), WithHistory()), data, "claims")

    plain, shown = Page(report.to_html()), Page(report.to_html(tmp_path / "report.html", pictures=True))
    assert [source[:18] for source in plain.sources] == ["data:image/svg+xml"] * 5
    assert sum(source.startswith("data:image/jpeg") for source in shown.sources) == 24
    assert not shown.tags & {"b", "dark", "script", "link"}
    for text in (AWKWARD, "Gate: too <dark>", "3 & 'x'.png", "Training: loss", "pixels__side", "sklearn"):
        assert text in shown.text
    assert "EER" in Page(report._repr_html_()).text


def test_a_run_with_every_image_rejected_still_reports(stages):
    Gate, Pixels, _ = stages
    data = [np.zeros((8, 8 + row)) for row in range(4)], [0, 0, 1, 1]
    report = evaluate(make_pipeline(Gate(), Pixels(), EuclideanMatcher()), data)
    assert report.eer == report.fta == 1
    assert "Images rejected: 4" in report.to_html()
