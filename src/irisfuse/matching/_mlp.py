"""A multi-layer perceptron that stops early."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_random_state

from irisfuse.core import check_count

from ._classifier import ClassifierMatcher, common_scale, doubled_if_scarce, hold_out, log_probabilities

_BATCH = 64
_LEAST_GAIN = 0.01  # Of the loss of guessing. Once the classes are apart, the loss creeps down for ever.


class MLPMatcher(ClassifierMatcher):
    """Match with scikit-learn's multi-layer perceptron, stopped early.

    A fifth of each identity's images is held out to find the best number of epochs. The network
    is then trained anew for that long on all of them, since few can be spared. Where every
    identity has one image, the training loss decides.

    Parameters
    ----------
    hidden_layer_sizes : tuple of int
    alpha : float
        The L2 penalty.
    learning_rate : float
        Adam's step.
    max_epochs : int
    patience : int
        Stop after this many epochs without a clearly lower loss.
    random_state : int, optional

    Attributes
    ----------
    history_ : dict of str to list of float
        ``loss`` and ``accuracy`` after each epoch of the first run, with ``validation_loss``
        and ``validation_accuracy`` if images were held out.
    n_epochs_ : int
        The best number of epochs.

    Examples
    --------
    >>> matcher = MLPMatcher(random_state=0).fit([[0], [1], [8], [9]], [3, 3, 7, 7])
    >>> list(matcher.history_)
    ['loss', 'accuracy', 'validation_loss', 'validation_accuracy']
    """

    def __init__(
        self,
        hidden_layer_sizes: tuple[int, ...] = (512,),
        *,
        alpha: float = 1e-4,
        learning_rate: float = 2e-3,
        max_epochs: int = 200,
        patience: int = 10,
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.patience = patience
        self.random_state = random_state

    def _train(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        check_count("max_epochs", self.max_epochs)
        check_count("patience", self.patience)
        random = check_random_state(self.random_state)
        self.mean_, self.scale_ = common_scale(vectors)
        rows = (vectors - self.mean_) / self.scale_
        held = hold_out(owners, random)
        parts = {"": ~held, "validation_": held} if held.any() else {"": ~held}

        self.history_: dict[str, list[float]] = {}
        lowest, self.n_epochs_ = np.inf, 1
        for epoch, network in enumerate(self._epochs(rows[~held], owners[~held], random), start=1):
            scores = log_probabilities(network, rows)
            losses, correct = -scores[np.arange(len(rows)), owners], scores.argmax(axis=1) == owners
            for prefix, part in parts.items():
                self.history_.setdefault(f"{prefix}loss", []).append(float(losses[part].mean()))
                self.history_.setdefault(f"{prefix}accuracy", []).append(float(correct[part].mean()))
            loss = self.history_.get("validation_loss", self.history_["loss"])[-1]
            if loss < lowest - _LEAST_GAIN * np.log(len(self.classes_)):
                lowest, self.n_epochs_ = loss, epoch
            elif epoch - self.n_epochs_ >= self.patience:
                break
        *_, self.estimator_ = islice(self._epochs(rows, owners, random), self.n_epochs_)

    def _epochs(self, rows: Any, owners: Any, random: np.random.RandomState) -> Iterator[MLPClassifier]:
        """Train a new network, and yield it after each epoch."""
        rows, owners = doubled_if_scarce(rows, owners)
        network = MLPClassifier(
            self.hidden_layer_sizes,
            alpha=self.alpha,
            learning_rate_init=self.learning_rate,
            batch_size=min(_BATCH, len(rows)),
            random_state=np.random.RandomState(random.randint(2**31 - 1)),
        )
        # Given once for each row, the classes do not look like a regression's targets.
        yield network.partial_fit(rows, owners, classes=owners)
        for _ in range(self.max_epochs - 1):
            yield network.partial_fit(rows, owners)

    def _scores(self, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
        return super()._scores((vectors - self.mean_) / self.scale_)
