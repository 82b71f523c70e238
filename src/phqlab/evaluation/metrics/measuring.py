"""Choosing the metrics that a sample allows, resampling them, and giving each its interval."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import harmonic_mean
from typing import Any

import numpy as np

from phqlab.core.arrays import BoolArray, IntArray
from phqlab.evaluation.inference.estimates import MIN_FOR_INTERVAL, Difference, Estimate, Support, interval
from phqlab.evaluation.inference.resampling import Draws, Key, Resampler, Statistic
from phqlab.evaluation.inference.sums import Summed
from phqlab.evaluation.metrics import agreement, bands, calibration, decisions, roc
from phqlab.evaluation.metrics.catalogue import RISKS_PERCENT, band_cutoff_of, describe
from phqlab.evaluation.metrics.reference_population import ReferencePopulation
from phqlab.evaluation.sample import Sample

_MIN_NATURAL_SHARE = 0.5
# A variance from n values of kurtosis k has 2n / (k - 1) degrees of freedom. Skewed scores and unequal
# numbers of visits give heavy tails, so we allow for k = 7 in place of the normal's 3.
_PEOPLE_PER_DEGREE = 3
_CASES_PER_DEGREE = 1.5  # k = 4, for the share of the other class that each case outranks
# A metric that lacks one of these is left out, and not listed as undefined.
_NOT_APPLICABLE = ("scores", "bands", "verdicts", "abstention")
_AT_EQUAL_ERROR = ("eer", "sensitivity_eer", "specificity_eer")
_MOMENTS = ("mae", "mse", "rmse", "bias", "ccc", "pearson")
_RATIOS = ("f1", "balanced_accuracy", "lr_positive", "lr_negative", "ppv_at_prevalence", "npv_at_prevalence")


@dataclass(frozen=True, slots=True)
class Prevalence:
    """A share of positive visits, and the population that it was taken from unless the user stated it."""

    rate: float
    population: str = ""

    def __str__(self) -> str:
        return f"a prevalence of {self.rate:.1%}" + (f", as in {self.population}" if self.population else "")


@dataclass(frozen=True, slots=True)
class MetricSet:
    """The estimates for one set of scored visits, and any tests of them against another set.

    Indexing by a metric's name gives its estimate, which is undefined if it was not measured. ``in`` asks
    whether it is defined. PPV and NPV are restated at `stated_prevalence`.
    """

    estimates: Mapping[str, Estimate]
    n_visits: int
    n_speakers: int
    n_declined: int = 0
    tests: Mapping[str, Difference] = field(default_factory=dict)
    stated_prevalence: Prevalence | None = None

    def __getitem__(self, name: str) -> Estimate:
        return self.estimates.get(name, Estimate())

    def __contains__(self, name: str) -> bool:
        return self[name].defined

    def defined(self, *names: str) -> list[str]:
        """Those of `names` that have a value, in the order given."""
        return [name for name in names if name in self]

    def differs(self, name: str) -> bool:
        """Whether this metric's test is significant after adjustment."""
        return name in self.tests and self.tests[name].shown


