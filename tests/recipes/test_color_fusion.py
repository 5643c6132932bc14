from irisfuse import recipes
from irisfuse.datasets import make_eyes
from irisfuse.features import LBP


def test_the_recipe_names_colour_eyes_and_no_one_in_a_blank_frame():
    eyes = make_eyes(4, 4, color=True, difficulty=0.2, random_state=0)
    images, identities = eyes.images, eyes.identities.tolist()
    model = recipes.color_fusion(LBP()).fit(
        [image for row, image in enumerate(images) if row % 4],
        [identity for row, identity in enumerate(identities) if row % 4],
    )
    assert model.predict([*images[::4], 0 * images[0]]).tolist() == [*identities[::4], -1]
