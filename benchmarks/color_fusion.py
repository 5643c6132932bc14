"""The recipe for colour images on UBIRIS.v2, where the MEEMD fusion paper reports 97.3%.

Run with: IRISFUSE_DATA=folder python -m benchmarks.color_fusion
"""

import re

from irisfuse import Cache, evaluate, recipes
from irisfuse.datasets import Dataset
from irisfuse.evaluation import ablate

from ._data import load_set

if __name__ == "__main__":
    data, cache = load_set("ubiris-v2"), Cache()
    sessions = [re.findall(r"_S(\d+)_", str(path))[-1] for path in data.images]  # The table has none.
    data = Dataset(data.images, data.identities, data.persons, sessions)
    subsets = [["code", "color", "network"], ["code"], ["color"], ["network"]]
    for split in (5, "session"):
        options = {"protocol": "identification", "split": split, "memory": cache}
        rows = ablate(recipes.color_fusion(), data, subsets=subsets, **options)
        print(f"\n## Split: {split}\n\n{next(iter(rows.values()))}\n\n{rows}\n")
        print(f"The default recogniser's rank 1: {evaluate(recipes.default(), data, **options).rank1:.2%}")
        claims = evaluate(recipes.color_fusion(), data, **options | {"protocol": "claims"})
        print(f"The fusion's EER on claims: {claims.eer:.2%}")
