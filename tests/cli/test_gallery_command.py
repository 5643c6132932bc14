import json

import numpy as np
import pytest
from PIL import Image

from irisfuse import recipes, save
from irisfuse.cli import main


@pytest.fixture
def call(eyes, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    images = {"people/ann/1": 0, "people/bob/1": 5, "ann": 1, "cy": 10}
    for name, row in images.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.asarray(eyes.images[row])).save(f"{name}.png")
    Image.new("L", (320, 240)).save("blank.png")

    def call(line):
        status = main(["gallery", *line.split(), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return call


def test_the_exit_status_tells_the_outcomes_apart(call, tmp_path):
    assert call("identify g.db ann.png")[0] == 2
    assert not (tmp_path / "g.db").exists()
    assert call("enroll g.db ann people/ann/1.png --eye left") == (
        0,
        {"enrolled": 1, "refusals": [], "unreadable": []},
    )
    for line, status in {
        "verify g.db ann ann.png": 0,
        "verify g.db ann cy.png": 1,
        "verify g.db ann ann.png --threshold 0": 1,
        "verify g.db eve ann.png": 2,
        "verify g.db ann lost.png": 2,
        "verify g.db ann blank.png": 3,
        "identify g.db cy.png --exact": 1,
        "identify g.db blank.png": 3,
        "enroll g.db eve ann.png": 2,
        "enroll g.db eve blank.png": 3,
        "remove g.db eve": 2,
    }.items():
        assert call(line)[0] == status, line
    status, found = call("identify g.db ann.png")
    assert (status, found["identity"], found["candidates"][0]["eye"]) == (0, "ann", "left")
    assert call("enroll g.db eve ann.png --no-check-duplicates")[0] == 0
    assert call("remove g.db ann") == (0, {"removed": 1})
    assert call("list g.db") == (0, {"identities": ["eve"]})


def test_a_folder_is_imported_past_its_bad_files(call, tmp_path, capsys):
    (tmp_path / "people/bob/2.png").write_text("not a picture")
    save(recipes.default().set_params(hammingmatcher__threshold=0.3), "strict.model")
    status, result = call("import g.db people --model strict.model")
    assert (status, result["enrolled"], len(result["unreadable"])) == (0, 2, 1)
    assert call("verify g.db ann ann.png")[1]["threshold"] == 0.3
    assert main(["gallery", "list", "g.db"]) == 0
    assert capsys.readouterr().out == "ann\nbob\n"
