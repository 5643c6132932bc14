"""Error against discard, and what the default gate rejects, on the data in ``IRISFUSE_DATA``."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from irisfuse import Sample, recipes
from irisfuse.metrics import fnmr_at_fmr, split_pairs
from irisfuse.quality import PAPER_MEASURES, QualityFilter, QualityGrader, measure_quality
from irisfuse.segmentation import IrisSegmenter

from ._data import data_folder
from ._timing import cpu_seconds, format_seconds, print_table

SETS = ("iitd", "casia-interval", "casia-lamp", "mmu1", "ubiris-v2")
DISCARDS = (0, 0.01, 0.02, 0.05, 0.1, 0.2)
GRADERS = {
    "Grader, the paper's measures": QualityGrader(PAPER_MEASURES, poor=0.21, random_state=0),
    "Grader, with `score` too": QualityGrader((*PAPER_MEASURES, "score"), poor=0.21, random_state=0),
}


def rankings(samples: list[Sample], table: pd.DataFrame, graders: bool) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each way to score the images. A grader scores only people whom it never saw."""
    scores = [-1 if sample.rejection else measure_quality(sample, ["score"])["score"] for sample in samples]
    yield "`score`", np.array(scores)
    for name, grader in GRADERS.items() if graders else ():
        ranks = np.zeros(len(samples))
        for train, test in GroupKFold(2).split(table, groups=table.person):
            grader.fit([samples[row] for row in train], table.identity.to_numpy(str)[train])
            ranks[test] = pd.Series(grader.score_samples([samples[row] for row in test])).rank(pct=True)
        yield name, ranks


def error_against_discard(distances: np.ndarray, identities: np.ndarray, scores: np.ndarray) -> list[str]:
    """Give the FNMR at an FMR of 1e-4 among the images that each discard leaves."""
    kept = [np.argsort(scores)[round(share * len(scores)) :] for share in DISCARDS]
    pairs = (split_pairs(distances[np.ix_(rows, rows)], identities[rows]) for rows in kept)
    return [f"{fnmr_at_fmr(genuine, impostor, 1e-4):.3%}" for genuine, impostor in pairs]


def main(root: Path, names: list[str]) -> None:
    curves, gates = [], []
    for name in names:
        table = pd.read_csv(root / f"{name}.csv", dtype=str)
        samples = IrisSegmenter().transform([root / path for path in table.path])
        distances = recipes.default()[1:].distances(samples)
        for label, scores in rankings(samples, table, graders=name == "casia-lamp"):
            curves.append(
                [name, label, *error_against_discard(distances, table.identity.to_numpy(str), scores)]
            )

        eyes = [sample for sample in samples if not sample.rejection]
        gated = QualityFilter().transform(eyes)
        passed = [sample for sample in gated if not sample.rejection]
        scores = np.quantile([sample.quality["score"] for sample in passed], [0.05, 0.5]).round(2)
        times = [
            cpu_seconds(lambda work=work, some=passed[:50]: [work(sample) for sample in some]) / 50
            for work in (QualityFilter().apply, measure_quality)
        ]
        gates.append([name, len(eyes), len(eyes) - len(passed), *scores, *map(format_seconds, times)])
    print_table(["Set", "Ranked by", *(f"{share:.0%}" for share in DISCARDS)], curves)
    print()
    print_table(["Set", "Segmented", "Rejected", "5% score", "Median score", "Gate", "All measures"], gates)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    main(data_folder(), parser.parse_args().sets)
