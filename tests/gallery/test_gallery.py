import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError

from irisfuse import Gallery, Status, compare, make_pipeline, recipes
from irisfuse.exceptions import (
    DuplicateError,
    InputError,
    InputTypeError,
    MissingFileError,
    MissingStageError,
    RejectionWarning,
    UnknownIdentityError,
    UnusableImageError,
)
from irisfuse.features import HOG, IrisCode
from irisfuse.gallery import _gallery, _index
from irisfuse.matching import CosineMatcher, HammingMatcher, ScoreFusion, SVMMatcher
from irisfuse.selection import PCASelector, ThresholdCode

BLANK = np.zeros((240, 320), np.uint8)


def test_enrol_verify_identify_and_remove(gallery, eyes):
    ann, ann_again, bob, stranger = (eyes.images[row] for row in (0, 1, 5, 10))
    assert gallery.identify(ann).status is Status.NO_MATCH
    assert gallery.enroll("ann", ann).enrolled == gallery.enroll("bob", [bob]).enrolled == 1
    assert gallery.verify("ann", ann_again) == compare(ann_again, ann)
    assert gallery.verify("ann", ann_again)
    assert not gallery.verify("bob", ann_again)

    found = gallery.identify(ann_again)
    assert found.identity == "ann"
    assert [(one.identity, one.distance) for one in found.candidates] == [
        ("ann", compare(ann_again, ann).distance),
        ("bob", compare(ann_again, bob).distance),
    ]
    nobody = gallery.identify(stranger, n_candidates=1)
    assert (bool(nobody), nobody.identity, nobody.status, len(nobody.candidates)) == (
        False,
        None,
        "no_match",
        1,
    )

    assert gallery.remove("ann") == 1
    assert gallery.identify(ann_again).identity is None
    assert (gallery.identities, len(gallery), "ann" in gallery, "bob" in gallery) == (["bob"], 1, False, True)


def test_nothing_doubtful_passes_for_a_match(gallery, templates):
    gallery.enroll("ann", templates[0])
    for result in (gallery.verify("ann", BLANK), gallery.identify(BLANK)):
        assert (bool(result), result.status, result.reason) == (False, "unusable", "no open eye was found")
    for probe in (templates[0], BLANK):
        with pytest.raises(UnknownIdentityError, match="'eve' is not enrolled"):
            gallery.verify("eve", probe)
    with pytest.raises(KeyError):
        gallery.remove("eve")


def test_more_tries_tighten_the_threshold(tmp_path, templates, strangers):
    with Gallery(tmp_path / "g", threshold=0.3) as gallery:
        gallery.enroll("ann", templates[:3])
        gallery.enroll_many(map(str, range(97)), strangers(97))
    gallery, matcher = Gallery(tmp_path / "g"), HammingMatcher(0.3)
    assert gallery.verify("ann", templates[4]).threshold == matcher.search_threshold(3) < 0.3
    assert gallery.identify(templates[4]).threshold == matcher.search_threshold(100)
    assert Gallery(tmp_path / "g", threshold=0.2).threshold == 0.2
    assert Gallery(tmp_path / "g", model=recipes.default()).threshold == 0.3


def test_a_kept_threshold_is_never_dropped_silently(tmp_path, eyes):
    Gallery(tmp_path / "g", threshold=0.3)
    assert Gallery(tmp_path / "g", model=recipes.default().fit(eyes.images[:1], ["ann"])).threshold == 0.3
    rigid = recipes.default().set_params(hammingmatcher__slide=0)
    with pytest.raises(InputError, match="another matcher"):
        Gallery(tmp_path / "g", model=rigid)
    assert Gallery(tmp_path / "g", model=rigid, threshold=0.35).threshold == 0.35


VECTORS = np.random.default_rng(0).normal(size=(700, 256))


