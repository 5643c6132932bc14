"""Time the default recogniser and the Hamming kernel beside open-iris and faiss."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import joblib
import numpy as np

from irisfuse import Sample, compare, recipes
from irisfuse.core import Codes, full_turn
from irisfuse.datasets import make_eyes
from irisfuse.matching import HammingMatcher

from ._timing import Comparison, cpu_seconds, format_seconds, print_comparisons, print_table

SHIFTS, GALLERY = 31, 2_000
SIZES = {"320 x 280": (320, 280), "640 x 560": (640, 560), "4,000 x 3,500": (4000, 3500)}


def time_open_iris(python: str, eye: Sample, folder: Path) -> dict[str, float]:
    turn, geometry = full_turn(360), eye.geometry
    outlines = {"pupil": geometry.pupil, "iris": geometry.iris, "eyeball": geometry.iris.moved(1.1, -16, -14)}
    points = {name: boundary.points(turn).astype(np.float32) for name, boundary in outlines.items()}
    np.savez(folder / "eye.npz", image=eye.image, mask=eye.mask, **points)
    command = [python, "-m", "benchmarks.peer_open_iris", folder / "eye.npz"]
    return json.loads(subprocess.check_output(command).splitlines()[-1])


def time_faiss(codes: Codes) -> float:
    """Seconds for one pair: a query for each shift, against the same bits with no mask."""
    import faiss

    faiss.omp_set_num_threads(1)
    bits = np.ascontiguousarray(codes.words[:, :, 0]).view(np.uint8).reshape(len(codes), -1)
    index = faiss.IndexBinaryFlat(8 * bits.shape[1])
    index.add(bits)
    return cpu_seconds(lambda: index.search(bits[:SHIFTS], 1)) / len(codes)


def time_files(images: list[np.ndarray], folder: Path) -> Iterator[tuple[str, float, float, float]]:
    """Seconds for an image in a batch, for an image alone, and for comparing two files."""
    encoder = recipes.default()[:-1]
    for name, size in SIZES.items():
        paths = [folder / f"{size[0]}-{number}.jpg" for number in range(len(images) if size[0] < 1000 else 4)]
        for path, image in zip(paths, images, strict=False):
            cv2.imwrite(path, cv2.resize(image, size, interpolation=cv2.INTER_CUBIC))
        yield (
            name,
            cpu_seconds(lambda paths=paths: encoder.transform(paths)) / len(paths),
            cpu_seconds(lambda paths=paths: encoder.transform(paths[:1])),
            cpu_seconds(lambda paths=paths: compare(*paths[:2])),
        )


def main() -> None:
    python = os.environ.get("OPEN_IRIS")
    eyes = make_eyes(25, 2, shape=(280, 320), iris_radius=105, random_state=11)
    gallery = Codes.of(recipes.default()[:-1].transform(eyes.images) * (GALLERY // len(eyes)))

    with joblib.parallel_config(n_jobs=1), tempfile.TemporaryDirectory() as folder:
        files = list(time_files(eyes.images, Path(folder)))
        rigid, default = (
            cpu_seconds(lambda matcher=matcher: matcher.distances(gallery[:20], gallery)) / (20 * GALLERY)
            for matcher in (HammingMatcher(max_shift=SHIFTS // 2, slide=0), HammingMatcher())
        )
        open_iris = python and time_open_iris(python, eyes.samples[0], Path(folder))

    header = ["JPEG file", "To a template, in a batch", "Alone", "compare() of two"]
    print_table(header, [[name, *map(format_seconds, times)] for name, *times in files])
    peers = {
        "faiss, no mask": time_faiss(gallery),
        **({"open-iris": open_iris["match"]} if open_iris else {}),
    }
    matchers = {f"A pair, {SHIFTS} rigid shifts": rigid, "A pair, default matcher": default}
    rows = [Comparison(*ours, *peer) for ours in matchers.items() for peer in peers.items()]
    if open_iris:
        rows.append(
            Comparison("File to template", files[0][1], "open-iris, after segmentation", open_iris["encode"])
        )
    print()
    print_comparisons(rows)


if __name__ == "__main__":
    main()
