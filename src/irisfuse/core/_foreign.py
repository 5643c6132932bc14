"""Other libraries' compiled objects, such as trees and boosters, in skops's format."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from irisfuse.exceptions import FormatError, InputTypeError

from ._class_names import full_name, untrusted

_OBJECTS_PER_PACK = 100  # The time that skops takes grows with the square of a pack's arrays.

# Beyond skops's own list. It leaves the trees out since their indices are followed unchecked.
_TRUSTED = (
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
)


def pack(objects: Sequence[Any]) -> Iterator[bytes]:
    """Write the objects as a few skops archives."""
    for start in range(0, len(objects), _OBJECTS_PER_PACK):
        import skops.io

        try:
            yield skops.io.dumps(objects[start : start + _OBJECTS_PER_PACK])
        except (TypeError, skops.io.exceptions.UnsupportedTypeException) as error:
            raise InputTypeError(f"The model holds something that cannot be saved: {error}") from error


def unpack(archive: bytes, trusted: Sequence[Any]) -> list[Any]:
    """Read one archive."""
    import skops.io

    allowed = [*_TRUSTED, *map(full_name, trusted)]
    if strangers := sorted(set(skops.io.get_untrusted_types(data=archive)) - set(allowed)):
        raise untrusted(strangers)
    return list(skops.io.loads(archive, trusted=allowed))


def check_indices(value: Any, n_features: int = 0) -> None:
    """Refuse trees and support vectors that would lead scikit-learn's compiled code outside an array."""
    kind = type(value).__name__
    if not _CHECKS.get(kind, lambda *_: True)(value, n_features):
        raise FormatError(f"the arrays of a {kind} in it do not fit together")
    if isinstance(value, np.ndarray):
        parts = value.ravel().tolist() if value.dtype == object else []
    elif isinstance(value, Mapping):
        parts = [*value.values()]
    elif isinstance(value, list | tuple):
        parts = [*value]
    else:
        state = {} if callable(value) else getattr(value, "__dict__", {})
        own = state.get("n_features_in_", 0)
        # A forest checks the input once, for all its trees.
        n_features, parts = min(own, n_features or own) if "tree_" in state else own, [*state.values()]
    for part in parts:
        check_indices(part, n_features)


def _splits_fit(is_leaf: Any, left: Any, right: Any, features: Any, n_features: int) -> bool:
    """Children come after their parent, so every descent ends."""
    parents, count = np.flatnonzero(~is_leaf), len(is_leaf)
    children, features = np.array([left, right])[:, parents], features[parents]
    return bool(
        count
        and ((children > parents) & (children < count) & (features >= 0) & (features < n_features)).all()
    )


def _tree_fits(tree: Any, n_features: int) -> bool:
    return 0 < tree.node_count <= tree.capacity and _splits_fit(
        tree.children_left == -1, tree.children_left, tree.children_right, tree.feature, n_features
    )


def _predictor_fits(predictor: Any, n_features: int) -> bool:
    nodes = predictor.nodes
    return not nodes["is_categorical"].any() and _splits_fit(
        nodes["is_leaf"] != 0, nodes["left"], nodes["right"], nodes["feature_idx"], n_features
    )


def _machine_fits(machine: Any, _: int) -> bool:
    if not hasattr(machine, "support_") or machine._sparse:
        return True
    counts, support = machine._n_support, machine.support_
    pairs = len(counts) * (len(counts) - 1) // 2
    vectors = (0, 0) if machine.kernel == "precomputed" else (len(support), machine.n_features_in_)
    return bool(
        counts.min() >= 0
        and counts.sum() == len(support)
        and ((support >= 0) & (support < machine.shape_fit_[0])).all()
        and machine.support_vectors_.shape == vectors
        and machine._dual_coef_.shape == (len(counts) - 1, len(support))
        and machine._intercept_.shape == (pairs,)
        and machine._probA.shape == machine._probB.shape in ((0,), (pairs,))
    )


_CHECKS: dict[str, Any] = {
    "Tree": _tree_fits,
    "TreePredictor": _predictor_fits,
    "SVC": _machine_fits,
    "NuSVC": _machine_fits,
}
