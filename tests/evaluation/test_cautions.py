import math
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import phqlab
from phqlab.core.scale import get_scale
from phqlab.evaluation import cautions
from phqlab.evaluation.cautions import Ranking, Skill
from phqlab.evaluation.generalization.shortcuts import telling_columns
from phqlab.evaluation.inference.estimates import Estimate
from phqlab.evaluation.metrics.measuring import MetricSet, Prevalence
from phqlab.evaluation.options import EvaluationOptions, TrainingRun
from phqlab.report.evaluation import summary
from phqlab.report.evaluation.figures import subgroup_figures
from phqlab.testing.predictions import simulate
from phqlab.training.evaluation import judge

QUICK = {"resamples": 2000}


def metric_set(**estimates):
    return MetricSet({name: Estimate(*ends) for name, ends in estimates.items()}, 100, 100)


def cautions_of(table, **options):
    return list(cautions.find_cautions(phqlab.evaluate(table, **QUICK, **options).findings))


@pytest.mark.parametrize(
    ("estimates", "expected"),
    [
        ({"auc": (0.85, 0.8, 0.89)}, Skill("auc", "better", ("good", "good"))),
        ({"auc": (0.85, 0.55, 0.97)}, Skill("auc", "better", ("weak", "very good"))),
        ({"auc": (0.7, 0.5, 0.9), "pearson": (0.5, 0.3, 0.7)}, Skill("auc", "not shown")),
        ({"auc": (1.0,)}, Skill("auc", "not shown")),
        ({"auc": (0.3, 0.2, 0.4)}, Skill("auc", "reversed")),
        ({"pearson": (0.5, 0.3, 0.7)}, Skill("pearson", "better")),
        ({"pearson": (0.2, -0.1, 0.5)}, Skill("pearson", "not shown")),
        ({}, Skill("pearson", "not shown")),
    ],
)
def test_skill_is_judged_by_the_interval_and_not_the_value(estimates, expected):
    assert cautions.skill(metric_set(**estimates)) == expected


@pytest.mark.parametrize(("sensitivity", "poor"), [(0.8, False), (0.3, True), (math.nan, True)])
def test_a_lopsided_or_missing_threshold_is_poor(sensitivity, poor):
    metrics = metric_set(eer=(0.2,), sensitivity=(sensitivity,), specificity=(0.9,))
    assert cautions.threshold_is_poor(metrics) is poor


def test_an_ordinary_model_on_many_people_has_no_caution():
    assert cautions_of(simulate(400).assign(training_mean=7.7)) == []


@pytest.mark.parametrize(("stretch", "said"), [(3, "overconfident"), (1, None), (1 / 3, "underconfident")])
def test_probabilities_that_are_too_bold_or_too_timid_draw_a_ranked_caution(stretch, said):
    rng = np.random.default_rng(1)
    log_odds = rng.normal(0, 1.5, 1000)
    positive = rng.random(1000) < expit(log_odds)
    probability = expit(stretch * log_odds)
    table = pd.DataFrame(
        {"speaker": range(1000), "truth": positive * 1, "predicted": probability, "probability": probability}
    )
    findings = phqlab.evaluate(table, scale="binary", **QUICK).findings
    found = [each for each in cautions.find_cautions(findings) if isinstance(each, cautions.Miscalibrated)]
    assert [each.slope.value for each in found] == [pytest.approx(1 / stretch, rel=0.2)] * bool(said)
    assert re.findall(r"\w+confident", " ".join(summary.cautions(findings))) == [said] * bool(said)


def test_the_smaller_class_is_counted_in_people():
    table = simulate(40, max_visits=4)
    assert cautions.SmallClass(table.speaker[table.truth >= 10].nunique()) in cautions_of(table)


def test_a_model_far_off_the_scores_does_not_beat_the_baseline():
    table = simulate(400).assign(training_mean=7.7, predicted=lambda table: table.predicted + 6)
    flags_most, *rest = cautions_of(table)
    assert (flags_most.metric, rest) == ("specificity", [cautions.BaselineNotBeaten()])


def test_a_nearly_perfect_model_is_suspected_of_a_leak():
    assert cautions.SuspectedLeak() in cautions_of(simulate(200, error=0.5))


