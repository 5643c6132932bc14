"""The experiments of the unbalanced Haar and bee colony paper, which reports an accuracy of 98.83%.

Run with: IRISFUSE_DATA=folder python -m benchmarks.uhw_mmth_abc [--parts ...] [--sets ...]
"""

from typing import Any

from irisfuse import Pipeline, recipes
from irisfuse.segmentation import IrisSegmenter

from ._claims import HELD_OUT, Trial, main

ABLATION_EYES = 60
CHANGES: dict[str, dict[str, Any]] = {
    "Published": {},
    "Plain network": {"matcher__search": "none"},
    "Genetic algorithm": {"matcher__search": "genetic"},
    "Colony, no back-propagation": {"matcher__n_steps": 0},
    **{name: {"fusion__wavelets__wavelet": name} for name in ("haar", "coif1", "sym4", "bior2.2")},
    "Wavelets alone": {"fusion__textons": "drop"},
    "MMTH alone": {"fusion__wavelets": "drop"},
    "Four wavelets a ring": {"fusion__wavelets__n_wavelets": 4},
    "Variance as spread": {"fusion__textons__mmth__spread": "variance"},
    "Weights within 1": {"matcher__reach": 1},
    "Largest region as pupil": {"sweepsegmenter__min_roundness": 0},
    "Active contours": {"sweepsegmenter__contours": True},
    "Our segmenter": {"sweepsegmenter": IrisSegmenter()},
}


def system(variant: Any = "published") -> Pipeline:
    """The recipe, accepting a claim when its network's output reaches one half."""
    return recipes.uhw_mmth_abc(variant).set_params(matcher__threshold=0.5)


def published(trial: Trial) -> None:
    """As published, in five folds."""
    trial.run("Published", system())


def best(trial: Trial) -> None:
    """With our stages, in five folds."""
    trial.run("Best", system("best"))


def strangers(trial: Trial) -> None:
    """With our stages, where a quarter of the people are never enrolled."""
    trial.run("Best", system("best"), "open-set", split=HELD_OUT)


def ablation(trial: Trial) -> None:
    """One change at a time, on 60 eyes."""
    trial = trial.on(ABLATION_EYES)
    trial.ablate(system(), CHANGES)
    trial.run("KNN", recipes.uhw_mmth_abc(classifier="knn"), split=HELD_OUT)
    trial.ablate(system("best"), {"Best": {}, "Best, plain network": {"matcher__search": "none"}})


def speed(trial: Trial) -> None:
    """The time to fit."""
    for variant in ("published", "best"):
        trial.time_fit(variant.capitalize(), system(variant))


if __name__ == "__main__":
    main(__doc__, published, best, strangers, ablation, speed)
