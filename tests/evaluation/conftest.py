from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from irisfuse import Extractor, ImageStage, UnusableImageError

CALLS = Counter()


@dataclass
class Vectors:
    images: np.ndarray
    identities: np.ndarray
    persons: np.ndarray
    sessions: np.ndarray


class Gate(ImageStage):
    """Rejects black images, and counts its calls."""

    def apply(self, sample):
        CALLS["gate"] += 1
        if not sample.image[1:].any():
            raise UnusableImageError("too <dark>")
        return sample


class Pixels(Extractor):
    def __init__(self, side=4):
        self.side = side

    def extract(self, sample):
        CALLS[f"pixels{self.side}"] += 1
        return cv2.resize(sample.gray, (self.side, self.side), interpolation=cv2.INTER_AREA).ravel() / 255


@pytest.fixture
def stages():
    """A rejecting stage, a cheap extractor, and the count of their calls."""
    CALLS.clear()
    return Gate, Pixels, CALLS


@pytest.fixture(scope="session")
def make_vectors():
    """Make noisy vectors of people with two eyes each, in two sessions."""

    def make(people=10, images=5, noise=1.0, seed=0):
        random = np.random.default_rng(seed)
        eyes = np.repeat(np.arange(2 * people), images)
        vectors = random.normal(size=(2 * people, 8))[eyes] + noise * random.normal(size=(len(eyes), 8))
        labels = np.array([f"{eye // 2}{'LR'[eye % 2]}" for eye in eyes])
        return Vectors(vectors, labels, eyes // 2, np.tile(["S2"] * 2 + ["S10"] * (images - 2), 2 * people))

    return make


@pytest.fixture
def pictures():
    """Eight identities of five small pictures. The fourth picture is black."""
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(8), 5)
    images = random.integers(20, 230, (8, 16, 16))[labels] + random.integers(0, 20, (40, 16, 16))
    images[3] = 0
    return list(images.astype(np.uint8)), labels
