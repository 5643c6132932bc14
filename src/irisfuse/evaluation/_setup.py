"""All that is needed to repeat a run."""

import math
import platform
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

import irisfuse
from irisfuse.core import leaves

from ._plan import Plan
from ._study import Study

_LIBRARIES = (
    "numpy",
    "scipy",
    "sklearn",
    "cv2",
    "PIL",
    "numba",
    "onnxruntime",
    "torch",
    "timm",
    "xgboost",
    "optuna",
)


def describe_setup(model: Any, study: Study, plan: Plan, tune: Any, n_trials: int | None) -> dict[str, Any]:
    """Give the model's stages and parameters, and the experiment's options."""
    pipeline = plan.prepare(model)
    options = {
        "split": plan.split,
        "pairs": None if plan.pairs is None else len(plan.pairs),
        "strangers": plan.strangers if plan.protocol == "open-set" else None,
        "false_accepts": plan.false_accepts if plan.protocol in ("claims", "open-set") else None,
        "tune": tune,
        "n_trials": n_trials,
    }
    parameters = {
        key: type(value).__name__ if hasattr(value, "get_params") else value
        for key, value in sorted(pipeline.get_params().items())
        if key.rpartition("__")[2] not in ("steps", "transformer_list", "members", "memory", "n_jobs")
    }
    return {
        "stages": [type(step).__name__ for _, step in leaves(pipeline.steps)],
        "random_state": plan.seed,
        "options": plain({name: value for name, value in options.items() if value is not None}),
        "data_digest": study.digest,
        "parameters": plain(parameters),
    }


def versions() -> dict[str, str]:
    """Give the versions of Python and of the libraries that have been loaded."""
    loaded = {name: str(sys.modules[name].__version__) for name in _LIBRARIES if name in sys.modules}
    return {"irisfuse": irisfuse.__version__, "python": platform.python_version(), **loaded}


def plain(value: Any) -> Any:
    """Turn a value into what strict JSON holds. A number that is not finite becomes ``None``."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if hasattr(value, "ppf") and hasattr(value, "dist"):  # SciPy's repr gives only an address.
        return {"distribution": value.dist.name, "args": plain(value.args), **plain(value.kwds)}
    return value if isinstance(value, str | int | None) else str(value)
