"""A few pairs that stand for all."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_NEAR, _FAR = 3, 4


def sample_pairs(identities: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Choose a few genuine and a few impostor pairs for each row, to fit on. Nothing is random.

    Returns
    -------
    genuine, impostor : ndarray of shape (2, n_pairs)
        Row numbers. Either may be empty.

    Examples
    --------
    >>> genuine, impostor = sample_pairs(["a", "b", "a"])
    >>> genuine.T.tolist(), impostor.T.tolist()
    ([[0, 2]], [[0, 1], [1, 2]])
    """
    owners = np.unique(identities, return_inverse=True)[1]
    order = np.argsort(owners, kind="stable")
    strides = np.r_[1 : _NEAR + 1, len(order) * np.arange(1, _FAR + 1) // (2 * _FAR + 1)]
    pairs = np.hstack([np.sort([order, np.roll(order, stride)], axis=0) for stride in strides])
    pairs = np.unique(pairs[:, pairs[0] != pairs[1]], axis=1)
    same = owners[pairs[0]] == owners[pairs[1]]
    return pairs[:, same], pairs[:, ~same]
