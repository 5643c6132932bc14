"""Write an extractor in a few lines, and measure it beside one of ours on the same pairs."""

import numpy as np

from irisfuse import Extractor, datasets, make_pipeline
from irisfuse.evaluation import compare_models
from irisfuse.features import LBP
from irisfuse.matching import CosineMatcher
from irisfuse.normalization import RubberSheet
from irisfuse.segmentation import IrisSegmenter
from irisfuse.selection import PCASelector

FOLDER = None  # Your own labelled images, such as "CASIA-Iris-Interval".


class Spokes(Extractor):
    """How much brighter than the whole iris each wedge of it is."""

    def __init__(self, n_wedges=32):
        self.n_wedges = n_wedges

    def extract(self, sample):
        contrast = (sample.gray - sample.gray[sample.mask].mean()) * sample.mask
        return np.array([wedge.mean() for wedge in np.array_split(contrast, self.n_wedges, axis=1)])


def recognizer(extractor):
    return make_pipeline(IrisSegmenter(), RubberSheet(), extractor, PCASelector(), CosineMatcher())


if __name__ == "__main__":
    data = datasets.load_folder(FOLDER) if FOLDER else datasets.make_eyes(12, 4)
    print(compare_models({"LBP": recognizer(LBP()), "Spokes": recognizer(Spokes())}, data, "verification"))
