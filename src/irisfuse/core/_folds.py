"""Inner folds for classes of very few rows."""

import numpy as np
from numpy.typing import NDArray


def inner_folds(
    owners: NDArray[np.intp], n_folds: int, random: np.random.Generator
) -> list[NDArray[np.bool_]]:
    """Mark the rows that each fold holds out. Every class stays in every training part.

    ``owners`` numbers the classes from 0. A class's only row is never held out, and each other row
    is held out once. Empty folds are left out.

    Examples
    --------
    >>> sum(inner_folds(np.array([0, 0, 1, 2, 2, 2]), 3, np.random.default_rng(0))).tolist()
    [1, 1, 0, 1, 1, 1]
    """
    dealt = np.lexsort((random.random(len(owners)), owners))
    dealt = dealt[np.bincount(owners)[owners[dealt]] > 1]
    return [np.isin(np.arange(len(owners)), dealt[fold::n_folds]) for fold in range(min(n_folds, len(dealt)))]