@pytest.mark.parametrize(
    "matcher", [CosineMatcher(), HammingMatcher().fit(VECTORS, range(700))], ids=["unfitted", "bits"]
)
def test_many_vectors_do_not_raise_the_false_match_rate(matcher, tmp_path):
    distances = matcher.distances(VECTORS[500:], VECTORS[:500])
    threshold = float(np.quantile(distances, 0.005))
    assert (distances.min(axis=1) <= threshold).mean() > 0.8
    gallery = Gallery(tmp_path / "g", model=matcher, threshold=threshold)
    pool = gallery.encoder.wrap(VECTORS)
    assert gallery.enroll_many(map(str, range(500)), pool[:500]).enrolled == 500
    found = gallery.identify(pool[7])
    assert found.identity == "7"
    assert (distances.min(axis=1) <= found.threshold).mean() <= 0.005
    gallery.enroll("7", pool[7])
    assert found.threshold < gallery.verify("7", pool[7]).threshold < threshold


def test_the_threshold_of_iris_codes_is_not_lent_to_other_codes(strips, tmp_path):
    model = make_pipeline(HOG(), ThresholdCode(0.1).fit(HOG().transform(strips[:2])), HammingMatcher())
    with pytest.raises(InputError, match="no threshold"):
        compare(strips[0], strips[5], model=model)
    with pytest.raises(InputError, match="no threshold"):
        Gallery(tmp_path / "g", model=model)


def test_an_identity_may_hold_both_eyes(gallery, templates):
    gallery.enroll("ann", templates[0], eye="left")
    gallery.enroll("ann", templates[5:7], eye="right")
    assert gallery.verify("ann", templates[1])
    assert not gallery.verify("ann", templates[1], eye="right")
    assert [one.eye for one in gallery.identify(templates[8]).candidates] == ["right"]
    assert gallery.remove("ann", eye="right") == 2
    assert gallery.templates("ann") == templates[:1]


def test_poor_images_are_left_out_and_failures_leave_nothing(gallery, eyes):
    sample = eyes.samples[0]
    sliver = sample.replace(
        mask=sample.mask & (np.arange(sample.mask.shape[1]) < sample.geometry.iris.x - 50)
    )
    with pytest.raises(UnusableImageError, match=r"no open eye.*too little"):
        gallery.enroll("ann", [BLANK, sliver])
    with pytest.raises(MissingFileError):
        gallery.enroll("ann", [sample, "lost.png"])
    assert gallery.identities == []
    with pytest.warns(RejectionWarning, match="1 of 2"):
        [refusal] = gallery.enroll("ann", [sample, BLANK]).refusals
    assert refusal.place == 1


def test_an_eye_has_one_identity_unless_the_caller_insists(gallery, templates):
    gallery.enroll("ann", templates[0])
    gallery.enroll("ann", templates[1])
    with pytest.raises(DuplicateError, match="as 'ann'"):
        gallery.enroll("eve", [templates[5], templates[2]])
    assert gallery.identities == ["ann"]
    gallery.enroll("eve", templates[2], check_duplicates=False)
    assert gallery.identities == ["ann", "eve"]


def test_bulk_enrolment_finds_duplicates_in_the_gallery_and_among_its_own(gallery, templates, strangers):
    gallery.enroll("ann", templates[0])
    names = ["eve", "bob", "ann", *map(str, range(600)), "rob", "bob", "cy"]
    images = [templates[1], templates[5], templates[2], *strangers(600), templates[6], templates[7], BLANK]
    with pytest.warns(RejectionWarning):
        result = gallery.enroll_many(names, images)
    assert [(one.identity, one.duplicate_of) for one in result.refusals] == [
        ("eve", "ann"),
        ("rob", "bob"),
        ("cy", None),
    ]
    assert (result.enrolled, len(gallery)) == (603, 602)


def test_a_very_large_import_needs_a_choice(gallery, templates):
    with pytest.raises(InputError, match="check_duplicates=True"):
        gallery.enroll_many(map(str, range(30_000)), templates[:1] * 30_000)


@given(st.text(st.characters(exclude_categories=())))
@example("")
@example("a\0b\udcff")
@example("'; DROP TABLE entries; --")
@example("007")
@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_text_is_an_identity(gallery, templates, identity):
    gallery.enroll(identity, templates[0])
    assert gallery.identities == [identity] == [gallery.identify(templates[1]).identity]
    assert identity + "\0" not in gallery
    gallery.remove(identity)


