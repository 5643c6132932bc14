import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from irisfuse.cli import _segment, main
from irisfuse.cli._output import Outcome
from irisfuse.exceptions import InputError, UnusableImageError


def test_help_imports_nothing_heavy():
    script = "import sys, irisfuse.cli; irisfuse.cli.main(['--help']); sys.exit('numpy' in sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "segment" in run.stdout


def test_bad_usage_is_an_error():
    assert main([]) == main(["segment"]) == main(["nonsense"]) == 2


@pytest.mark.parametrize(
    ("error", "status"), [(InputError("a\nb"), 2), (UnusableImageError("a\nb"), 3), (RuntimeError("a b"), 2)]
)
def test_errors_never_pass_for_no_match(monkeypatch, capsys, error, status):
    def fail(args):
        raise error

    monkeypatch.setattr(_segment, "run", fail)
    assert main(["--json", "segment", "x"]) == status
    out, err = capsys.readouterr()
    assert json.loads(out) == {"error": "a b"}
    assert err.endswith("irisfuse: error: a b\n")
    assert ("Traceback" in err) == isinstance(error, RuntimeError)


def test_json_is_strict_and_text_is_inert(monkeypatch, capsys):
    outcome = Outcome("a\x1b[2J\udcff", {"far": np.array([np.inf, 0.5]), "n": np.int8(2)})
    monkeypatch.setattr(_segment, "run", lambda args: outcome)
    main(["segment", "x", "--json"])
    assert json.loads(capsys.readouterr().out) == {"far": [None, 0.5], "n": 2}
    main(["segment", "x"])
    assert capsys.readouterr().out == "a\\x1b[2J\\udcff\n"


def test_segment_goes_on_past_bad_files(eyes, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(eyes.images[0]).save("eye.png")
    Image.new("L", (99, 99)).save("blank.png")
    (tmp_path / "broken.png").write_text("no")
    assert main(["segment", ".", "--json"]) == 0
    images = json.loads(capsys.readouterr().out)["images"]
    assert [image["status"] for image in images] == ["rejected", "unreadable", "segmented"]
    assert (tmp_path / "segmented/overlays/eye.png").exists()
    assert main(["segment", "blank.png", "--classical", "-o", "second"]) == 3
    assert main(["segment", "broken.png", "-o", "third"]) == 2
    assert "unreadable: broken.png" in capsys.readouterr().out
