"""Time each recipe from JPEG files. The baseline is the default recogniser."""

import tempfile
import warnings
from functools import partial

from irisfuse import recipes
from irisfuse.exceptions import RejectionWarning

from ._files import write_eyes
from ._timing import cpu_seconds, format_seconds, print_table, timed

N_IDENTITIES, N_IMAGES = 12, 4
OPTIONS = {"meemd_fusion": {"backbones": ("vgg16", "resnet50")}}
WITH_VARIANTS = ("meemd_fusion", "parallel_certification", "uhw_mmth_abc")


def main() -> None:
    warnings.simplefilter("ignore", RejectionWarning)
    models = {name: recipes.by_name(name, **OPTIONS.get(name, {})) for name in recipes.names()}
    for name in WITH_VARIANTS:
        models[f"{name}, best"] = recipes.by_name(name, variant="best", **OPTIONS.get(name, {}))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        data = write_eyes(folder, N_IDENTITIES, N_IMAGES)
        for name, model in sorted(models.items()):
            images = list(data.images)
            if name == "multibiometric":
                images = [dict.fromkeys(("iris", "face", "fingerprint"), image) for image in images]
            fit = timed(partial(model.fit, images, data.identities))[1]
            alone = cpu_seconds(partial(model.predict, images[:1]), budget=0.2)
            together = timed(partial(model.predict, images[:16]))[1] / 16
            rows.append([name, *map(format_seconds, (fit, alone, together))])
    print_table(["Recipe", f"First fit, {len(data)} images", "Predict one", "Each of 16"], rows)


if __name__ == "__main__":
    main()
