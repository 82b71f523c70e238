"""Answers to several prompts, each predicted apart, as one prediction with a calibration of its own.

Only the correlations between the prompts' errors are kept, so any subset can be worked out when it comes.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from phqlab.core.arrays import BoolArray, FloatArray
from phqlab.core.observation import AnswerFeatures, Observation
from phqlab.core.scale import Scale
from phqlab.estimators.calibration import Calibration, Thresholds, error_spreads
from phqlab.estimators.contract import Observations
from phqlab.estimators.fewer_answers import answers_of
from phqlab.estimators.population import person_weights

MIN_PEOPLE_PER_PROMPT = 40
WHOLE = ""  # in place of a prompt: the visit, read as one
_COMMON_SHARE = 0.25
_ONCE_SHARE = 0.8
_PENALTY = 0.3  # as a share of the errors' mean variance
_PEOPLE_PER_WEIGHT = 5
_DOUBT = 2  # so many more people are taken to have errors that agree in full


@dataclass(frozen=True, slots=True, eq=False)
class Agreement:
    """How held-out predictions of different prompts went together.

    Attributes
    ----------
    parts : sequence of str
        The `part_name` of each row: a prompt or `WHOLE`, with the branches that had input.
    errors, cases, controls : ndarray
        Their correlations: given the score, among the cases, and among the others.
    case_means, control_means : ndarray
    unevenness : ndarray
        At each level, how the SD of the parts' mean error compares with its SD overall.
    n_people : int
    """

    parts: Sequence[str]
    errors: FloatArray
    cases: FloatArray
    controls: FloatArray
    case_means: FloatArray
    control_means: FloatArray
    unevenness: FloatArray
    n_people: int

    def combine(
        self, calibrations: Mapping[str, Calibration], *, last_is_whole: bool = False
    ) -> tuple[FloatArray, Calibration]:
        """The weights for these parts' predictions, and the calibration of their weighted mean.

        The whole visit's counts for half. A weak signal is learned better from all answers at once, a strong
        one from each prompt apart, and a study is rarely large enough to tell which it has.
        """
        rows, each = [self.parts.index(part) for part in calibrations], list(calibrations.values())
        errors, cases, controls = (r[np.ix_(rows, rows)] for r in (self.errors, self.cases, self.controls))
        expected, spreads = np.array([c.expected for c in each]), np.array([c.spread for c in each])
        n = len(rows) - last_is_whole
        weights = self._weights(np.ptp(expected, axis=1)[:n], (errors * np.outer(spreads, spreads))[:n, :n])
        weights = np.append(weights, 1) / 2 if last_is_whole else weights
        widening = np.sqrt(1 + (len(rows) - 1) / self.n_people)

        def joint(distances: FloatArray, correlations: FloatArray) -> FloatArray:
            scaled = distances * weights
            return widening * np.sqrt(np.einsum("...i,ij,...j", scaled, correlations, scaled))

        def threshold(own: list[float | None], means: FloatArray, r: FloatArray, side: int) -> float | None:
            if None in own:
                return None
            return float(weights @ means + side * joint((side * (np.array(own) - means)).clip(0), r))

        spread, margins = float(joint(spreads, errors)), None
        if all(c.margins for c in each):
            margins = np.maximum(
                joint(np.array([c.margins for c in each]).T, errors), spread * self.unevenness
            )
        below, above = [c.thresholds.unlikely_below for c in each], [c.thresholds.likely_above for c in each]
        return weights, Calibration(
            tuple((weights @ expected).tolist()),
            spread,
            None if margins is None else tuple(margins.tolist()),
            Thresholds(
                threshold(below, self.case_means[rows], cases, -1),
                threshold(above, self.control_means[rows], controls, 1),
            ),
        )

    def _weights(self, rises: FloatArray, covariance: FloatArray) -> FloatArray:
        """Those that tell scores apart best, kept above 0 and, with few people, near equal."""
        from scipy.optimize import nnls

        values, axes = np.linalg.eigh(covariance)
        root = np.sqrt(values.clip(0) + _PENALTY * values.mean())
        best = nnls((axes * root).T, rises @ axes / root)[0] + 1e-12
        trust = self.n_people / (self.n_people + _PEOPLE_PER_WEIGHT * len(rises))
        return trust * best / best.sum() + (1 - trust) / len(rises)


def part_name(prompt: str, branches: str) -> str:
    """The name of one prompt's prediction from one set of branches."""
    return f"{prompt}: {branches}"


