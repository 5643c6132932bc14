from pathlib import Path

import numpy as np
import pytest

from irisfuse.datasets import Dataset, load_artificial_people, load_folder, load_traits
from irisfuse.exceptions import InputError


@pytest.fixture
def root(tmp_path):
    counts = {"face/ann": 3, "face/bob": 2, "face/cy": 1, "iris/bob": 2, "iris/ann": 2}
    for folder, count in counts.items():
        (tmp_path / folder).mkdir(parents=True)
        for number in range(count):
            (tmp_path / folder / f"{number}.png").touch()
    return tmp_path


def numbered(prefix, sizes):
    identities = np.repeat([f"{prefix}{number}" for number in range(len(sizes))], sizes)
    return Dataset([f"{identity}/{row}" for row, identity in enumerate(identities)], identities)


def test_folders_are_joined_by_identity(root):
    with pytest.warns(UserWarning, match=r"1 of 3 people .*cy"):
        data = load_traits(root)
    assert data.identities.tolist() == ["ann", "ann", "bob", "bob"]
    for row, identity in zip(data.images, data.identities, strict=True):
        assert {trait: path.parent for trait, path in row.items()} == {
            trait: root / trait / identity for trait in ("face", "iris")
        }
    assert len({path for row in data.images for path in row.values()}) == 8


def test_gaps_are_kept_on_request(root):
    data = load_traits({"face": root / "face", "eye": root / "iris"}, allow_missing=True)
    assert data.identities[[row["eye"] is None for row in data.images]].tolist() == ["ann", "cy"]
    assert len(data) == 6


def test_two_eyes_are_two_traits(tmp_path):
    for name in ("S1001L01", "S1001R01", "S1002L01", "S1002R01"):
        (tmp_path / f"{name}.jpg").touch()
    eyes = load_folder(tmp_path)
    with pytest.raises(InputError, match="trait of its own"):
        load_traits({"iris": eyes})
    left = np.char.endswith(eyes.identities, "L")
    data = load_traits({"left": eyes[left], "right": eyes[~left]})
    assert [path.stem for path in data.images[1].values()] == ["S1002L01", "S1002R01"]


def test_images_are_paired_in_order_of_session():
    faces = Dataset(["late", "early"], ["ann"] * 2, sessions=["S10", "S2"])
    data = load_traits({"face": faces, "iris": Dataset(["first", "second"], ["ann"] * 2)})
    assert data.images[0] == {"face": "early", "iris": "first"}
    assert data.sessions.tolist() == ["S2", "S10"]


def test_unrelated_sets_are_not_joined():
    with pytest.raises(InputError, match="load_artificial_people"):
        load_traits({"face": numbered("f", [2, 2]), "iris": numbered("e", [2, 2])})


def test_artificial_people_share_nothing_and_follow_the_seed():
    sources = {"face": numbered("f", [4, 3, 5, 1, 3, 3]), "iris": numbered("e", [3] * 8)}
    data, again, other = (
        load_artificial_people(sources, n_images=3, random_state=seed) for seed in (0, 0, 1)
    )
    assert data.images == again.images != other.images
    assert np.unique(data.identities, return_counts=True)[1].tolist() == [3] * 5
    for trait in sources:
        images = [row[trait] for row in data.images]
        donors = [Path(image).parent for image in images]
        assert len(set(images)) == 15
        assert len(set(donors)) == len(set(zip(donors, data.identities, strict=True))) == 5
    assert "artificial" in data[:6].notes[0]
    with pytest.raises(InputError, match="'face' has only 5"):
        load_artificial_people(sources, n_people=6, n_images=3)
