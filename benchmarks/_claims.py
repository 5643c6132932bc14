"""What the benchmarks of the two systems that verify claims share."""

import argparse
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from irisfuse import Cache, Pipeline, evaluate
from irisfuse.datasets import Dataset
from irisfuse.exceptions import RejectionWarning

from ._data import load_set

SETS = ("casia-interval", "casia-lamp", "iitd")
HELD_OUT = 0.4  # Ablations take one split. Headline figures take five folds.


class Trial:
    """Evaluations on one data set. They share a cache, so each image passes each stage once."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.cache = data, Cache()

    def on(self, n_identities: int) -> "Trial":
        """The same, on so many identities, evenly spread over those with five images or more."""
        identities, counts = np.unique(self.data.identities, return_counts=True)
        identities = identities[counts >= 5]
        chosen = identities[np.linspace(0, len(identities) - 1, n_identities).astype(int)]
        return Trial(self.data[np.isin(self.data.identities, chosen)])

    def run(self, label: str, model: Pipeline, protocol: str = "claims", **options: Any) -> None:
        """Print one row. Accuracy is the share of right decisions, which impostor claims dominate."""
        start = time.process_time()
        report = evaluate(model, self.data, protocol, memory=self.cache, **options)
        genuine, impostor = report.counts["genuine_pairs"], report.counts["impostor_pairs"]
        accuracy = 1 - (report.fnmr * genuine + report.fmr * impostor) / (genuine + impostor)
        rates = {"EER": report.eer, "FMR": report.fmr, "FNMR": report.fnmr, "accuracy": accuracy}
        rates |= {"rejected": report.fta} | ({"rank 1": report.cmc[0]} if len(report.cmc) else {})
        rates |= {"FPIR": report.fpir} if protocol == "open-set" else {}
        cells = "  ".join(f"{name} {rate:8.3%}" for name, rate in rates.items())
        seconds = time.process_time() - start
        print(f"{label:36} {cells}  ({genuine:,} genuine; {seconds:.0f} s of CPU)", flush=True)

    def ablate(self, model: Pipeline, changes: Mapping[str, Mapping[str, Any]]) -> None:
        """Print a row for each change of parameters."""
        for label, params in changes.items():
            self.run(label, clone(model).set_params(**params), split=HELD_OUT)

    def time_fit(self, label: str, model: Pipeline) -> None:
        """Fit on every image, from its file, with nothing cached."""
        start = time.process_time()
        with warnings.catch_warnings(action="ignore", category=RejectionWarning):
            model.fit(self.data.images, self.data.identities)
        print(f"{label:36} {time.process_time() - start:.0f} s of CPU for {len(self.data):,} images")


def main(description: str | None, *parts: Callable[[Trial], None]) -> None:
    """Run the chosen parts on the chosen sets."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=by_name, default=list(by_name))
    parser.add_argument("--sets", nargs="+", default=SETS)
    arguments = parser.parse_args()
    for name in arguments.sets:
        trial = Trial(load_set(name))
        for part in arguments.parts:
            print(f"\n## {name}: {by_name[part].__doc__}\n", flush=True)
            by_name[part](trial)
