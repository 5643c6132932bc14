"""Time work on two cores beside one, by the clock, in processes that are held to those cores. Linux only."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable

import joblib

from ._timing import format_seconds, print_table, timed


def in_processes(job: Callable[[], object]) -> None:
    """The first call starts them, and the best of three is kept."""
    with joblib.parallel_config(backend="loky", n_jobs=-1):
        job()


def measure(folder: str) -> dict[str, float]:
    import numpy as np

    from irisfuse import datasets, emd, recipes
    from irisfuse.core import Codes
    from irisfuse.features import VGG16

    files, model = list(datasets.load_folder(folder).images), recipes.default()
    strips, signals = model[:3].transform(files), np.random.default_rng(0).normal(size=(800, 512))
    codes = Codes.of(model[3].transform(strips) * 16)
    jobs = {
        "300 files to templates": lambda: model[:-1].transform(files * 6),
        "The same, in processes": lambda: in_processes(lambda: model[:-1].transform(files * 6)),
        "640,000 comparisons": lambda: model[-1].distances(codes, codes),
        "EEMD, 800 x 512": lambda: emd.eemd(signals),
        "MEEMD and LBP, 100 files": lambda: recipes.meemd_fusion(())[:-2].transform(files * 2),
        "VGG16, 16 strips": lambda: VGG16().transform(strips[:16]),
    }
    return {name: min(timed(job)[0] for _ in range(3)) for name, job in jobs.items()}


def on_cores(count: int, folder: str) -> dict[str, float]:
    cores = sorted(os.sched_getaffinity(0))[:count]
    command = [sys.executable, "-m", "benchmarks.speed_cores", folder]
    return json.loads(subprocess.check_output(command, preexec_fn=lambda: os.sched_setaffinity(0, cores)))


def main() -> None:
    from ._files import write_eyes

    with tempfile.TemporaryDirectory() as folder:
        write_eyes(folder, 10, 5)
        one, two = on_cores(1, folder), on_cores(2, folder)
    rows = [
        [name, *map(format_seconds, (one[name], two[name])), f"{one[name] / two[name]:.2f}x"] for name in one
    ]
    print_table(["Work", "One core", "Two", "Speed-up"], rows)


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1]))) if sys.argv[1:] else main()
