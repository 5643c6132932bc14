"""Import, open and search a gallery of real templates among synthetic distractors.

Run with: python -m benchmarks.scale_gallery [--templates 1000000] [--accuracy [shortcut|full]] [--workers N]
A million templates take 5 GB of memory, and as much in the temporary folder.
A cluster takes over twice as much again.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from irisfuse import Gallery, Template, recipes
from irisfuse.core import Codes, count_workers
from irisfuse.gallery._index import SHARD_SIZE

from ._data import load_set
from ._distractors import Distractors
from ._timing import format_seconds, print_table, timed
from .scale_verification import peak_gigabytes

SETS = ("iitd", "casia-interval")
STRANGERS = 250  # Images from each set, of people who are not enrolled.
IMPORT_BATCH = 50_000
CLEAR_MATCH = 0.34  # Far nearer than any distractor comes: see the row on strangers.


class Real(NamedTuple):
    """The real codes. Each eye's first good image is enrolled, and its others are mated probes."""

    codes: Codes
    identities: np.ndarray
    enrolled: np.ndarray
    mated: np.ndarray
    strangers: np.ndarray
    good: np.ndarray
    sets: np.ndarray


def read_real() -> Real:
    model, codes, identities, sets, outside = recipes.default(), [], [], [], []
    for name in SETS:
        data = load_set(name)
        codes += model[:-1].transform(data.images)
        identities += [f"{name}/{identity}" for identity in data.identities]
        sets += [name] * len(data)
        persons = np.unique(data.persons, return_inverse=True)[1]
        ranks = np.random.default_rng(0).permutation(persons.max() + 1)[persons]
        outside += list(ranks <= np.sort(ranks)[STRANGERS - 1])
    identities, sets, outside = np.array(identities), np.array(sets), np.array(outside)
    good = np.array([rejection is None for rejection in model[-1].enrolment_rejections(codes)])
    candidates = np.flatnonzero(good & ~outside)
    enrolled = candidates[np.unique(identities[candidates], return_index=True)[1]]
    strangers = np.concatenate([np.flatnonzero(outside & (sets == name))[:STRANGERS] for name in SETS])
    return Real(
        Codes.of(codes),
        identities,
        enrolled,
        np.setdiff1d(np.flatnonzero(~outside), enrolled),
        strangers,
        good,
        sets,
    )