@dataclass(frozen=True, eq=False)
class MetricRequest:
    """The metrics wanted of some visits, declined ones included.

    PPV and NPV are restated at `prevalence`, or else at that of the `natural` distribution.
    """

    visits: Sample
    names: tuple[str, ...]
    natural: ReferencePopulation | None = None
    prevalence: float | None = None

    @property
    def sample(self) -> Sample:
        """The visits that have a prediction."""
        return self.visits.scored

    @cached_property
    def _stated(self) -> Prevalence | None:
        if self.prevalence is not None:
            return Prevalence(self.prevalence)
        if self.natural is None or self.sample.scale.cutoff is None:
            return None
        usual = self.natural.prevalence(self.sample.scale)
        return Prevalence(usual, self.natural.name) if 0 < usual < 1 else None

    @cached_property
    def lacking(self) -> dict[str, str]:
        """Each of the catalogue's `needs` that this input does not meet, with the reason to give."""
        sample, scale = self.sample, self.sample.scale
        classes = scale.cutoff is not None
        calls, probability = classes and sample.threshold is not None, "probability" in sample.extras
        no_threshold = "no threshold was fixed beforehand: give --threshold"
        no_calls = no_threshold if classes else "the scale has no usual cut-off: give --cutoff"
        positives = int(sample.positive.sum()) if classes else 0
        checks = {
            "scores": (not scale.is_binary, ""),
            "bands": (bool(scale.bands), ""),
            "verdicts": ("verdict" in sample.extras, ""),
            "abstention": ("would_decline" in sample.extras, ""),
            "cutoff": (classes, no_calls),
            "classes": (0 < positives < len(sample), f"{'every' if positives else 'no'} visit is positive"),
            "threshold": (calls, no_calls),
            "bands or calls": (calls or bool(scale.bands), no_calls),
            "probability": (probability, "there is no probability column"),
            "probability or calls": (probability or calls, no_calls),
            "intervals": ({"low", "high"} <= set(sample.extras), "there are no low and high columns"),
            "prevalence": (self._stated is not None, "no rate was stated: give --prevalence"),
            "natural": (
                self._natural_share >= _MIN_NATURAL_SHARE,
                "most of the natural distribution lies at scores that nobody here has"
                if self.natural
                else "this scale has no built-in distribution: give --natural",
            ),
        }
        return {need: reason for need, (met, reason) in checks.items() if not met}

    @cached_property
    def _natural_share(self) -> float:
        if self.natural is None:
            return 0.0
        return float(self.natural.shares[np.unique(self.natural.level_of(self.sample.truth))].sum())

    @cached_property
    def _shares(self) -> dict[str, decisions.Share]:
        return {name: s for name, s in decisions.defined_shares(self.sample).items() if name in self.names}

    def _reasons_against(self, name: str) -> list[str]:
        return [self.lacking[need] for need in describe(name).needs if need in self.lacking]

    @cached_property
    def _possible(self) -> set[str]:
        scored = {name for name in self.names if len(self.sample) and not self._reasons_against(name)}
        return scored | ({"declined"} & set(self.names) if len(self.visits) else set())

    def wanted(self, draws: Draws) -> Draws:
        """Those of `draws` that are wanted, and that the input allows."""
        return {name: each for name, each in draws.items() if name.partition("/")[0] in self._possible}

    def statistic(self) -> Statistic:
        """One statistic that gives every wanted metric that the input allows."""
        return self._joined([self.own_statistic(), *(part for part, _ in self._summed())])

    def own_statistic(self) -> Statistic:
        """The metrics that `by_level` leaves out, so that each subset must work them out for itself."""
        families = self._families().items()
        return self._joined([make(self.sample) for make, names in families if self._possible & set(names)])

    def by_level(self, level: IntArray, n_levels: int) -> Statistic:
        """The metrics that one pass gives for all levels of the visits, as in `Summed.by_level`."""
        return self._joined([part.by_level(level[rows], n_levels) for part, rows in self._summed()])

    def _joined(self, parts: list[Statistic]) -> Statistic:
        return lambda weights: self.wanted({n: d for part in parts for n, d in part(weights).items()})

    def _summed(self) -> Iterator[tuple[Summed, BoolArray]]:
        """Each statistic whose sums can be parted, and which of the visits it takes."""
        sample, scored = self.sample, ~np.isnan(self.visits.predicted)
        if self._possible & set(_MOMENTS):
            yield agreement.moments(sample), scored
        if self._possible & set(_RATIOS):
            yield decisions.ratios(sample, self._stated.rate if self._stated else None), scored
        if self._possible & set(self._shares):
            yield decisions.shares(sample.person, self._shares), scored
        if "declined" in self._possible:
            everyone = np.ones(len(scored), bool)
            yield decisions.shares(self.visits.person, {"declined": (~scored, everyone)}), everyone

    def _families(self) -> dict[Callable[[Sample], Statistic], tuple[str, ...]]:
        """What makes each of the other statistics, and the metrics that it gives."""
        return {
            roc.auc_at_cutoff: ("auc",),
            roc.auc_at_bands: ("auc_mean", *(n for n in self.names if band_cutoff_of(n) is not None)),
            roc.equal_error: _AT_EQUAL_ERROR,
            agreement.rank_correlations: ("spearman", "kendall"),
            self._reweighted_mae: ("mae_natural",),
            bands.band_agreement: ("kappa", "f1_macro", "accuracy_bands"),
            bands.band_roc: ("auc_macro", "auc_micro"),
            calibration.probability_scores: ("brier", "log_loss"),
            calibration.calibration_line: ("calibration_slope", "calibration_intercept"),
            decisions.net_benefit: tuple(f"net_benefit_{risk}" for risk in RISKS_PERCENT),
        }

    def _reweighted_mae(self, sample: Sample) -> Statistic:
        assert self.natural is not None
        return agreement.reweighted_mae(sample, self.natural.shares, self.natural.level_of(sample.truth))

    def support(self, name: str) -> Support:
        """What a metric's precision rests on: for an AUC, the people of the smaller class."""
        sample = self.sample
        if name == "declined":
            people = self.visits.effective_people()
            return Support(people, people, is_share=True)
        if name in self._shares:
            people = sample.effective_people(self._shares[name][1])
            return Support(people, people, is_share=True)
        cutoff = band_cutoff_of(name)
        if cutoff is not None or "classes" in describe(name).needs:
            scale = sample.scale if cutoff is None else replace(sample.scale, cutoff=cutoff)
            positive = scale.is_positive(sample.truth)
            people = min(sample.effective_people(positive), sample.effective_people(~positive))
            if name == "auc" or cutoff is not None:
                return Support(people, people / _CASES_PER_DEGREE, is_share=True)
            return Support(people, people, is_share=name in _AT_EQUAL_ERROR)
        people = sample.effective_people()
        if name == "f1_macro":  # each band weighs the same, so the small ones decide
            cell, n_bands = bands.band_pairs(sample)
            sizes = [sample.effective_people(cell // n_bands == band) for band in np.unique(cell // n_bands)]
            return Support(people, harmonic_mean(sizes))
        if name == "mae_natural" and self.natural:
            level = self.natural.level_of(sample.truth)
            people = sample.effective_people(self.natural.shares[level] / np.bincount(level)[level])
        return Support(people, people / _PEOPLE_PER_DEGREE)

    def figures(self, draws: Draws) -> MetricSet:
        """The estimates, with intervals from the resampled values."""
        absent = [need for need in _NOT_APPLICABLE if need in self.lacking]
        names = [name for name in self.names if set(absent).isdisjoint(describe(name).needs)]
        estimates = {name: self._estimate(name, draws) for name in names}
        n_visits, n_declined = len(self.sample), len(self.visits) - len(self.sample)
        return MetricSet(
            estimates, n_visits, self.sample.n_people, n_declined, stated_prevalence=self._stated
        )

    def _estimate(self, name: str, draws: Draws) -> Estimate:
        if name not in draws or not np.isfinite(draws[name][0]):
            reason, *_ = *self._reasons_against(name), describe(name).when_undefined
            return Estimate(note=f"undefined: {reason if len(self.sample) else 'no visit has a prediction'}")
        if name == "f1_macro" and self.sample.effective_people() >= MIN_FOR_INTERVAL:
            return bands.macro_f1(self.sample, draws)
        estimate = interval(draws[name], self.support(name))
        return replace(estimate, note="; ".join(filter(None, [self._remark(name), estimate.note])))

    def _remark(self, name: str) -> str:
        if name in _AT_EQUAL_ERROR:
            return "threshold chosen on the test data"
        if name.endswith("_at_prevalence"):
            return f"at {self._stated}"
        if name == "mae_natural" and self.natural:
            gap = f", without the {1 - self._natural_share:.0%} at scores that nobody here has"
            return f"reweighted to {self.natural.name}{gap if self._natural_share < 0.99 else ''}"
        return ""


@dataclass(frozen=True, slots=True)
class Resampled:
    """A request, and its metrics in every resample."""

    request: MetricRequest
    draws: Draws

    def figures(self) -> MetricSet:
        """The estimates, with intervals from the resampled values."""
        return self.request.figures(self.draws)


def draw(requests: Mapping[Key, MetricRequest], resampler: Resampler) -> dict[Key, Resampled]:
    """Every request's metrics on the same resamples."""
    found = resampler.run({key: request.statistic() for key, request in requests.items()})
    return {key: Resampled(requests[key], draws) for key, draws in found.items()}


def measure(
    samples: Mapping[Key, Sample], names: Iterable[str], resampler: Resampler
) -> dict[Key, MetricSet]:
    """The named metrics of each sample."""
    requests = {key: MetricRequest(sample, tuple(names)) for key, sample in samples.items()}
    return {key: drawn.figures() for key, drawn in draw(requests, resampler).items()}


def measure_together(
    kinds: Mapping[str, Mapping[Any, MetricRequest]], resampler: Resampler
) -> dict[str, dict[Any, MetricSet]]:
    """The figures for several kinds of request, for which the people are drawn only once."""
    drawn = draw({(kind, key): each for kind in kinds for key, each in kinds[kind].items()}, resampler)
    return {kind: {key: drawn[kind, key].figures() for key in kinds[kind]} for kind in kinds}
