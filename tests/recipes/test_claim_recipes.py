import numpy as np
import pytest

from irisfuse import evaluate, load, recipes, save
from irisfuse.exceptions import InputError

RECIPES = [recipes.parallel_certification, recipes.uhw_mmth_abc]


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize(("variant", "worst"), [("published", 0.35), ("best", 0.1)])
def test_they_verify_claims(recipe, variant, worst, eyes):
    report = evaluate(recipe(variant), eyes, "claims", split=0.4)
    assert report.eer < worst


@pytest.mark.parametrize("recipe", RECIPES)
def test_they_identify_after_saving_and_name_no_one_for_a_blank(recipe, eyes, tmp_path):
    model = recipe().fit(eyes.images[:15], eyes.identities[:15].astype(str))
    save(model, tmp_path / "model")
    probes = [eyes.images[0], eyes.images[5], np.zeros((240, 320))]
    assert load(tmp_path / "model").predict(probes).tolist() == [*eyes.identities[[0, 5]].astype(str), ""]


@pytest.mark.parametrize("options", [{"classifier": "knn"}, {"classifier": "plain", "wavelet": "sym4"}])
def test_the_papers_rivals_are_one_parameter_away(options, eyes):
    model = recipes.uhw_mmth_abc(**options)
    assert (
        model.fit(eyes.images[:15], eyes.identities[:15]).score(eyes.images[:15], eyes.identities[:15]) > 0.9
    )


@pytest.mark.parametrize("recipe", RECIPES)
def test_an_unknown_variant_is_named(recipe):
    with pytest.raises(InputError, match="variant"):
        recipe("fast")
