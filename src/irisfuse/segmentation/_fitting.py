"""Fitting a smooth boundary to points."""

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Boundary, kernel

_ROUNDS = 4
_OUTLIER = 0.02  # A misfit, in radii, that halves a point's weight.


def fit_boundary(
    points: NDArray[np.float64], weights: NDArray[np.floating], start: Boundary, order: int, stiffness: float
) -> tuple[Boundary, float]:
    """Fit a curve with harmonics up to ``order``, resisting outliers, and give its relative misfit.

    ``stiffness`` pulls the curve towards a circle, which matters where few points have weight.
    """
    ridge = np.array([1e-6, 1e-3, 1e-3, *(stiffness * (term // 2 + 1) ** 2 for term in range(2 * order - 2))])
    points, weights = np.ascontiguousarray(points, float), weights.astype(float)
    system, misfits = np.empty((len(ridge), len(ridge) + 1)), np.zeros(len(points))
    basis, centre = np.ones((len(points), len(ridge) + 1)), np.array([start.x, start.y], float)
    _fit(points, weights, ridge, float(start.radius), centre, basis, system, misfits)
    radius, _, _, *harmonics = system[:, -1].tolist()
    boundary = Boundary(float(centre[0]), float(centre[1]), max(radius, 1e-3), tuple(harmonics))
    return boundary, float(np.sqrt(weights @ misfits**2 / max(weights.sum(), 1e-6)))


@kernel
def _fit(
    points: np.ndarray,
    weights: np.ndarray,
    ridge: np.ndarray,
    scale: float,
    centre: np.ndarray,
    basis: np.ndarray,
    system: np.ndarray,
    misfits: np.ndarray,
) -> None:
    """Move the centre, and leave the curve's terms in the system's last column.

    A row of the basis is 1, the cosine and sine of each multiple of a point's angle, and its radius.
    """
    n_terms = len(ridge)
    for _ in range(_ROUNDS):
        for row, column in np.ndindex(system.shape):
            system[row, column] = ridge[row] if row == column else 0.0
        for i in range(len(points)):
            offset = complex(points[i, 0] - centre[0], points[i, 1] - centre[1])
            basis[i, n_terms], wave = abs(offset), 1 + 0j
            for term in range(1, n_terms, 2):
                wave *= offset / max(abs(offset), 1e-9)
                basis[i, term], basis[i, term + 1] = wave.real, wave.imag
            trust = weights[i] / (1 + (misfits[i] / _OUTLIER) ** 2)
            for row, column in np.ndindex(system.shape):
                system[row, column] += trust * basis[i, row] * basis[i, column]
        _solve(system)
        for i in range(len(points)):
            misfits[i] = basis[i, n_terms] / scale
            for term in range(n_terms):
                misfits[i] -= basis[i, term] * system[term, n_terms] / scale
        centre[0] += system[1, n_terms]
        centre[1] += system[2, n_terms]


@kernel
def _solve(system: np.ndarray) -> None:
    """Eliminate in place. The matrix is positive definite, and Numba's own solver is slow to compile."""
    size = len(system)
    for pivot in range(size):
        for column in range(size, pivot - 1, -1):
            system[pivot, column] /= system[pivot, pivot]
            for row in range(size):
                if row != pivot:
                    system[row, column] -= system[row, pivot] * system[pivot, column]
