"""Features as bits, by one cut for all."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import Code, as_vectors, encode_labels
from irisfuse.exceptions import InputError
from irisfuse.metrics import eer, sample_pairs

_CANDIDATES = np.linspace(0.05, 0.95, 19)  # Quantiles of all the training values.


class ThresholdCode(BaseEstimator):
    """Turn vectors into binary codes, with a 1 wherever a feature exceeds one shared cut.

    It suits features of one kind, such as those of :class:`~irisfuse.features.GaborBlocks`. Without
    it, ``HammingMatcher`` cuts each feature at its own median.

    Parameters
    ----------
    cut : float, optional
        By default the cut that gives the training identities the lowest EER, or the median if no
        two rows share an identity.

    Attributes
    ----------
    cut_ : float

    Examples
    --------
    >>> ThresholdCode(cut=2).fit_transform([[1, 5, 3]])[0].bits.ravel().tolist()
    [False, True, True]
    """

    def __init__(self, cut: float | None = None) -> None:
        self.cut = cut

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the cut from ``X``, of shape (n_images, n_features), and the identities ``y``."""
        vectors = as_vectors(self, X, reset=True)
        if not (self.cut is None or (isinstance(self.cut, Real) and np.isfinite(self.cut))):
            raise InputError(f"cut is a finite number, or None to fit one, not {self.cut!r}.")
        identities = np.arange(len(vectors)) if y is None else encode_labels(self, y, len(vectors))[1]
        self.cut_ = _best_cut(vectors, identities) if self.cut is None else float(self.cut)
        return self

    def transform(self, X: Any) -> list[Code]:
        """Give a code for each row."""
        check_is_fitted(self, "cut_")
        bits = as_vectors(self, X)[:, None, None] > self.cut_
        return [Code.pack(row, encoder=f"ThresholdCode at {self.cut_:g}") for row in bits]

    def fit_transform(self, X: Any, y: Any = None) -> list[Code]:
        """Fit, and then transform."""
        return self.fit(X, y).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Pass the names on, as each feature gives one bit."""
        return input_features

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing, as codes are not a table."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags


def _best_cut(vectors: NDArray[np.floating], identities: NDArray[Any]) -> float:
    kinds = sample_pairs(identities)
    if not all(pairs.size for pairs in kinds):
        return float(np.median(vectors))

    def error(cut: float) -> float:
        bits = np.packbits(vectors > cut, axis=1)
        differing = (np.bitwise_count(bits[one] ^ bits[other]) for one, other in kinds)
        return eer(*(counts.sum(axis=1, dtype=float) for counts in differing))

    # Of equally good cuts, the one nearest the median leaves the most information in a bit.
    shares = sorted(_CANDIDATES, key=lambda share: abs(share - 0.5))
    return float(min(np.quantile(vectors, shares), key=error))
