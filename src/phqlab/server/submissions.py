"""From the fields of a request to its results, with the person's help whatever goes wrong."""

import hmac
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from fastapi import HTTPException, Request
from pydantic import ValidationError

from phqlab.core.errors import InputError
from phqlab.core.observation import AnswerFeatures, Observation
from phqlab.interview.evidence import check_items
from phqlab.interview.questions import SELF_HARM_ITEM
from phqlab.interview.step import take_step
from phqlab.io.predictions.writing import SERVED, to_row
from phqlab.io.store import Row
from phqlab.report.individual.estimate import ADVICE, DISCLAIMER
from phqlab.report.individual.help import Help, has_chinese
from phqlab.scoring.explanations import notes_on
from phqlab.server import schemas
from phqlab.server.clinic.keeping import Clinic, Entry, details_of
from phqlab.server.scorer import Given, Scored, Scorer
from phqlab.server.staff import Staff
from phqlab.server.uploads import Fields

Body = TypeVar("Body", bound=schemas.Answers)
_NOT_REPLACED = "This answer gives no estimate, so the result that it was to correct stays as it is."
_DELETED = "This request's result was kept before, and has since been deleted."
_SEPARATED = re.compile(r"((?:voice|channel) ?)(\d)", re.IGNORECASE)


def given_in(fields: Fields) -> list[Given]:
    """The answers in fields that are not yet checked, since words are heard before anything is refused."""
    audio, text = fields.get("audio"), fields.get("text")
    answers = []
    if audio or text:
        n_speakers = None
        with suppress(ValidationError):
            n_speakers = schemas.Answers.model_validate({"speakers": fields.get("speakers")}).speakers
        prompt, participant = (_text(fields.get(name)) or None for name in ("prompt", "participant"))
        content = text if isinstance(text, bytes) else _text(text).encode(errors="replace")
        answers.append(Given(audio or b"", content, "", prompt, participant, n_speakers))
    typed = fields.get("answers") or {}
    named = typed.items() if isinstance(typed, Mapping) else [(None, typed)]
    answers += [Given(typed=_text(words), prompt=name) for name, words in named if words]
    return answers[: schemas.MAX_ANSWERS + 1]


def help_for(observation: Observation, help_text: str, items: Any = None) -> Help:
    """By all the words, also those that the model does not read, and by the item on self-harm."""
    words = (
        text
        for each in observation.answers
        for text in (each.text, *(turn.text for turn in each.answer.turns), *each.openings.values())
    )
    points = items.get(str(SELF_HARM_ITEM)) if isinstance(items, Mapping) else None
    flagged = bool(observation.self_harm) or points not in (None, 0, "0")
    return Help(help_text, flagged, has_chinese(" ".join(words)))


@dataclass(frozen=True, slots=True, repr=False)
class Sent:
    """One visit as it was sent. One with a recording comes already `heard`."""

    fields: Fields
    request: Request
    heard: Sequence[AnswerFeatures] = ()
    kind: type[schemas.Submission] = schemas.Submission

    def offer(self, help_: Help) -> None:
        """Leave urgent help in the request, so that it reaches the person whatever fails afterwards."""
        if help_.flagged:
            self.request.state.help = help_


@dataclass(frozen=True, slots=True, repr=False)
class Outcome:
    """What became of one visit: its `result` with what explains it, or the `error` that refused it.

    It has `details` if it is to be kept.
    """

    help: Help
    result: schemas.Scored | None = None
    scored: Scored | None = None
    body: schemas.Submission | None = None
    details: Row | None = None
    error: InputError | HTTPException | None = None


