"""What a model's estimators make of each visit, before any population is assumed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import isnan
from typing import TYPE_CHECKING, cast

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.core.observation import Observation
from phqlab.core.prediction import Status
from phqlab.estimators.calibration import Calibration
from phqlab.estimators.contract import Observations
from phqlab.estimators.default.estimator import DefaultEstimator
from phqlab.estimators.fewer_answers import answers_of
from phqlab.estimators.fixed_width import FixedWidthCalibration
from phqlab.estimators.prompts import WHOLE, by_prompt, part_name

if TYPE_CHECKING:
    from phqlab.estimators.model import Model


@dataclass(frozen=True, slots=True)
class Reading:
    """One visit's evidence, as a single number.

    Attributes
    ----------
    predicted : float
        The estimator's own prediction, or NaN without its kind of input.
    calibration
        What that number says of the score. None without input, or for a model that has seen no labels.
    guard : Status
        `Status.OK`, or why the model would decline the visit.
    branches, shares : mapping of str to float
        Each branch's own prediction, which is NaN without input, and its share of `predicted`.
    available : str
        The branches that had input, as a key of the estimator's `held_out_`.
    """

    predicted: float
    calibration: Calibration | FixedWidthCalibration | None
    guard: Status
    branches: Mapping[str, float] = field(default_factory=dict)
    shares: Mapping[str, float] = field(default_factory=dict)
    available: str = ""


def read(model: "Model", X: Observations) -> list[Reading]:
    """Read each visit prompt by prompt where the model knows all of its prompts, and otherwise whole.

    One that answers every prompt is read both ways.
    """
    if not model.prompts:
        return _read_whole(model, X)
    split = [_parts(model, observation) for observation in X]
    found = {
        prompt: iter(_read_whole(part, [parts[prompt] for parts in split if prompt in parts]))
        for prompt, part in {WHOLE: model, **model.prompts}.items()
    }

    @cache
    def combine(with_whole: bool, *parts: tuple[str, Calibration]) -> tuple[FloatArray, Calibration]:
        assert model.agreement is not None
        return model.agreement.combine(dict(parts), last_is_whole=with_whole)

    readings = []
    for parts in split:
        own = {prompt: next(found[prompt]) for prompt in parts}
        whole = own.pop(WHOLE) if len(own) > 1 and WHOLE in own else None
        used = _usable(own)
        if whole and whole.calibration and (whole.guard == Status.OK or len(used) == len(own)):
            used[WHOLE] = whole
        each = list(used.values())
        if len(each) > 1:
            named = ((part_name(p, r.available), cast(Calibration, r.calibration)) for p, r in used.items())
            each = [_weighted(each, *combine(WHOLE in used, *named))]
        readings += each
    return readings


def _parts(model: "Model", observation: Observation) -> dict[str, Observation]:
    """A model with a default prompt has that prompt's estimator in place of one for whole visits."""
    parts = by_prompt(observation, model.prompts, model.default_prompt)
    if not parts or WHOLE in parts:
        return {WHOLE: observation}
    is_full = len(parts) == len(model.prompts) and not model.default_prompt
    return parts | {WHOLE: observation} if is_full else parts


def _read_whole(model: "Model", X: Observations) -> list[Reading]:
    if not X:
        return []
    estimator = model.estimator
    predicted, branches = estimator.predict(X), estimator.branches(X)
    same = [getattr(estimator, "weights_", ())] * len(X)
    weights = estimator.branch_weights(X) if isinstance(estimator, DefaultEstimator) else same
    keys = estimator.available_branches(X) if model.calibrations else [""] * len(X)
    readings = []
    for row, (observation, key) in enumerate(zip(X, keys, strict=True)):
        n_answers = len(answers_of(observation))
        most = min((most for most in model.fewer_answers if n_answers <= most), default=None)
        calibration = (model.calibrations if most is None else model.fewer_answers[most]).get(key)
        own = {name: float(values[row]) for name, values in branches.items()}
        present = {
            name: weight for name, weight in zip(own, weights[row], strict=False) if not isnan(own[name])
        }
        shares = {name: float(weight / sum(present.values())) for name, weight in present.items()}
        value, guard = float(predicted[row]), model.guard.status(observation)
        readings.append(Reading(value, None if isnan(value) else calibration, guard, own, shares, key))
    return readings


def _usable(readings: Mapping[str, Reading]) -> dict[str, Reading]:
    """An answer that would be declined by itself is left out, unless they all would be."""
    calibrated = {prompt: each for prompt, each in readings.items() if each.calibration}
    accepted = {prompt: each for prompt, each in calibrated.items() if each.guard == Status.OK}
    return accepted or calibrated or dict([next(iter(readings.items()))])


def _weighted(readings: Sequence[Reading], weights: FloatArray, calibration: Calibration) -> Reading:
    branches: dict[str, float] = {}
    shares: dict[str, float] = {}
    for name in dict.fromkeys(name for each in readings for name in each.branches):
        own = weights * [each.shares.get(name, 0) for each in readings]
        values = np.nan_to_num([each.branches.get(name, 0) for each in readings])
        branches[name] = float(own @ values / own.sum()) if own.any() else np.nan
        shares |= {name: float(own.sum())} if own.any() else {}
    predicted = float(weights @ [each.predicted for each in readings])
    guard = Status.OK if any(each.guard == Status.OK for each in readings) else readings[0].guard
    return Reading(predicted, calibration, guard, branches, shares)
