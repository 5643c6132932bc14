import numpy as np
import pytest

from irisfuse import evaluate
from irisfuse.evaluation import _scores
from irisfuse.matching import EuclideanMatcher


class Coarse(EuclideanMatcher):
    """Gives many ties, and inf for some pairs."""

    def _compare(self, probes, references):
        distances = super()._compare(probes, references).round(1)
        return np.where(distances > 8, np.inf, distances)


@pytest.mark.parametrize("matcher", [EuclideanMatcher(threshold=4), Coarse(threshold=4)])
def test_thinned_tiles_give_the_rates_of_all_pairs(make_vectors, monkeypatch, matcher):
    data = make_vectors(30, 12)
    whole = evaluate(matcher, data)
    for name, value in (("TILE", 150), ("MOST_KEPT", 30_000), ("HARDEST_KEPT", 1000)):
        monkeypatch.setattr(_scores, name, value)
    thinned = evaluate(matcher, data)

    assert len(thinned._outcome.scores) <= 30_000
    assert thinned.counts == whole.counts
    assert (thinned.fmr, thinned.fnmr) == (whole.fmr, whole.fnmr)
    for figure in ("eer", "auc", "decidability"):
        assert getattr(thinned, figure) == pytest.approx(getattr(whole, figure), rel=2e-3)
    assert thinned.fnmr_at_fmr(1e-3) == pytest.approx(whole.fnmr_at_fmr(1e-3), rel=2e-3)
