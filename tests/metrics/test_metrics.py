import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn import metrics as oracle

from irisfuse import metrics
from irisfuse.exceptions import InputError

# Few distinct values, so that ties are common.
distances = st.lists(st.sampled_from([*np.linspace(0, 1, 9), np.inf]), min_size=1, max_size=30).map(np.array)


def as_scores(genuine, impostor):
    return np.r_[np.ones(len(genuine)), np.zeros(len(impostor))], -np.minimum(np.r_[genuine, impostor], 9)


@given(distances, distances)
def test_auc_and_eer_agree_with_scikit_learn(genuine, impostor):
    labels, scores = as_scores(genuine, impostor)
    assert metrics.auc(genuine, impostor) == pytest.approx(oracle.roc_auc_score(labels, scores))
    fpr, tpr, _ = oracle.roc_curve(labels, scores)
    along = np.arange(len(fpr))
    crossing = brentq(lambda at: np.interp(at, along, fpr + tpr - 1), 0, along[-1])
    expected = max(np.interp(crossing, along, fpr), np.isinf(genuine).mean())
    assert metrics.eer(genuine, impostor) == pytest.approx(expected, abs=1e-9)


@given(distances, distances, st.sampled_from([0, 0.1, 0.25, 0.5, 1]))
def test_fnmr_at_fmr_agrees_with_scikit_learn(genuine, impostor, target):
    fpr, tpr, thresholds = oracle.roc_curve(*as_scores(genuine, impostor), drop_intermediate=False)
    best = 1 - tpr[(fpr <= target) & (thresholds > -9)].max()
    expected = np.nan if 0 < target * len(impostor) < 1 else best
    assert metrics.fnmr_at_fmr(genuine, impostor, target) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_threshold_admits_exactly_the_allowed_impostors(dtype):
    impostor = np.random.default_rng(0).random(100).astype(dtype)
    threshold = metrics.threshold_at_fmr(impostor, 0.29)
    assert (impostor <= threshold).sum() == 29
    assert metrics.fmr(impostor, threshold) == 0.29
    assert metrics.fnmr(impostor, threshold) == pytest.approx(0.71)


def test_infinite_distances_never_match():
    assert metrics.fmr([0.5, np.inf], np.inf) == 0.5
    assert metrics.eer([np.inf], [np.inf]) == 1
    assert metrics.decidability([0, 2, np.inf], [6, 8]) == 6


@given(distances, distances, st.randoms())
def test_a_weight_is_a_repetition(genuine, impostor, random):
    weights = [[1] + [random.randrange(4) for _ in side[1:]] for side in (genuine, impostor)]
    weighted = metrics.ErrorCurve(genuine, impostor, *weights)
    repeated = metrics.ErrorCurve(np.repeat(genuine, weights[0]), np.repeat(impostor, weights[1]))
    for figure in ("eer", "auc", "decidability"):
        assert getattr(weighted, figure) == pytest.approx(getattr(repeated, figure), nan_ok=True)
    assert weighted.fnmr_at_fmr(0.25) == pytest.approx(repeated.fnmr_at_fmr(0.25), nan_ok=True)


def test_no_pairs_give_no_rate():
    rates = [
        metrics.eer([], [1]),
        metrics.auc([1], []),
        metrics.fmr([], 1),
        metrics.fnmr_at_fmr([1], [], 0.1),
    ]
    assert np.isnan(rates).all()


def test_cmc_agrees_with_top_k_accuracy():
    random = np.random.default_rng(0)
    table, mates = random.random((200, 7)), random.integers(7, size=200)
    expected = [oracle.top_k_accuracy_score(mates, -table, k=k) for k in range(1, 7)]
    np.testing.assert_allclose(metrics.cmc(table, mates), [*expected, 1])
    assert metrics.fnir(table, mates, 1, rank=3) == pytest.approx(1 - expected[2])
    assert metrics.fpir(table, 0.1) == (table <= 0.1).any(axis=1).mean()


def test_classification_rates_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.integers(6, size=300)
    predicted = np.where(random.random(300) < 0.6, truth, random.integers(-1, 6, size=300))
    predicted[predicted == 5] = -1
    options = {"sample_weight": random.integers(3, size=300)}
    rates = metrics.classification_rates(truth, predicted, **options)
    expected = oracle.precision_recall_fscore_support(
        truth, predicted, labels=range(6), average="macro", zero_division=0, **options
    )
    assert [rates["precision"], rates["recall"], rates["f1"]] == pytest.approx(expected[:3])
    assert rates["mcc"] == pytest.approx(oracle.matthews_corrcoef(truth, predicted, **options))
    counts = oracle.multilabel_confusion_matrix(truth, predicted, labels=range(6), **options)
    assert rates["npv"] == pytest.approx(np.mean(counts[:, 0, 0] / counts[:, :, 0].sum(axis=1)))
    table = oracle.confusion_matrix(truth, predicted, labels=[*range(6), -1])
    np.testing.assert_array_equal(metrics.confusion_matrix(truth, predicted), table[:-1])


def test_the_multibiometric_papers_counts_give_its_figures():
    counts = [446, 12, 236, 5]
    truth, predicted = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 0, 1], counts)
    rates = metrics.classification_rates(truth, predicted, positive=1)
    names = ["accuracy", "precision", "recall", "f1", "specificity", "fdr"]
    expected = [0.9756, 0.9889, 0.9737, 0.9812, 0.9792, 0.0111]
    assert [rates[name] for name in names] == pytest.approx(expected, abs=1.2e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.eer([np.nan], [1]), "NaN"),
        (lambda: metrics.threshold_at_fmr([1], 5), "fraction"),
        (lambda: metrics.split_pairs(np.zeros((2, 3)), [0, 1]), "square"),
        (lambda: metrics.cmc(np.zeros((2, 3)), [0, -1]), "column number"),
        (lambda: metrics.classification_rates([1, 2], [1]), "one prediction"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