def test_sharded_coarse_search_agrees_with_exact_search_as_the_gallery_changes(
    gallery, templates, strangers, monkeypatch
):
    monkeypatch.setattr(_index, "SHARD_SIZE", 700)
    monkeypatch.setattr(_gallery, "_MOST_TO_SEARCH_EXACTLY", 0)
    for step in range(4):
        names = [f"{step}/{number}" for number in range(1100)]
        gallery.enroll_many(names, strangers(1100, step), check_duplicates=False)
        gallery.enroll(f"person {step}", templates[5 * step])
        for known in range(step + 1):
            coarse, exact = (
                gallery.identify(templates[5 * known + 1], n_candidates=1, exact=flag)
                for flag in (False, True)
            )
            assert (coarse, coarse.identity) == (exact, f"person {known}")
        gallery.remove(names[3])
        assert not gallery.identify(strangers(4, step)[3], n_candidates=1)


def test_one_identitys_many_templates_do_not_crowd_out_the_others(gallery, templates):
    gallery.enroll_many(["ann"] * 100 + ["bob"], [*templates[:1] * 100, templates[5]])
    assert [one.identity for one in gallery.identify(templates[1]).candidates] == ["ann", "bob"]


@pytest.mark.parametrize(
    "steps",
    [
        [HOG(), PCASelector(), CosineMatcher(0.5)],
        [HOG(), HammingMatcher(0.2)],
        [
            ScoreFusion(
                [make_pipeline(HOG(), CosineMatcher()), make_pipeline(IrisCode(), HammingMatcher())],
                threshold=-4,
            )
        ],
    ],
)
def test_any_model_that_compares_pairs_serves(steps, strips, eyes, tmp_path):
    model = make_pipeline(*steps).fit(strips[10:], eyes.identities[10:])
    Gallery(tmp_path / "g", model=model).enroll_many(["ann", "bob"], strips[0:10:5], check_duplicates=False)
    for gallery in (Gallery(tmp_path / "g"), Gallery(tmp_path / "g", model=model)):
        found = {one.identity: one.distance for one in gallery.identify(strips[1]).candidates}
        assert [found["ann"], found["bob"]] == pytest.approx(
            model.distances(strips[1:2], strips[0:10:5])[0], abs=1e-5
        )
        assert gallery.verify("ann", strips[0])
    assert gallery.remove("ann")
    assert [one.identity for one in gallery.identify(strips[0]).candidates] == ["bob"]


def test_a_fusion_may_miss_a_member(strips, eyes, tmp_path):
    members = [make_pipeline(HOG(), CosineMatcher()), make_pipeline(IrisCode(), HammingMatcher())]
    model = make_pipeline(ScoreFusion(members, allow_missing=True, threshold=-4)).fit(strips, eyes.identities)
    flat = strips[0].replace(image=np.full_like(strips[0].image, 90))
    gallery = Gallery(tmp_path / "g", model=model)
    gallery.enroll("ann", strips[0])
    assert gallery.verify("ann", flat).distance == pytest.approx(model.distances([flat], strips[:1]).item())


def test_mistakes_are_named_and_make_no_file(tmp_path, templates):
    path = tmp_path / "g"
    for error, options in [
        (MissingStageError, {"model": make_pipeline(HOG(), SVMMatcher())}),
        (InputError, {"model": make_pipeline(HOG(), CosineMatcher())}),
        (InputError, {"threshold": np.nan}),
        (InputError, {"threshold": "0.3"}),
        (InputTypeError, {"model": "staff.model"}),
        (NotFittedError, {"model": make_pipeline(HOG(), PCASelector(), CosineMatcher(0.1))}),
        (MissingFileError, {"create": False}),
    ]:
        with pytest.raises(error):
            Gallery(path, **options)
    assert not path.exists()
    with pytest.raises(InputTypeError, match="a pipeline"):
        compare(BLANK, BLANK, model="staff.model")
    with Gallery(path) as gallery:
        with pytest.raises(InputTypeError, match="text"):
            gallery.enroll(17, templates[0])
        with pytest.raises(InputError, match="eye"):
            gallery.enroll("ann", templates[0], eye="L")
        with pytest.raises(InputError, match="no image"):
            gallery.enroll("ann", [])
        with pytest.raises(InputError, match="2 images, 1 identities"):
            gallery.enroll_many(["ann"], templates[:2])
    with pytest.raises(InputError, match="closed"):
        gallery.identify(templates[0])
