"""Peak memory and CPU time of verification over all pairs of many synthetic templates.

Run with: python -m benchmarks.scale_verification [--templates 20000] [--check]
"""

import argparse
import resource
import sys
import time

import numpy as np
from scipy.spatial.distance import pdist

import irisfuse
from benchmarks._timing import print_table
from irisfuse.matching import CosineMatcher

IMAGES_PER_EYE = 5
LENGTH = 128
BLOCK = 500
NOISE = 1.4  # Gives an EER of a few per cent, far beyond the pairs that are kept whole.


def make_templates(count: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    identities = np.arange(count) // IMAGES_PER_EYE
    centres = random.normal(size=(identities[-1] + 1, LENGTH))
    return centres[identities] + NOISE * random.normal(size=(count, LENGTH)), identities


def count_errors(templates: np.ndarray, identities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give FMR and FNMR at each genuine distance, by counting every pair."""
    units = templates / np.linalg.norm(templates, axis=1, keepdims=True)
    eyes = np.split(units, np.flatnonzero(np.diff(identities)) + 1)
    genuine = np.sort(np.concatenate([pdist(eye, "cosine") for eye in eyes]))
    accepted, total = np.zeros(len(genuine)), 0
    for start in range(0, len(units), BLOCK):
        distances = 1 - units[start : start + BLOCK] @ units[start:].T
        impostor = np.sort(distances[identities[start : start + BLOCK, None] < identities[start:]])
        accepted += np.searchsorted(impostor, genuine, "right")
        total += len(impostor)
    return accepted / total, 1 - np.searchsorted(genuine, genuine, "right") / len(genuine)


def peak_gigabytes() -> float:
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--templates", type=int, default=20_000)
    parser.add_argument("--check", action="store_true", help="then count the errors over every pair")
    arguments = parser.parse_args()
    templates, identities = make_templates(arguments.templates)

    start = time.process_time()
    report = irisfuse.evaluate(CosineMatcher(), (templates, identities), "verification")
    print(report)
    print(
        f"\nPeak memory {peak_gigabytes():.2f} GB, {time.process_time() - start:.0f} s of CPU\n", flush=True
    )

    if arguments.check:
        fmr, fnmr = count_errors(templates, identities)
        rows = [("EER", report.eer, np.maximum(fmr, fnmr).min())]
        rows += [
            (f"FNMR at FMR {f:g}", report.fnmr_at_fmr(f), fnmr[fmr <= f].min()) for f in (1e-2, 1e-4, 1e-6)
        ]
        print_table(["Figure", "Report", "Counted"], [[name, f"{a:.6f}", f"{b:.6f}"] for name, a, b in rows])


if __name__ == "__main__":
    main()
