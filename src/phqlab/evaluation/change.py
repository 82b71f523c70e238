"""Whether a person's estimates have changed by more than the model's error would make them.

This is the reliable change index, for any number of visits. A course is cut into levels
wherever the means on the two sides differ reliably, and the latest level is compared with the earlier ones.
"""

import datetime
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import numpy as np
from scipy.special import ndtr, owens_t, stdtrit

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.evaluation.bisection import bisect


class Result(StrEnum):
    """In the order in which people are listed. None of them means stable."""

    WORSE = "reliably worse"
    BETTER = "reliably better"
    UNDETECTED = "no change detected"
    TOO_FEW = "too few visits"


@dataclass(frozen=True, slots=True)
class Course:
    """One person's visits in order, at most one a day. Whatever a visit lacks is NaN."""

    speaker: str
    days: IntArray  # as date.toordinal() counts them
    predicted: FloatArray
    truth: FloatArray
    low: FloatArray
    high: FloatArray

    @property
    def scored(self) -> IntArray:
        return np.flatnonzero(~np.isnan(self.predicted))


@dataclass(frozen=True, slots=True)
class Error:
    """The SD of one estimate's error, its degrees of freedom, and a phrase that says where it came from."""

    sd: float
    degrees: float
    source: str

    def detectable(self, n_visits: int = 2, n_before: int = 1, n_after: int = 1) -> float:
        """What a difference between the means of some of a person's `n_visits` must exceed."""
        t = stdtrit(self.degrees, ndtr(critical_z(n_visits)))
        return float(t * self.sd * np.sqrt(1 / n_before + 1 / n_after))


@dataclass(frozen=True, slots=True)
class Level:
    """Neighbouring visits, as positions in a course, and the mean of their estimates."""

    visits: IntArray
    mean: float


@dataclass(frozen=True, slots=True)
class Change:
    """`compared` holds the earlier level and the latest one, or nothing with fewer than two estimates."""

    course: Course
    compared: tuple[Level, ...]
    smallest_detectable: float

    @property
    def points(self) -> float:
        return self.compared[1].mean - self.compared[0].mean if self.compared else np.nan

    @property
    def true_points(self) -> float:
        """The change in the questionnaire scores of the same visits, if both levels have any."""
        scores = [self.course.truth[level.visits] for level in self.compared]
        if not scores or any(np.isnan(each).all() for each in scores):
            return np.nan
        return float(np.nanmean(scores[1]) - np.nanmean(scores[0]))

    @property
    def strength(self) -> float:
        """Beyond 1 or -1, the change is reliable."""
        return self.points / self.smallest_detectable

    @property
    def result(self) -> Result:
        if not self.compared:
            return Result.TOO_FEW
        if abs(self.strength) <= 1:
            return Result.UNDETECTED
        return Result.WORSE if self.points > 0 else Result.BETTER


def day_name(day: int) -> str:
    return datetime.date.fromordinal(day).isoformat()


def find_change(course: Course, error: Error) -> Change:
    """A reliable rise over any earlier level comes first, so that a relapse is never listed as a recovery.

    Without one, it is the comparison that is, or comes nearest to being, reliable.
    """
    scored = course.scored
    if len(scored) < 2:
        return Change(course, (), error.detectable())
    cuts = _reliable_cuts(course.predicted[scored], error) or [best_cut(course.predicted[scored])[0]]
    *earlier, latest = (Level(part, float(course.predicted[part].mean())) for part in np.split(scored, cuts))
    changes = [
        Change(course, (level, latest), error.detectable(len(scored), len(level.visits), len(latest.visits)))
        for level in earlier
    ]
    return max(changes, key=lambda change: (change.result == Result.WORSE, abs(change.strength)))


def best_cut(values: FloatArray) -> tuple[int, float]:
    """Where to cut two or more values into two levels, and the sum of squares that this explains.

    >>> best_cut(np.array([1.0, 1, 4, 4]))
    (2, 9.0)
    """
    n, before = len(values), np.arange(1, len(values))
    explained = np.cumsum(values - values.mean())[:-1] ** 2 * n / (before * (n - before))
    return int(explained.argmax()) + 1, float(explained.max())


def false_alarm_rate(n_visits: int) -> float:
    """Two visits keep the customary 5%. More have the power to spare for a margin."""
    return 0.05 if n_visits == 2 else 0.04


@cache
def critical_z(n_visits: int) -> float:
    """What the best of all cuts exceeds by chance at no more than the `false_alarm_rate`.

    Neighbouring cuts are much alike, which Hunter's bound takes into account and Bonferroni's does not.

    >>> round(critical_z(2), 2), round(critical_z(6), 2)
    (1.96, 2.59)
    """
    cut = np.arange(1, n_visits - 1)
    correlation = np.sqrt(cut * (n_visits - cut - 1) / ((cut + 1) * (n_visits - cut)))
    unlikeness = np.sqrt((1 - correlation) / (1 + correlation))
    rate = false_alarm_rate(n_visits)
    return bisect(lambda z: 2 * ndtr(-z) + 4 * owens_t(z, unlikeness).sum(), rate, 1, 10)


def _reliable_cuts(values: FloatArray, error: Error) -> list[int]:
    cuts, pending = [], [(0, len(values))]
    least = error.detectable(len(values)) ** 2 / 2
    while pending:
        start, stop = pending.pop()
        cut, explained = best_cut(values[start:stop]) if stop - start > 1 else (0, 0)
        if explained > least:
            cuts.append(start + cut)
            pending += [(start, start + cut), (start + cut, stop)]
    return sorted(cuts)
