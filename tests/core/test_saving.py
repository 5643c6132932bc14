import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from irisfuse import ImageStage, load, make_pipeline, matching, recipes, save
from irisfuse.core import _saving, digest_model, dump_model, load_model
from irisfuse.exceptions import FormatError, InputTypeError, MissingFileError, StorageError
from irisfuse.features import CNN, HOG, IrisCode

X, Y = make_blobs(40, n_features=12, centers=4, random_state=0)
QUICK = {"max_epochs": 1, "n_generations": 1, "population_size": 4, "n_estimators": 3}


class Invert(ImageStage):
    def apply(self, sample):
        return sample.replace(image=255 - sample.image)


def edited(model, edit):
    """Change a model's file, and give it the right checksum."""
    tensors = safetensors.numpy.load(dump_model(model))
    del tensors["checksum"]
    manifest = json.loads(tensors["manifest"].tobytes())
    edit(manifest, tensors)
    tensors["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    return safetensors.numpy.save(
        {**tensors, "checksum": np.frombuffer(_saving._checksum(tensors), np.uint8)}
    )


def test_every_recipe_predicts_the_same_in_a_new_process(eyes, tmp_path):
    timm, torch = pytest.importorskip("timm"), pytest.importorskip("torch")
    torch.save(timm.create_model("test_resnet").state_dict(), tmp_path / "tiny.pth")
    network = CNN("test_resnet", weights=tmp_path / "tiny.pth")
    options = {"meemd_fusion": {"backbones": [network]}, "color_fusion": {"network": network}}
    data, expected = eyes[(np.arange(30) < 20) & (np.arange(30) % 5 < 3)], {}
    for name in recipes.names():
        model, images = recipes.by_name(name, **options.get(name, {})), [*data.images, *eyes.images[3:10:5]]
        if name == "multibiometric":
            images = [dict.fromkeys(("iris", "face", "fingerprint"), image) for image in images]
        model.set_params(
            **{key: QUICK[end] for key in model.get_params() if (end := key.split("__")[-1]) in QUICK}
        )
        model.fit(images[:-2], data.identities.astype(str))
        save(model, tmp_path / name)
        manifest = safetensors.numpy.load_file(tmp_path / name)["manifest"].tobytes().decode()
        assert not any(word.startswith("irisfuse.") and "._" in word for word in manifest.split('"'))
        expected[name] = images[-2:], model.predict(images[-2:]), model.decision_function(images[-2:])
    (tmp_path / "expected").write_bytes(pickle.dumps(expected))
    script = """
import pathlib, pickle, irisfuse, numpy.testing
for name, (probes, labels, scores) in pickle.loads(pathlib.Path("expected").read_bytes()).items():
    model = irisfuse.load(name)
    numpy.testing.assert_array_equal(model.predict(probes), labels, name)
    numpy.testing.assert_array_equal(model.decision_function(probes), scores, name)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    "last",
    [
        matching.RandomForestMatcher(5),
        matching.GradientBoostingMatcher(30),
        matching.XGBoostMatcher(5),
        matching.MLPMatcher((8,), max_epochs=3),
        matching.HammingMatcher(),
        CalibratedClassifierCV(matching.SVMMatcher(), cv=2),
        VotingClassifier([("near", matching.CosineMatcher()), ("svm", SVC())]),
        GridSearchCV(matching.SVMMatcher(), {"C": [1, 2]}, cv=2),
    ],
    ids=lambda last: type(last).__name__,
)
def test_stages_of_other_libraries_and_ours_within_them_survive(last):
    if isinstance(last, matching.XGBoostMatcher):
        pytest.importorskip("xgboost")
    model = make_pipeline(StandardScaler(), SelectKBest(k=8), last).fit(
        X, np.array(["a", "b\0c", "é", "d"])[Y]
    )
    loaded = load_model(dump_model(model))
    for method in ("predict", "predict_proba"):
        if hasattr(model, method):
            np.testing.assert_array_equal(getattr(loaded, method)(X + 2), getattr(model, method)(X + 2))
    assert repr(loaded) == repr(model)
    assert digest_model(loaded) == digest_model(model)


def test_a_users_stage_loads_only_when_trusted(tmp_path):
    save(make_pipeline(Invert(), HOG()), tmp_path / "model")
    with pytest.raises(FormatError, match=r"Invert.*trusted="):
        load(tmp_path / "model")
    assert isinstance(load(tmp_path / "model", trusted=[Invert])[0], Invert)
    with pytest.raises(FormatError, match=r"getcwd.*trusted="):
        load_model(dump_model(FunctionTransformer(os.getcwd)))
    with pytest.raises(InputTypeError, match="lambda"):
        save(FunctionTransformer(lambda rows: rows), tmp_path / "model")


@pytest.mark.parametrize(
    "name", ["pathlib.Path", "irisfuse.Gallery", "irisfuse.core.Cache", "irisfuse.core._batch.Batch"]
)
def test_a_file_can_name_only_stages_and_records(name):
    with pytest.raises(FormatError, match=name):
        load_model(edited(HOG(), lambda manifest, _: manifest["model"].update({"class": name})))


def test_a_file_cannot_point_at_a_cache(tmp_path):
    model = make_pipeline(HOG(), memory=tmp_path)
    assert str(tmp_path).encode() not in dump_model(model)
    assert (
        load_model(edited(model, lambda manifest, _: manifest["model"]["state"].update(memory="."))).memory
        is None
    )


def test_damaged_foreign_and_newer_files_are_refused(tmp_path):
    content = dump_model(matching.CosineMatcher().fit(X, Y))
    for place in range(0, len(content), 97):
        for damaged in (
            content[:place],
            content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :],
        ):
            with pytest.raises(FormatError):
                load_model(damaged)
    with pytest.raises(FormatError, match="not a model"):
        load_model(pickle.dumps(HOG()))
    with pytest.raises(FormatError, match="version 2"):
        load_model(edited(HOG(), lambda manifest, _: manifest.update(version=2)))
    with pytest.raises(MissingFileError):
        load(tmp_path / "lost")


def test_codes_of_the_wrong_shape_never_reach_the_kernel(strips):
    def cut(_, tensors):
        [name] = [name for name, array in tensors.items() if array.ndim == 4]
        tensors[name] = tensors[name][:, :5].copy()

    with pytest.raises(FormatError, match="uint32 of shape"):
        load_model(edited(make_pipeline(IrisCode(), matching.HammingMatcher()).fit(strips[:2], [0, 1]), cut))


@pytest.mark.parametrize(
    ("model", "array"),
    [
        (matching.RandomForestMatcher(2), lambda model: model.estimator_[1].tree_.children_left),
        (matching.RandomForestMatcher(2), lambda model: model.estimator_[1].tree_.feature),
        (
            matching.GradientBoostingMatcher(2),
            lambda model: model.estimator_._predictors[1][1].nodes["right"],
        ),
        (SVC(), lambda model: model._n_support),
    ],
)
def test_indices_that_lead_outside_an_array_are_refused(model, array):
    array(model.fit(X, Y))[0] = 10**6
    with pytest.raises(FormatError, match="do not fit together"):
        load_model(dump_model(model))


def test_a_parameter_that_is_newer_than_the_file_takes_its_default():
    loaded = load_model(
        edited(IrisCode(scale=2), lambda manifest, _: manifest["model"]["state"].pop("fragile"))
    )
    assert loaded.get_params() == IrisCode(scale=2).get_params()
    old = IrisCode(scale=2)
    del old.fragile
    assert digest_model(loaded) == digest_model(old) != digest_model(loaded.set_params(fragile=0.3))


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    save(HOG(), tmp_path / "model")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(StorageError, match="No space"):
        save(IrisCode(), tmp_path / "model")
    assert [type(load(path)) for path in tmp_path.iterdir()] == [HOG]
