"""Rebuild the segmenter's shipped weights, from synthetic eyes alone."""

import argparse
from pathlib import Path

import numpy as np

from irisfuse import Sample
from irisfuse.core import map_chunks
from irisfuse.datasets import make_eyes, make_non_eyes
from irisfuse.segmentation._training import Lesson, teach

WEIGHTS = Path(__file__).parents[1] / "src/irisfuse/segmentation/segmenter.onnx"
LEAST_VISIBLE = 0.08  # With less of its iris in view, an eye is taught as closed.


def draw_lesson(seed: int) -> Lesson:
    rng = np.random.default_rng(seed)
    kind = rng.choice(["close-up", "whole eye", "no eye"], p=[0.56, 0.35, 0.09])
    if kind == "no eye":
        return Lesson.of(Sample(make_non_eyes(1, shape=(144, 160), random_state=seed)[0]))
    if kind == "close-up":
        radius = rng.uniform(56, 74)
        shape = (round(radius * rng.uniform(2.3, 3.0)), round(radius * rng.uniform(2.9, 3.3)))
    else:
        radius = np.exp(rng.uniform(np.log(9), np.log(48)))
        shape = (int(rng.integers(140, 180)), 192)
    difficulty = min(rng.uniform(0.5, 1.5), 1)
    eyes = make_eyes(
        1,
        1,
        shape=shape,
        iris_radius=radius,
        color=rng.random() < 0.22,
        difficulty=difficulty,
        random_state=seed,
    )
    sample, opening = eyes.samples[0], eyes.openings[0]
    if (sample.geometry.iris.fill(shape) & opening).sum() < LEAST_VISIBLE * np.pi * radius**2:
        return Lesson.of(Sample(sample.image))
    return Lesson.of(sample, opening)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=36_000)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()

    chunks = map_chunks(lambda seeds: list(map(draw_lesson, seeds)), range(options.images), max_size=100)
    lessons = [lesson for chunk in chunks for lesson in chunk]
    print(f"Drew {len(lessons):,} images.", flush=True)
    losses = teach(
        lessons, options.output, start=None, n_steps=options.steps, learning_rate=5e-3, device="auto", seed=0
    )
    print("Loss by tenths:", *(f"{part.mean():.4f}" for part in np.array_split(losses, 10)))


if __name__ == "__main__":
    main()
