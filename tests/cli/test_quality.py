import io
import json

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from irisfuse.cli import main
from irisfuse.quality import MEASURES, measure_quality


@pytest.fixture
def folder(eyes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(eyes.images[0]).save("=sharp.png")
    Image.fromarray(cv2.GaussianBlur(eyes.images[0], (0, 0), 4)).save("blurred.png")
    Image.fromarray(np.zeros((240, 320), np.uint8)).save("dark.png")
    (tmp_path / "torn.jpg").write_text("not an image")
    return tmp_path


def test_it_prints_a_row_for_every_file(folder, eyes, capsys):
    assert main(["quality", ".", "--min-score", "0.6"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(table) == ["path", "status", "reason", *MEASURES]
    assert list(table.path) == ["'=sharp.png", "blurred.png", "dark.png", "torn.jpg"]
    assert list(table.status) == ["passed", "rejected", "rejected", "unreadable"]
    assert "score is below 0.6" in table.reason[1]
    assert list(table.score.notna()) == [True, True, False, False]
    assert table.loc[0, list(MEASURES)].to_dict() == pytest.approx(measure_quality(eyes.images[0]), abs=1e-4)


def test_it_replaces_a_table_only_on_request_and_an_input_never(folder, capsys):
    assert main(["quality", ".", "-o", "new/table.csv", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["images"]) == len(pd.read_csv("new/table.csv")) == 4
    assert main(["quality", ".", "-o", "new/table.csv"]) == 2
    assert main(["quality", ".", "-o", "new/table.csv", "--overwrite"]) == 0
    assert "unreadable: torn.jpg" in capsys.readouterr().out
    assert main(["quality", ".", "-o", "dark.png", "--overwrite"]) == 2


def test_the_exit_status_tells_no_iris_from_an_error(folder):
    (folder / "empty").mkdir()
    assert [main(["quality", path]) for path in ("dark.png", "torn.jpg", "empty", "absent")] == [3, 2, 2, 2]


@pytest.mark.parametrize("command", ["quality", "segment"])
def test_a_link_that_leads_in_a_circle_is_listed(folder, capsys, command):
    (folder / "loop.png").symlink_to("loop.png")
    assert main([command, ".", "--json"]) == 0
    statuses = {row["path"]: row["status"] for row in json.loads(capsys.readouterr().out)["images"]}
    assert statuses["loop.png"] == "unreadable"
