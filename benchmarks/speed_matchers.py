"""Fit each vector matcher on 300 classes of four rows, and print its CPU time and accuracy."""

import time

import numpy as np

from irisfuse import matching

N_CLASSES, N_IMAGES, N_FEATURES, NOISE = 300, 4, 300, 1.2
NAMES = ["Euclidean", "Cosine", "SVM", "MLP", "RandomForest", "GradientBoosting", "XGBoost", "Voting"]
NAMES += ["Hamming", "SVMRF", "GatedNetwork", "ColonyNetwork"]


def main() -> None:
    random = np.random.default_rng(0)
    centres = random.normal(size=(N_CLASSES, N_FEATURES))
    labels = np.repeat(np.arange(N_CLASSES), N_IMAGES)
    rows = centres[labels] + NOISE * random.normal(size=(len(labels), N_FEATURES))
    probes = centres + NOISE * random.normal(size=centres.shape)

    for name in NAMES:
        matcher = getattr(matching, f"{name}Matcher")()
        if "random_state" in matcher.get_params():
            matcher.set_params(random_state=0)
        start = time.process_time()
        matcher.fit(rows, labels)
        seconds = time.process_time() - start
        print(f"{name + 'Matcher':24} {seconds:6.2f} s {matcher.score(probes, np.arange(N_CLASSES)):7.1%}")


if __name__ == "__main__":
    main()
