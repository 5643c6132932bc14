import io
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
import sklearn.pipeline
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr

from irisfuse import Cache, Extractor, Fusion, ImageStage, Rejection, UnusableImageError, make_pipeline
from irisfuse.exceptions import InputError, InputTypeError, MissingStageError, RejectionWarning

pytestmark = pytest.mark.filterwarnings("ignore::irisfuse.exceptions.RejectionWarning")

BLANK = np.zeros((12, 12), np.uint8)
DARK = Rejection("RejectDark", "too dark")


class RejectDark(ImageStage):
    def __init__(self, level=0):
        self.level = level

    def apply(self, sample):
        if sample.image.max() <= self.level:
            raise UnusableImageError("too dark")
        return sample.replace(mask=sample.image > self.level)


class Quantiles(Extractor):
    def __init__(self, count=3):
        self.count = count

    def extract(self, sample):
        return np.quantile(sample.image[sample.mask], np.linspace(0, 1, self.count))


class Euclidean(BaseEstimator):
    def distances(self, probes, references=None):
        return cdist(probes, probes if references is None else references)


class Mirror(BaseEstimator):
    def fit_resample(self, X, y):
        return [*X, *(sample.replace(image=sample.image[::-1]) for sample in X)], [*y, *y]


@pytest.fixture
def data():
    labels = np.repeat([0, 1, 2], 6)
    rng = np.random.default_rng(0)
    return [
        rng.integers(10, 60, (12, 12 + i), np.uint8) + np.uint8(70 * y) for i, y in enumerate(labels)
    ], labels


def classifier(**options):
    return make_pipeline(RejectDark(), Quantiles(), StandardScaler(), LogisticRegression(), **options)


def test_a_rejected_row_keeps_its_place_in_every_method(data):
    images, labels = data
    model = classifier().fit(images, labels)
    probes = [images[0], BLANK, images[-1]]
    assert model.predict(probes).tolist() == [0, -1, 2]
    assert model.rejections(probes) == [None, DARK, None]
    assert np.isnan(model[:-1].transform(probes)).all(axis=1).tolist() == [False, True, False]
    np.testing.assert_allclose(model.predict_proba(probes)[1], 1 / 3)
    assert (model.decision_function(probes)[1] == np.finfo(float).min).all()
    assert model.score(probes, [0, 0, 2]) == pytest.approx(2 / 3)
    assert [sample.rejection for sample in model[:1].transform(probes)] == [None, DARK, None]


@pytest.mark.parametrize("count", [0, 2])
def test_a_batch_with_nothing_usable_raises_only_in_fit(data, count):
    model = classifier().fit(*data)
    assert model.predict([BLANK] * count).tolist() == [-1] * count
    assert model.predict_proba([BLANK] * count).shape == (count, 3)
    assert model[:2].transform([BLANK] * count).shape == (count, 3)
    with pytest.raises(UnusableImageError, match="no usable image"):
        model.fit([BLANK] * count, range(count))


def test_an_identity_with_no_usable_image_is_listed_and_never_chosen(data):
    images, labels = data
    with pytest.warns(RejectionWarning, match="1 of 19 .*too dark") as caught:
        model = classifier().fit([*images, BLANK], [*np.array(["a", "c", "d"])[labels], "b"])
    assert len(caught) == 1
    assert model.classes_.tolist() == ["a", "b", "c", "d"]
    assert model.unenrolled_.tolist() == ["b"]
    assert model.predict([BLANK, images[-1]]).tolist() == ["", "d"]
    assert model.predict_proba(images)[:, 1].max() == 0
    assert model.classes_[model.decision_function(images).argmax(axis=1)].tolist() == list(
        model.predict(images)
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.uint64, np.float32])
def test_the_unknown_label_widens_the_dtype(data, dtype):
    images, labels = data
    assert classifier().fit(images, labels.astype(dtype)).predict([BLANK, images[-1]]).tolist() == [-1, 2]


