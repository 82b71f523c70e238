"""Whether a visit gets a number: it says how the person is, or it is like the training answers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from phqlab.core.arrays import Arrays, FloatArray
from phqlab.core.observation import Observation
from phqlab.core.prediction import Status
from phqlab.core.statement import CLEAR, Frame, Statement
from phqlab.estimators.contract import MIN_PEOPLE, Observations
from phqlab.extraction.pipeline import main_languages
from phqlab.language.self_harm.spelling import plain
from phqlab.language.symptoms.cues import has
from phqlab.language.words import count_words

MIN_WORDS = 3
_ENOUGH_WORDS = 10  # a longer answer is never too short, however long the training answers were
_SHORTEST_SHARE = 0.01
_LEAST_ALIKE_SHARE = 0.015
_ALLOWANCE = 0.2  # people in use phrase things more freely than those of one study
_PLAIN_EVIDENCE, _SOME_EVIDENCE = 0.4, 0.2
_SURENESS, _DILUTION, _IMPERSONAL = 6, 0.5, 0.5
_BEYOND_DOUBT = 0.95
_STRAY_WORDS, _BRIEF_WORDS = 3, 15
_NEARLY_ALL = 0.95
_ROUNDING = 0.001  # an answer that many people gave must not fall just under its own likeness


@dataclass(frozen=True, slots=True)
class AbstentionPolicy:
    """`centre` is the direction of the training answers' mean embedding, and None for a corpus without words.

    Its limits come from single answers, so that a model trained on several a visit can score one of them.
    `needs_evidence` says that nearly all of those told how the person is, so that likeness is not enough.
    """

    languages: tuple[str, ...]
    min_words: int
    centre: FloatArray | None
    min_likeness: float
    needs_evidence: bool = False

    def status(self, observation: Observation) -> Status:
        """`Status.OK`, or why this visit should get no number."""
        if observation.status != Status.OK or self.centre is None:
            return observation.status
        if observation.supplied.features is not None and not observation.n_words:
            return Status.OK
        if observation.n_words >= MIN_WORDS and observation.language not in self.languages:
            return Status.OTHER_LANGUAGE
        evidence = evidence_in(observation)
        if evidence >= _PLAIN_EVIDENCE:
            return Status.OK
        if self.needs_evidence:
            enough = evidence >= _SOME_EVIDENCE and self._is_alike(observation, self.centre)
            few = observation.n_words < MIN_WORDS
            return Status.OK if enough else Status.TOO_FEW_WORDS if few else Status.NO_EVIDENCE
        if observation.n_words < self.min_words:
            return Status.TOO_FEW_WORDS
        if (said := observation.statements) and all(s.frame in (Frame.QUESTION, Frame.REFUSAL) for s in said):
            return Status.NO_EVIDENCE
        return Status.OK if self._is_alike(observation, self.centre) else Status.UNFAMILIAR

    def _is_alike(self, observation: Observation, centre: FloatArray) -> bool:
        answers = observation.each("meaning")
        likeness = [_direction(answer) @ centre for answer in answers]
        mean = np.average(likeness, weights=[answer["weight"] for answer in answers])
        return bool(mean >= self.min_likeness)


def is_symptom_talk(X: Observations) -> bool:
    """Whether nearly every visit with words says how the person is."""
    found = [evidence_in(each) >= _SOME_EVIDENCE for each in X if each.n_words]
    return bool(found and np.mean(found) >= _NEARLY_ALL)


def evidence_in(observation: Observation) -> float:
    """How much is said of how the person is now, in sure statements. It is 0 for a model that reads none.

    Every clause may be misjudged, so among many clauses about other things a doubtful one counts for less.
    A repeated one counts once, and a stray word or two in a longer answer not at all.
    """
    own = [each for each in observation.statements if each.frame == Frame.OWN]
    distinct = {each.text.lower(): each for each in own}.values()
    worths = [_worth(each, brief=observation.n_words <= _BRIEF_WORDS) for each in distinct] or [0.0]
    return max(worths) if max(worths) >= _BEYOND_DOUBT else sum(worths) / max(len(own), 1) ** _DILUTION


def _worth(statement: Statement, *, brief: bool) -> float:
    """To think well of oneself says little of how one is, and words without an "I" may be about anyone."""
    if statement.topics in ([], ["self-worth"]) and statement.strengths.get("self-worth", 1) < CLEAR:
        return 0.0
    personal = statement.context or has("me", plain(statement.text))
    if not (personal or brief) and count_words(statement.text) <= _STRAY_WORDS:
        return 0.0
    return statement.relevance**_SURENESS * (1 if personal else _IMPERSONAL)


def fit_abstention(X: Observations) -> AbstentionPolicy:
    """Each training answer is compared with the mean of the other people, as a new person's would be."""
    answers = [(o.speaker, r) for o in X for r in o.answers if r.n_words >= MIN_WORDS and r.read_text]
    person, people = pd.factorize(np.array([speaker for speaker, _ in answers], dtype=object))
    if len(people) < MIN_PEOPLE:
        return AbstentionPolicy((), 0, None, 0.0)
    directions = np.stack([_direction(response.features["meaning"]) for _, response in answers])
    own = pd.DataFrame(directions).groupby(person).mean().to_numpy()
    others = own.sum(axis=0) - own
    others /= np.linalg.norm(others, axis=1, keepdims=True)
    likeness = np.einsum("ij,ij->i", directions, others[person])
    shortest = np.quantile([response.n_words for _, response in answers], _SHORTEST_SHARE, method="lower")
    least, usual = np.quantile(likeness, [_LEAST_ALIKE_SHARE, 0.5], method="lower")
    return AbstentionPolicy(
        main_languages(X),
        min(int(shortest), _ENOUGH_WORDS),
        _unit(own.sum(axis=0)),
        round(float(least - _ALLOWANCE * (usual - least)) - _ROUNDING, 3),
        is_symptom_talk(X),
    )


def _direction(meaning: Arrays) -> FloatArray:
    return _unit(meaning["chunks"].astype(np.float32).mean(axis=0))


def _unit(vector: FloatArray) -> FloatArray:
    return vector / np.linalg.norm(vector)
