"""Answers that arrive in memory, scored as `phqlab score` scores files, and leaving nothing on disk."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from phqlab.core.corpus import Answer, Corpus, Problem, Source, Turn, Visit
from phqlab.core.errors import InputError
from phqlab.core.observation import AnswerFeatures, Observation
from phqlab.core.prediction import Prediction, Status
from phqlab.core.statement import SYMPTOMS
from phqlab.corpora.loose_files import with_transcript
from phqlab.corpora.tables.occasions import ONLY_VISIT
from phqlab.demo_data import RECORDING
from phqlab.estimators.model import Model
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources
from phqlab.interview.evidence import with_items
from phqlab.interview.patterns import Items
from phqlab.interview.step import ONLY_PROMPT
from phqlab.report.individual.explanation import Explanation
from phqlab.scoring.explanations import explain, outline
from phqlab.scoring.observations import hear_for, read_for
from phqlab.scoring.predicting import score_visits
from phqlab.scoring.symptoms import findings_in


@dataclass(frozen=True, slots=True, repr=False)
class Given:
    """One answer as it arrives.

    `text` is read as a .txt file is, and beside `audio` it is the recording's transcript. `typed` is taken
    as one person's words, whatever it looks like.
    """

    audio: bytes = b""
    text: bytes = b""
    typed: str = ""
    prompt: str | None = None
    participant: str | None = None
    n_speakers: int | None = None


@dataclass(frozen=True, slots=True, repr=False)
class Scored:
    """A visit's prediction, and what it was made from."""

    prediction: Prediction
    observation: Observation

    @property
    def openings(self) -> dict[str, str]:
        """How each speaker begins, where it is unclear who the participant is."""
        return next((dict(each.openings) for each in self.observation.answers if each.openings), {})


@dataclass(frozen=True, slots=True)
class Scorer:
    """Scores visits with a calibrated model, in three steps: `hear`, `read` and `predict`."""

    model: Model
    max_s: float
    device: str = "auto"

    def __post_init__(self) -> None:
        if not self.model.calibrations:
            raise InputError(
                f"{self.model.name} was given no labels, so it has no verdict to show. Train it on some."
            )
        if self.model.inputs.features or self.model.inputs.covariates:
            raise InputError(
                "This model needs features or covariates, which the page cannot ask for. Train one without."
            )
        self.model.estimator.on(self.device)

    def hear(self, answers: Sequence[Given]) -> tuple[AnswerFeatures, ...]:
        """The participant's words and speech in each answer.

        A fault is recorded, for `check` to raise, since the words may still speak of self-harm.
        """
        if not answers:
            return ()
        made = [_answer(given) for given in answers]
        corpus = Corpus("The answer", (Visit("", ONLY_VISIT, tuple(answer for answer, _ in made)),))
        (heard,) = hear_for(self.model, corpus, self._resources, max_s=self.max_s)
        return tuple(
            _finished(each, problems) for each, (_, problems) in zip(heard.answers, made, strict=True)
        )

    def read(self, visits: Sequence[Sequence[AnswerFeatures]]) -> list[Observation]:
        """What each visit's words say, in one pass of the text encoder."""
        X = [Observation("", ONLY_VISIT, tuple(answers)) for answers in visits]
        worded = [each for each in X if each.answers]
        read = iter(read_for(self.model, worded, self._resources) if worded else ())
        return [next(read) if each.answers else each for each in X]

    def check(self, observation: Observation) -> None:
        """Refuse a visit with an answer that is unreadable, or is to no prompt of the model."""
        for each in observation.answers:
            left_out = [problem.message for problem in each.problems if problem.severity == "left out"]
            if each.failure == Status.UNREADABLE and left_out:
                raise InputError(" ".join(left_out))
            if self.model.prompts and each.answer.prompt not in (None, ONLY_PROMPT, *self.model.prompts):
                names = ", ".join(self.model.prompts)
                raise InputError(f"An answer is to no prompt of this model. It has: {names}.")

    def predict(self, X: Sequence[Observation], items: Sequence[Items]) -> list[Scored]:
        """Each visit's result from its words and its answered items."""
        if not X:
            return []
        visits = tuple(Visit("", ONLY_VISIT, tuple(a.answer for a in each.answers)) for each in X)
        predictions = score_visits(self.model, Corpus("The answers", visits), X)
        if any(items):
            rows = zip(predictions, self.model.distributions(X), items, strict=True)
            predictions = [with_items(self.model, *row) if row[2] else row[0] for row in rows]
        return [Scored(*pair) for pair in zip(predictions, X, strict=True)]

    def score(self, audio: bytes = b"", text: bytes = b"") -> Scored:
        """All three steps for one answer."""
        (observation,) = self.read([self.hear([Given(audio, text)])])
        self.check(observation)
        return self.predict([observation], [{}])[0]

    def findings(self, X: Sequence[Observation]) -> list[dict[str, str]]:
        """Whether each visit reports or denies each symptom, without the words."""
        encoder = self.model.inputs.verified().text_encoder
        found = findings_in(X, encoder, self._resources, self.model.question) if X else []
        return [{each.topic: each.finding for each in own if each.topic in SYMPTOMS} for own in found]

    def outline(self, scored: Scored) -> Explanation:
        """Return the estimate and the words, without their effects."""
        return outline(self.model, scored.observation, scored.prediction)

    def explain(self, scored: Scored) -> Explanation:
        """Return the estimate with its reasons, which takes a pass of the model for each passage."""
        return explain(self.model, scored.observation, scored.prediction, self.device)

    def warm_up_words(self) -> None:
        """Load what reads typed words now, so that the first person does not wait for it."""
        self.explain(
            self.score(text=b"Typed words need their readers. I sleep well, and I am not sad at all.")
        )

    def warm_up_speech(self) -> None:
        """Load the speech models and compile the kernels. Their threads get the caller's priority."""
        self.explain(replace(self, max_s=inf).score(RECORDING.read_bytes()))

    @property
    def _resources(self) -> Resources:
        return Resources(Cache(None), self.device)


def _answer(given: Given) -> tuple[Answer, list[Problem]]:
    recording = Source(Path("The recording"), content=given.audio) if given.audio else None
    answer = Answer(
        "The answer",
        recording,
        participant=given.participant,
        prompt=given.prompt,
        n_speakers=given.n_speakers,
    )
    problems: list[Problem] = []
    if given.typed:
        answer = replace(answer, turns=(Turn(given.typed),), words_from="typed")
    if given.text:
        answer = with_transcript(answer, Source(Path("answer.txt"), content=given.text), problems)
    if not answer.turns and not recording:  # a broken transcript is refused, but may speak of self-harm
        with suppress(UnicodeDecodeError):
            answer = replace(answer, turns=(Turn(given.text.decode()),))
    return answer, problems


def _finished(features: AnswerFeatures, problems: list[Problem]) -> AnswerFeatures:
    is_broken = any(problem.severity == "left out" for problem in problems)
    failure = Status.UNREADABLE if is_broken else features.failure
    return replace(features, problems=(*problems, *features.problems), failure=failure)
