"""Grid and Bayesian search over a model's parameters."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from irisfuse.core import import_extra, progress
from irisfuse.exceptions import InputError

from ._enrolment import enrol_and_probe
from ._figures import headline, measure
from ._plan import Plan, varied
from ._study import Study
from ._verification import verify

if TYPE_CHECKING:
    import pandas as pd

Params = dict[str, Any]
Trials = Iterator[tuple[Params, float]]

_INNER_FOLDS = 3
_TAIL = 1e-6  # Keeps quantiles away from a distribution's infinite ends.


@dataclass(frozen=True, eq=False)
class Tuning:
    """The result of :func:`tune`.

    Attributes
    ----------
    best_params : dict
    model : estimator
        An unfitted copy with those parameters.
    trials : list of (dict, float)
        Each trial's parameters and error. The lowest error flatters the model, as it was chosen.
    """

    best_params: Params
    model: Any
    trials: list[tuple[Params, float]]

    def to_frame(self) -> "pd.DataFrame":
        """Give a row for each trial."""
        import pandas as pd

        return pd.DataFrame([{**params, "error": error} for params, error in self.trials])

    def __repr__(self) -> str:
        return f"Tuning({len(self.trials)} trials, best_params={self.best_params})"


def search(model: Any, study: Study, plan: Plan, space: Mapping[str, Any], n_trials: int | None) -> Tuning:
    """Find the parameters with the lowest error, by splitting the study's rows again."""
    pairwise = plan.protocol == "verification"
    if study.sizes(study.rows).max() < 2:
        raise InputError(
            "Tuning tests on some of the training images, so identities need two of them or more."
        )
    folds = None if pairwise else int(np.clip(np.median(study.sizes(study.rows)), 2, _INNER_FOLDS))
    protocol = "claims" if plan.protocol == "open-set" else plan.protocol
    inner = replace(
        plan, protocol=protocol, split=folds, pairs=None, false_accepts=None, owns_cache=False, choose=None
    )

    def error(params: Params) -> float:
        outcome = (verify if pairwise else enrol_and_probe)(varied(model, params), study, inner)
        value, _ = measure(study, outcome, protocol)[headline(protocol)]
        return 1 - value if protocol == "identification" else value

    runs: Trials
    if n_trials is None:
        grid = _grid(space)
        runs, total = ((params, error(params)) for params in grid), len(grid)
    else:
        runs, total = _bayesian(space, n_trials, plan.seed, error), n_trials
    trials = []
    with progress(total, "Tuning", "trial") as bar:
        for trial in runs:
            trials.append(trial)
            bar.update()
    best, _ = min(trials, key=lambda trial: trial[1])
    return Tuning(best, varied(model, best), trials)


def _grid(space: Mapping[str, Any]) -> ParameterGrid:
    try:
        return ParameterGrid(dict(space))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A grid takes a list for each parameter; distributions need n_trials. {error}"
        ) from error


def _bayesian(space: Mapping[str, Any], n_trials: int, seed: int, error: Callable[[Params], float]) -> Trials:
    """Let Optuna's tree-structured Parzen estimator choose each trial from those before it."""
    if n_trials < 1:
        raise InputError(f"n_trials must be at least 1, not {n_trials}.")
    optuna = import_extra("optuna", "tuning")
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=5))
    optuna.logging.set_verbosity(verbosity)

    native = {
        name: part for name, part in space.items() if isinstance(part, optuna.distributions.BaseDistribution)
    }
    for _ in range(n_trials):
        trial = study.ask(native)
        params = {
            name: trial.params[name] if name in native else _draw(trial, name, space[name]) for name in space
        }
        value = error(params)
        study.tell(trial, value)
        yield params, value


def _draw(trial: Any, name: str, options: Any) -> Any:
    if hasattr(options, "ppf"):
        value = options.ppf(trial.suggest_float(name, _TAIL, 1 - _TAIL))
        return int(value) if hasattr(options, "pmf") else float(value)
    _grid({name: options})
    return options[trial.suggest_categorical(name, range(len(options)))]
