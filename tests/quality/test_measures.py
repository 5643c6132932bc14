import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from irisfuse import Sample, make_pipeline
from irisfuse.core import Boundary, Geometry
from irisfuse.exceptions import InputError, MissingStageError, RejectionWarning, UnusableImageError
from irisfuse.quality import MEASURES, BrennerFilter, QualityFilter, brenner, measure_quality
from irisfuse.segmentation import IrisSegmenter


def test_a_drawn_eye_has_the_measures_that_arithmetic_gives(disc):
    sample = disc(centre=(84, 120), offset=6)
    expected = {
        "usable_area": 1,
        "iris_radius": 60,
        "pupil_iris_ratio": 1 / 3,
        "concentricity": 0.9,
        "margin": 24.5 / 36,
        "gaze": 70 / np.hypot(241, 321),
        "iris_sclera_contrast": 100 / 260,
        "iris_pupil_contrast": (80 / 21) / (0.75 + 80 / 21),
        "gray_scale_use": entropy(np.unique(sample.image, return_counts=True)[1], base=2),
        "circularity": 1,
        "annulus_area": 8 / 9,
        "pupil_visibility": 1,
        "annulus": 17 / 18,
        "annulus_sharpness": 0,
        "texture": 0,
        "score": 0,
    }
    assert measure_quality(sample, expected) == pytest.approx(expected, abs=0.015)


def test_a_lid_hides_iris_and_pupil(disc):
    sample = disc()
    image, mask = sample.image.copy(), sample.mask.copy()
    image[:120], mask[:120] = 180, False
    quality = measure_quality(sample.replace(image=image, mask=mask))
    assert [quality["usable_area"], quality["pupil_visibility"]] == pytest.approx([0.5, 0.5], abs=0.03)
    assert quality["circularity"] > 0.97


def test_circularity_sees_dents_that_the_fitted_circle_lacks(disc):
    dented = disc(pupil=30, iris=80, harmonics=(0, 0, 0, 0, 3, 0))
    quality = measure_quality(dented.replace(geometry=disc(30, 80).geometry))
    assert quality["circularity"] == pytest.approx(1 - 0.1 / np.sqrt(2), abs=0.01)


def test_blur_lowers_every_measure_of_focus(eyes, blur):
    names = ["sharpness", "brenner", "annulus_sharpness", "score"]
    for sample in eyes.samples[::10]:
        values = [list(measure_quality(blur(sample, sigma), names).values()) for sigma in (0.3, 4, 8)]
        assert (np.diff(values, axis=0) < 0).all()


def test_relative_measures_ignore_the_size_of_the_image(eyes):
    small = eyes.samples[0]
    image, mask = (cv2.resize(plane, None, fx=3, fy=3) for plane in (small.image, small.mask.view(np.uint8)))
    names = set(MEASURES) - {"iris_radius", "brenner", "annulus_sharpness", "texture"}
    large = measure_quality(Sample(image, mask, small.geometry.moved(3, 1, 1)), names)
    assert large == pytest.approx(measure_quality(small, names), rel=0.12, abs=0.005)


@given(st.floats(-80, 120), st.floats(0.2, 90), st.floats(0.2, 90), st.integers(1, 40), st.integers(1, 256))
def test_any_boundaries_give_finite_measures(x, pupil, iris, side, levels):
    image = np.random.default_rng(0).integers(0, levels, (side, side), np.uint8)
    geometry = Geometry(Boundary(x, 10, pupil), Boundary(x, 12, iris))
    quality = measure_quality(Sample(image, geometry=geometry))
    assert tuple(quality) == MEASURES
    assert np.isfinite(list(quality.values())).all()
    assert 0 <= quality["score"] <= 1


def test_measuring_names_the_mistake(eyes, strips):
    with pytest.raises(UnusableImageError, match="no open eye"):
        measure_quality(np.zeros((240, 320)))
    with pytest.raises(MissingStageError, match="before RubberSheet"):
        measure_quality(strips[0])
    with pytest.raises(InputError, match=r"'usable_area'.*not 'area'"):
        measure_quality(eyes.samples[0], ["area"])


def test_brenner_is_the_mean_of_its_terms_within_the_mask():
    random = np.random.default_rng(0)
    gray, mask = random.integers(0, 256, (6, 9), np.uint8), random.random((6, 9)) < 0.7
    terms = [
        (int(gray[y, x + 2]) - int(gray[y, x])) ** 2
        for y, x in np.ndindex(6, 7)
        if mask[y, x] & mask[y, x + 2]
    ]
    assert brenner(gray, mask) == pytest.approx(np.mean(terms))


def test_the_brenner_gate_fits_a_percentile(eyes):
    with pytest.warns(RejectionWarning, match="brenner is below"):
        gate = make_pipeline(BrennerFilter(percentile=21)).fit(eyes.images)
    rejected = np.flatnonzero(gate.rejections(eyes.images))
    assert set(rejected) == set(np.argsort([brenner(image) for image in eyes.images])[:6])


def test_the_default_gate_passes_eyes_and_records_what_it_measured(eyes):
    for sample in QualityFilter().transform(eyes.samples):
        assert sample.rejection is None
        assert set(sample.quality) == {"usable_area", "sharpness", "texture", "score"}


@pytest.mark.parametrize("noise", [0, 1, 3, 10])
@pytest.mark.parametrize("radius", [40, 70, 100])
def test_the_default_gate_rejects_plain_discs(disc, noise, radius):
    sample = disc(radius / 3, radius)
    image = np.clip(sample.image + np.random.default_rng(0).normal(0, noise, sample.image.shape), 0, 255)
    image = image.round().astype(np.uint8)
    assert "texture is below" in QualityFilter().transform([sample.replace(image=image)])[0].rejection.reason
    assert make_pipeline(IrisSegmenter(), QualityFilter()).rejections([image])[0]


def test_the_default_gate_rejects_heavy_blur(eyes, blur):
    for sample in QualityFilter().transform([blur(sample, 12) for sample in eyes.samples[::3]]):
        assert "sharpness is below 0.4" in sample.rejection.reason


def test_a_rejection_names_every_failed_measure(eyes):
    limits = {"iris_radius": (200, None), "gaze": (None, 1), "pupil_iris_ratio": (0, 0.1)}
    [sample] = QualityFilter(min_score=1, limits=limits).transform(eyes.samples[:1])
    assert (
        sample.rejection.reason == "score is below 1, iris_radius is below 200, pupil_iris_ratio is above 0.1"
    )


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"min_score": np.nan}, "min_score"),
        ({"limits": {"size": (0, 1)}}, "'size'"),
        ({"limits": {"gaze": 0.1}}, "lowest, highest"),
        ({"limits": {"gaze": (1, 0)}}, "above the highest"),
        ({"limits": ["gaze"]}, "is a dict"),
    ],
)
def test_bad_limits_are_named(eyes, params, cause):
    with pytest.raises(InputError, match=cause):
        QualityFilter(**params).transform(eyes.samples[:1])


@pytest.mark.parametrize("name", ["iitd", "casia-interval", "casia-lamp", "mmu1", "ubiris-v2"])
def test_the_default_gate_passes_real_images(real_data, name):
    paths = [
        real_data / path for path in pd.read_csv(real_data / f"{name}.csv").path.sample(40, random_state=0)
    ]
    rejections = make_pipeline(IrisSegmenter(), QualityFilter()).rejections(paths)
    assert sum(rejection.stage == "QualityFilter" for rejection in rejections if rejection) <= 1