def build(path: Path, size: int) -> tuple[Real, np.ndarray, list[list[str]], list[Template]]:
    """Fill the gallery. Give the real codes, the time, the distractors' likeness and the first shard."""
    real = read_real()
    makers = [
        Distractors([real.codes[row] for row in np.flatnonzero(real.good & (real.sets == name))])
        for name in SETS
    ]
    with Gallery(path) as gallery:
        first = gallery.encoder.wrap(real.codes[real.enrolled])
        names = real.identities[real.enrolled]
        seconds = np.array(timed(lambda: gallery.enroll_many(names, first, check_duplicates=False)))
        for start in range(len(first), size, IMPORT_BATCH):
            count = min(IMPORT_BATCH, size - start)
            halves = [gallery.encoder.wrap(maker.make(count // 2 + 50)) for maker in makers]
            batch = [template for pair in zip(*halves, strict=True) for template in pair]
            batch = gallery.encoder.encode(batch, enrolment=True)
            batch = [template for template in batch if isinstance(template, Template)][:count]
            names = [f"synthetic/{start + row}" for row in range(count)]
            seconds += timed(lambda: gallery.enroll_many(names, batch, check_duplicates=False))  # noqa: B023
            first += batch[: SHARD_SIZE - len(first)]
        return real, seconds, likeness(real, makers, gallery.encoder.matcher), first


def likeness(real: Real, makers: list[Distractors], matcher: Any) -> list[list[str]]:
    rows = []
    for name, maker in zip(SETS, makers, strict=True):
        members = np.flatnonzero(real.good & (real.sets == name))
        probes, synthetic = members[::5], maker.make(len(members))
        is_impostor = real.identities[probes, None] != real.identities[members]
        for kind, codes in ((name, real.codes[members]), ("its distractors", synthetic)):
            distances = matcher.distances(real.codes[probes], codes)[is_impostor]
            shown = codes.n_bits / np.prod(codes.layout.shape)
            rows.append(
                [kind, ", ".join(f"{q:.0%}" for q in np.quantile(shown, [0.05, 0.5, 0.95]))]
                + [f"{q:.3f}" for q in np.quantile(distances, [0.5, 1e-2, 1e-4])]
            )
    return rows


def accuracy(
    gallery: Gallery, real: Real, probes: list[Template], first: list[Template], full: bool
) -> list[list[str]]:
    """Each shard has its own short list, so a clear match needs only the shard with the real templates."""
    shard, n_real = gallery.encoder.gather(first), len(real.enrolled)
    named = agreed = searched = 0
    for row in real.mated:
        exact = gallery.encoder.distances([probes[row]], shard[:n_real])[0]
        if exact.min() < CLEAR_MATCH and not full:
            nearest = gallery.encoder.distances([probes[row]], shard, exact=False)[0].argmin()
            agreed += nearest == exact.argmin()
            named += nearest < n_real and real.identities[real.enrolled[nearest]] == real.identities[row]
        else:
            coarse, exhaustive = (
                gallery.identify(probes[row], n_candidates=1, exact=flag) for flag in (False, True)
            )
            agreed += coarse.candidates == exhaustive.candidates
            named += coarse.identity == real.identities[row]
            searched += 1
    strangers = [gallery.identify(probes[row], n_candidates=1) for row in real.strangers]
    count = len(real.mated)
    return [
        ["Mated probes named", f"{named:,} of {count:,} ({named / count:.2%})"],
        ["First candidate as in exact search", f"{agreed:,} of {count:,} ({agreed / count:.2%})"],
        ["Mated probes searched in full, both ways", f"{searched:,}"],
        ["Strangers named", f"{sum(map(bool, strangers))} of {len(strangers)}"],
        ["Nearest to any stranger", f"{min(result.distance for result in strangers):.3f}"],
        ["Threshold", f"{strangers[0].threshold:.3f}"],
    ]


def on_cluster(gallery: Gallery, image: Any, workers: int) -> list[list[str]]:
    from distributed import Client

    local = gallery.identify(image)
    with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        first, *later = (timed(lambda: gallery.identify(image))[0] for _ in range(16))
        return [
            ["First search, which sends the shards", format_seconds(first)],
            ["Identify an image", format_seconds(float(np.median(later)))],
            ["As the local result", str(gallery.identify(image) == local)],
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--templates", type=int, default=1_000_000)
    parser.add_argument("--accuracy", nargs="?", const="shortcut", choices=["shortcut", "full"])
    parser.add_argument("--workers", type=int, help="then search on a local Dask cluster of so many")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "gallery.db")
        with ProcessPoolExecutor(1, get_context("spawn")) as other:  # Its memory is not the search's.
            real, importing, alike, first = other.submit(build, path, arguments.templates).result()
        print_table(
            ["Codes", "Bits shown: 5%, 50%, 95%", "Median impostor", "1 in 100", "1 in 10,000"], alike
        )

        times = {"Import": importing, "Open": timed(lambda: Gallery(path))}
        gallery, image = Gallery(path), load_set(SETS[0]).images[real.mated[0]]
        probes, identity = gallery.encoder.wrap(real.codes), str(real.identities[real.mated[0]])
        gallery.verify(identity, image)
        gallery.encoder.distances(probes[:1], probes, exact=False)
        interpreter = peak_gigabytes()
        times["First search, which reads the file"] = timed(lambda: gallery.identify(image))
        for name, repeats, work in (
            ("Identify an image", 15, lambda: gallery.identify(image)),
            ("Identify, exact", 3, lambda: gallery.identify(image, exact=True)),
            ("Verify an image", 15, lambda: gallery.verify(identity, image)),
        ):
            times[name] = np.median([timed(work) for _ in range(repeats)], axis=0)
        stranger = probes[real.strangers[0]]
        times["Enrol a template, with the check"] = timed(lambda: gallery.enroll("new", stranger))
        times["Remove"] = timed(lambda: gallery.remove("new"))
        print_table(
            ["Work", "Wall", "CPU"], [[name, *map(format_seconds, pair)] for name, pair in times.items()]
        )

        size, peak = arguments.templates * real.codes.words[0].nbytes / 1e9, peak_gigabytes()
        print(
            f"{len(gallery):,} identities, {len(real.enrolled)} of them real; {count_workers(None)} threads. "
            f"Templates {size:.2f} GB, file {path.stat().st_size / 1e9:.2f} GB. Peak memory {peak:.2f} GB: "
            f"{interpreter:.2f} GB before, plus {(peak - interpreter) / size:.2f} times the templates.",
            flush=True,
        )
        if arguments.workers:
            print_table(["On the cluster", "Wall"], on_cluster(gallery, image, arguments.workers))
        if arguments.accuracy:
            print_table(
                ["Figure", "Result"], accuracy(gallery, real, probes, first, arguments.accuracy == "full")
            )


if __name__ == "__main__":
    main()
