"""Files from tools/make_fixtures.py. A failure here means that users' files would fail too.

See "Changing a stage" in docs/saving.md.
"""

import shutil
from pathlib import Path

import pytest

from irisfuse import Gallery, Template, compare, load

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAME_IMAGE = 0.05  # Processors round differently, which moves a few bits.


@pytest.fixture(params=["v1"])
def folder(request, tmp_path):
    return Path(shutil.copytree(FIXTURES / request.param, tmp_path / "copy"))


def test_a_gallery_still_encodes_as_it_did(folder):
    with Gallery(folder / "gallery.db", create=False) as gallery:
        assert gallery.verify("ann", folder / "ann.png", eye="left").distance < SAME_IMAGE
        assert gallery.identify(folder / "ann-again.png").identity == "ann"
        gallery.enroll("ann", folder / "ann-again.png")
        assert gallery.identities == ["ann", "bob"]


def test_a_template_still_compares(folder):
    template, model = (
        Template.from_bytes((folder / "ann.template").read_bytes()),
        Gallery(folder / "gallery.db").model,
    )
    assert compare(template, folder / "ann.png", model=model).distance < SAME_IMAGE


def test_a_model_still_predicts(folder):
    assert load(folder / "staff.model").predict([folder / "ann-again.png"]).tolist() == ["ann"]