def test_labels_may_not_contain_the_unknown_label(data):
    images, labels = data
    with pytest.raises(InputError, match="unknown_label"):
        classifier().fit(images, labels - 1)
    model = classifier(unknown_label="nobody").fit(images, labels - 1)
    assert model.predict([BLANK, images[0]]).tolist() == ["nobody", -1]


def test_distances_are_infinite_for_rejected_images(data):
    images, _ = data
    model = make_pipeline(RejectDark(), Quantiles(), Euclidean())
    distances = model.distances([images[0], BLANK, images[7]])
    assert np.isinf(distances[1]).all() and np.isinf(distances[:, 1]).all()
    assert distances[0, 2] == model.distances(images[:1], [BLANK, images[7]])[0, 1] > 0
    assert model.distances([BLANK], [BLANK, BLANK]).tolist() == [[np.inf, np.inf]]
    with pytest.raises(MissingStageError, match="HammingMatcher"):
        classifier().distances(images)


@pytest.mark.parametrize("tail", [[], [PCA(2)]], ids=["streamed", "learned"])
def test_one_branch_rejects_the_row_through_nested_pipelines(data, tail):
    images, labels = data
    strict = make_pipeline(RejectDark(level=5), Quantiles(4), *tail)
    model = make_pipeline(make_pipeline(Fusion([Quantiles(), strict])), make_pipeline(LogisticRegression()))
    model.fit([*images, BLANK + 3], [*labels, 0])
    assert model.rejections([images[0], BLANK + 3]) == [None, DARK]
    assert model.predict([images[0], BLANK + 3]).tolist() == [0, -1]
    assert model.predict([BLANK + 3]).tolist() == [-1]
    expected = np.hstack([Quantiles().transform(images), strict.transform(images)])
    np.testing.assert_allclose(model[:-1].transform(images), expected)


def test_fusion_members_are_parameters(data):
    images, _ = data
    fusion = Fusion([Quantiles(), ("wide", Quantiles(5))], transformer_weights={"wide": 2})
    fusion = clone(fusion).set_params(quantiles="drop", wide__count=2)
    np.testing.assert_allclose(fusion.transform(images), 2 * Quantiles(2).transform(images))
    assert fusion.get_feature_names_out().tolist() == ["wide__quantiles0", "wide__quantiles1"]


def test_an_extractor_outside_our_pipeline_raises_on_a_rejection():
    with pytest.raises(UnusableImageError, match="too dark"):
        sklearn.pipeline.make_pipeline(RejectDark(), Quantiles()).fit_transform([BLANK])


def test_augmentation_acts_only_while_fitting(data):
    images, labels = data
    model = make_pipeline(RejectDark(), Mirror(), Quantiles(), StandardScaler())
    assert model.fit_transform([*images, BLANK], [*labels, 0]).shape == (19, 3)
    assert model[-1].n_samples_seen_ == 36


def test_sample_weights_skip_rejected_rows(data):
    images, labels = data
    weights = np.arange(19.0)
    model = classifier().fit([BLANK, *images], [0, *labels], standardscaler__sample_weight=weights)
    np.testing.assert_allclose(model[2].mean_, np.average(model[:2].transform(images), 0, weights[1:]))


def test_scikit_learn_tools_work(data):
    images, labels = data
    model = make_pipeline(
        RejectDark(), Fusion([Quantiles()]), StandardScaler(), LogisticRegression(), n_jobs=2
    )
    assert cross_val_score(model, images, labels, cv=3, error_score="raise").min() == 1
    search = GridSearchCV(model, {"fusion__quantiles__count": [2, 4]}, cv=2, error_score="raise")
    restored = pickle.loads(pickle.dumps(search.fit(images, labels).best_estimator_))
    assert restored.predict(images).tolist() == labels.tolist()
    assert model[1:].n_jobs == 2
    assert "Quantiles" in estimator_html_repr(model)


