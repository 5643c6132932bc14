"""Matching binary codes by the share of bits that differ."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import (
    Code,
    CodeLayout,
    Codes,
    Rejection,
    as_vectors,
    check_count,
    check_share,
    kernel,
    map_chunks,
    require_same_layout,
)

from ._alignment import UNIT, Search, align
from ._base import check_threshold
from ._distance import DistanceMatcher
from ._scan import scan

# These were chosen on the development sets: see docs/accuracy.md.
DEFAULT_THRESHOLD = 0.38
_TIGHTENING = 0.006  # Ten times the templates lowers the threshold by what divides the FMR by ten.
_TYPICAL_BITS, _BITS_EXPONENT = 10_000, 0.38
_TYPICAL_REDUNDANCY, _REDUNDANCY_EXPONENT = 4, 0.45
_TURN_PENALTY, _SLIDE_PENALTY = 6, 6

_PAIRS_PER_TASK = 50_000
_LEAST_PAIRS_FOR_THREADS = 10_000
_LEAST_USES_TO_SEND = 100  # Sending a code to a cluster costs as much as many comparisons.

_SHORT_LIST_SHARE, _LEAST_SHORT_LIST = 0.03, 128
_LEAST_BITS_TO_SCAN, _LEAST_COLUMNS_TO_SCAN = 16_384, 256


class HammingMatcher(DistanceMatcher):
    """Compare codes by their masked Hamming distance, at their best alignment.

    Iris codes are turned against each other, and then each of 16 cells may slide a little further,
    along the iris or by one row across it. Other codes are compared as they lie. Plain vectors
    become codes by a cut at each feature's median, which needs fitting.

    Parameters
    ----------
    threshold : float, None or "auto"
        The largest distance that is a one-to-one match. For normalised cyclic codes, :meth:`predict` lowers
        it as more images are enrolled, and ``"auto"`` is the value that gives ``IrisCode`` about one false
        match in a million comparisons: calibrate it for any other encoder. For other codes and for vectors,
        ``"auto"`` is ``None``, and the nearest identity is always named.
    max_shift : int
        The columns that a code may turn each way. The default is 37 degrees of 256 columns.
    slide : int
        The columns that each cell may move on. At 0 codes are rigid.
    normalize : bool
        Whether to weigh an iris code's distance by how many independent bits were compared, so that
        one threshold suits every camera and every amount of occlusion. Equal codes still give 0.
    min_overlap : float
        The share of a code's bits that a pair must have in common, or its distance is ``inf``.
    min_enrolled : float
        The share of a clear, sharp iris's information that a pipeline asks of an image to enrol it.

    Attributes
    ----------
    threshold_ : float or None
        The one-to-one threshold in force. Until it is fitted, the matcher expects iris codes.

    Examples
    --------
    >>> a, b = (Code.pack([[bits]], encoder="example") for bits in ([1, 0, 1, 1], [1, 1, 1, 1]))
    >>> HammingMatcher().distances([a], [b]).tolist()
    [[0.25]]
    """

    def __init__(
        self,
        threshold: float | str | None = "auto",
        *,
        max_shift: int = 26,
        slide: int = 4,
        normalize: bool = True,
        min_overlap: float = 0.05,
        min_enrolled: float = 0.27,
    ) -> None:
        self.threshold = threshold  # type: ignore[assignment]
        self.max_shift = max_shift
        self.slide = slide
        self.normalize = normalize
        self.min_overlap = min_overlap
        self.min_enrolled = min_enrolled

    @property
    def threshold_(self) -> float | None:
        """The one-to-one threshold in force."""
        if self.threshold == "auto":
            return DEFAULT_THRESHOLD if self._is_normalised() else None
        return None if self.threshold is None else check_threshold(self.threshold)

    def search_threshold(self, n_templates: int) -> float:
        """Give the threshold at which a search of so many templates errs as rarely as one comparison.

        The rule holds for normalised iris codes. For any others, the threshold stays as it was given.
        """
        factor = max(n_templates, 1) ** -_TIGHTENING if self._is_normalised() else 1
        return float(check_threshold(self.threshold_) * factor)

    def near_distances(self, probes: Any, references: Any) -> NDArray[np.floating]:
        """Give :meth:`distances` for the references that may be a probe's nearest, and ``inf`` for the rest.

        A coarse scan keeps the nearest 3%, and all that it saw too little of to judge.
        Codes that are few, small or not cyclic are all compared. It uses one thread.
        """
        probes, references = self._prepare(probes), self._prepare(references)
        layout, kept = references.layout, max(int(_SHORT_LIST_SHARE * len(references)), _LEAST_SHORT_LIST)
        require_same_layout(probes.layout, layout)
        is_large = np.prod(layout.shape) >= _LEAST_BITS_TO_SCAN and layout.shape[2] >= _LEAST_COLUMNS_TO_SCAN
        if not (layout.cyclic and is_large) or len(references) < 2 * kept:
            return self._compare_tile(probes, references)
        distances = np.full((len(probes), len(references)), np.inf, np.float32)
        for row, rough in enumerate(self._compare_tile(probes, references, scan)):
            listed = np.flatnonzero((rough <= np.partition(rough, kept)[kept]) | np.isinf(rough))
            distances[row, listed] = self._compare_tile(probes[row : row + 1], references[listed])[0]
        return distances

    def enrolment_rejections(self, X: Any) -> list[Rejection | None]:
        """Say which iris codes hold too little to stand for an identity. As probes they still serve."""
        if not _are_codes(X) or not X[0].layout.cyclic:
            return [None] * len(X)
        codes = self._prepare(X)
        shares = codes.n_bits / np.prod(codes.layout.shape) * _TYPICAL_REDUNDANCY / codes.redundancies
        refusal = Rejection(type(self).__name__, "too little of the iris is visible and sharp to enrol it")
        least = check_share("min_enrolled", self.min_enrolled)
        return [refusal if share < least else None for share in shares]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # One bit for each of a few features says little.
        return tags

    def _prepare(self, X: Any, reset: bool = False) -> Codes:
        if _are_codes(X):
            return X if isinstance(X, Codes) else Codes.of(X)
        vectors = as_vectors(self, X, reset=reset, allow_nan=True)
        usable = ~np.isnan(vectors).any(axis=1)
        if reset:
            self.cuts_ = _median_cuts(vectors[usable]) if usable.any() else np.zeros(vectors.shape[1])
        check_is_fitted(self, "cuts_", msg="%(name)s must be fitted to turn vectors into bits.")
        rows = zip(vectors[:, None, None] > self.cuts_, usable, strict=True)
        return Codes.of([Code.pack(bits, mask, encoder="median cuts") for bits, mask in rows])

    def _usable(self, rows: Codes) -> NDArray[np.bool_]:
        return np.asarray(rows.words[:, :, 1].any(axis=(1, 2)))

    def _is_normalised(self) -> bool:
        return self.normalize and (not hasattr(self, "templates_") or self.templates_.layout.cyclic)

    def _limit(self) -> float:
        return self.search_threshold(len(self.templates_))

    def _between(self, probes: Codes, references: Codes | None) -> NDArray[np.floating]:
        return self._compare(probes, references)  # A blank code overlaps nothing, so it needs no care.

    def _compare(self, probes: Codes, references: Codes | None) -> NDArray[np.float32]:
        others = probes if references is None else references
        require_same_layout(probes.layout, others.layout)
        distances = np.zeros((len(probes), len(others)), np.float32)
        width = max(min(len(others), _PAIRS_PER_TASK), 1)
        height = max(min(_PAIRS_PER_TASK // width, len(probes) // 8), 1)
        tiles = [
            (slice(top, top + height), slice(left, left + width))
            for top in range(0, len(probes), height)
            for left in range(top if references is None else 0, len(others), width)
        ]

        def compare(tiles: list[tuple[slice, slice]]) -> list[NDArray[np.float32]]:
            return [self._compare_tile(probes[rows], others[columns]) for rows, columns in tiles]

        portable = min(distances.shape) >= _LEAST_USES_TO_SEND
        n_jobs = 1 if distances.size < _LEAST_PAIRS_FOR_THREADS else None
        chunks = map_chunks(
            compare, tiles, max_size=1, n_jobs=n_jobs, label="Comparing", unit="tile", portable=portable
        )
        for (rows, columns), [tile] in zip(tiles, chunks, strict=True):
            distances[rows, columns] = tile
            if references is None:
                distances[columns, rows] = tile.T
        return distances

    def _compare_tile(self, probes: Codes, references: Codes, count: Any = align) -> NDArray[np.float32]:
        layout = probes.layout
        leads, counts = count(_read_only(probes.words), _read_only(references.words), self._search(layout))
        least = max(check_share("min_overlap", self.min_overlap) * np.prod(layout.shape), 1.0)
        redundancies = _read_only(probes.redundancies), _read_only(references.redundancies)
        normalize = self.normalize and layout.cyclic
        return np.asarray(_as_distances(leads, counts, *redundancies, least, normalize))

    def _search(self, layout: CodeLayout) -> Search:
        max_shift = check_count("max_shift", self.max_shift, least=0)
        slide = check_count("slide", self.slide, least=0, most=32)
        if not layout.cyclic:
            return Search(0, 0, 0, 1, 0, 0)
        planes, _, columns = layout.shape
        row_bits = planes if slide and planes < 32 else 0
        penalties = (_TURN_PENALTY if self.normalize else 0), _SLIDE_PENALTY
        return Search(min(max_shift, columns // 2), slide, row_bits, layout.words_per_column, *penalties)


def _are_codes(X: Any) -> bool:
    return isinstance(X, Codes) or (isinstance(X, list | tuple) and bool(X) and isinstance(X[0], Code))


def _median_cuts(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    """Cut just below a median that is also the maximum, as in a column of bits that are mostly set."""
    medians = np.median(vectors, axis=0)
    return np.where(medians < vectors.max(axis=0), medians, np.nextafter(medians, -np.inf))


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Give kernels one type of array, so that each is compiled once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@kernel
def _as_distances(
    leads: NDArray[np.int32],
    counts: NDArray[np.int32],
    row_redundancies: NDArray[np.float32],
    column_redundancies: NDArray[np.float32],
    least: float,
    normalize: bool,
) -> NDArray[np.float32]:
    """Give the share of differing bits, or else shrink Fisher's z of the agreement by its uncertainty."""
    distances = np.full(leads.shape, np.inf, np.float32)
    for i, j in np.ndindex(leads.shape):
        if counts[i, j] < least:
            continue
        agreement = min(max(float(leads[i, j] / (UNIT * counts[i, j])), -1.0), 1.0)
        if normalize:
            redundancy = math.sqrt(np.float64(row_redundancies[i]) * column_redundancies[j])
            weight = math.exp(
                _BITS_EXPONENT * math.log(counts[i, j] / _TYPICAL_BITS)
                - _REDUNDANCY_EXPONENT * math.log(redundancy / _TYPICAL_REDUNDANCY)
            )
            distances[i, j] = min(0.5 * math.exp(-weight * math.atanh(agreement)), 1.0)
        else:
            distances[i, j] = (1 - agreement) / 2
    return distances
