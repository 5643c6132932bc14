import json

import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer

from irisfuse import Fusion, evaluate, make_pipeline
from irisfuse.evaluation import Comparison, ablate, compare_models, tune
from irisfuse.exceptions import InputError, MissingStageError
from irisfuse.matching import CosineMatcher, EuclideanMatcher, ScoreFusion
from irisfuse.selection import PCASelector


def test_the_paired_test_tells_a_real_gap_from_none(make_vectors):
    blinkered = make_pipeline(FunctionTransformer(lambda rows: rows[:, :2]), EuclideanMatcher())
    models = {"all": EuclideanMatcher(), "same": EuclideanMatcher(), "blinkered": blinkered}
    comparison = compare_models(models, make_vectors(noise=0.5), "identification")
    table = comparison.to_frame()
    assert table.loc["same", ["difference", "p_value"]].tolist() == [0, 1]
    assert table.loc["blinkered", "p_value"] < 0.01
    assert table.loc["blinkered", "difference_high"] < 0
    assert json.loads(comparison.to_json(figure="f1"))["all"]["f1"] == comparison["all"].f1
    for shown in (str(comparison), comparison._repr_html_()):
        assert "blinkered" in shown
        assert "fewer than 20 people" in shown


def test_models_meet_the_same_pairs_when_only_one_learns(make_vectors):
    data = make_vectors()
    models = {"plain": CosineMatcher(), "pca": make_pipeline(PCASelector(), CosineMatcher())}
    comparison = compare_models(models, data)
    assert comparison["plain"].counts == comparison["pca"].counts
    with pytest.raises(InputError, match="same data, protocol, splits"):
        Comparison({name: evaluate(model, data) for name, model in models.items()})


def test_ablation_extracts_once_and_equals_the_smaller_model(pictures, stages):
    Gate, Pixels, calls = stages
    fusion = Fusion([("a", Pixels(1)), ("b", Pixels(2)), ("c", Pixels(3))])
    model = make_pipeline(Gate(), fusion, PCASelector(), EuclideanMatcher())
    ablation = ablate(model, pictures, "identification")
    assert list(ablation) == ["a + b + c", "b + c", "a + c", "a + b", "a", "b", "c"]
    assert calls == {"gate": 40, "pixels1": 39, "pixels2": 39, "pixels3": 39}
    alone = evaluate(
        make_pipeline(Gate(), Pixels(1), PCASelector(), EuclideanMatcher()), pictures, "identification"
    )
    assert ablation["a"].accuracy == alone.accuracy < ablation["c"].accuracy
    with pytest.raises(InputError, match="some of the members"):
        ablate(model, pictures, subsets=[["d"]])
    with pytest.raises(MissingStageError, match="needs a Fusion"):
        ablate(CosineMatcher(), pictures)


@pytest.mark.parametrize("protocol", ["verification", "open-set"])
def test_the_members_of_a_score_fusion_extract_once(pictures, stages, protocol):
    Gate, Pixels, calls = stages
    members = [(f"by{side}", make_pipeline(Gate(), Pixels(side), EuclideanMatcher())) for side in (2, 3)]
    ablation = ablate(ScoreFusion(members), pictures, protocol)
    assert calls == {"gate": 40, "pixels2": 39, "pixels3": 39}
    assert list(ablation["by2 + by3"].rejections) == [3]


def test_tuning_an_extractor_runs_each_setting_once(pictures, stages):
    Gate, Pixels, calls = stages
    model = make_pipeline(Gate(), Pixels(), EuclideanMatcher())
    report = evaluate(model, pictures, "identification", tune={"pixels": [Pixels(1), Pixels(8)]})
    assert [fold.tuned["pixels"].side for fold in report.folds] == [8] * 5
    assert calls == {"gate": 40, "pixels1": 39, "pixels8": 39}


def test_bayesian_tuning_is_seeded_and_finds_a_good_value(make_vectors, capfd):
    optuna = pytest.importorskip("optuna")
    space = {
        "n_neighbors": stats.randint(1, 40),
        "p": optuna.distributions.IntDistribution(1, 2),
        "algorithm": ["brute"],
    }
    first, again = (
        tune(KNeighborsClassifier(), make_vectors(noise=0.5), space, n_trials=8) for _ in range(2)
    )
    assert first.trials == again.trials
    assert first.model.n_neighbors == first.best_params["n_neighbors"] < 10
    assert len(first.to_frame()) == 8
    assert not capfd.readouterr().err
