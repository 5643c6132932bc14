"""The experiments of the multi-biometric paper, on artificial people made of real images.

Run with: IRISFUSE_DATA=folder python -m benchmarks.multibiometric [--parts ...] [--picture FILE]

The folder holds orl.csv, fvc2002.csv, casia-lamp.csv and casia-interval.csv, which load_folder can read.
The part "planted" is synthetic, and needs no data.
"""

import argparse
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

from irisfuse import Cache, Fusion, Pipeline, evaluate, make_pipeline, recipes
from irisfuse.datasets import Dataset, load_artificial_people
from irisfuse.evaluation import Report
from irisfuse.features import HOG, LBP, MEEMD
from irisfuse.matching import RandomForestMatcher, SVMMatcher, SVMRFMatcher
from irisfuse.selection import GABFOSelector

from ._data import load_set
from ._timing import print_table

SETS = {"iris": "casia-lamp", "face": "orl", "fingerprint": "fvc2002"}
SPLITS = {"70/30": 0.3, "two each": "first-2"}
MATCHERS = {
    "SVM": SVMMatcher(),
    "forest": RandomForestMatcher(criterion="gini"),
    "hybrid": SVMRFMatcher(),
}
RATES = ("accuracy", "precision", "recall", "f1", "specificity", "fta", "curve.auc")
CACHE = Cache()

Trial = tuple[np.ndarray, np.ndarray, np.ndarray]  # Features, identities, and which rows train.


def pairings(count: int) -> list[Dataset]:
    sources = {trait: load_set(name) for trait, name in SETS.items()}
    return [
        load_artificial_people(sources, n_people=40, n_images=8, random_state=seed) for seed in range(count)
    ]


def models() -> Iterator[tuple[str, str, Pipeline]]:
    """Yield each row of the table: what it sees, how it matches, and the pipeline."""
    for label, traits in ({trait: [trait] for trait in SETS} | {"fused features": list(SETS)}).items():
        for name, matcher in MATCHERS.items():
            yield label, name, recipes.multibiometric(traits).set_params(svmrfmatcher=matcher)
    yield "fused features", "hybrid, no blend", recipes.multibiometric().set_params(svmrfmatcher__blend=False)
    yield "whole eye", "hybrid", recipes.multibiometric(["iris"], irises=())
    yield "fused features, whole eye", "hybrid", recipes.multibiometric(irises=())
    yield "iris", "Hamming", recipes.multibiometric(["iris"], fusion="scores")
    yield "fused scores", "Hamming, cosine", recipes.multibiometric(fusion="scores")


def table(arguments: argparse.Namespace) -> None:
    """Identification of 40 artificial people, in per cent: the mean over pairings."""
    reports: dict[tuple[str, str, str], list[Report]] = defaultdict(list)
    for people in pairings(arguments.pairings):
        for inputs, matcher, model in models():
            for name, split in SPLITS.items():
                report = evaluate(model, people, "identification", split=split, memory=CACHE)
                reports[name, inputs, matcher].append(report)
    for split in SPLITS:
        print(f"\nTraining on {split}\n")
        rows = [[*key[1:], *summarize(runs)] for key, runs in reports.items() if key[0] == split]
        print_table(["Input", "Matcher", *RATES, "accuracy of each pairing"], rows)
    print("", *people.notes, sep="\n")
    if arguments.picture:
        draw({key[1:]: runs for key, runs in reports.items() if key[0] == "two each"}, arguments.picture)


def summarize(runs: list[Report]) -> list[str]:
    means = [f"{100 * np.mean([attrgetter(rate)(run) for run in runs]):.2f}" for rate in RATES]
    return [*means, " ".join(f"{100 * run.accuracy:.1f}" for run in runs)]


def draw(reports: dict[tuple[str, str], list[Report]], path: Path) -> None:
    """Draw, for each input, the three matchers' mean ROC curves above the hybrid's confusion matrix."""
    figure, fmrs = Figure((12, 6.2), layout="constrained"), np.geomspace(1e-3, 1, 60)
    for (roc, confusion), inputs in zip(figure.subplots(2, 4).T, [*SETS, "fused features"], strict=True):
        for matcher in MATCHERS:
            misses = [[run.fnmr_at_fmr(fmr) for fmr in fmrs] for run in reports[inputs, matcher]]
            roc.semilogx(fmrs, 1 - np.mean(misses, axis=0), label=matcher)
        roc.set(title=inputs.capitalize(), xlabel="FMR", ylabel="1 - FNMR", ylim=(0, 1.02))
        roc.legend(frameon=False, loc="lower right")
        counts = sum(run.confusion_matrix().to_numpy() for run in reports[inputs, "hybrid"])
        shades = confusion.imshow(
            counts / counts.sum(axis=1, keepdims=True), cmap="Blues", norm="linear", vmax=1
        )
        confusion.set(xlabel="Named by the hybrid (last: no one)", ylabel="Person")
    figure.colorbar(shades, label="Share of probes")
    figure.savefig(path, dpi=80)


