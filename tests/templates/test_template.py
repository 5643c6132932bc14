import json
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisfuse import Template, compare, load, make_pipeline, recipes, save
from irisfuse.exceptions import EncoderMismatchError, FormatError, UnreadableImageError, UnusableImageError
from irisfuse.features import CSLBP, HOG
from irisfuse.matching import CosineMatcher
from irisfuse.selection import PCASelector
from irisfuse.templates import TemplateEncoder


@pytest.fixture(scope="module")
def template(eyes):
    return Template.of(eyes.images[0])


def forged(parts, values):
    description = json.dumps({"encoder": "0", "parts": parts}).encode()
    body = struct.pack("<4sHH", b"IRIS", 1, len(description)) + description + values
    return body + struct.pack("<I", zlib.crc32(body))


def test_a_template_stands_for_its_image(template, eyes):
    restored = Template.from_bytes(memoryview(bytes(template)))
    for other in (eyes.images[1], eyes.images[5], np.zeros((240, 320))):
        assert compare(restored, other) == compare(eyes.images[0], other)
    assert compare(restored, template).distance == 0


def test_bytes_are_never_taken_for_a_template_unasked(template):
    with pytest.raises(UnreadableImageError):
        compare(template, template.to_bytes())


def test_an_unusable_image_has_no_template():
    with pytest.raises(UnusableImageError, match="no open eye"):
        Template.of(np.zeros((240, 320)))


@given(st.data())
def test_any_change_or_cut_is_noticed(template, data):
    content = bytearray(template.to_bytes())
    place = data.draw(st.integers(0, 150) | st.integers(0, len(content) - 1))
    with pytest.raises(FormatError):
        Template.from_bytes(content[:place])
    content[place] ^= data.draw(st.integers(1, 255))
    with pytest.raises(FormatError):
        Template.from_bytes(content)


def test_a_newer_version_is_named(template):
    with pytest.raises(FormatError, match="version 2"):
        Template.from_bytes(b"IRIS\2\0" + template.to_bytes()[6:])


def test_sound_checksums_do_not_excuse_bad_shapes_or_numbers():
    code, words = {"code": "c", "shape": [1, 1, 8], "cyclic": False}, bytes(128)
    Template.from_bytes(forged([code], struct.pack("<f", 1) + words))
    for parts, values in [
        ([code], struct.pack("<f", 1) + words[4:]),
        ([code], struct.pack("<f", 1e-9) + words),
        ([code], struct.pack("<f", np.nan) + words),
        ([{**code, "shape": [10**9] * 3}], words),
        ([{**code, "cyclic": True}], struct.pack("<f", 1) + words),
        ([{"vector": "float32", "length": 1}], struct.pack("<f", np.inf)),
        ([{"vector": "object", "length": 1}], bytes(8)),
        ([], b""),
    ]:
        with pytest.raises(FormatError):
            Template.from_bytes(forged(parts, values))


def test_the_encoder_is_named_by_what_decides_a_template(template, tmp_path):
    lenient = {
        "qualityfilter__min_usable_area": 0.01,
        "hammingmatcher__slide": 0,
        "n_jobs": 1,
        "memory": tmp_path,
    }
    assert compare(template, template, model=recipes.default().set_params(**lenient))
    with pytest.raises(EncoderMismatchError):
        compare(template, template, model=recipes.default().set_params(rubbersheet__shape=(32, 256)))


def test_an_extractors_threshold_is_part_of_the_encoder_and_a_matchers_is_not():
    def digest(extractors, matchers):
        return TemplateEncoder(make_pipeline(CSLBP(threshold=extractors), CosineMatcher(matchers))).digest

    assert digest(1, 0.1) == digest(1, 0.2) != digest(2, 0.1)


def test_what_an_encoder_learned_is_part_of_its_name_and_survives_saving(strips, eyes, tmp_path):
    one, other = (
        make_pipeline(HOG(), PCASelector(3), CosineMatcher()).fit(strips[rows], eyes.identities[rows])
        for rows in (slice(10), slice(10, 20))
    )
    save(one, tmp_path / "model")
    assert (
        TemplateEncoder(load(tmp_path / "model")).digest
        == TemplateEncoder(one).digest
        != TemplateEncoder(other).digest
    )
