"""How often real eyes and replayed stills pass as live, on the data in ``IRISFUSE_DATA``."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from irisfuse import read_image
from irisfuse.quality import Liveness, check_liveness, read_video

from ._data import data_folder
from ._timing import print_table

STILL_SETS = ("casia-lamp", "casia-interval", "iitd", "mmu1", "ubiris-v2")
HALVES = {"left": np.s_[:, :320], "right": np.s_[:, 320:]}
REPLAY_FRAMES = 20


def replay(image: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Film a still in an unsteady hand that moves it nearer or further, while the light changes once."""
    height, width = image.shape[:2]
    zooms = np.geomspace(*random.permutation([0.8, 1.15]), REPLAY_FRAMES)
    gains = np.repeat(
        random.permutation([random.uniform(0.6, 0.8), random.uniform(1.1, 1.3)]), len(zooms) // 2
    )
    for zoom, gain in zip(zooms, gains, strict=True):
        motion = cv2.getRotationMatrix2D((width / 2, height / 2), random.normal(0, 1.5), zoom)
        motion[:, 2] += random.normal(0, 3, 2)
        frame = cv2.warpAffine(image, motion, (width, height), borderMode=cv2.BORDER_REPLICATE)
        noise = 3 * random.standard_normal((height, width, 1)[: frame.ndim], np.float32)
        yield np.clip(np.float32(gain) * frame + noise, 0, 255).astype(np.uint8)


def summarize(name: str, results: list[Liveness]) -> list[object]:
    statuses, changes = [result.status for result in results], [result.change for result in results]
    live = f"{statuses.count('live')} ({statuses.count('live') / len(results):.1%})"
    spread = f"{np.nanmedian(changes):.1%}", f"{np.nanmax(changes):.1%}"
    return [name, len(results), live, statuses.count("unusable"), *spread]


def trials(root: Path, n_stills: int, seed: int) -> Iterator[tuple[str, list[Liveness]]]:
    [video] = pd.read_csv(root / "pupil-reflex.csv").path
    for side, half in HALVES.items():
        yield f"Video, {side} half", [check_liveness(frame[half] for frame in read_video(root / video))]

    series = pd.read_csv(root / "casia-lamp.csv").groupby("identity").path
    yield "casia-lamp series", [check_liveness([root / path for path in paths]) for _, paths in series]

    random = np.random.default_rng(seed)
    for name in STILL_SETS:
        paths = pd.read_csv(root / f"{name}.csv").path.sample(n_stills, random_state=random)
        stills = (read_image(root / path).image for path in paths)
        yield f"Replayed {name}", [check_liveness(replay(still, random)) for still in stills]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stills", type=int, default=60, help="replays from each set")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print_table(
        ["Frames", "Trials", "Live", "Unusable", "Median change", "Largest change"],
        [summarize(*trial) for trial in trials(data_folder(), args.stills, args.seed)],
    )
