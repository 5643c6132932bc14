"""Matching by the embeddings of a DenseNet with attention."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from irisfuse import nn
from irisfuse.core import (
    check_choice,
    check_count,
    check_positive,
    check_shape,
    check_share,
    import_extra,
    take,
)
from irisfuse.exceptions import InputError, MissingStageError
from irisfuse.features import FeatureMap
from irisfuse.metrics import threshold_at_fmr

from ._distance import DistanceMatcher

_SIZES = {
    "compact": {"blocks": (2, 2), "growth": 8, "stride": 2},
    "densenet121": {"blocks": (6, 12, 24, 16), "growth": 32, "stride": 1},
}
_MOST_STRANGERS = 500  # Searches from which the threshold is fitted.


class CBAMDenseNet(TransformerMixin, DistanceMatcher):
    """Train a DenseNet with attention on feature maps, and match by the distance between embeddings.

    A share of the identities is kept from the network. They stop its training, and as strangers they set
    the threshold. All are then enrolled, and :meth:`enroll` adds more. It needs the extra ``irisfuse[cnn]``.
    After *CBAM-DenseNet with multi-feature quality filtering: advancing accuracy in small-sample iris
    recognition*.

    Parameters
    ----------
    size : {"compact", "densenet121"}
        Two blocks of two layers, or DenseNet-121's four blocks, which need a GPU.
    attention : {"every", "last", "none"}
        The dense blocks that have a CBAM before them.
    reduction : int
        How much narrower CBAM's hidden layer is than its input.
    dropout : float
        The share of channels dropped after each convolution of a block or a transition, in training.
    grid : (int, int), optional
        The embedding's rows and columns of cells; by default those of the last feature map.
    n_features : int
        The values in each cell. ``grid=(1, 1), n_features=128`` is the usual global embedding.
    max_shift : float
        The distance is the least over cyclic shifts of the columns, up to this share of the width each way.
    loss : {"pairs", "classes"}
        Cross-entropy over the pairs in a batch, or over the identities.
    max_epochs, batch_size, learning_rate
        For Adam, whose rate warms up and then falls along a cosine.
    patience : int
        Stop after this many epochs without a lower validation loss. The best epoch is kept.
    validation : float
        The share of identities to hold out; at least two, and none if there are fewer than four.
    threshold : "auto", float or None
        The largest distance that is a match, from 0 to 2. With ``None``, the nearest identity always is one.
    false_accepts : float
        For ``"auto"``: the share of held-out images that may match someone else among those enrolled.
    device : str
        A torch device. ``"auto"`` takes CUDA or MPS if there is one, and those run in mixed precision.
    random_state : int, optional

    Attributes
    ----------
    history_ : dict of str to list of float
        Each epoch's ``loss``, ``accuracy``, ``validation_loss`` and ``validation_accuracy``. An accuracy is
        the share of true matches that beat every false one in their batch.
    weights_ : dict of str to ndarray
    threshold_ : float or None

    Examples
    --------
    >>> from irisfuse.features import IntensityMap
    >>> maps = IntensityMap(shape=(8, 32)).transform(np.random.default_rng(0).random((4, 8, 32)))
    >>> CBAMDenseNet(max_epochs=1).fit(maps, [1, 1, 2, 2]).transform(maps).shape  # doctest: +SKIP
    (4, 64)
    """

    def __init__(
        self,
        size: str = "compact",
        *,
        attention: str = "every",
        reduction: int = 16,
        dropout: float = 0.05,
        grid: tuple[int, int] | None = None,
        n_features: int = 4,
        max_shift: float = 0.06,
        loss: str = "pairs",
        max_epochs: int = 8,
        batch_size: int = 32,
        learning_rate: float = 4e-3,
        patience: int = 3,
        validation: float = 0.15,
        threshold: Any = "auto",
        false_accepts: float = 0.01,
        device: str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.size = size
        self.attention = attention
        self.reduction = reduction
        self.dropout = dropout
        self.grid = grid
        self.n_features = n_features
        self.max_shift = max_shift
        self.loss = loss
        self.max_epochs = max_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.validation = validation
        self.threshold = threshold
        self.false_accepts = false_accepts
        self.device = device
        self.random_state = random_state

    @property
    def threshold_(self) -> float | None:
        """The largest distance that is a match."""
        return self.fitted_threshold_ if self.threshold == "auto" else self.threshold

    def fit(self, X: Any, y: Any) -> Self:
        """Train on a sequence of feature maps, fit the threshold, and enrol the identities ``y``."""
        import_extra("torch", "cnn")
        maps = self._as_maps(X)
        identities, owners = self._encode(y, len(maps))
        kept = np.flatnonzero([item.mask.any() for item in maps])
        maps, owners, random = take(maps, kept), owners[kept], check_random_state(self.random_state)
        held, trainer = self._hold_out(owners, random), self._trainer()
        if isinstance(self.threshold, str):
            check_choice("threshold", self.threshold, ["auto"])
        false_accepts = check_positive("false_accepts", self.false_accepts, most=1)

        self.map_shape_ = maps[0].values.shape
        self.architecture_ = self._architecture()
        build = partial(nn.DenseNet, **self.architecture_)
        self.weights_, self.history_ = trainer.train(build, maps, owners, held, random)
        cells = nn.embed(build, self.weights_, maps, self.device)
        self.n_columns_, self.n_values_ = cells.shape[1], cells[0].size
        embeddings = cells.reshape(len(cells), -1)

        strangers = random.permutation(np.flatnonzero(held | ~held.any()))[:_MOST_STRANGERS]
        distances = self._compare(embeddings[strangers], embeddings)
        nearest = distances.min(axis=1, where=owners[strangers, None] != owners, initial=2)
        self.fitted_threshold_ = max(threshold_at_fmr(nearest, false_accepts), 0.0)
        return super().fit(embeddings, identities[owners])

    def enroll(self, X: Any, y: Any) -> Self:
        """Add maps or embeddings, of new identities or known ones. The network and the threshold stay."""
        rows = self._prepare(X)
        identities, owners = self._encode(y, len(rows))
        known = np.repeat(self.classes_, np.diff([*self.starts_, len(self.templates_)]))
        if (identities.dtype.kind in "iuf") != (known.dtype.kind in "iuf"):
            raise InputError("The new identities and the enrolled ones must all be text, or all numbers.")
        return super().fit(np.vstack([self.templates_, rows]), np.concatenate([known, identities[owners]]))

    def transform(self, X: Any) -> NDArray[np.float32]:
        """Give embeddings of unit length, of shape (n_maps, n_values); NaN for a rejected image."""
        return self._prepare(X)

    def encode(self, X: Any) -> NDArray[np.float32]:
        """Give the embeddings as a plain array, which every method takes in place of the maps."""
        return self._prepare(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name an embedding's values by their position."""
        check_is_fitted(self, "weights_")
        return np.array([f"cbamdensenet{index}" for index in range(self.n_values_)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _prepare(self, X: Any, reset: bool = False) -> NDArray[np.float32]:
        check_is_fitted(self, "weights_")
        if not len(X):
            return np.empty((0, self.n_values_), np.float32)
        rows = X.to_numpy() if hasattr(X, "iloc") else X
        if all(isinstance(row, np.ndarray) and row.shape == (self.n_values_,) for row in rows):
            return np.asarray(rows, np.float32)
        import_extra("torch", "cnn")
        maps = self._as_maps(rows, tuple(self.map_shape_))
        cells = nn.embed(partial(nn.DenseNet, **self.architecture_), self.weights_, maps, self.device)
        cells[[not item.mask.any() for item in maps]] = np.nan
        return cells.reshape(len(cells), -1)

    def _as_maps(self, X: Any, shape: tuple[int, ...] | None = None) -> list[FeatureMap]:
        maps = list(X)
        if not all(isinstance(item, FeatureMap) for item in maps):
            raise MissingStageError(
                "CBAMDenseNet takes feature maps. Put a stage that makes them before it, such as "
                "IntensityMap() or Fusion([GaborMap(), CSLBPMap(), HaarMap(), GLCMMap()])."
            )
        if len(shapes := {item.values.shape for item in maps} | ({shape} if shape else set())) > 1:
            raise InputError(f"The maps must share one shape, in fitting and after, not {sorted(shapes)}.")
        return maps

    def _compare(self, probes: Any, references: Any) -> NDArray[np.floating]:
        references = np.asarray(probes if references is None else references, np.float64)
        if len(probes) > len(references):  # The shorter side is the one to shift.
            return self._compare(references, probes).T
        cells = np.asarray(probes, np.float64).reshape(-1, self.n_columns_, self.n_values_ // self.n_columns_)
        reach, cosines = round(self._max_shift() * self.n_columns_), -np.ones((len(probes), len(references)))
        for shift in range(-reach, reach + 1):
            shifted = np.roll(cells, shift, 1).reshape(-1, self.n_values_)
            np.maximum(cosines, shifted @ references.T, out=cosines)
        return np.sqrt(np.maximum(2 - 2 * cosines, 0))

    def _limit(self) -> float:
        return self.fitted_threshold_ if self.threshold == "auto" else super()._limit()

    def _max_shift(self) -> float:
        return check_share("max_shift", self.max_shift, most=0.5)

    def _hold_out(self, owners: NDArray[np.intp], random: np.random.RandomState) -> NDArray[np.bool_]:
        """Mark whole identities, so that no augmented copy of a held-out image is trained on."""
        identities, share = np.unique(owners), check_share("validation", self.validation, most=0.5)
        if len(identities) < 2:
            raise InputError("CBAMDenseNet learns to tell identities apart, so it needs usable maps of two.")
        count = max(round(share * len(identities)), 2) if share and len(identities) >= 4 else 0
        held = np.isin(owners, random.permutation(identities)[:count])
        if self.loss == "pairs" and np.bincount(owners[~held]).max() < 2:
            raise InputError('No identity to train on has two images. Add Augment(), or set loss="classes".')
        return held

    def _architecture(self) -> dict[str, Any]:
        return {
            **_SIZES[check_choice("size", self.size, _SIZES)],
            "channels": self.map_shape_[0],
            "grid": None if self.grid is None else check_shape("grid", self.grid, most=1024),
            "n_features": check_count("n_features", self.n_features, most=4096),
            "attention": check_choice("attention", self.attention, ("every", "last", "none")),
            "reduction": check_count("reduction", self.reduction),
            "dropout": check_share("dropout", self.dropout, most=0.9),
        }

    def _trainer(self) -> Any:
        return nn.EmbeddingTrainer(
            check_choice("loss", self.loss, ("pairs", "classes")),
            self._max_shift(),
            check_count("max_epochs", self.max_epochs),
            check_count("patience", self.patience),
            check_count("batch_size", self.batch_size, least=8),
            check_positive("learning_rate", self.learning_rate),
            self.device,
        )
