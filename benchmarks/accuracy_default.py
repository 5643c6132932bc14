"""The default recogniser's error rates, and the segmenters' masks, on real eyes.

Run with: IRISFUSE_DATA=folder python -m benchmarks.accuracy_default [--parts ...] [--sets ...]
"""

import argparse
from collections.abc import Iterator

import cv2
import numpy as np

from irisfuse import evaluate, read_image, recipes
from irisfuse.core import take
from irisfuse.datasets import Dataset
from irisfuse.metrics import fnmr_at_fmr
from irisfuse.segmentation import ClassicalSegmenter, IrisSegmenter

from ._data import load_set
from ._timing import print_table

SETS = ["iitd", "casia-interval", "casia-lamp", "mmu1", "ubiris-v2"]


def verification(sets: dict[str, Dataset]) -> Iterator[list[str]]:
    """All pairs, with rejected images counted as errors."""
    yield ["Set", "Rejected", "EER", "FNMR at FMR 1e-3", "At FMR 1e-4", "At the threshold", "False matches"]
    for name, data in sets.items():
        report = evaluate(recipes.default(), data, "verification")
        impostors = len(data) * (len(data) - 1) // 2 - sum(n * (n - 1) // 2 for n in _sizes(data))
        rates = report.eer, report.fnmr_at_fmr(1e-3), report.fnmr_at_fmr(1e-4), report.fnmr
        rejected = f"{round(report.fta * len(data))} of {len(data):,}"
        yield [
            name,
            rejected,
            *(f"{rate:.3%}" for rate in rates),
            f"{report.fmr * impostors:.0f} in {impostors:,}",
        ]


def identification(sets: dict[str, Dataset]) -> Iterator[list[str]]:
    """Five folds. A probe that the threshold turns away is an error."""
    yield ["Set", "Named correctly", "Nearest is right"]
    for name, data in sets.items():
        report = evaluate(recipes.default(), data, "identification")
        yield [name, f"{report.accuracy:.2%}", f"{report.rank1:.2%}"]


def enrolment(sets: dict[str, Dataset]) -> Iterator[list[str]]:
    """FNMR at an FMR of 1e-4 by the images enrolled, with each eye's fourth and later images as probes."""
    yield ["Set", "One image", "Two", "Three"]
    for name, data in sets.items():
        model = recipes.default()
        codes = model[:-1].transform(data.images)
        ranks = np.array([np.sum(data.identities[:row] == eye) for row, eye in enumerate(data.identities)])
        probes, rates = np.flatnonzero(ranks >= 3), []
        for count in (1, 2, 3):
            enrolled = np.flatnonzero(ranks < count)
            matcher = model[-1].fit(take(codes, enrolled), data.identities[enrolled])
            distances = matcher.identity_distances(take(codes, probes))
            mated = data.identities[probes, None] == matcher.classes_
            rates.append(fnmr_at_fmr(distances[mated], distances[~mated], 1e-4))
        yield [name, *(f"{rate:.2%}" for rate in rates)]


def masks(sets: dict[str, Dataset]) -> Iterator[list[str]]:
    """Intersection over union with the published masks. A rejected image scores 0."""
    yield ["Set", "Segmenter", "Mean IoU", "Under 0.7"]
    for name, data in sets.items():
        for segmenter in (IrisSegmenter(), ClassicalSegmenter()) if data.masks and data.masks[0] else ():
            overlaps = []
            for sample, path in zip(segmenter.transform(data.images), data.masks, strict=True):
                true = cv2.resize(read_image(path).gray, sample.mask.shape[::-1]) > 127
                overlaps.append((sample.mask & true).sum() / (sample.mask | true).sum())
            yield [
                name,
                type(segmenter).__name__,
                f"{np.mean(overlaps):.3f}",
                f"{np.mean(np.less(overlaps, 0.7)):.1%}",
            ]


def _sizes(data: Dataset) -> list[int]:
    return np.unique(data.identities, return_counts=True)[1].tolist()


def main() -> None:
    parts = {part.__name__: part for part in (verification, identification, enrolment, masks)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sets", nargs="+", default=SETS)
    arguments = parser.parse_args()
    sets = {name: load_set(name) for name in arguments.sets}
    for part in map(parts.get, arguments.parts):
        print(f"\n{part.__doc__}\n", flush=True)
        header, *rows = part(sets)
        print_table(header, rows)


if __name__ == "__main__":
    main()