def selection(arguments: argparse.Namespace) -> None:
    """Selectors on the artificial people's fused features, before a linear SVM."""
    extractor = recipes.multibiometric().set_params(memory=CACHE)[:1]
    tables = [
        (extractor.transform(people.images), people.identities) for people in pairings(arguments.pairings)
    ]
    for count in (6, 2):
        trials = [(features, labels, among_first(count, labels)) for features, labels in tables]
        compare_selectors(f"Training on {count} of 8", trials, ("ga-bfo", "ga", "bfo"))


def interval(arguments: argparse.Namespace) -> None:
    """Selectors on MEEMD, LBP and HOG features of CASIA-Interval, before a linear SVM."""
    data = load_set("casia-interval")
    names, sizes = np.unique(data.identities, return_counts=True)
    data = data[np.isin(data.identities, names[sizes >= 5])]
    extractor = recipes.meemd_fusion(())[:-2].set_params(fusion=Fusion([MEEMD(random_state=0), LBP(), HOG()]))
    features, labels = extractor.transform(data.images), data.identities
    print(data)
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(features, labels)
    trials = [(features, labels, np.isin(np.arange(len(labels)), train)) for train, _ in folds]
    compare_selectors("Five folds", trials, ["ga-bfo"])
    compare_selectors("Training on the first two", [(features, labels, among_first(2, labels))], ["ga-bfo"])


def among_first(count: int, labels: np.ndarray) -> np.ndarray:
    return np.tril(labels[:, None] == labels).sum(axis=1) <= count


def compare_selectors(title: str, trials: list[Trial], methods: Iterable[str]) -> None:
    """Print each selector's accuracy on the held-out rows. A rejected image is an error."""
    errors, kept, fitness = defaultdict(int), defaultdict(list), defaultdict(list)
    for seed, (features, labels, trains) in enumerate(trials):
        usable = ~np.isnan(features).any(axis=1)
        train, test, width = trains & usable, ~trains & usable, features.shape[1]
        chosen = {}
        for method in methods:
            selector = GABFOSelector(method=method, random_state=seed).fit(features[train], labels[train])
            chosen[method] = selector.get_support()
            fitness[method].append(np.take(selector.history_["fitness"], [0, -1]))
        size = chosen["ga-bfo"].sum()
        chosen["SelectKBest"] = SelectKBest(k=size).fit(features[train], labels[train]).get_support()
        chosen["random"] = np.random.default_rng(seed).permutation(width) < size
        chosen["none"] = np.ones(width, bool)
        for name, columns in chosen.items():
            model = make_pipeline(StandardScaler(), SVMMatcher()).fit(
                features[train][:, columns], labels[train]
            )
            errors[name] += (~trains).sum() - (
                model.predict(features[test][:, columns]) == labels[test]
            ).sum()
            kept[name].append(columns.sum())

    probes = sum((~trains).sum() for _, _, trains in trials)
    gains = {name: "{:.4f} to {:.4f}".format(*np.mean(ends, axis=0)) for name, ends in fitness.items()}
    print(f"\n{title}: {probes} probes\n")
    print_table(
        ["Selector", "Features", "Accuracy", "Errors", "Fitness"],
        [
            [name, f"{np.mean(kept[name]):.0f}", f"{1 - count / probes:.2%}", count, gains.get(name, "")]
            for name, count in errors.items()
        ],
    )


def planted(arguments: argparse.Namespace) -> None:
    """Synthetic: 50 columns whose class means vary by half the noise's deviation, among columns of noise."""
    rows = []
    cases = [(400, 2000, 10, {}), (400, 2000, 10, {"max_features": 50}), (2000, 5000, 10, {})]
    for count, width, n_classes, options in [
        *cases,
        (2000, 5000, 400, {}),
        (2000, 5000, 10, {"patience": 100}),
    ]:
        random, labels = np.random.default_rng(0), np.arange(count) % n_classes
        tracemalloc.start()
        features, columns = random.normal(size=(count, width)), random.choice(width, 50, replace=False)
        features[:, columns] += random.normal(0, 0.5, (n_classes, 50))[labels]
        start = time.process_time()
        support = GABFOSelector(random_state=0, **options).fit(features, labels).get_support()
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        ranked = SelectKBest(k=support.sum()).fit(features, labels).get_support()
        found = [
            support.sum(),
            support[columns].sum(),
            ranked[columns].sum(),
            f"{seconds:.1f} s",
            f"{peak / 1e9:.2f} GB",
        ]
        rows.append([f"{count} x {width}", n_classes, options or "", *found])
    print_table(
        ["Table", "Classes", "Options", "Kept", "Planted kept", "By SelectKBest", "CPU", "Peak of arrays"],
        rows,
    )


PARTS = {part.__name__: part for part in (table, selection, interval, planted)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--pairings", type=int, default=3)
    parser.add_argument("--picture", type=Path, help="draw the ROC curves and confusion matrices here")
    arguments = parser.parse_args()
    for name in arguments.parts:
        print(f"\n## {PARTS[name].__doc__}\n", flush=True)
        PARTS[name](arguments)


if __name__ == "__main__":
    main()