@pytest.mark.parametrize("tail", [[], [StandardScaler()]])
def test_pandas_output_keeps_names_index_and_rejected_rows(data, tail):
    images = pd.Series([BLANK, *data[0]], index=range(100, 119))
    model = make_pipeline(RejectDark(), Fusion([Quantiles(2)]), *tail).set_output(transform="pandas")
    table = clone(model).fit_transform(images)
    assert table.columns.tolist() == ["quantiles__quantiles0", "quantiles__quantiles1"]
    assert table.index[table.isna().all(axis=1)].tolist() == [100]


def test_file_objects_can_feed_several_branches(data):
    file = io.BytesIO()
    Image.fromarray(data[0][0]).save(file, "png")
    features = Fusion([Quantiles(), Quantiles()]).transform([file, file])
    np.testing.assert_array_equal(features, np.tile(Quantiles().transform(data[0][:1]), (2, 2)))


def test_few_full_images_are_alive_at_once():
    alive, most = weakref.WeakSet(), []

    class Watch(ImageStage):
        def apply(self, sample):
            alive.add(sample)
            most.append(len(alive))
            return sample

    make_pipeline(Watch(), RejectDark(), Quantiles(), n_jobs=1).transform([BLANK + 1, BLANK] * 50)
    assert max(most) <= 3


@pytest.mark.parametrize(
    ("steps", "message"),
    [([RejectDark(), LogisticRegression()], "extractor"), ([Quantiles(), Quantiles(), PCA()], "Fusion")],
)
def test_a_chain_that_cannot_work_says_what_is_missing(data, steps, message):
    with pytest.raises(MissingStageError, match=message):
        make_pipeline(*steps).fit(*data)


@pytest.mark.parametrize("lone", ["eye.png", b"bytes", BLANK, np.zeros((12, 12, 3))])
def test_a_lone_image_is_not_a_batch(lone):
    with pytest.raises((InputError, InputTypeError), match="in a list"):
        make_pipeline(Quantiles()).transform(lone)


class TestCache:
    @pytest.fixture
    def calls(self, monkeypatch):
        calls = []
        for stage in (RejectDark, Quantiles):
            attempt = stage._attempt

            def counted(self, method, row, attempt=attempt):
                calls.append(type(self).__name__)
                return attempt(self, method, row)

            monkeypatch.setattr(ImageStage if stage is RejectDark else Extractor, "_attempt", counted)
        return calls

    @pytest.mark.parametrize("on_disk", [False, True])
    def test_each_stage_sees_each_image_once(self, data, calls, tmp_path, on_disk):
        images, labels = data
        model = make_pipeline(
            RejectDark(level=20),
            Fusion([("a", Quantiles(2)), ("b", Quantiles(3))]),
            LogisticRegression(max_iter=1000),
            memory=tmp_path if on_disk else Cache(),
        )
        GridSearchCV(model, {"fusion__b": ["drop", Quantiles(3), Quantiles(4)]}, cv=3).fit(images, labels)
        assert calls.count("RejectDark") == len(images)
        assert calls.count("Quantiles") == 3 * len(images)
        model.set_params(fusion__b=Quantiles(7))
        expected = clone(model).set_params(memory=None)[:-1].transform([*images, BLANK])
        np.testing.assert_array_equal(model[:-1].transform([*images, BLANK]), expected)

    def test_a_changed_file_or_class_is_never_served_stale(self, tmp_path):
        def brightness(offset):
            class Brightness(Extractor):
                def extract(self, sample):
                    return [sample.image.mean() + offset]

            return make_pipeline(Brightness(), memory=tmp_path / "cache")

        path = tmp_path / "eye.bmp"
        for level, offset in [(1, 0), (2, 0), (2, 10)]:
            Image.fromarray(BLANK + level).save(path)
            assert brightness(offset).transform([path]).item() == level + offset

    def test_a_damaged_entry_is_computed_again(self, data, tmp_path):
        model = make_pipeline(Quantiles(), memory=tmp_path)
        expected = model.transform(data[0])
        for entry in tmp_path.glob("*/*"):
            entry.write_bytes(entry.read_bytes()[:20])
        np.testing.assert_array_equal(model.transform(data[0]), expected)
