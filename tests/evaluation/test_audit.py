import json

import pytest
from PIL import Image

from irisfuse import audit, make_pipeline
from irisfuse.evaluation import _scores
from irisfuse.exceptions import InputError
from irisfuse.matching import EuclideanMatcher


@pytest.fixture
def model(stages):
    Gate, Pixels, _ = stages
    return make_pipeline(Gate(), Pixels(), EuclideanMatcher(threshold=0.1))


@pytest.mark.parametrize("tile", [7, 1000])
def test_faults_in_the_labels_are_found(pictures, model, monkeypatch, tile):
    monkeypatch.setattr(_scores, "TILE", tile)
    images, labels = pictures
    labels[7] = 4  # Misfiled.
    labels[[38, 39]] = 9  # One eye under a second label.
    findings = json.loads(audit((images, labels), model).to_json())
    assert findings["same_eye"] == [[7, 9]]
    assert findings["unmatched"] == [{"image": "image 7", "label": 4, "resembles": 1}]
    assert findings["rejected"] == {"image 3": "Gate: too <dark>"}


def test_faults_in_the_files_are_found(eyes, model, tmp_path):
    for row, image in enumerate(eyes.images[:15]):
        (tmp_path / f"eye{row // 5}").mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / f"eye{row // 5}" / f"{row}.png")
    Image.fromarray(eyes.images[0]).save(tmp_path / "eye0" / "copy.bmp")
    Image.fromarray(eyes.images[6]).resize((240, 180)).save(tmp_path / "eye1" / "small.jpg")
    (tmp_path / "eye2" / "broken.png").write_bytes(b"not a picture")

    findings = audit(tmp_path, model, threshold=0)
    assert list(findings.unreadable) == [str(tmp_path / "eye2" / "broken.png")]
    assert findings.identical == [[str(tmp_path / "eye0" / name) for name in ("0.png", "copy.bmp")]]
    assert findings.near_identical == [[str(tmp_path / "eye1" / name) for name in ("6.png", "small.jpg")]]
    assert len(findings.unmatched) == 16  # A copy does not vouch for its original.
    assert "Unreadable files: 1" in str(findings)


def test_a_model_needs_a_threshold(pictures, model):
    with pytest.raises(InputError, match="no threshold"):
        audit(pictures, model.set_params(euclideanmatcher__threshold=None))


def test_the_twin_folders_of_iitd_are_found(real_data):
    people = {tuple(label[:3] for label in pair) for pair in audit(real_data / "iitd").same_eye}
    twins = {("008", "042"), ("053", "183"), ("074", "134"), ("094", "150"), ("140", "144")}
    assert twins <= people <= twins | {("012", "176")}
