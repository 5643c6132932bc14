import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.base import clone

from irisfuse import Cache, evaluate
from irisfuse.datasets import Dataset, load_artificial_people
from irisfuse.exceptions import InputError, InputTypeError, MissingFileError, RejectionWarning
from irisfuse.recipes import multibiometric

BLANK = np.full((240, 320), 128, np.uint8)
either_fusion = pytest.mark.parametrize("fusion", ["features", "scores"])


def textures(seed):
    random, owners = np.random.default_rng(seed), np.repeat(np.arange(6), 3)
    patterns = gaussian_filter(random.normal(size=(6, 64, 64)), (0, 1, 1))
    return Dataset(
        [(0.5 + patterns[owner] + random.normal(0, 0.03, (64, 64))).clip(0, 1) for owner in owners], owners
    )


@pytest.fixture(scope="module")
def people(eyes):
    return load_artificial_people({"iris": eyes, "face": textures(1), "fingerprint": textures(2)})


@pytest.fixture(scope="module")
def cache():
    return Cache()


@pytest.fixture(scope="module")
def split(people):
    is_probe = np.arange(len(people)) % 3 == 2
    return people[~is_probe], people[is_probe]


@either_fusion
def test_names_people_and_rejects_an_incomplete_input(split, fusion):
    known, probes = split
    model = multibiometric(fusion=fusion).fit(known.images, known.identities)
    assert pickle.loads(pickle.dumps(model)).score(pd.DataFrame(probes.images), probes.identities) == 1

    whole = probes.images[0]
    inputs = [whole, {"iris": whole["iris"], "fingerprint": whole["fingerprint"]}, whole | {"iris": BLANK}]
    for X in (inputs, pd.DataFrame(inputs)):
        assert model.predict(X).tolist() == [probes.identities[0], "", ""]
    usable, no_face, no_iris = model.rejections(inputs)
    assert (usable, no_face.reason, no_iris.stage) == (None, "'face' is missing", "IrisSegmenter")
    assert model.predict([{}]).tolist() == [""]
    with pytest.raises(MissingFileError, match="lost"):
        model.predict([whole | {"face": "lost.png"}])
    with pytest.raises(InputTypeError, match="dict of images"):
        model.predict([BLANK])


def test_score_fusion_goes_on_with_the_rest_if_allowed(split):
    known, probes = split
    with pytest.warns(RejectionWarning):
        model = multibiometric(fusion="scores", allow_missing=True).fit(
            [known.images[0] | {"face": None}, *known.images[1:]], known.identities
        )
    first, second = probes.images[:2]
    inputs = [{"iris": first["iris"]}, second | {"iris": BLANK}, {"iris": BLANK}]
    assert model.predict(inputs).tolist() == [*probes.identities[:2], ""]


def test_two_eyes_are_two_traits(eyes):
    data = load_artificial_people({"left": eyes[:15], "right": eyes[15:]}, n_images=2)
    model = multibiometric(["left", "right"], irises=["left", "right"], fusion="scores")
    distances = model.fit(data.images[::2], data.identities[::2]).distances(
        data.images[1::2], data.images[::2]
    )
    assert distances.diagonal().max() < distances[~np.eye(3, dtype=bool)].min()


@either_fusion
def test_the_report_says_that_the_people_are_artificial(people, fusion, cache):
    report = evaluate(multibiometric(fusion=fusion), people, "identification", split="first-2", memory=cache)
    assert report.accuracy == 1
    assert all("artificial" in text for text in (str(report), report.to_json(), report._repr_html_()))


def test_features_are_named_and_a_trait_can_be_dropped(split):
    known, _ = split
    model = clone(multibiometric()).set_params(fusion__iris="drop").fit(known.images, known.identities)
    names = model[:1].get_feature_names_out()
    assert (len(names), names[-1]) == (2 * (5 * 8 * 16 * 2 + 13), "fingerprint__texturestatistics__entropy")
    assert set(model[:2].get_feature_names_out()) < set(names)


@pytest.mark.parametrize(
    ("mistake", "fix"),
    [
        ({"allow_missing": True}, "fusion='scores'"),
        ({"irises": ["left"]}, "not among"),
        ({"traits": []}, "one or"),
    ],
)
def test_mistakes_are_named(mistake, fix):
    with pytest.raises(InputError, match=fix):
        multibiometric(**mistake)
