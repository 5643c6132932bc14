"""The experiments of the CBAM-DenseNet paper, on CASIA-Interval.

Run with: IRISFUSE_DATA=folder python -m benchmarks.cbam_densenet [--parts ...]

The folder holds a table for each set, such as casia-interval.csv, that load_folder can read.
"""

import argparse
import time
from typing import Any

import numpy as np
from skimage.metrics import peak_signal_noise_ratio

from irisfuse import Cache, Pipeline, evaluate, recipes
from irisfuse.core import read_image
from irisfuse.datasets import Dataset
from irisfuse.features import CSLBPMap, GaborMap, GLCMMap, HaarMap, IntensityMap
from irisfuse.preprocessing import SECAN, Denoise, add_noise
from irisfuse.segmentation import IrisSegmenter

from ._data import load_set
from ._timing import print_table

CACHE = Cache()
SHORT_EPOCHS = 3


def only(*maps: Any) -> dict[str, Any]:
    return {"fusion__transformer_list": list(maps)}


STEPS = {
    "DenseNet": {**only(IntensityMap()), "attention": "none", "dropout": 0, "augment": "passthrough"},
    "+ dropout and augmentation": {**only(IntensityMap()), "attention": "none"},
    "+ CBAM": only(IntensityMap()),
    "+ fusion (scheme 4)": {},
}
SCHEMES = {
    "Scheme 1: Gabor, GLCM": only(GaborMap(), GLCMMap()),
    "Scheme 2: CS-LBP, GLCM": only(CSLBPMap(), GLCMMap()),
    "Scheme 3: Haar, GLCM": only(HaarMap(), GLCMMap()),
}
READINGS = {
    "Seed 1": {"random_state": 1},
    **{f"{stage} alone": only(stage) for stage in (GaborMap(), CSLBPMap(), HaarMap(), GLCMMap())},
    "One global embedding": {"grid": (1, 1), "n_features": 128},
    "Loss over classes": {"loss": "classes"},
    "No shifts": {"max_shift": 0},
    "32 x 256 ROI": {"crop__shape": (32, 256)},
    "Tiled Haar": {"fusion__haarmap__tiled": True},
    "Flips": {"augment__flip": True},
    "Dropout 0.2": {"dropout": 0.2},
}


def variant(changes: dict[str, Any], **options: Any) -> Pipeline:
    """Change the recipe, or its network. A model with no augmentation gets as many steps as the others."""
    model = recipes.cbam_densenet(**options)
    epochs = SHORT_EPOCHS * (model["augment"].n_copies + 1 if "augment" in changes else 1)
    network = model[-1].set_params(max_epochs=epochs, patience=epochs).get_params()
    return model.set_params(**{f"cbamdensenet__{k}" if k in network else k: v for k, v in changes.items()})


def run(label: str, model: Pipeline, data: Dataset) -> None:
    """Verify the half of the people that the network has not seen."""
    report = evaluate(model, data, "verification", split=0.5, memory=CACHE)
    figures = f"EER {report.eer:6.2%}  FNMR at FMR 1e-4 {report.fnmr_at_fmr(1e-4):6.2%}"
    print(f"{label:28} {figures}  rejected {report.fta:5.1%}", flush=True)


def accuracy(data: Dataset) -> None:
    """The recipe as it stands: identification, and verification of unseen people."""
    for protocol, split in (("identification", 0.2), ("verification", 2)):
        start = time.process_time()
        print(evaluate(recipes.cbam_densenet(), data, protocol, split=split))
        print(f"{time.process_time() - start:.0f} s of CPU\n", flush=True)


def ablation(data: Dataset) -> None:
    """The four steps and the schemes, on a short schedule: verification of the unseen half of the people."""
    for label, changes in (STEPS | SCHEMES).items():
        run(label, variant(changes), data)


def readings(data: Dataset) -> None:
    """One change at a time, to set beside the ablation's fourth row."""
    for label, changes in READINGS.items():
        run(label, variant(changes), data)


def front_end(data: Dataset) -> None:
    """The paper's stages before the rubber sheet, to set beside the ablation's fourth row."""
    ungated = {"brennerfilter": "passthrough", "qualitygrader": "passthrough"}
    for label, changes in {
        "HoughSegmenter": ungated | {"secan": "passthrough"},
        "SECAN, IrisSegmenter": ungated | {"houghsegmenter": IrisSegmenter()},
        "The paper's, whole": {},
    }.items():
        run(label, variant(changes, front_end="paper"), data)


def denoising(data: Dataset) -> None:
    """Mean PSNR in dB against the clean image, on 40 images of people who were not trained on."""
    learned = np.isin(data.persons, np.unique(data.persons)[::2])
    clean = [read_image(path).gray for path in data[~learned].images[::20][:40]]
    noises = {"Gaussian 10": (10, 0), "Gaussian 10, 2% impulses": (10, 0.02), "20, 4%": (20, 0.04)}
    noisy = [
        [add_noise(image, *noise, seed) for seed, image in enumerate(clean)] for noise in noises.values()
    ]

    def score(denoise: Any) -> list[str]:
        results = ([read_image(image).gray for image in denoise(images)] for images in noisy)
        return [f"{np.mean(list(map(peak_signal_noise_ratio, clean, result))):.2f}" for result in results]

    stages = [Denoise("bilateral"), Denoise("median"), SECAN(squeeze=False), SECAN()]
    rows = [[stage, *score(stage.fit(data[learned].images).transform)] for stage in stages]
    print_table(["Filter", *noises], [["None", *score(list)], *rows])


PARTS = {part.__name__: part for part in (accuracy, ablation, readings, front_end, denoising)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--set", default="casia-interval")
    arguments = parser.parse_args()
    data = load_set(arguments.set)
    for name in arguments.parts:
        print(f"\n## {PARTS[name].__doc__}\n", flush=True)
        PARTS[name](data)
