"""A fitted estimator with all that makes its estimates safe to use."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import InputError
from phqlab.core.prediction import Prediction, Status
from phqlab.core.scale import Scale
from phqlab.corpora.checks.same_person import Trace
from phqlab.estimators.abstention import AbstentionPolicy, fit_abstention
from phqlab.estimators.assessment import assess, distributions, estimate_of
from phqlab.estimators.calibration import Calibration, calibrate
from phqlab.estimators.contract import Estimator, Observations
from phqlab.estimators.distribution import Distribution
from phqlab.estimators.fewer_answers import calibrate_fewer_answers
from phqlab.estimators.fixed_width import FixedWidthCalibration
from phqlab.estimators.identity import new_model_id, restated_id
from phqlab.estimators.inputs import Inputs
from phqlab.estimators.population import Population, choose_population, fit_population
from phqlab.estimators.prompts import WHOLE, Agreement, by_prompt, common_prompts, fit_agreement, part_name
from phqlab.estimators.reading import Reading, read
from phqlab.evaluation.options import check_share

Calibrations = Mapping[str, Calibration | FixedWidthCalibration]
PopulationSource = str | Path | pd.DataFrame | None


@dataclass(frozen=True, slots=True)
class Model:
    """A fitted estimator, with its calibration, its population and the rule for when to give no number.

    Attributes
    ----------
    name, model_id : str
        Its name in `phqlab models`, and the id of this very fit, which is computed once and then stored.
    estimator : Estimator
        The fitted scikit-learn regressor, for visits whose prompts are not among `prompts`.
    inputs : Inputs
        How its observations are made.
    calibrations : mapping of str to Calibration
        One for each set of branches that a visit can have.
    guard : AbstentionPolicy
        Which visits it declines.
    prevalence : float or None
        The rate of cases that it assumes.
    question : str
        What to ask a person.
    card : mapping of str to str
        The model card's sections, by heading.
    fewer_answers : mapping
        The calibrations for visits of at most so many answers, where training had more.
    training_digest, roster
        A digest of the whole training set, and who was in it. The roster is never saved with the model.
    folder : Path or None
        Where it was loaded from.
    population, training_population : Population or None
        Whose scores it assumes, and whose it learned from. None without labels, and in format 1.
    population_is_stated : bool
        Whether the user vouched for `population`. Until then, the interval holds at every score.
    prompts, agreement
        A model for each prompt that was learned apart, and how their errors go together.
    default_prompt : str
        The prompt that an answer to no known prompt is taken for, if any.
    outcome, other_outcomes
        The name of what it estimates, where that is not just its scale's, and the models of its others.
    """

    name: str
    estimator: Estimator
    inputs: Inputs
    calibrations: Calibrations = field(repr=False)
    guard: AbstentionPolicy = field(repr=False)
    prevalence: float | None
    question: str = ""
    card: Mapping[str, str] = field(default_factory=dict, repr=False)
    fewer_answers: Mapping[int, Calibrations] = field(default_factory=dict, repr=False)
    training_digest: str = field(default="", repr=False)
    roster: tuple[Trace, ...] | None = field(default=None, repr=False)
    folder: Path | None = field(default=None, repr=False, compare=False)
    model_id: str = ""
    population: Population | None = field(default=None, repr=False)
    training_population: Population | None = field(default=None, repr=False)
    population_is_stated: bool = field(default=False, repr=False)
    prompts: Mapping[str, "Model"] = field(default_factory=dict, repr=False)
    agreement: Agreement | None = field(default=None, repr=False)
    default_prompt: str = field(default="", repr=False)
    outcome: str = field(default="", repr=False)
    other_outcomes: tuple["Model", ...] = field(default=(), repr=False)

    @property
    def scale(self) -> Scale:
        """The scale of its estimates."""
        return self.estimator.label_scale

    @property
    def outcomes(self) -> dict[str, "Model"]:
        """The model of each outcome by its name, this one first."""
        return {each.outcome or each.scale.name: each for each in (self, *self.other_outcomes)}

    def for_outcome(self, name: str | None) -> "Model":
        """Return the model of one of its `outcomes`, or this one for None."""
        if name is None or name == self.scale.name:
            return self
        if name not in self.outcomes:
            raise InputError(
                f"This model does not estimate {name}. It has: {', '.join(self.outcomes)}. "
                f"Leave out --scale, or train a model with --scale {name}."
            )
        return replace(self.outcomes[name], roster=self.roster, folder=self.folder)

    def assuming(self, population: PopulationSource = None, prevalence: float | None = None) -> "Model":
        """Return this model for other people. Its intervals then hold among them, and no longer in each band.

        Parameters
        ----------
        population
            ``public``, ``training``, or a table with `score` and optionally `weight`.
        prevalence
            The share of those people who reach the cut-off.

        Returns
        -------
        Model
            Its `model_id` gains an ending if its estimates differ. A model of format 1 has no distribution,
            so only its probability changes.
        """
        check_share("prevalence", prevalence)
        if population is None and prevalence is None:
            return self
        if prevalence is not None and self.population and self.scale.cutoff is None:
            raise InputError("--prevalence needs a model with a cut-off. Give --population FILE instead.")
        chosen = self.population
        if population is not None:
            chosen = choose_population(population, self.scale, self.training_population)
        if self.population is None or chosen is None:
            return replace(
                self, prevalence=prevalence or (chosen and chosen.rate(self.scale)) or self.prevalence
            )
        chosen = chosen if prevalence is None else chosen.at_rate(prevalence, self.scale)
        same = chosen == self.population and not self.estimator.spreads_estimates
        return replace(
            self,
            population=chosen,
            population_is_stated=True,
            prevalence=chosen.rate(self.scale),
            model_id=self.model_id if same else restated_id(self.model_id, chosen),
        )

    def assess(self, X: Observations, prevalence: float | None = None) -> list[Prediction]:
        """Predict each visit.

        Parameters
        ----------
        X
            The visits' observations.
        prevalence
            The rate of cases to assume, as in `assuming`.

        Returns
        -------
        list of Prediction
            A visit with any input has an estimate, even one that the model would decline: see
            `Prediction.would_decline` and `Prediction.unless_declined`.
        """
        return assess(self.assuming(prevalence=prevalence), X)

    def read(self, X: Observations) -> list[Reading]:
        """Return each visit's evidence as one number, with its calibration, whatever the population."""
        return read(self, X)

    def distributions(self, X: Observations) -> list[Distribution | None]:
        """Return each visit's distribution over the scale, even where the model would decline the visit.

        It is None for a visit without input, and for a model without a `population`.
        """
        found = iter(distributions(self, self.read([o for o in X if o.status == Status.OK])))
        return [next(found) if observation.status == Status.OK else None for observation in X]

    def estimates(self, X: Observations) -> FloatArray:
        """Return each visit's estimated score, or NaN without input."""
        readings = self.read(X)
        pairs = zip(readings, distributions(self, readings), strict=True)
        return np.array([estimate_of(self, *pair) for pair in pairs])

    def calibration_of(self, prompts: Collection[str]) -> Calibration:
        """Return the calibration that answers to some of its `prompts` would get, with all branches."""
        first = {prompt: next(iter(self.prompts[prompt].calibrations.items())) for prompt in sorted(prompts)}
        parts = {part_name(p, key): each for p, (key, each) in first.items() if isinstance(each, Calibration)}
        assert self.agreement is not None
        return self.agreement.combine(parts)[1]

    def with_default_prompt(self, prompt: str) -> "Model":
        """Return this model, taking any answer to no known prompt for an answer to one of its `prompts`."""
        own = self.prompts[prompt]
        return replace(
            self,
            default_prompt=prompt,
            estimator=own.estimator,
            calibrations=own.calibrations,
            fewer_answers=own.fewer_answers,
            guard=own.guard,
        )


