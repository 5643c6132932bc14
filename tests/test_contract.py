"""What every public stage promises. Stages are discovered, so a new one is held to it too."""

import inspect
import pickle

import cv2
import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

import irisfuse
from irisfuse import Rejection, Sample, make_pipeline
from irisfuse.core import Code, ImageStage
from irisfuse.exceptions import MissingStageError
from irisfuse.matching import CosineMatcher, SVMMatcher
from irisfuse.normalization import RubberSheet

pytestmark = pytest.mark.filterwarnings("ignore::irisfuse.exceptions.RejectionWarning")

# Settings that keep training short; the behaviour under test is the same.
QUICK = {
    "n_steps": 3,
    "n_estimators": 5,
    "n_generations": 2,
    "population_size": 8,
    "n_cycles": 2,
    "n_trials": 2,
    "max_epochs": 2,
    "hidden_layer_sizes": (8,),
    "random_state": 0,
}
NEEDS = {"CNN": "timm", "SECAN": "torch", "CBAMDenseNet": "torch", "XGBoostMatcher": "xgboost"}
# The first two are CNN with other defaults and large weights, and the others are bases.
LEFT_OUT = {"VGG16", "ResNet152", "ClassifierMatcher", "DistanceMatcher", "Trait"}


def public(*packages):
    modules = [getattr(irisfuse, package) for package in packages]
    found = [getattr(module, name) for module in modules for name in dir(module) if name not in LEFT_OUT]
    return [kind for kind in found if inspect.isclass(kind) and issubclass(kind, BaseEstimator)]


def each(name, kinds):
    return pytest.mark.parametrize(name, kinds, ids=lambda kind: kind.__name__)


EXTRACTORS = public("features")
STAGES = public("preprocessing", "segmentation", "quality", "normalization") + EXTRACTORS
SELECTORS, MATCHERS = public("selection"), public("matching")


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    weights = tmp_path_factory.mktemp("weights") / "state.pth"

    def make(kind):
        needed = kind.__name__ in NEEDS and pytest.importorskip(NEEDS[kind.__name__])
        parameters = inspect.signature(kind).parameters
        options = {name: value for name, value in QUICK.items() if name in parameters}
        if "members" in parameters:
            options["members"] = [SVMMatcher(), CosineMatcher()]
        if kind.__name__.endswith("Map"):
            options["shape"] = (16, 32)
        if kind.__name__ == "CNN":
            if not weights.exists():
                pytest.importorskip("torch").save(needed.create_model("test_resnet").state_dict(), weights)
            options |= {"backbone": "test_resnet", "weights": weights, "size": (64, 64)}
        return kind(**options)

    return make


def inputs_for(kind, eyes, strips):
    package = kind.__module__.split(".")[1]
    if package == "segmentation":
        return [Sample(image) for image in eyes.images]
    return eyes.samples if package in ("quality", "normalization") else strips


def assert_same(ours, theirs):
    assert len(ours) == len(theirs)
    for one, other in zip(ours, theirs, strict=True):
        if isinstance(one, Sample):
            np.testing.assert_allclose(one.image, other.image, atol=1)
            np.testing.assert_array_equal(one.mask, other.mask)
            assert (one.geometry, one.rejection) == (other.geometry, other.rejection)
            assert one.quality == pytest.approx(other.quality)
        elif isinstance(one, Code):
            assert one == other
        else:
            np.testing.assert_allclose(one, other, rtol=1e-4, atol=1e-5)


@each("kind", STAGES)
def test_an_image_stage_keeps_the_contract(kind, make, eyes, strips):
    stage, samples = make(kind), inputs_for(kind, eyes, strips)
    parameters = repr(stage.get_params())
    fitted = clone(stage).fit(samples, eyes.identities) if get_tags(stage).requires_fit else clone(stage)
    samples = samples[4:7]
    before = pickle.dumps(samples)

    with parallel_config(n_jobs=2):
        together = make_pipeline(fitted).transform(samples)
    assert_same(together, [make_pipeline(fitted).transform([sample])[0] for sample in samples])
    assert_same(together[::-1], make_pipeline(pickle.loads(pickle.dumps(fitted))).transform(samples[::-1]))
    assert pickle.dumps(samples) == before
    assert repr(fitted.get_params()) == parameters

    rejected = samples[0].replace(rejection=Rejection("Earlier", "a reason"))
    if isinstance(fitted, ImageStage):
        assert fitted.transform([rejected])[0].rejection == rejected.rejection
    else:
        assert len(fitted.get_feature_names_out()) == np.size(together[0])
        assert np.isnan(np.asarray(make_pipeline(fitted).transform([rejected])[0])).all()


@each("kind", EXTRACTORS)
def test_features_come_from_the_iris(kind, make, eyes):
    sample = eyes.samples[0]
    outside = cv2.erode((~sample.mask).view(np.uint8), np.ones((5, 5))).view(bool)
    noise = np.random.default_rng(0).integers(0, 256, outside.shape, np.uint8)
    repainted = sample.replace(image=np.where(outside, noise, sample.image))
    original, changed = make_pipeline(RubberSheet(), make(kind)).transform([sample, repainted])
    assert_same([original], [changed])


@each("kind", EXTRACTORS)
def test_an_extractor_chains_with_every_selector_and_matcher(kind, make, eyes, strips):
    """Each extractor meets each selector and each matcher; the pairs of those two take turns."""
    rows, turn = np.flatnonzero(eyes.identities < 3), EXTRACTORS.index(kind)
    train, labels = [strips[row] for row in rows], eyes.identities[rows]
    rejected = strips[0].replace(rejection=Rejection("Earlier", "a reason"))
    selectors, cache = [None, *SELECTORS], irisfuse.Cache()
    for number, matcher in enumerate(MATCHERS):
        selector = selectors[(turn + number) % len(selectors)]
        steps = [make(step) for step in (kind, selector, matcher) if step]
        model = make_pipeline(*steps, memory=cache)
        if matcher.__name__ == "CBAMDenseNet" and (selector or not kind.__name__.endswith("Map")):
            with pytest.raises(MissingStageError, match="IntensityMap"):
                model.fit(train, labels)
            continue
        model.fit([*train, rejected], [*labels, 0])
        predicted = model.predict([*train[::5], rejected])
        assert set(predicted[:-1]) <= {-1, 0, 1, 2} and predicted[-1] == -1, model
