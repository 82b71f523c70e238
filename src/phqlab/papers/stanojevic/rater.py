"""Symptom ratings as an estimator, which needs no labels and is calibrated by any that it has."""

from typing import ClassVar, Self

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import InputError, SetupError
from phqlab.core.observation import Observation
from phqlab.estimators.contract import Evidence, Observations, State
from phqlab.estimators.ridge import fit_ridge
from phqlab.extraction.extractors.contract import TextExtractor
from phqlab.io.weights.encoders import find_weights, located, require_same_weights
from phqlab.language.words import count_words
from phqlab.papers.shared.estimator import PaperEstimator
from phqlab.papers.shared.inputs.scaling import mean_of_known
from phqlab.papers.stanojevic.passages import AxisPassages, StatementPassages
from phqlab.papers.stanojevic.ratings import MAX_RATING, QUESTIONS, Ratings
from phqlab.papers.stanojevic.remote import MAX_CONCURRENCY, RemoteModel, permitted_address

_N_ITEMS = {"phq9": 9, "phq8": 8, "phq2": 2}  # each takes the first of the PHQ-9's items
_LOCAL_MODEL = "google/flan-t5-base"
_PASSAGES = {"passages": "statements"}  # saved with every rater but those of format 1
_INNER_FOLDS = 10
_ITEM_GAIN = 1 / 3  # against the mean rating's 1, so that few labels fit little more than a line