def common_prompts(X: Observations) -> list[str]:
    """The prompts to learn apart: those that enough people answered, if there are several.

    One that often comes several times in a visit is an interviewer's "go on", and no question.
    """
    times = [(Counter(r.answer.prompt for r in answers_of(o)), o.speaker) for o in X]
    uses = Counter(prompt for each, _ in times for prompt in each.elements())
    once = Counter(prompt for each, _ in times for prompt, n in each.items() if n == 1)
    asked = {prompt for prompt in once if prompt and once[prompt] >= _ONCE_SHARE * uses[prompt]}
    pairs = {(prompt, speaker) for each, speaker in times for prompt in asked & set(each)}
    counts = pd.Series([prompt for prompt, _ in pairs], dtype=object).value_counts()
    enough = max(MIN_PEOPLE_PER_PROMPT, _COMMON_SHARE * len({o.speaker for o in X}))
    return sorted(counts.index[counts >= enough]) if (counts >= enough).sum() > 1 else []


def by_prompt(
    observation: Observation, prompts: Collection[str], default: str = ""
) -> dict[str, Observation]:
    """The visit once for each prompt that it answers. An answer to any other prompt goes under `default`."""
    known = {prompt.strip().casefold(): prompt for prompt in prompts}
    groups: dict[str, list[AnswerFeatures]] = {}
    for response in (each for each in observation.answers if each.n_words or each.spans):
        name = response.answer.prompt or ""
        prompt = name if name in prompts else known.get(name.strip().casefold(), default)
        if response.reading == "" and prompt not in groups:  # its words were read with an earlier row's
            prompt = next(reversed(groups), default)
        groups.setdefault(prompt, []).append(response)
    return {prompt: replace(observation, answers=tuple(groups[prompt])) for prompt in sorted(groups)}


def fit_agreement(
    held_out: Mapping[str, FloatArray],
    errors: Mapping[str, FloatArray],
    y: FloatArray,
    scale: Scale,
    *,
    speakers: Sequence[str],
    levels: Sequence[float],
) -> Agreement:
    """From each part's held-out predictions and their errors, which are NaN for a visit without it."""
    predicted, people = np.column_stack(list(held_out.values())), np.array(speakers)
    positive: BoolArray = np.zeros(len(y), bool) if scale.cutoff is None else scale.is_positive(y)
    each = np.column_stack([errors[part] for part in held_out])
    _, of_errors = _moments(each, people)
    each = each[:, [not part.startswith(part_name(WHOLE, "")) for part in held_out]]
    rows = ~np.isnan(each).all(axis=1)
    overall, local = error_spreads(np.nanmean(each[rows], axis=1), y[rows], people[rows], np.array(levels))
    case_means, cases = _moments(predicted[positive], people[positive])
    control_means, controls = _moments(predicted[~positive], people[~positive])
    return Agreement(
        list(held_out),
        of_errors,
        cases,
        controls,
        case_means,
        control_means,
        local / max(overall, 1e-12),
        len(set(speakers)),
    )


def _moments(values: FloatArray, people: np.ndarray) -> tuple[FloatArray, FloatArray]:
    """The columns' means and correlations. A pair that few people have is taken to tell the same."""
    known, weights = ~np.isnan(values), person_weights(people)
    means = weights @ np.nan_to_num(values) / (weights @ known).clip(1e-9)
    centred = np.nan_to_num(values - means)
    squares, n_people = (centred**2).T * weights @ known, known.T * weights @ known
    found = (centred.T * weights @ centred / np.sqrt(squares * squares.T).clip(1e-12)).clip(0, 1)
    correlations = (n_people * found + _DOUBT) / (n_people + _DOUBT)
    np.fill_diagonal(correlations, 1)
    return means, correlations
