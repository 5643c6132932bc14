import pytest

from irisfuse import evaluate, recipes
from irisfuse.exceptions import InputError
from irisfuse.features import HOG


def test_the_recipe_identifies_synthetic_eyes_with_any_backbone(eyes):
    model = recipes.meemd_fusion([HOG()])[-5:]
    assert list(model["fusion"].named_transformers) == ["meemd", "lbp", "hog"]
    strips = recipes.meemd_fusion()["rubbersheet"].transform(eyes.samples)
    assert evaluate(model, (strips, eyes.identities), split="first-3").accuracy >= 0.75


def test_the_best_variant_reads_each_network_early():
    fusion = recipes.meemd_fusion(variant="best")["fusion"]
    assert (fusion["vgg16"].layer, fusion["resnet152"].layer) == ("conv3_3", "layer2")


def test_recipes_are_found_by_name_and_take_a_seed():
    for name in recipes.names():
        assert hasattr(recipes.by_name(name.replace("_", "-"), random_state=1), "predict")
    assert recipes.by_name("meemd_fusion", backbones="resnet50")["fusion"]["resnet50"].backbone == "resnet50"
    with pytest.raises(InputError, match=r"recipes are .*meemd_fusion"):
        recipes.by_name("by_name")
    with pytest.raises(InputError, match="no option depth"):
        recipes.by_name("meemd_fusion", depth=3)