class SymptomRater(PaperEstimator):
    """Without labels, the score is the mean rating of the symptoms that came up, times the number of items.

    With labels, it is a ridge regression on that mean, on each rating and on which symptoms came up.

    Parameters
    ----------
    language_model : the hub name or folder of an instruction-tuned model, or its name on the server.
    encoder : the sentence encoder with which the symptom evidence finds passages; by default the run's own.
    url : an OpenAI-compatible server to ask, in place of a model in this process.
    concurrency : how many requests that server gets at once.
    """

    task: str = "score"
    language_model: str = _LOCAL_MODEL
    encoder: str = ""
    url: str = ""
    concurrency: int = 4

    works_without_labels: ClassVar[bool] = True

    def check_parameters(self) -> None:
        """Refuse a value that cannot work, and an address that the words may not go to."""
        super().check_parameters()
        if self.concurrency not in range(1, MAX_CONCURRENCY + 1):
            raise InputError(f"The parameter concurrency must be from 1 to {MAX_CONCURRENCY}.")
        if self.url:
            permitted_address(str(self.url))

    def identifying_params(self) -> dict[str, object]:
        """Where a model runs makes no difference to its estimates, but what a server serves does."""
        own = {k: v for k, v in self.get_params(deep=False).items() if k not in ("url", "concurrency")}
        own |= _PASSAGES
        return own | {"served": self.learned_["fingerprint"]} if self.url else own

    def text_extractors(self, text_encoder: str) -> tuple[TextExtractor, ...]:
        """The extractors that it needs of the words."""
        is_format_1 = hasattr(self, "learned_") and not _PASSAGES.items() <= self.learned_.items()
        passages = (AxisPassages if is_format_1 else StatementPassages)(located(self.encoder or text_encoder))
        if self.url:
            remote = self._remote()
            if hasattr(self, "learned_") and remote.fingerprint != self.learned_["fingerprint"]:
                raise SetupError(
                    f"{self.url} no longer serves the {remote.name} that this model was trained with. "
                    "Start the server with that one, or train again."
                )
            return (Ratings(remote, passages),)
        if hasattr(self, "learned_"):
            require_same_weights(self.language_model, self._fingerprint(), self.learned_["fingerprint"])
        return (Ratings(located(self.language_model), passages),)

    def without_labels(self) -> Self:
        """Become ready to sum its ratings, for a PHQ scale."""
        if self.label_scale.name not in _N_ITEMS:
            raise InputError(
                f"The ratings are of the PHQ's symptoms, so they give scores on the "
                f"{self.label_scale.title} scale only after training on labels. "
                f"Without labels, give --scale {', '.join(_N_ITEMS)}."
            )
        self._locate()
        return self.restore(
            {"patterns": ["all"], "learned": {"fingerprint": self._fingerprint(), **_PASSAGES}}
        )

    def evidence(self, X: Observations) -> list[list[Evidence]]:
        """Each visit's rating and passage for each of the scale's symptoms."""
        return [[_evidence(observation, k) for k in range(self._n_items)] for observation in X]

    def describe(self) -> str:
        """The sentences for the model's card."""
        use = (
            "A ridge regression turns the ratings into a score. The ratings themselves are not calibrated."
            if "coef" in self.learned_
            else "Uncalibrated: it has seen no labels, so it gives no interval, probability or verdict."
        )
        sent = f" Those passages are sent to the server at {self.url}." if self.url else ""
        return (
            f"{self.language_model} rates each of {self._n_items} symptoms from 0 to {MAX_RATING}, from the "
            f"one passage that bears on it most.{sent} {use}"
        )

    @property
    def _n_items(self) -> int:
        return _N_ITEMS.get(self.label_scale.name, len(QUESTIONS))

    def _remote(self) -> RemoteModel:
        name = None if self.language_model == _LOCAL_MODEL else self.language_model
        return RemoteModel.at(self.url, name, self.concurrency)

    def _fingerprint(self) -> str:
        return (self._remote() if self.url else find_weights(located(self.language_model))).fingerprint

    def _locate(self) -> None:
        self.language_model = self._remote().name if self.url else located(self.language_model)
        self.encoder = self.encoder and located(self.encoder)

    def _has_input(self, observation: Observation) -> bool:
        return any(arrays["readable"] for arrays in observation.each(Ratings.name))

    def _ratings(self, X: Observations) -> FloatArray:
        return np.array([[each.rating for each in visit] for visit in self.evidence(X)]).reshape(
            -1, self._n_items
        )

    def _fit(self, X: Observations, y: FloatArray, unlabelled: Observations) -> None:
        if any(o.n_words for o in X) and not any(map(self._has_input, X)):
            raise InputError(
                f"{self.language_model} cannot read this corpus's script. Name a model that knows its "
                "language with --param language_model=NAME."
            )
        rows = self._usable(X)
        visits, labels = [X[row] for row in rows], y[rows]
        target, truth = self._target(visits, labels)
        fit = fit_ridge(
            _columns(self._ratings(visits)),
            target.levels[truth.astype(int)] if target.is_classes else labels,
            folds=self._folds(visits, labels, _INNER_FOLDS),
            n_people=len({visit.speaker for visit in visits}),
        )
        self._locate()
        self.learned_: State = {
            "fingerprint": self._fingerprint(),
            "coef": fit.coef,
            "intercept": fit.intercept,
            **_PASSAGES,
        }
        self.held_out_ = {"all": np.full(len(X), np.nan)}
        self.held_out_["all"][rows] = fit.held_out

    def _predict(self, X: Observations) -> FloatArray:
        ratings = self._ratings(X)
        if "coef" not in self.learned_:
            return mean_of_known(ratings, axis=1) * self._n_items
        predicted = _columns(ratings).astype(float) @ self.learned_["coef"] + self.learned_["intercept"]
        return np.where(list(map(self._has_input, X)), predicted, np.nan)

    def _export(self) -> State:
        return self.learned_

    def _restore(self, state: State) -> None:
        self.learned_ = state


def _evidence(observation: Observation, item: int) -> Evidence:
    """From whichever of the visit's answers bears on the symptom most."""
    symptom = list(QUESTIONS)[item]
    rated = [
        (arrays["relevance"][item], number, answer.text, arrays)
        for number, answer in enumerate(observation.answers, start=1)
        if "ratings" in (arrays := answer.features.get(Ratings.name, {}))
        and not np.isnan(arrays["ratings"][item])
    ]
    if not rated:
        return Evidence(symptom)
    _, number, text, arrays = max(rated, key=lambda each: each[0])
    start, end = arrays["spans"][item]
    position = f"answer {number}, words {count_words(text[:start]) + 1} to {count_words(text[:end])}"
    return Evidence(symptom, float(arrays["ratings"][item]), position, text[start:end])


def _columns(ratings: FloatArray) -> FloatArray:
    """A symptom that did not come up lies midway between denied and reported."""
    centred = ratings - MAX_RATING / 2
    items = _ITEM_GAIN * np.column_stack([centred, np.isfinite(ratings)])
    return np.nan_to_num(np.column_stack([mean_of_known(centred, axis=1), items])).astype(np.float32)