@dataclass(frozen=True, slots=True)
class Submissions:
    """Scores visits, which may be different callers', and keeps those with a code."""

    scorer: Scorer
    help_text: str
    clinic: Clinic | None = None
    staff: Staff | None = None

    def score(self, visits: Sequence[Sent]) -> list[Outcome]:
        """An outcome for each visit. One that is refused does not hold up the others. Nothing is kept yet."""
        X, helps = self._read(visits)
        outcomes, bodies = [Outcome(each) for each in helps], {}
        for at, (sent, observation) in enumerate(zip(visits, X, strict=True)):
            try:
                body = self._checked(sent.kind, sent.fields, observation)
                if not observation.answers and not body.items:
                    raise InputError(
                        "The answer is missing or empty. Send a recording as audio, or words as text."
                    )
                bodies[at] = body
            except InputError as error:
                outcomes[at] = Outcome(helps[at], error=error)
        found = self.scorer.predict([X[at] for at in bodies], [body.items for body in bodies.values()])
        for (at, body), scored in zip(bodies.items(), found, strict=True):
            help_ = replace(helps[at], flagged=bool(scored.prediction.self_harm))  # also by a spoken item
            visits[at].offer(help_)
            outcomes[at] = Outcome(help_, as_told(_row(scored, body), scored, help_), scored, body)
        coded = [at for at, body in bodies.items() if body.speaker and self.clinic]
        for at, findings in zip(coded, self.scorer.findings([X[at] for at in coded]), strict=True):
            details = details_of(self.scorer.model, findings, bodies[at].items)
            outcomes[at] = replace(outcomes[at], details=details)
        return outcomes

    def keep(self, outcomes: Sequence[Outcome], request: Request) -> list[Outcome]:
        """Keep one request's outcomes that have `details`, in one transaction, and say so in them."""
        assert self.clinic and self.staff
        who, key = self.staff(request), request.headers.get("idempotency-key")
        entries = {
            at: Entry(
                _row(each.scored, each.body),
                each.details,
                each.body.replaces,
                _digests(f"{key} {at}", each.body) if key else None,
            )
            for at, each in enumerate(outcomes)
            if each.details and each.scored and each.body
        }
        kept = dict(zip(entries, self.clinic.keep(list(entries.values()), who), strict=True))
        return [_told(o, entries[at].row, kept[at]) if at in kept else o for at, o in enumerate(outcomes)]

    def step(self, visits: Sequence[Sent]) -> list[schemas.Step | InputError]:
        """Where each interview stands, or why it is refused."""
        steps: list[schemas.Step | InputError] = []
        for sent, observation, help_ in zip(visits, *self._read(visits), strict=True):
            try:
                body = self._checked(schemas.Interview, sent.fields, observation)
            except InputError as error:
                steps.append(error)
                continue
            found = take_step(self.scorer.model, observation, body.items, body.skipped, body.max_prompts)
            row = to_row(found.result, SERVED) | {"speaker": None}
            result = as_told(row, Scored(found.result, observation), help_)
            steps.append(schemas.Step(result=result, question=found.question))
        return steps

    def _read(self, visits: Sequence[Sent]) -> tuple[list[Observation], list[Help]]:
        X = self.scorer.read([sent.heard or self.scorer.hear(given_in(sent.fields)) for sent in visits])
        helps = []
        for sent, observation in zip(visits, X, strict=True):
            helps.append(help_for(observation, self.help_text, sent.fields.get("items")))
            sent.offer(helps[-1])
        return X, helps

    def _checked(self, kind: type[Body], fields: Fields, observation: Observation) -> Body:
        """Return the fields as a `kind`, or raise what is wrong with them or with the answers."""
        self.scorer.check(observation)
        body = schemas.checked(kind, fields)
        check_items(body.items, self.scorer.model.scale)
        return body


def as_told(row: Row, scored: Scored, help_: Help, *, kept: bool = False) -> schemas.Scored:
    """A row, with what to tell the person."""
    participant, participants = _participants(scored)
    return schemas.Scored(
        **row,
        advice=help_.advice if help_.flagged else ADVICE.get(scored.prediction.status),
        notes=notes_on(scored.observation),
        speakers=list(scored.openings),
        participant=participant,
        participants=participants,
        kept=kept,
        disclaimer=DISCLAIMER,
    )


def _row(scored: Scored, body: schemas.Submission) -> Row:
    return to_row(replace(scored.prediction, date=body.date), SERVED) | {"speaker": body.speaker}


def _told(outcome: Outcome, row: Row, kept: Row | InputError | HTTPException) -> Outcome:
    if isinstance(kept, Exception):
        return Outcome(outcome.help, error=kept)
    assert outcome.scored is not None
    result = as_told(row | kept, outcome.scored, outcome.help, kept=bool(kept["visit"]))
    if not result.kept:
        result.notes.append(_DELETED if result.predicted is not None else _NOT_REPLACED)
    return replace(outcome, result=result)


def _participants(scored: Scored) -> tuple[str | None, list[str]]:
    """Whose speech the first answer's result rests on, and whose it could."""
    if scored.openings or not scored.observation.answers:
        return None, list(scored.openings)
    features = scored.observation.answers[0]
    chosen = next((turn.speaker for turn in features.turns if turn.speaker), None)
    names = list(dict.fromkeys(turn.speaker for turn in features.answer.turns if turn.speaker))
    if not names and (found := _SEPARATED.fullmatch(chosen or "")):
        n_speakers = max(2, int(found[2]), features.answer.n_speakers or 0)
        names = [f"{found[1]}{number}" for number in range(1, n_speakers + 1)]
    return chosen if chosen in names else None, names


def _digests(key: str, body: schemas.Submission) -> tuple[str, str]:
    """The body's is keyed, and the key is not kept, so the store cannot confirm a guess at the words."""
    rest = json.dumps(body.model_dump(mode="json", exclude={"audio", "text"}), sort_keys=True).encode()
    parts = b"".join(hmac.digest(key.encode(), part, "sha256") for part in (body.audio, body.text, rest))
    return hmac.digest(key.encode(), b"key", "sha256").hex(), hmac.digest(key.encode(), parts, "sha256").hex()


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value or "")
