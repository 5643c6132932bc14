"""Setting a threshold from a user's own data."""

import math
from typing import Any

import numpy as np
from scipy.stats import binom

from irisfuse.core import Pipeline, Templates, check_positive, pair_matcher
from irisfuse.exceptions import InputError

from ._scores import all_pairs, collect
from ._study import Study

_DOUBT = 0.05


def calibrate(model: Pipeline, data: Any, fmr: float = 1e-4) -> Pipeline:
    """Set the model's threshold so that its false match rate is at most ``fmr``.

    The threshold allows so few of the data's impostor pairs to match that the rate holds with 95%
    confidence, were the pairs independent. That takes ``3 / fmr`` pairs; with fewer it raises.

    Parameters
    ----------
    model : Pipeline
        One that compares pairs. If it learns, fit it first, on other people.
    data : Dataset or (images, identities)
        Images from the camera in use. Run :func:`audit` first: one eye under two labels looks like
        a false match, and makes the threshold too strict.
    fmr : float
        The wanted rate for one comparison.

    Returns
    -------
    Pipeline
        The same model, whose ``threshold`` is now set.

    Examples
    --------
    >>> from irisfuse import datasets, recipes
    >>> model = calibrate(recipes.default(), datasets.make_eyes(9, 3), fmr=0.01)
    >>> 0.38 < model.threshold < 0.43
    True
    """
    fmr, matcher, study = check_positive("fmr", fmr, most=0.5), pair_matcher(model), Study.of(data)
    templates = Templates.of(model, study.inputs(study.rows))
    scores = collect(all_pairs(study, study.rows, templates, None))
    impostors = np.sort(scores[~scores["genuine"] & np.isfinite(scores["distance"])], order="distance")
    count = int(impostors["weight"].sum())

    needed = math.ceil(math.log(_DOUBT) / math.log1p(-fmr))
    if count < needed:
        raise InputError(
            f"The data are too few to show an FMR of {fmr:g}: they give {count:,} impostor pairs, and it "
            f"takes {needed:,}, from {math.isqrt(2 * needed):,} usable images or more. "
            "Add images of other eyes, or ask for a higher rate. The threshold is unchanged."
        )
    allowed = max(binom.ppf(_DOUBT, count, fmr) - 1, 0)
    first_refused = impostors["distance"][np.searchsorted(impostors["weight"].cumsum(), allowed, "right")]
    threshold = float(np.nextafter(np.float32(first_refused), np.float32(-np.inf)))
    matcher.set_params(threshold=threshold)
    if "threshold_" in vars(matcher):  # It had fitted one of its own.
        matcher.threshold_ = threshold
    return model
