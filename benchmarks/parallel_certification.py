"""The experiments of the parallel certification paper, whose EERs on CASIA are 0.52% and 0.85%.

Run with: IRISFUSE_DATA=folder python -m benchmarks.parallel_certification [--parts ...] [--sets ...]
"""

from typing import Any

from irisfuse import make_pipeline, recipes
from irisfuse.features import GaborBlocks
from irisfuse.matching import HammingMatcher
from irisfuse.preprocessing import Denoise, Equalize, LaplacianOfGaussian

from ._claims import Trial, main

ABLATION_EYES = 100
RULES = {f"Rule: {rule}": {"crediblematcher__rule": rule} for rule in ("majority", "weighted", "posterior")}
CHANGES: dict[str, dict[str, Any]] = {
    "Published": {},
    "No filters": {"stablefeatures": "passthrough"},
    "Gaussian only": {"stablefeatures__filters": [Denoise(size=5)]},
    "LoG and equalisation": {"stablefeatures__filters": [LaplacianOfGaussian(), Equalize("histogram")]},
    "Equalisation must darken": {"stablefeatures__strict": True},
    "Gabor alone": {"crediblematcher__haar": "drop"},
    "Haar alone": {"crediblematcher__gabor": "drop"},
    **RULES,
    "Balanced credibility": {"crediblematcher__balanced": True},
    "A cut for each bit": {"crediblematcher__gabor": make_pipeline(GaborBlocks(), HammingMatcher(None))},
}
CHANGES_TO_BEST: dict[str, dict[str, Any]] = {
    "Best": {},
    "Best, code alone": {"crediblematcher__gabor": "drop"},
    "Best, amplitudes alone": {"crediblematcher__code": "drop"},
    "Best, posterior": RULES["Rule: posterior"],
}


def published(trial: Trial) -> None:
    """As published: claims in five folds, and then all pairs of people unseen in training."""
    trial.run("Published", recipes.parallel_certification())
    trial.run("Published, pairs", recipes.parallel_certification(), "verification")


def best(trial: Trial) -> None:
    """With our stages: claims, and then pairs."""
    trial.run("Best", recipes.parallel_certification("best"))
    trial.run("Best, pairs", recipes.parallel_certification("best"), "verification")


def ablation(trial: Trial) -> None:
    """One change at a time, on 100 eyes."""
    trial = trial.on(ABLATION_EYES)
    trial.ablate(recipes.parallel_certification(), CHANGES)
    trial.ablate(recipes.parallel_certification("best"), CHANGES_TO_BEST)


def speed(trial: Trial) -> None:
    """The time to fit."""
    trial.time_fit("Published", recipes.parallel_certification())
    trial.time_fit("Best", recipes.parallel_certification("best"))


if __name__ == "__main__":
    main(__doc__, published, best, ablation, speed)
