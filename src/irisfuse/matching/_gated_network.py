"""A small network with fixed links and trained gates, as a distance."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import check_count, check_positive
from irisfuse.metrics import sample_pairs

from ._distance import DistanceMatcher

# M, F, D1 and D2. The limits keep the distance from ever falling as a difference grows.
_START = (1.0, 0.75, 2.0, 0.5)
_LOWEST, _HIGHEST = (0.0, 0.5, 1.001, 0.001), (np.inf, 1.0, np.inf, 0.999)
_SHARPNESS = (5.0, 20.0)  # Of the soft gates at M and at F.


class GatedNetworkMatcher(DistanceMatcher):
    """Compare vectors by a network whose links are fixed, and whose two gates are trained.

    Each hidden unit sums the absolute differences of its features, as X. It gives
    ``S = sigmoid(D * X)``, where D is D1 above the gate M and D2 otherwise, less 0.5 unless S
    exceeds the gate F. The distance is ``sigmoid(sum(S) - n_units)``, at most 0.5.

    With :class:`~irisfuse.features.HaarBlocks`, this is the 12-4-1 network of *Unsteady State
    Lightweight Iris Certification Based on Multi-Algorithm Parallel Integration*. Even ``distances``
    needs fitting. With one image of each identity, the gates keep their starting values.

    Parameters
    ----------
    threshold : float, optional
        The largest distance that is a match. By default the nearest identity always is one.
    n_units : int
        Feature i feeds the unit ``i % n_units``.
    n_steps : int
        Steps of gradient descent, during which the gates are sigmoids.
    learning_rate : float

    Attributes
    ----------
    gates_ : ndarray
        M, F, D1 and D2.
    scale_ : float
        The median X of the training pairs, by which every X is divided.
    history_ : dict of str to list of float
        The ``loss`` at each step.

    Examples
    --------
    >>> rows = np.random.default_rng(0).random((6, 12))
    >>> matcher = GatedNetworkMatcher().fit(rows, [0, 0, 1, 1, 2, 2])
    >>> matcher.distances(rows[:1]).round(5).tolist()
    [[0.01799]]
    """

    def __init__(
        self,
        threshold: float | None = None,
        *,
        n_units: int = 4,
        n_steps: int = 60,
        learning_rate: float = 1.0,
    ) -> None:
        self.threshold = threshold
        self.n_units = n_units
        self.n_steps = n_steps
        self.learning_rate = learning_rate

    def fit(self, X: Any, y: Any) -> Self:
        """Train the gates on pairs of rows, and enrol the rows."""
        rate = check_positive("learning_rate", self.learning_rate)
        rows = self._prepare(X, reset=True)
        owners, usable = self._encode(y, len(rows))[1], self._usable(rows)
        units = list(self._units(rows[usable]))
        genuine, impostor = (
            np.array([np.abs(unit[one] - unit[other]).sum(axis=1) for unit in units])
            for one, other in sample_pairs(owners[usable])
        )
        differences = np.hstack([genuine, impostor])
        self.scale_ = float(np.median(differences[differences > 0])) if differences.any() else 1.0
        self.gates_, self.history_ = np.array(_START), {"loss": list[float]()}
        targets = (genuine / self.scale_, expit(-self.n_units)), (impostor / self.scale_, 0.5)
        n_steps = check_count("n_steps", self.n_steps, least=0)
        for _ in range(n_steps if genuine.size and impostor.size else 0):
            losses, slopes = zip(*(soft_loss(self.gates_, *side) for side in targets), strict=True)
            self.history_["loss"].append(sum(losses))
            self.gates_ = np.clip(self.gates_ - rate * sum(slopes), _LOWEST, _HIGHEST)
        return super().fit(X, y)

    def _units(self, rows: NDArray[np.floating]) -> Iterator[NDArray[np.floating]]:
        n_units = check_count("n_units", self.n_units, most=512)
        return (rows[:, unit::n_units] for unit in range(n_units))

    def _compare(self, probes: Any, references: Any) -> NDArray[np.floating]:
        check_is_fitted(self, "gates_")
        input_gate, output_gate, steep, gentle = self.gates_
        total = -float(self.n_units)
        references = probes if references is None else references
        for sides in zip(self._units(probes), self._units(references), strict=True):
            differences = cdist(*sides, "cityblock") / self.scale_
            outputs = expit(np.where(differences > input_gate, steep, gentle) * differences)
            total += outputs - 0.5 * (outputs <= output_gate)
        return np.asarray(expit(total))


def soft_loss(gates: NDArray[Any], differences: NDArray[Any], target: float) -> tuple[float, NDArray[Any]]:
    """Give the mean squared error with sigmoid gates, and its gradient. ``differences`` is (units, pairs)."""
    input_gate, output_gate, steep, gentle = gates
    is_far = expit(_SHARPNESS[0] * (differences - input_gate))
    outputs = expit((gentle + (steep - gentle) * is_far) * differences)
    is_low = expit(_SHARPNESS[1] * (output_gate - outputs))
    distances = expit((outputs - 0.5 * is_low).sum(axis=0) - len(outputs))

    by_sum = 2 * (distances - target) * distances * (1 - distances) / len(distances)
    by_output_gate = -0.5 * _SHARPNESS[1] * is_low * (1 - is_low) * by_sum
    by_gain = (by_sum - by_output_gate) * outputs * (1 - outputs) * differences
    by_input_gate = -_SHARPNESS[0] * is_far * (1 - is_far) * (steep - gentle) * by_gain
    slopes = by_input_gate, by_output_gate, by_gain * is_far, by_gain * (1 - is_far)
    return float(((distances - target) ** 2).mean()), np.array([slope.sum() for slope in slopes])
