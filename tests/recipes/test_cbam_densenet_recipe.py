import numpy as np
import pytest

import irisfuse
from irisfuse import recipes
from irisfuse.exceptions import InputError

pytest.importorskip("torch")


def test_the_recipe_identifies_eyes_and_keeps_a_rejected_row(eyes):
    train, test = eyes[np.arange(30) % 5 > 0], eyes[np.arange(30) % 5 == 0]
    model = recipes.cbam_densenet().fit(train.images, train.identities)
    named = model.predict([*test.images, np.zeros((240, 320))])
    assert named[:-1].tolist() == test.identities.tolist()
    assert named[-1] not in eyes.identities.tolist()
    assert 0 < model.threshold < 2


def test_the_papers_front_end_is_evaluated_on_unseen_people(eyes):
    quick = {
        "secan__depth": 2,
        "secan__n_steps": 2,
        "qualitygrader__n_steps": 2,
        "cbamdensenet__max_epochs": 2,
    }
    model = recipes.cbam_densenet(scheme=3, front_end="paper").set_params(**quick)
    [fold] = irisfuse.evaluate(model, eyes, split=0.5).folds
    assert not set(eyes.identities[fold.train]) & set(eyes.identities[fold.test])
    assert 0 < fold.threshold < 2


@pytest.mark.parametrize("name", ["scheme", "front_end"])
def test_bad_options_are_named(name):
    with pytest.raises(InputError, match=name):
        recipes.cbam_densenet(**{name: 5})
