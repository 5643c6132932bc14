import pickle

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from irisfuse import Sample, make_pipeline, metrics
from irisfuse.exceptions import InputError, MissingStageError
from irisfuse.features import FeatureMap, IntensityMap
from irisfuse.matching import CBAMDenseNet, CosineMatcher

torch = pytest.importorskip("torch")


def people(first, last, n_images=4):
    """Each identity is a texture, seen through fresh noise and a fresh slow shading."""
    maps, identities = [], np.repeat(np.arange(first, last), n_images)
    random = np.random.default_rng(first)
    for identity in identities:
        texture = ndimage.gaussian_filter(np.random.default_rng(99 + identity).normal(size=(16, 64)), 1.5)
        values = texture / texture.std() + random.normal(size=(16, 1)) + random.normal(0, 0.5, (16, 64))
        maps.append(FeatureMap(values[None].astype(np.float32), np.ones((1, 16, 64), bool), True))
    return maps, identities


@pytest.fixture(scope="module")
def fitted():
    return CBAMDenseNet(max_epochs=12, batch_size=16).fit(*people(0, 20))


def test_training_lowers_the_loss_and_separates_unseen_people(fitted):
    history = fitted.history_
    assert list(history) == ["loss", "accuracy", "validation_loss", "validation_accuracy"]
    assert history["validation_loss"][-1] < history["validation_loss"][0] / 2
    maps, identities = people(20, 30)
    assert metrics.eer(*metrics.split_pairs(fitted.distances(maps), identities)) < 0.02


def test_strangers_are_refused_until_they_enrol_with_no_retraining(fitted):
    matcher, (maps, identities) = pickle.loads(pickle.dumps(fitted)), people(20, 30)
    assert np.mean(matcher.predict(maps) == -1) > 0.7
    matcher.enroll(maps[::2], identities[::2])
    assert matcher.score(maps[1::2], identities[1::2]) > 0.9
    assert matcher.score(*people(0, 20)) == 1
    np.testing.assert_array_equal(matcher.transform(maps), fitted.transform(maps))
    assert -1 not in matcher.set_params(threshold=None).predict(people(30, 33)[0])
    with pytest.raises(InputError, match="all be text"):
        matcher.enroll(maps[:1], ["ann"])


def test_the_distance_is_euclidean_at_the_best_shift(fitted):
    maps, _ = people(20, 23)
    embeddings = fitted.transform(maps)
    cells = embeddings.reshape(len(maps), 16, -1)
    shifted = [cdist(np.roll(cells, shift, 1).reshape(len(maps), -1), embeddings[:5]) for shift in (-1, 0, 1)]
    np.testing.assert_allclose(fitted.distances(maps, maps[:5]), np.min(shifted, axis=0), atol=1e-3)
    np.testing.assert_allclose(fitted.distances(embeddings), fitted.distances(maps))


def test_an_embedding_ignores_its_batch_and_masked_values(fitted):
    maps, _ = people(20, 22)
    np.testing.assert_allclose(fitted.transform(maps)[3], fitted.transform(maps[3:4])[0], atol=1e-5)
    mask = maps[0].mask & (np.arange(64) < 40)
    pair = [FeatureMap(np.where(mask, maps[0].values, paint), mask) for paint in (0, 50)]
    np.testing.assert_allclose(*fitted.transform(pair), atol=1e-6)


def test_a_rejected_map_matches_no_one(fitted):
    maps = people(0, 1)[0]
    assert fitted.predict([maps[0], maps[0].blank()]).tolist() == [0, -1]
    assert np.isinf(fitted.distances([maps[0].blank()], maps)).all()


def test_a_seed_fixes_the_result_and_leaves_torch_alone():
    data, state = people(0, 4), torch.get_rng_state()
    one, same, other = (CBAMDenseNet(max_epochs=1, random_state=n).fit_transform(*data) for n in (1, 1, 2))
    np.testing.assert_array_equal(one, same)
    assert not np.allclose(one, other)
    assert torch.equal(state, torch.get_rng_state())


def test_training_stops_early_and_keeps_the_best_epoch():
    maps, identities = people(0, 8)
    shuffled = np.random.default_rng(0).permutation(identities)
    losses = CBAMDenseNet(max_epochs=60, patience=2).fit(maps, shuffled).history_["validation_loss"]
    assert len(losses) == np.argmin(losses) + 3 < 60


@pytest.mark.parametrize(
    ("options", "length"),
    [({"size": "densenet121"}, 2 * 8 * 4), ({"loss": "classes", "grid": (1, 1), "n_features": 128}, 128)],
)
def test_other_networks_train(options, length):
    maps, identities = people(0, 2, 2)
    embeddings = CBAMDenseNet(max_epochs=1, **options).fit_transform(maps, identities)
    assert embeddings.shape == (4, length)
    np.testing.assert_allclose(np.linalg.norm(embeddings, axis=1), 1, rtol=1e-5)


def test_embeddings_feed_another_matcher(eyes, strips):
    model = make_pipeline(IntensityMap(shape=(16, 64)), CBAMDenseNet(max_epochs=10), CosineMatcher())
    assert model.fit(strips[::2], eyes.identities[::2]).score(strips[1::2], eyes.identities[1::2]) > 0.6


def test_wrong_input_is_explained(fitted):
    for wrong in (np.zeros((4, 9)), [Sample(np.zeros((8, 8)))] * 4):
        for method in (fitted.predict, lambda X: CBAMDenseNet().fit(X, [0, 0, 1, 1])):
            with pytest.raises(MissingStageError, match="takes feature maps"):
                method(wrong)
    with pytest.raises(InputError, match="share one shape"):
        fitted.predict(IntensityMap().transform([np.zeros((8, 8))]))
    with pytest.raises(InputError, match="Add Augment"):
        CBAMDenseNet().fit(*people(0, 3, 1))
    with pytest.raises(InputError, match="maps of two"):
        CBAMDenseNet().fit(*people(0, 1))


@pytest.mark.parametrize(
    "name", ["size", "attention", "dropout", "grid", "loss", "max_shift", "validation", "threshold", "device"]
)
def test_bad_parameters_are_named(name):
    with pytest.raises(InputError, match=name):
        CBAMDenseNet(**{name: "wrong"}).fit(*people(0, 2))


def test_no_maps_give_no_rows(fitted):
    assert fitted.predict([]).shape == (0,)
    assert fitted.distances(people(0, 1)[0], []).shape == (4, 0)
