"""The experiments of the MEEMD fusion paper, on real eyes, beside its figures.

Run with: IRISFUSE_DATA=folder python -m benchmarks.meemd_fusion [--parts ...] [--sets ...] [--cache DIR]

The folder holds a table for each set, such as iitd.csv, that load_folder can read.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.base import clone

from irisfuse import Cache, Pipeline, evaluate, matching, recipes
from irisfuse.datasets import Dataset
from irisfuse.evaluation import Comparison, Report
from irisfuse.features import HOG

from ._data import load_set

PAPER_ACCURACY = {"iitd": 0.98, "casia-interval": 0.97}
# The paper does not name the data set of its ablation. The full row comes first, to be timed alone.
PAPER_ABLATION = {
    "meemd lbp vgg16 {resnet}": 0.9729,
    "vgg16": 0.65,
    "meemd": 0.5185,
    "meemd vgg16": 0.9259,
    "meemd lbp": 0.6444,
    "meemd hog": 0.6741,
    "meemd lbp vgg16": 0.9407,
    "meemd hog vgg16": 0.8815,
    "meemd hog lbp": 0.7111,
}
CLASSIFIERS = ("Voting", "SVM", "MLP", "RandomForest", "GradientBoosting", "XGBoost")


class Experiments:
    """The parts, for one data set. They share one cache, so each image passes each stage once."""

    def __init__(self, name: str, data: Dataset, resnet: str, folder: Path | None) -> None:
        self.name, self.data, self.resnet = name, data, resnet
        self.recipe = recipes.meemd_fusion(("vgg16", resnet))
        self.is_cold = folder is None or not folder.exists()
        self.cache = Cache(folder)

    def ablation(self) -> None:
        """Identification by nine sets of features, with a linear SVM."""
        was_cold, reports, clock = self.is_cold, {}, [time.process_time()]
        for row, paper in PAPER_ABLATION.items():
            members = row.format(resnet=self.resnet).split()
            label = " + ".join(members)
            reports[label] = self._run(label, self._variant(members, matching.SVMMatcher()), paper=paper)
            clock.append(time.process_time())
        print(f"\n{Comparison(reports)}\n")
        full, nine = clock[1] - clock[0], clock[-1] - clock[0]
        ratio = f"{nine / full:.2f} times" if was_cold else "no ratio, as the cache held earlier results"
        print(f"The full row took {full:.0f} s of CPU, and all nine {nine:.0f} s: {ratio}.")

    def accuracy(self) -> None:
        """Identification by the recipe as it stands."""
        print(f"\n{self._run('Voting', self.recipe, paper=PAPER_ACCURACY.get(self.name))}")

    def best(self) -> None:
        """Identification and verification by the variant with early layers."""
        model = recipes.meemd_fusion(("vgg16", self.resnet), variant="best")
        self._run("Best", model)
        self._run("Best, cosine", model.set_params(svmmatcher=matching.CosineMatcher()), "verification")

    def eer(self) -> None:
        """Verification of unseen people, by PCA and a cosine matcher."""
        fused = list(self.recipe["fusion"].named_transformers)
        reports = {}
        for members in (fused, *([member] for member in (*fused, "hog"))):
            label = " + ".join(members)
            reports[label] = self._run(
                label, self._variant(members, matching.CosineMatcher()), "verification"
            )
        print(f"\n{Comparison(reports)}")

    def classifiers(self) -> None:
        """Identification by the six classifiers, on the paper's one split of 80 to 20."""
        reports = {}
        for name in CLASSIFIERS:
            model = Pipeline([*self.recipe.steps[:-1], ("matcher", getattr(matching, f"{name}Matcher")())])
            reports[name] = self._run(name, model, split=0.2)
        print(f"\n{Comparison(reports)}")

    def _variant(self, members: list[str], matcher: object) -> Pipeline:
        model = Pipeline([*clone(self.recipe).steps[:-1], ("matcher", matcher)])
        extractors = {**model["fusion"].named_transformers, "hog": HOG()}
        return model.set_params(fusion__transformer_list=[(name, extractors[name]) for name in members])

    def _run(
        self,
        label: str,
        model: Pipeline,
        protocol: str = "identification",
        paper: float | None = None,
        split: float | None = None,
    ) -> Report:
        start, self.is_cold = time.process_time(), False
        report = evaluate(model, self.data, protocol, split=split, memory=self.cache)
        figure = (
            f"EER {report.eer:6.2%}" if protocol == "verification" else f"accuracy {report.accuracy:7.2%}"
        )
        beside = f"paper {paper:.2%}" if paper else ""
        print(f"{label:34} {figure}  {beside:12}  {time.process_time() - start:5.0f} s of CPU", flush=True)
        return report


PARTS: dict[str, Callable[[Experiments], None]] = {
    part.__name__: part
    for part in (
        Experiments.ablation,
        Experiments.accuracy,
        Experiments.best,
        Experiments.eer,
        Experiments.classifiers,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--sets", nargs="+", default=["iitd", "casia-interval"])
    parser.add_argument("--resnet", default="resnet50", help="the second network; the paper's is resnet152")
    parser.add_argument("--cache", type=Path, help="keep each image's results here, to resume a run")
    parser.add_argument("--people", type=int, help="use only so many people, for a quick trial")
    arguments = parser.parse_args()

    for name in arguments.sets:
        data = load_set(name)
        data = data[np.isin(data.persons, np.unique(data.persons)[: arguments.people])]
        experiments = Experiments(name, data, arguments.resnet, arguments.cache and arguments.cache / name)
        for part in (PARTS[part] for part in PARTS if part in arguments.parts):
            print(f"\n## {name}, with {arguments.resnet}: {part.__doc__}\n", flush=True)
            part(experiments)


if __name__ == "__main__":
    main()