def fit_model(
    name: str,
    estimator: Estimator,
    inputs: Inputs,
    X: Observations,
    y: FloatArray,
    unlabelled: Observations = (),
) -> Model:
    """Fit a copy of `estimator`, its calibration, its population and its guard, on these people alone."""
    from sklearn.base import clone

    scale, speakers = estimator.label_scale, [observation.speaker for observation in X]
    estimator.check_training(X, y)
    population = fit_population(y, scale, speakers=speakers)
    levels = population.scores

    def fit(visits: Observations, scores: FloatArray) -> Model:
        fitted, people = clone(estimator).fit(visits, scores, unlabelled), [o.speaker for o in visits]
        calibrations = {
            key: calibrate(_within(held_out, scale), scores, scale, speakers=people, levels=levels)
            for key, held_out in fitted.held_out_.items()
        }
        fewer_answers = calibrate_fewer_answers(fitted, visits, scores, levels)
        return Model(
            name, fitted, inputs, calibrations, fit_abstention(visits), None, fewer_answers=fewer_answers
        )

    whole = fit(X, y)
    asked = common_prompts(X) if estimator.learns_prompts_apart else []
    split = [by_prompt(observation, asked) for observation in X] if asked else []
    rows = {prompt: [row for row, parts in enumerate(split) if prompt in parts] for prompt in asked}
    prompts, held_out, errors, agreement = {}, {}, {}, None
    for prompt in asked:
        with suppress(InputError):  # its answers lack this estimator's kind of input
            prompts[prompt] = fit([split[row][prompt] for row in rows[prompt]], y[rows[prompt]])
    if prompts:
        for prompt, part in {**prompts, WHOLE: whole}.items():
            for key, calibration in part.calibrations.items():
                assert isinstance(calibration, Calibration)
                own = held_out[part_name(prompt, key)] = np.full(len(X), np.nan)
                own[rows.get(prompt, slice(None))] = _within(part.estimator.held_out_[key], scale)
                errors[part_name(prompt, key)] = own - np.interp(y, levels, calibration.expected)
        agreement = fit_agreement(held_out, errors, y, scale, speakers=speakers, levels=levels)
    return replace(
        whole,
        prevalence=population.rate(scale),
        population=population,
        training_population=population,
        prompts=prompts,
        agreement=agreement,
        model_id=new_model_id(name, whole.estimator),
    )


def _within(predicted: FloatArray, scale: Scale) -> FloatArray:
    return predicted.clip(scale.min_score, scale.max_score)
