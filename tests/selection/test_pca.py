import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from irisfuse.exceptions import InputError, MissingStageError
from irisfuse.selection import PCASelector


def table(*shape):
    random = np.random.default_rng(0)
    return random.normal(size=shape) * random.uniform(0.01, 100, shape[1]) + 5


@pytest.mark.filterwarnings("ignore")
def test_follows_scikit_learn():
    check_estimator(PCASelector())


@pytest.mark.parametrize("shape", [(30, 200), (60, 12)])
@pytest.mark.parametrize("options", [{"n_components": 0.9}, {"n_components": 5, "whiten": True}])
def test_equals_scaling_and_exact_pca(shape, options):
    rows = table(*shape)
    rows[:, 3] = 1
    before = rows.copy()
    oracle = make_pipeline(StandardScaler(), PCA(svd_solver="full", **options)).fit(rows[5:])
    assert np.allclose(PCASelector(**options).fit(rows[5:]).transform(rows), oracle.transform(rows))
    assert np.array_equal(rows, before)


@pytest.mark.parametrize("n_components", [1.0, 500])
def test_keeps_no_more_than_the_rank(n_components):
    assert PCASelector(n_components).fit(table(8, 40)).n_components_ == 7


def test_rejected_rows_stay_nan_and_do_not_count():
    rows = table(10, 40)
    scores = PCASelector().fit_transform(np.vstack([rows, np.full(40, np.nan)]))
    assert np.isnan(scores[-1]).all()
    assert np.allclose(scores[:-1], PCASelector().fit_transform(rows))


def test_names_its_columns():
    frame = PCASelector(2).set_output(transform="pandas").fit_transform(table(8, 5))
    assert list(frame) == ["pcaselector0", "pcaselector1"]


def test_bad_input_names_its_cause():
    with pytest.raises(MissingStageError, match="extractor"):
        PCASelector().fit(["a.png", "b.png"])
    with pytest.raises(InputError, match="share of the variance"):
        PCASelector(90.0).fit(table(8, 5))
    with pytest.raises(InputError, match="rows that differ"):
        PCASelector().fit(np.ones((4, 3)))
