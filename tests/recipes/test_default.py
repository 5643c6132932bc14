import json
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image

import irisfuse
from irisfuse import Status, calibrate, compare, recipes
from irisfuse.cli import main
from irisfuse.datasets import load_folder, make_eyes, make_non_eyes
from irisfuse.exceptions import InputError, RejectionWarning


def disc(noise):
    image = np.full((240, 320), 200, np.uint8)
    cv2.circle(image, (160, 120), 90, 110, -1)
    cv2.circle(image, (160, 120), 30, 15, -1)
    return np.clip(image + np.random.default_rng(0).normal(0, noise, image.shape), 0, 255).astype(np.uint8)


def test_the_threshold_parts_every_genuine_pair_from_every_impostor(eyes):
    model = recipes.default()
    matches = model.distances(eyes.images) <= model.threshold
    np.testing.assert_array_equal(matches, eyes.identities[:, None] == eyes.identities)


def test_strangers_are_no_one(eyes):
    model = recipes.default().fit(eyes.images[:15:5], ["ann", "bob", "cy"])
    assert model.predict(eyes.images[1::5]).tolist() == ["ann", "bob", "cy", "", "", ""]


def test_non_eyes_match_nothing_not_even_themselves(eyes):
    junk = [disc(0), disc(2), disc(10), np.zeros((240, 320)), *make_non_eyes(8)]
    model = recipes.default()
    assert np.isinf(model.distances(junk, [*junk, eyes.images[0]])).all()
    assert all(model.rejections(junk))


def test_blurred_strangers_do_not_match():
    images = [cv2.GaussianBlur(image, (0, 0), 2.5) for image in make_eyes(40, 1, random_state=3).images]
    model = recipes.default()
    impostors = model.distances(images)[np.triu_indices(40, 1)]
    assert np.isfinite(impostors).mean() > 0.5
    assert impostors.min() > model.threshold


def test_a_mostly_hidden_iris_serves_as_a_probe_but_is_not_enrolled(eyes):
    true = eyes.samples[0]
    hidden = true.replace(mask=true.mask & (np.arange(320) < true.geometry.iris.x - 45))
    with pytest.warns(RejectionWarning, match="to enrol"):
        model = recipes.default().fit([hidden, eyes.images[1], eyes.images[5]], ["poor", "ann", "bob"])
    assert model.unenrolled_.tolist() == ["poor"]
    assert model.predict([hidden]).tolist() == ["ann"]


def test_a_tilted_head_and_another_scale_still_match(eyes):
    tilted = cv2.warpAffine(eyes.images[1], cv2.getRotationMatrix2D((160, 120), 25, 0.55), (320, 240))
    assert compare(eyes.images[0], tilted)


def test_compare_tells_three_outcomes_apart_from_many_threads(eyes):
    others = [eyes.images[1], eyes.images[5], disc(0)] * 4
    with ThreadPoolExecutor(6) as pool:
        decisions = list(pool.map(lambda other: compare(eyes.images[0], other), others))
    assert decisions == decisions[:3] * 4
    assert [decision.status for decision in decisions[:3]] == [Status.MATCH, Status.NO_MATCH, Status.UNUSABLE]
    assert [bool(decision) for decision in decisions[:3]] == [True, False, False]
    assert decisions[0].distance == recipes.default().distances(eyes.images[:2])[0, 1]
    assert "second image" in decisions[2].reason and decisions[2].distance == np.inf


def test_the_compare_command_exits_with_the_outcome(eyes, tmp_path, capsys):
    for name, image in zip("abcd", [eyes.images[0], eyes.images[1], eyes.images[5], disc(0)], strict=True):
        Image.fromarray(image).save(tmp_path / f"{name}.png")
    for name, status in ("b", 0), ("c", 1), ("missing", 2), ("d", 3):
        assert main(["compare", str(tmp_path / "a.png"), str(tmp_path / f"{name}.png"), "--json"]) == status
        assert json.loads(capsys.readouterr().out).get("match", False) == (status == 0)


def test_the_demo_runs(capsys):
    assert main(["demo", "--json"]) == 0
    decisions = json.loads(capsys.readouterr().out)["decisions"]
    assert [decision["status"] for decision in decisions.values()] == ["match", "no_match", "unusable"]


def test_calibration_holds_on_other_people_and_refuses_too_few_data():
    eyes = make_eyes(100, 1, shape=(150, 200))
    model = calibrate(recipes.default(), (eyes.images[:50], eyes.identities[:50]), fmr=0.05)
    assert 0.01 < np.mean(model.distances(eyes.images[50:])[np.triu_indices(50, 1)] <= model.threshold) < 0.08
    before = model.threshold
    with pytest.raises(InputError, match="too few"):
        calibrate(model, (eyes.images[:9], eyes.identities[:9]), fmr=1e-4)
    assert model.threshold == before


@pytest.mark.parametrize(
    ("name", "eer"), [("iitd", 0.0015), ("casia-interval", 0.0008), ("casia-lamp", 0.008), ("mmu1", 0.008)]
)
def test_error_rates_on_real_eyes(real_data, name, eer):
    report = irisfuse.evaluate(recipes.default(), load_folder(real_data / f"{name}.csv"), "verification")
    assert report.eer <= eer
    assert report.fmr <= 1e-6


@pytest.mark.parametrize("name", ["fvc2002", "orl"])
def test_real_fingerprints_and_small_faces_are_rejected(real_data, name):
    assert all(recipes.default().rejections(load_folder(real_data / f"{name}.csv").images))
