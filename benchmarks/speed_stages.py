"""Time every public image stage and selector. The baseline is reading the same image from a JPEG file."""

import inspect
import io
from functools import partial
from typing import Any

import cv2
import numpy as np
from PIL import Image
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA

from irisfuse import (
    Sample,
    features,
    make_pipeline,
    normalization,
    preprocessing,
    quality,
    read_image,
    segmentation,
    selection,
)
from irisfuse.datasets import make_eyes
from irisfuse.normalization import RubberSheet

from ._timing import cpu_seconds, format_seconds, print_table, timed

MOST_IMAGES, BATCH_SECONDS = 2000, 1.0
ZOOM = 6
ELSEWHERE = (
    "CNN",
    "VGG16",
    "ResNet152",
    "Trait",
    "Augment",
)  # Networks and whole recipes have their own parts.


def stages_of(module: Any) -> list[Any]:
    kinds = (getattr(module, name) for name in dir(module) if name not in ELSEWHERE)
    return [kind() for kind in kinds if inspect.isclass(kind) and issubclass(kind, BaseEstimator)]


def time_sizes(transform: Any, small: list[Any], large: Any) -> list[str]:
    alone = cpu_seconds(partial(transform, small[:1]), budget=0.1)
    count = int(np.clip(BATCH_SECONDS / alone, 4, MOST_IMAGES))
    together = timed(partial(transform, [small[row % len(small)] for row in range(count)]))[1] / count
    on_large = cpu_seconds(partial(transform, [large]), budget=0.1, warm_up=False)
    return [format_seconds(alone), f"{format_seconds(together)} of {count:,}", format_seconds(on_large)]


def enlarged(eye: Sample) -> Sample:
    image, mask = (
        cv2.resize(plane.view(np.uint8), None, fx=ZOOM, fy=ZOOM) for plane in (eye.image, eye.mask)
    )
    return Sample(image, mask > 0, eye.geometry.moved(ZOOM, 0, 0))


def as_jpeg(sample: Sample) -> bytes:
    file = io.BytesIO()
    Image.fromarray(sample.image).save(file, "jpeg", quality=92)
    return file.getvalue()


def main() -> None:
    eyes = make_eyes(10, 3, shape=(280, 320), iris_radius=105, random_state=13)
    segmented = eyes.samples, enlarged(eyes.samples[0])
    raw = [Sample(image) for image in eyes.images], Sample(segmented[1].image)
    strips = RubberSheet().transform(eyes.samples), segmented[1]
    inputs = {
        segmentation: raw,
        quality: segmented,
        normalization: segmented,
        preprocessing: raw,
        features: strips,
    }

    files = [*map(as_jpeg, raw[0])], as_jpeg(raw[1])
    rows = [["Reading a JPEG", *time_sizes(lambda images: [*map(read_image, images)], *files)]]
    for module, (small, large) in inputs.items():
        for stage in stages_of(module):
            if "n_steps" in stage.get_params():  # Longer training does not change the time to transform.
                stage.set_params(n_steps=2)
            stage.fit(small, eyes.identities)
            large_input = small[0] if isinstance(stage, features.IrisCode) else large  # It takes only strips.
            rows.append(
                [type(stage).__name__, *time_sizes(make_pipeline(stage).transform, small, large_input)]
            )
    print_table(["Stage", "One image", "Each in a batch", "3.2 megapixels"], rows)

    random, labels = np.random.default_rng(0), np.arange(1000) % 200
    table = random.normal(size=(200, 2000))[labels] + random.normal(size=(1000, 2000))
    selectors = [*stages_of(selection), PCA(0.9)]
    times = [
        [type(stage).__name__, format_seconds(timed(partial(stage.fit, table, labels))[1])]
        for stage in selectors
    ]
    print()
    print_table(["Selector", "Fit on 1,000 x 2,000"], times)


if __name__ == "__main__":
    main()
