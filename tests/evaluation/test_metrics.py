"""Every metric against scikit-learn, SciPy or its textbook formula, on the sample and on resamples."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn import metrics as sk

from phqlab.core.scale import get_scale
from phqlab.evaluation.inference.lanes import LANES
from phqlab.evaluation.inference.resampling import observed
from phqlab.evaluation.metrics.bands import confusion
from phqlab.evaluation.metrics.catalogue import all_names
from phqlab.evaluation.metrics.curves import roc_curve
from phqlab.evaluation.metrics.measuring import MetricRequest
from phqlab.evaluation.metrics.reference_population import reference_population
from phqlab.evaluation.sample import Sample
from phqlab.testing.predictions import as_sample, simulate

PHQ9 = get_scale("phq9")
NATURAL = reference_population(None, PHQ9)
VISIT = st.tuples(
    st.integers(0, 7),  # person
    st.integers(0, 27),  # truth
    st.integers(-4, 60).map(lambda n: n / 2) | st.integers(0, 2700).map(lambda n: n / 100),
    st.integers(0, 20).map(lambda n: n / 20),  # probability
)


def ratio(a, b):
    return a / b if b else np.nan


def auc(positive, score):
    return sk.roc_auc_score(positive, score) if 0 < positive.sum() < len(positive) else np.nan


def equal_error_rate(positive, score):
    false_alarms, hits, _ = sk.roc_curve(positive, score, drop_intermediate=False)
    return np.interp(1, false_alarms + hits, false_alarms)


def reference(y, p, probability):
    positive, called, true_band, band = y >= 10, p >= 10, np.minimum(y // 5, 4), np.clip(p // 5, 0, 4)
    tn, fp, fn, tp = sk.confusion_matrix(positive, called, labels=[False, True]).ravel().tolist()
    hit, cleared = ratio(tp, tp + fn), ratio(tn, tn + fp)
    nearness = -np.abs(np.clip(p, 2, 23.5)[:, None] - [2, 7, 12, 17, 23.5])
    member = true_band[:, None] == np.arange(5)
    counts = np.bincount(y.astype(int))
    found = {f"auc_{cutoff}": auc(y >= cutoff, p) for cutoff in (5, 10, 15, 20)}
    found |= {
        "auc_mean": np.mean(list(found.values())),
        "auc": auc(positive, p),
        "eer": equal_error_rate(positive, p) if 0 < positive.sum() < len(y) else np.nan,
        "mae": sk.mean_absolute_error(y, p),
        "mse": sk.mean_squared_error(y, p),
        "rmse": sk.root_mean_squared_error(y, p),
        "mae_natural": sk.mean_absolute_error(
            y, p, sample_weight=[NATURAL.shares[int(s)] / counts[int(s)] for s in y]
        ),
        "bias": np.mean(p - y),
        "ccc": ratio(2 * np.cov(y, p, bias=True)[0, 1], y.var() + p.var() + (y.mean() - p.mean()) ** 2),
        "pearson": stats.pearsonr(y, p)[0],
        "spearman": stats.spearmanr(y, p)[0],
        "kendall": stats.kendalltau(y, p)[0],
        "coverage": np.mean(np.abs(y - p) <= 4),
        "sensitivity": sk.recall_score(positive, called, zero_division=np.nan),
        "specificity": sk.recall_score(~positive, ~called, zero_division=np.nan),
        "precision": sk.precision_score(positive, called, zero_division=np.nan),
        "npv": sk.precision_score(~positive, ~called, zero_division=np.nan),
        "f1": sk.f1_score(positive, called, zero_division=np.nan),
        "accuracy": sk.accuracy_score(positive, called),
        "lr_positive": ratio(hit, 1 - cleared),
        "lr_negative": ratio(1 - hit, cleared),
        "ppv_at_prevalence": ratio(0.09 * hit, 0.09 * hit + 0.91 * (1 - cleared)),
        "npv_at_prevalence": ratio(0.91 * cleared, 0.91 * cleared + 0.09 * (1 - hit)),
        "kappa": sk.cohen_kappa_score(true_band, band, labels=range(5), weights="quadratic"),
        "f1_macro": sk.f1_score(true_band, band, average="macro"),
        "auc_macro": np.nanmean(
            [auc(inside, score) for inside, score in zip(member.T, nearness.T, strict=True)]
        ),
        "auc_micro": sk.roc_auc_score(member, nearness, average="micro"),
        "brier": sk.brier_score_loss(positive, probability, labels=[False, True], pos_label=True),
        "log_loss": sk.log_loss(positive, probability, labels=[False, True]),
        "net_benefit_20": np.mean((probability >= 0.2) * np.where(positive, 1, -0.25)),
    }
    return found


@given(st.lists(VISIT, min_size=2, max_size=40), st.lists(st.integers(0, 3), min_size=8, max_size=8))
def test_a_resample_scores_as_its_people_would_if_their_rows_were_copied(visits, copies):
    person, y, p, probability = (np.array(column) for column in zip(*visits, strict=True))
    copies = np.array(copies) + np.isin(np.arange(8), person[:2])
    extras = {"probability": probability, "low": p - 4, "high": p + 4}
    request = MetricRequest(
        Sample(PHQ9, 10, person, y.astype(float), p, extras), all_names(PHQ9), NATURAL, 0.09
    )
    weights = np.ones((2, 8, LANES), np.uint8)
    weights[1, :, 5] = copies
    rows = np.repeat(np.arange(len(y)), copies[person])
    with warnings.catch_warnings(action="ignore"):
        draws = request.statistic()(weights)
        expected = reference(y[rows].astype(float), p[rows], probability[rows])
    for name, value in expected.items():
        if name in draws:
            ours = draws[name][LANES + 5]
            assert (ours if np.isfinite(ours) else np.nan) == pytest.approx(value, abs=1e-9, nan_ok=True), (
                name
            )
        else:
            assert np.isnan(value) or name == "mae_natural", name


@pytest.mark.parametrize("n_people", [300, 4000])
def test_every_metric_of_a_realistic_sample_agrees_with_its_reference(n_people):
    sample = as_sample(simulate(n_people, max_visits=4))
    sample = replace(
        sample, extras=sample.extras | {"low": sample.predicted - 4, "high": sample.predicted + 4}
    )
    ours = observed(MetricRequest(sample, all_names(PHQ9), NATURAL, 0.09).statistic(), n_people)
    expected = reference(sample.truth, sample.predicted, sample.extras["probability"])
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    bands = [np.clip(scores // 5, 0, 4) for scores in (sample.truth, sample.predicted)]
    assert (confusion(sample) == sk.confusion_matrix(*bands)).all()


def test_the_calibration_line_solves_the_logistic_likelihood():
    sample = as_sample(simulate(300))
    x = np.column_stack([np.ones(300), special.logit(sample.extras["probability"])])
    line = optimize.root(lambda b: x.T @ (sample.positive - special.expit(x @ b)), [0, 1], tol=1e-13).x
    names = ("calibration_intercept", "calibration_slope")
    ours = observed(MetricRequest(sample, names).statistic(), 300)
    assert [ours[name] for name in names] == pytest.approx(line, abs=1e-9)


def test_rank_correlations_hold_for_continuous_truth():
    truth, noise = np.random.default_rng(0).uniform(0, 27, (2, 500))
    sample = Sample(PHQ9, 10, np.arange(500), truth, truth + noise)
    ours = observed(MetricRequest(sample, ("spearman", "kendall")).statistic(), 500)
    assert ours["spearman"] == pytest.approx(stats.spearmanr(truth, truth + noise)[0], abs=1e-9)
    assert ours["kendall"] == pytest.approx(stats.kendalltau(truth, truth + noise)[0], abs=1e-9)


def test_on_a_scale_of_levels_a_prediction_goes_to_the_nearest():
    sample = Sample(get_scale("0-3"), None, np.arange(4), np.arange(4.0), np.array([0.4, 0.6, 2.4, 2.5]))
    assert (confusion(sample) == np.eye(4)).all()


def test_the_drawn_roc_curve_has_the_area_of_the_auc():
    sample = as_sample(simulate(3000))
    curve = roc_curve(sample.positive, sample.predicted)
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(auc(sample.positive, sample.predicted), abs=1e-3)
