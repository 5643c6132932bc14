"""Time and memory of the default recogniser's extraction, as the number of images grows.

Run with: python -m benchmarks.scale_extraction [--images 500]
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from irisfuse import recipes

from ._files import write_eyes
from ._timing import format_seconds, print_table, timed
from .scale_verification import peak_gigabytes


def measure(paths: list[Path], count: int) -> list[str]:
    encoder, codes = recipes.default()[:-1], []
    encoder.transform(paths)
    wall, cpu = timed(lambda: codes.extend(encoder.transform([paths[n % len(paths)] for n in range(count)])))
    result, peak = sum(code.words.nbytes for code in codes) / 1e6, 1e3 * peak_gigabytes()
    return [
        f"{count:,}",
        format_seconds(wall),
        format_seconds(cpu),
        f"{result:.0f} MB",
        f"{peak - result:.0f} MB",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=500)
    count = parser.parse_args().images
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)  # Each has its own peak.
    with tempfile.TemporaryDirectory() as folder, fresh:
        paths = list(fresh.submit(write_eyes, folder, 10, 2).result().images)
        rows = [fresh.submit(measure, paths, size).result() for size in (count, 10 * count)]
    print_table(["Images", "Wall", "CPU", "Result", "Peak memory without it"], rows)


if __name__ == "__main__":
    main()
