"""A sigmoid network for each identity, found by a population and refined by back-propagation."""

from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from irisfuse.core import check_choice, check_count, check_positive, check_share, name_rows
from irisfuse.optimize import as_generator, bee_colony, genetic_algorithm

from ._classifier import ClassifierMatcher, common_scale

_HALF_BATCH = 16  # So many of an identity's own rows, and so many of others'.
_WEIGHTS_AT_ONCE = 100_000  # Networks are trained in groups that fit in the processor's cache.
_ROWS_AT_ONCE = 64

Array = NDArray[Any]


class ColonyNetworkMatcher(ClassifierMatcher):
    """Train a small network for each identity: by an artificial bee colony, then by back-propagation.

    A network has one sigmoid hidden layer and one output. It learns from as many of its identity's
    rows as of other people's. A claim's distance is one minus that output, and the highest output
    names the identity. After *A Dimensionality Reduced Iris Recognition System with Aid of AI Techniques*.

    Features are centred and share one scale, so standardise them first if they differ in kind.

    Parameters
    ----------
    search : {"bees", "genetic", "none"}
        What finds the weights from which back-propagation starts. With ``"none"`` they are random.
    n_hidden : int
    n_sources, n_cycles : int
        The colony's size and its cycles. The genetic algorithm scores as many networks.
    patience : int
        The failures after which a source is abandoned.
    reach : float, optional
        The search keeps each weight within plus or minus this. By default it is one over the root of
        the number of features, so that the hidden units do not start saturated.
    n_steps : int
        Steps of back-propagation, on 32 rows each.
    learning_rate : float
    threshold : float, optional
        The largest distance that is a match, such as 0.5. By default the highest output always is one.
    random_state : int, optional

    Attributes
    ----------
    weights_ : ndarray of shape (n_classes, (n_features + 2) * n_hidden + 1)
        The hidden layer's weights and biases, and then the output's.

    Examples
    --------
    >>> matcher = ColonyNetworkMatcher(random_state=0).fit([[0], [1], [8], [9]], ["ann", "ann", "bob", "bob"])
    >>> matcher.predict([[7]]).tolist()
    ['bob']
    """

    def __init__(
        self,
        search: Literal["bees", "genetic", "none"] = "bees",
        *,
        n_hidden: int = 20,
        n_sources: int = 20,
        n_cycles: int = 100,
        patience: int = 50,
        reach: float | None = None,
        n_steps: int = 1000,
        learning_rate: float = 0.3,
        threshold: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.search = search
        self.n_hidden = n_hidden
        self.n_sources = n_sources
        self.n_cycles = n_cycles
        self.patience = patience
        self.reach = reach
        self.n_steps = n_steps
        self.learning_rate = learning_rate
        self.threshold = threshold
        self.random_state = random_state

    def identity_distances(self, X: Any) -> NDArray[np.floating]:
        """Give one minus each network's output, of shape (n_rows, n_classes)."""
        return _sigmoid(-self._checked_scores(X))

    def match_indices(self, X: Any) -> NDArray[np.intp]:
        """Give each row's identity as an index into ``classes_``, or -1 for no one."""
        limit = 1 if self.threshold is None else check_share("threshold", self.threshold)
        scores = self._checked_scores(X)
        return np.where(_sigmoid(-scores.max(axis=1)) <= limit, scores.argmax(axis=1), -1)

    def predict(self, X: Any) -> NDArray[Any]:
        """Name each row's identity. No one is -1 among numbers, and ``""`` among strings."""
        indices = self.match_indices(X)
        return name_rows(self.classes_, indices) if (indices < 0).any() else self.classes_[indices]

    def _train(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        check_choice("search", self.search, ("bees", "genetic", "none"))
        rate = check_positive("learning_rate", self.learning_rate)
        n_steps = check_count("n_steps", self.n_steps, least=0)
        size = (vectors.shape[1] + 2) * check_count("n_hidden", self.n_hidden, most=4096) + 1
        random = as_generator(self.random_state)
        self.mean_, self.scale_ = common_scale(vectors)
        lessons = _Lessons(self._inputs(vectors).astype(np.float32), owners, random)
        self.weights_ = np.empty((len(self.classes_), size), np.float32)
        for group in gen_batches(len(self.weights_), max(_WEIGHTS_AT_ONCE // size, 1)):
            identities = np.arange(group.start, group.stop)
            self.weights_[group] = [self._start(rows, size, random) for rows in lessons.draw(identities)]
            for _ in range(n_steps):
                descend(self.weights_[group], lessons.draw(identities), lessons.targets, rate)

    def _start(self, rows: Array, size: int, random: np.random.Generator) -> Array:
        """Search for one network's first weights."""
        reach = self.n_features_in_**-0.5 if self.reach is None else check_positive("reach", self.reach)
        if self.search == "none":
            return random.uniform(-reach, reach, size)

        def errors(colony: Array) -> Array:
            outputs = _sigmoid(forward(colony.astype(np.float32), rows)[1])
            return np.asarray(((outputs - _Lessons.targets) ** 2).mean(axis=1))

        bounds, count = np.tile([-reach, reach], (size, 1)), check_count("n_sources", self.n_sources, least=2)
        cycles = check_count("n_cycles", self.n_cycles, least=0)
        if self.search == "bees":
            search = partial(bee_colony, n_sources=count, n_cycles=cycles, limit=self.patience)
        else:
            search = partial(genetic_algorithm, population_size=2 * count, n_generations=cycles)
        return search(errors, bounds, random_state=random).point

    def _scores(self, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
        inputs, weights = self._inputs(vectors), self.weights_.astype(np.float64)
        return np.vstack(
            [forward(weights, inputs[rows])[1].T for rows in gen_batches(len(inputs), _ROWS_AT_ONCE)]
        )

    def _inputs(self, vectors: NDArray[np.floating]) -> Array:
        """Scale the features, and append the 1 that carries the biases."""
        return np.asarray(np.c_[(vectors - self.mean_) / self.scale_, np.ones(len(vectors))])


class _Lessons:
    """Batches that hold one identity's rows, and then other people's."""

    targets = np.repeat(np.array([1, 0], np.float32), _HALF_BATCH)

    def __init__(self, inputs: Array, owners: NDArray[np.intp], random: np.random.Generator) -> None:
        self._inputs, self._random = inputs[np.argsort(owners, kind="stable")], random
        self._counts = np.bincount(owners)[:, None]
        self._starts = self._counts.cumsum(axis=0) - self._counts

    def draw(self, identities: NDArray[np.intp]) -> Array:
        """Give a batch for each identity, of shape (n_identities, n_rows, n_inputs)."""
        starts, counts, total = self._starts[identities], self._counts[identities], len(self._inputs)
        own, other = self._random.random((2, len(identities), _HALF_BATCH))
        places = np.hstack([own * counts, counts + other * (total - counts)]).astype(np.intp)
        return self._inputs[(starts + places) % total]


def forward(weights: Array, inputs: Array) -> tuple[Array, Array]:
    """Run many networks at once, on shared inputs (rows, inputs) or each on its own (networks, rows, inputs).

    Gives the hidden units, as (networks, rows, hidden), and the outputs' log odds, as (networks, rows).
    """
    first, second, bias = _layers(weights, inputs.shape[-1])
    hidden = _sigmoid(inputs @ first)
    return hidden, (hidden @ second[..., None])[..., 0] + bias


def descend(weights: Array, inputs: Array, targets: Array, rate: float) -> None:
    """Move each network's weights, in place, down the gradient of its mean squared error."""
    hidden, odds = forward(weights, inputs)
    first, second, bias = _layers(weights, inputs.shape[-1])
    outputs = _sigmoid(odds)
    blame = 2 * rate / len(targets) * (outputs - targets) * outputs * (1 - outputs)
    first -= inputs.swapaxes(1, 2) @ (blame[..., None] * second[:, None] * hidden * (1 - hidden))
    second -= (blame[:, None] @ hidden)[:, 0]
    bias -= blame.sum(axis=1, keepdims=True)


def _layers(weights: Array, n_inputs: int) -> tuple[Array, Array, Array]:
    """View flat weights as the hidden layer's, the output's, and the output's bias."""
    n_hidden = (weights.shape[1] - 1) // (n_inputs + 1)
    split = n_inputs * n_hidden
    return weights[:, :split].reshape(-1, n_inputs, n_hidden), weights[:, split:-1], weights[:, -1:]


def _sigmoid(values: Array) -> Array:
    """NumPy's exponential is vectorised, and so several times faster than ``scipy.special.expit``."""
    return np.asarray(1 / (1 + np.exp(-values.clip(-60, 60))))
