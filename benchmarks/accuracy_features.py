"""Identify eyes by each handcrafted extractor alone, on the tables in ``IRISFUSE_DATA``."""

from pathlib import Path

import pandas as pd
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import Normalizer, StandardScaler

from irisfuse import make_pipeline
from irisfuse.features import HOG, LBP, MEEMD
from irisfuse.normalization import RubberSheet
from irisfuse.preprocessing import Denoise, Equalize
from irisfuse.segmentation import IrisSegmenter

from ._data import data_folder
from ._timing import print_table

N_EYES = {"iitd": 150, "casia-interval": 120}
N_IMAGES = 5
EXTRACTORS = [MEEMD(), MEEMD(grid=(8, 1)), LBP(), LBP(radius=1, grid=(2, 8)), HOG()]


def measure(root: Path, name: str) -> list[str]:
    table = pd.read_csv(root / f"{name}.csv").sort_values("identity", kind="stable")
    enough = table[table.groupby("identity").path.transform("size") >= N_IMAGES]
    table = enough.groupby("identity").head(N_IMAGES).head(N_IMAGES * N_EYES[name])
    unwrap = make_pipeline(IrisSegmenter(), RubberSheet(), Denoise(), Equalize())
    strips = unwrap.transform([root / path for path in table.path])
    classifier = make_pipeline(StandardScaler(), Normalizer(), RidgeClassifier(0.3))
    folds = StratifiedKFold(N_IMAGES, shuffle=True, random_state=0)
    identities = table.identity.to_numpy(str)
    return [
        f"{cross_val_score(classifier, extractor.transform(strips), identities, cv=folds).mean():.1%}"
        for extractor in EXTRACTORS
    ]


if __name__ == "__main__":
    columns = [measure(data_folder(), name) for name in N_EYES]
    print_table(["Extractor", *N_EYES], zip(EXTRACTORS, *columns, strict=True))
