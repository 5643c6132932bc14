import json
from pathlib import Path

import pytest
from PIL import Image

from irisfuse.cli import main


@pytest.fixture(scope="module")
def folder(eyes, tmp_path_factory):
    """Three eyes under four labels, and a broken file."""
    root = tmp_path_factory.mktemp("eyes")
    for row, label in enumerate(["ann"] * 5 + ["bob"] * 5 + ["cy"] * 3 + ["cyrus"] * 2):
        (root / label).mkdir(exist_ok=True)
        Image.fromarray(eyes.images[row]).save(root / label / f"{row}.png")
    (root / "ann" / "broken.png").write_bytes(b"not a picture")
    return str(root)


def test_evaluate_lists_a_broken_file_and_goes_on(folder, tmp_path, capsys):
    page, scores = tmp_path / "report.html", tmp_path / "scores.csv"
    assert main(["evaluate", folder, "--json", "--html", str(page), "--scores", str(scores)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["protocol"] == "verification"
    assert result["eer"] < 0.15
    assert "broken.png" in result["unreadable"][0]
    assert "EER" in page.read_text()
    assert len(scores.read_text().splitlines()) == 1 + 15 * 14 // 2


def test_evaluate_takes_a_protocol_and_a_split(folder, capsys):
    assert main(["evaluate", folder, "--protocol", "identification", "--split", "4"]) == 0
    text = capsys.readouterr().out
    assert "in 4 folds" in text
    assert "Identities left out: 2" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--recipe", "best"], "The recipes are"),
        (["--backbones", "vgg16"], "no option backbones"),
        (["--pictures"], "needs --html"),
        (["--html", "no/such/folder/report.html"], "folder that exists"),
    ],
)
def test_evaluate_refuses_bad_options(folder, capsys, arguments, message):
    assert main(["evaluate", folder, *arguments]) == 2
    assert message in capsys.readouterr().err


def test_audit_finds_one_eye_under_two_labels(folder, capsys):
    assert main(["audit", folder, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["same_eye"] == [["cy", "cyrus"]]
    assert len(result["unreadable"]) == 1


@pytest.mark.parametrize("command", ["evaluate", "audit"])
def test_a_table_in_another_encoding_with_a_missing_file_and_one_of_floats(folder, tmp_path, capsys, command):
    Image.new("F", (8, 8), 255.0).save(tmp_path / "floats.tiff")
    rows = [f"{Path(folder, name)},{name[:3]}é" for name in ("ann/0.png", "ann/1.png", "bob/5.png")]
    table = tmp_path / "eyes.csv"
    table.write_text("\n".join(["path,identity", *rows, "lost.png,cy", "floats.tiff,cy"]), "cp1252")
    assert main([command, str(table), "--encoding", "cp1252", "--json"]) == 0
    lost, floats = json.loads(capsys.readouterr().out)["unreadable"]
    assert "lost.png" in lost
    assert "floats.tiff" in floats
