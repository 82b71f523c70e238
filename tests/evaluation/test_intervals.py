"""Intervals and tests keep their promises when people repeat."""

from dataclasses import astuple

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import phqlab
from phqlab.evaluation.generalization.subgroups import DESCRIBED, TESTED, subgroups
from phqlab.evaluation.inference.differences import differences
from phqlab.evaluation.inference.drawing import draw_people
from phqlab.evaluation.inference.estimates import Support, holm, interval
from phqlab.evaluation.inference.resampling import Resampler, observed
from phqlab.evaluation.inference.sums import Sums
from phqlab.evaluation.metrics.measuring import MetricRequest, draw, measure
from phqlab.testing.predictions import as_sample, simulate

NAMES = ("auc", "mae", "ccc", "sensitivity")


def test_intervals_hold_the_truth_93_to_97_percent_of_the_time():
    truths = observed(MetricRequest(as_sample(simulate(100_000, seed=10**6)), NAMES).statistic(), 100_000)
    held = []
    for seed in range(1500):  # the rate's own standard error is then 0.006
        sample = as_sample(simulate(100, max_visits=6, seed=seed))
        figures = measure({0: sample}, NAMES, Resampler(100, 500, seed))[0]
        held.append([figures[name].low <= truths[name] <= figures[name].high for name in NAMES])
    assert np.mean(held, axis=0) == pytest.approx([0.95] * len(NAMES), abs=0.02)


def test_subgroup_tests_reject_a_true_null_at_most_7_percent_of_the_time():
    rejected = []
    for seed in range(400):
        table = simulate(120, max_visits=6, seed=seed)
        groups = {"site": {"north": (table.site == "north").to_numpy()}}
        tests = subgroups(as_sample(table), groups, Resampler(120, 250, seed), NAMES, ())["site"][
            "north"
        ].tests
        rejected.append([tests[name].p < 0.05 for name in NAMES])
    assert (np.mean(rejected, axis=0) <= 0.07).all()
    assert np.mean(rejected) > 0.02


def test_repeating_every_row_five_times_changes_no_interval():
    table = simulate(80, max_visits=3).drop(columns="visit")
    once, five = (phqlab.evaluate(t, resamples=500) for t in (table, pd.concat([table] * 5)))
    ends = [e.metrics.query("group == 'all'")[["value", "low", "high"]] for e in (once, five)]
    pd.testing.assert_frame_equal(*ends, atol=1e-7)
    pd.testing.assert_frame_equal(once.bounds, five.bounds)


def test_the_seed_decides_the_figures_and_the_threads_do_not(monkeypatch):
    table = simulate(60, max_visits=3)

    def run(threads, seed):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        result = phqlab.evaluate(table, by="gender", resamples=3000, seed=seed)
        return result.metrics.to_csv() + result.bounds.to_csv()

    assert run(1, seed=0) == run(5, seed=0) != run(5, seed=1)


@pytest.mark.parametrize("size", [7, 50, 80])
def test_resamples_are_independent_multinomial_draws(size):
    counts = Sums(np.arange(50), cell=np.arange(50), n_cells=50)
    draws = Resampler(50, 20_000, 0).run({0: lambda w: dict(enumerate(counts(w)[0]))}, size=size)[0]
    drawn = np.array(list(draws.values()))[:, 1:]
    assert (drawn.sum(axis=0) == size).all()
    assert stats.chisquare(drawn.sum(axis=1)).pvalue > 0.001
    assert drawn.var() == pytest.approx(size / 50 * 49 / 50, rel=0.01)
    assert abs(np.corrcoef(drawn[:, 1:].ravel(), drawn[:, :-1].ravel())[0, 1]) < 0.005


def test_among_many_people_each_is_drawn_as_often_as_the_binomial_says():
    n_people = 2001
    drawn = draw_people(n_people, n_people, seed=0, first=0, blocks=200)  # some of them start again
    assert (drawn.sum(axis=1) == n_people).all()
    seen, binomial = np.bincount(np.minimum(drawn, 8).ravel()), stats.binom(n_people, 1 / n_people)
    assert (
        stats.chisquare(seen, drawn.size * np.append(binomial.pmf(range(8)), binomial.sf(7))).pvalue > 0.001
    )
    values = np.random.default_rng(0).normal(size=n_people).cumsum()  # neighbours are alike
    means = np.einsum("bpl,p->bl", drawn, values).ravel() / n_people
    assert means.var() == pytest.approx(values.var() / n_people, rel=0.04)


def test_levels_that_share_a_pass_get_the_figures_that_each_has_alone():
    table = simulate(150, max_visits=4)
    table.loc[::7, "predicted"] = np.nan
    table.loc[table.site == "south", "predicted"] = 11.1
    sample, resampler = as_sample(table), Resampler(150, 200, 0)
    levels = {site: (table.site == site).to_numpy() for site in ("east", "south", "west")}
    found = subgroups(sample, {"site": levels}, resampler)["site"]
    for site, members in levels.items():
        sides = {
            side: MetricRequest(sample.where(members == side), TESTED + DESCRIBED) for side in (True, False)
        }
        drawn = draw(sides, resampler)
        for name, alone in drawn[True].figures().estimates.items():
            assert astuple(found[site][name]) == pytest.approx(astuple(alone), nan_ok=True), name
        for name, test in differences(drawn[True], drawn[False], found[site].tests, paired=False).items():
            assert found[site].tests[name].p == pytest.approx(test.p, nan_ok=True), name
    assert "pearson" not in found["south"]


def test_twelve_out_of_twelve_is_not_certainty():
    estimate = interval(np.ones(1000), Support(12, 12, is_share=True))
    assert (estimate.low, estimate.high) == pytest.approx(
        (stats.binomtest(12, 12).proportion_ci().low, 1), abs=0.03
    )


def test_one_positive_person_gives_an_auc_without_an_interval():
    table = simulate(30).assign(truth=[20] + [3] * 29)
    auc = measure({0: as_sample(table)}, ["auc"], Resampler(30, 200, 0))[0]["auc"]
    assert auc.defined
    assert np.isnan(auc.low)
    assert "too few people" in auc.note


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12), st.floats(0.001, 0.5))
def test_holm_rejects_what_the_step_down_procedure_does(p_values, alpha):
    expected = 0
    for p in sorted(p_values):
        if p * (len(p_values) - expected) > alpha:
            break
        expected += 1
    assert (holm(np.array(p_values)) <= alpha).sum() == expected


def test_macro_f1s_interval_holds_the_truth_although_the_top_bands_are_rare():
    names = ("f1_macro",)
    truth = observed(MetricRequest(as_sample(simulate(100_000, seed=10**6)), names).statistic(), 100_000)
    samples = (as_sample(simulate(200, seed=seed)) for seed in range(500))
    found = [measure({0: sample}, names, Resampler(200, 250, 0))[0]["f1_macro"] for sample in samples]
    assert 0.935 <= np.mean([e.low <= truth["f1_macro"] <= e.high for e in found]) <= 0.98


def test_macro_f1_of_a_perfect_model_is_not_certain():
    table = pd.DataFrame({"speaker": range(20), "truth": [0, 20] * 10, "predicted": [0, 20] * 10})
    f1 = measure({0: as_sample(table)}, ["f1_macro"], Resampler(20, 200, 0))[0]["f1_macro"]
    overlap = stats.binomtest(10, 10).proportion_ci(method="wilson").low
    assert (f1.value, f1.high) == (1, 1)
    assert f1.low == pytest.approx(1 - (1 - 2 * overlap / (1 + overlap)) / 2**0.5)
