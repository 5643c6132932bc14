import csv

import numpy as np
import pytest
from PIL import Image

from irisfuse.exceptions import InputError
from irisfuse.export import segment_files
from irisfuse.segmentation import ClassicalSegmenter

SEGMENTER = ClassicalSegmenter()


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path)
    return path


def test_equal_names_get_their_own_pictures(eyes, tmp_path):
    names = ["a/eye.bmp", "a/eye.png", "b/eye.png"]
    paths = [
        save(image, tmp_path / "in" / name) for image, name in zip(eyes.images[::5], names, strict=False)
    ]
    files = segment_files([tmp_path / "in", paths[0]], tmp_path / "out", SEGMENTER)
    assert [file.name for file in files] == ["a/eye.png", "a/eye-2.png", "b/eye.png"]
    for file, sample in zip(files, SEGMENTER.transform(paths), strict=True):
        assert np.array_equal(Image.open(tmp_path / "out/masks" / file.name), 255 * sample.mask)
        assert Image.open(tmp_path / "out/strips" / file.name).size == (512, 64)
        assert file.iris_radius == pytest.approx(sample.geometry.iris.radius, abs=1e-3)


def test_bad_files_are_listed_and_names_stay_text(eyes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(eyes.images[0], tmp_path / "=1+1,é.png")
    save(np.zeros((99, 99), np.uint8), tmp_path / "blank.png")
    (tmp_path / "empty.jpg").touch()
    for overwrite in (False, True):  # The second run must not read the first one's pictures.
        segment_files(".", "out", SEGMENTER, overwrite=overwrite)
        rows = list(csv.DictReader((tmp_path / "out/circles.csv").read_text("utf-8").splitlines()))
        assert [(row["path"], row["status"]) for row in rows] == [
            ("'=1+1,é.png", "segmented"),
            ("blank.png", "rejected"),
            ("empty.jpg", "unreadable"),
        ]
    with pytest.raises(InputError, match="already exists"):
        segment_files(".", "out", SEGMENTER)


def test_never_replaces_an_input(eyes, tmp_path):
    image = save(eyes.images[0], tmp_path / "masks/eye.png")
    with pytest.raises(InputError, match="replace the input"):
        segment_files(image.parent, tmp_path, SEGMENTER, overwrite=True)
    assert np.array_equal(Image.open(image), eyes.images[0])