def test_declined_visits_are_counted():
    table = simulate(200)
    table.loc[:19, ["predicted", "probability", "low", "high"]] = math.nan
    table.loc[:19, "status"] = "declined"
    assert cautions.Declined(20, 200) in cautions_of(table)


def test_only_the_worse_served_group_is_named():
    table = simulate(400)
    table.loc[table.gender == "male", "predicted"] += 6
    found = [c for c in cautions_of(table, by=["gender"]) if isinstance(c, cautions.UnequalGroups)]
    named = {caution.metric: [level for _, level in caution.groups] for caution in found}
    assert (named["mae"], named["sensitivity"], named["bias"]) == (["male"], ["female"], ["female", "male"])


@pytest.mark.parametrize("n_sites", [4, 45])
def test_every_difference_in_the_table_is_in_the_summary_and_the_chart(n_sites):
    table = simulate(1400).assign(site=lambda table: [f"s{n % n_sites}" for n in table.index])
    table["predicted"] += 1.0 * (table.gender == "female") + 5 * (table.site == "s1")
    result = phqlab.evaluate(table, by=["gender", "site"], **QUICK)
    found = result.metrics.query("group in ('gender', 'site') and p_adjusted < 0.05")
    assert {"bias", "specificity"} <= set(found.metric)
    said = [c for c in cautions.find_cautions(result.findings) if isinstance(c, cautions.UnequalGroups)]
    assert {(c.metric, column) for c in said for column, _ in c.groups} == {
        *zip(found.metric, found.group, strict=True)
    }
    (figure,) = subgroup_figures(result.findings)
    assert sum(chart.__html__().count('<g class="s1">') for chart in figure.charts) == len(found)


def test_a_model_that_misses_most_cases_is_cautioned_until_its_threshold_is_lowered():
    table = simulate(400).assign(predicted=lambda table: table.predicted - 5)
    missed = (table.predicted[table.truth >= 10] < 10).mean()
    assert (
        f"Caution: At a threshold of 10 it misses {missed:.0%}" in phqlab.evaluate(table, **QUICK).summary()
    )
    assert cautions_of(table, threshold=4) == []


def test_shortcuts_are_ranked_by_how_much_of_the_result_they_could_explain():
    table = simulate(6000).assign(predicted=lambda table: table.predicted - 5)
    noise = np.random.default_rng(1).normal(size=len(table))
    spreads = {"trivial": 70, "modest": 18, "attributes": 4}
    run = TrainingRun(
        shortcuts={name: table.truth.to_numpy() + spread * noise for name, spread in spreads.items()},
        telling_attributes=("site", "age"),
    )
    result = judge(table, get_scale("phq9"), options=EvaluationOptions(**QUICK), run=run)
    assert "trivial" in result.findings.flagged_shortcuts
    found = cautions.find_cautions(result.findings)
    order = [getattr(each, "name", "") or getattr(each, "metric", "slope") for each in found]
    assert order == ["attributes", "sensitivity", "slope", "modest"]
    assert "Shortcut: attributes (site, age) alone" in result.summary()


def test_the_attributes_that_tell_the_label_are_found_in_order():
    age, site, height, noise = np.random.default_rng(0).normal(size=(4, 600))
    table = pd.DataFrame({"age": age, "height": height, "site": np.where(site > 0, "a", "b"), "study": "one"})
    halves = np.split(np.arange(600), 2)
    assert telling_columns(table, 0.5 * age + 3 * (site > 0) + noise, [halves, halves[::-1]]) == (
        "site",
        "age",
    )


def test_the_best_model_beats_only_those_that_are_shown_to_differ():
    good = simulate(300, error=2)
    models = {"poor": simulate(300, error=9, error_seed=1), "good": good, "twin": good}
    contest = phqlab.compare(models, **QUICK).contest
    assert cautions.ranking(contest) == Ranking("auc", "good", ("poor",), ("twin",))


def test_the_stated_prevalence_is_a_field_of_the_metrics():
    findings = phqlab.evaluate(simulate(100), prevalence=0.2, **QUICK).findings
    assert findings.main.overall.stated_prevalence == Prevalence(0.2)
