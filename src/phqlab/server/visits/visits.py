"""The visits that are under way. Their words are in memory alone, unless the person agrees to more."""

import asyncio
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from fastapi import HTTPException
from starlette.datastructures import State

from phqlab.core.errors import InputError
from phqlab.core.observation import AnswerFeatures
from phqlab.core.prediction import Prediction, Status, Verdict
from phqlab.interview.evidence import never_unlikely_with_self_harm
from phqlab.interview.step import Step
from phqlab.io.predictions.writing import SERVED, to_row
from phqlab.io.store import first_spelling
from phqlab.report.individual.help import Help
from phqlab.scoring.spoken import forms_in
from phqlab.server.clinic import links
from phqlab.server.clinic.access_log import PATIENT, log, now
from phqlab.server.clinic.keeping import Clinic, Entry, collections, details_of, keep_entry
from phqlab.server.gate import RETRY_LATER
from phqlab.server.schemas import checked
from phqlab.server.submissions import help_for
from phqlab.server.uploads import Fields
from phqlab.server.visits import schemas
from phqlab.server.visits.interview import Interviewer, Progress

IDLE_S = 30 * 60
_MAX_WITHOUT_LINK = 1_000


@dataclass(slots=True, repr=False)
class Visit:
    """One page's visit. Once `help` is flagged it stays so, whatever is answered afterwards."""

    link: links.Link | None
    help: Help
    progress: Progress = field(default_factory=Progress)
    active_s: float = field(default_factory=time.monotonic)
    flag_is_due: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # held by whoever changes it


@dataclass(frozen=True, slots=True)
class Visits:
    """Visits by the digests of their pages' keys. Whatever uses the model runs in a lane of the queue."""

    interviewer: Interviewer
    clinic: Clinic | None
    help_text: str
    _open: dict[str, Visit] = field(default_factory=dict)
    _opening: threading.Lock = field(default_factory=threading.Lock)

    def open(self, key: str, secret: str | None) -> Visit:
        """Start a visit, with a link's secret or without. The same call again gives the same visit."""
        with self._opening:
            visit = self._open.get(key)
            if visit and (visit.link and visit.link.secret) == (secret and links.digest(secret)):
                return visit
            link = None
            if secret is not None:
                if not self.clinic:
                    raise links.gone()
                with self.clinic.store.transaction() as db:
                    link = links.open_link(db, secret, key)
            elif len(self._open) >= _MAX_WITHOUT_LINK:
                raise HTTPException(503, "Too many visits are under way. Try again shortly.", RETRY_LATER)
            visit = self._open[key] = Visit(link, Help(self.help_text))
            return visit

    def find(self, key: str) -> Visit | None:
        """The visit with this key, which is then no longer idle."""
        self.end_idle()
        if visit := self._open.get(key):
            visit.active_s = time.monotonic()
        return visit

    def had_link(self, key: str) -> bool:
        """Whether this key belongs to a visit that staff started, even if it is over."""
        if not self.clinic:
            return False
        with self.clinic.store.transaction() as db:
            return links.was_opened_with(db, key)

    def end(self, key: str) -> None:
        """Forget a visit's words. Its result is in the store already."""
        self._open.pop(key, None)

    def end_idle(self) -> None:
        """End the visits from which nothing has been heard for `IDLE_S`."""
        for key, visit in self._open.copy().items():
            if time.monotonic() - visit.active_s > IDLE_S:
                self.end(key)

    def end_all_of(self, speaker: str) -> None:
        """End a person's visits."""
        for key, visit in self._open.copy().items():
            if visit.link and visit.link.speaker.lower() == speaker.lower():
                self.end(key)

    def agree(self, visit: Visit, agreement: schemas.Agreement) -> schemas.State:
        """Record consent. Taking back the consent to collect erases what this visit has collected."""
        language = agreement.language or (visit.link.language if visit.link else None)
        agreement = schemas.Agreement(collect=agreement.collect and self._collects(visit), language=language)
        if self.clinic and (link := visit.link) and agreement != visit.progress.agreement:
            with self.clinic.alone(), self.clinic.store.transaction() as db:
                number = links.visit_of(db, link)
                if number and not agreement.collect:
                    for collection in collections(db):
                        collection.erase(link.speaker, number)
                values = [link.secret, link.speaker, now(), agreement.collect, language]
                db.execute("INSERT INTO consents VALUES (?, ?, ?, ?, ?)", values)
                log(
                    db, PATIENT, "consented to collection" if agreement.collect else "consented", link.speaker
                )
        visit.progress = replace(visit.progress, agreement=agreement)
        return self.state(visit)

    def answer(
        self, visit: Visit | None, fields: Fields, heard: tuple[AnswerFeatures, ...], request: State
    ) -> schemas.State:
        """Take one reply. Its words are read first, so that the help goes with any refusal."""
        scorer = self.interviewer.scorer
        (alone,) = scorer.read([heard])
        answered = {}
        with suppress(InputError):
            tapped = checked(schemas.Reply, {name: fields.get(name) for name in ("item", "points")})
            answered = {str(tapped.item): tapped.points}
        help_ = help_for(alone, self.help_text, answered)
        request.help = help_ = replace(
            help_, flagged=help_.flagged or any(f.self_harm for f in forms_in(alone))
        )
        if visit is None:
            raise links.gone()
        flagged, chinese = visit.help.flagged or help_.flagged, visit.help.chinese or help_.chinese
        request.help = visit.help = Help(self.help_text, flagged, chinese)
        visit.flag_is_due |= help_.flagged
        if not visit.progress.agreement:
            raise HTTPException(409, "The person has not yet agreed to take part.")
        try:
            scorer.check(alone)
            reply = checked(schemas.Reply, fields)
            progress = self.interviewer.after(visit.progress, reply, heard[0] if heard else None)
        except Exception:
            if visit.flag_is_due:  # staff hear of it even if the answer is refused
                self._keep(visit, visit.progress, None)
            raise
        self._keep(visit, progress, reply)
        visit.progress = progress
        return self.state(visit, self.interviewer.declined(alone) if heard else None)

    def state(self, visit: Visit, declined: Status | None = None) -> schemas.State:
        """What the page is told."""
        progress, link, question, shown = visit.progress, visit.link, None, None
        show_score = not link or link.show_score
        if progress.agreement:
            step = self.interviewer.step(progress)
            question = step.question
            if show_score and not question:
                row = to_row(_flagged(step.result, visit.help), SERVED)
                shown = schemas.Shown(**row, complete=self.interviewer.is_complete(progress))
        return schemas.State(
            kept=bool(link),
            show_score=show_score,
            offers_collection=self._collects(visit),
            consented=bool(progress.agreement),
            collecting=progress.collecting,
            language=progress.agreement.language if progress.agreement else link.language if link else None,
            languages=list(self.interviewer.scorer.model.guard.languages),
            question=question,
            done=bool(progress.agreement and not question),
            declined=declined,
            self_harm=visit.help.flagged,
            advice=visit.help.advice,
            help_html=visit.help.html(),
            result=shown,
        )

    def _collects(self, visit: Visit) -> bool:
        return bool(visit.link and self.clinic and self.clinic.collection)

    def _keep(self, visit: Visit, progress: Progress, reply: schemas.Reply | None) -> None:
        """After every reply, so that staff see a flag even if the person then walks away."""
        if not (self.clinic and (link := visit.link)):
            return
        result = _flagged(_worth_keeping(self.interviewer.step(progress)), visit.help)
        row = to_row(result, SERVED) | {"speaker": link.speaker}
        details = details_of(self.interviewer.scorer.model, progress.findings, progress.items)
        with self.clinic.alone():
            with self.clinic.store.transaction() as db:
                number = links.visit_of(db, link)
                if not (number or progress.heard or progress.items or visit.flag_is_due):
                    return
                entry = Entry(row, details, number, raises_flag=visit.flag_is_due, spares_estimate=False)
                kept = keep_entry(db, entry, None)
                if number is None:
                    number = int(kept["visit"])
                    db.execute("UPDATE links SET visit = ? WHERE secret = ?", [number, link.secret])
                    log(db, PATIENT, "answered", link.speaker, number)
                whose = kept | {"speaker": first_spelling(db, link.speaker)}
            visit.flag_is_due = False
            if reply and progress.collecting and self.clinic.collection:
                prompt = reply.prompt or (reply.skip if isinstance(reply.skip, str) else None)
                alone = prompt in progress.heard and not _has_others(progress.heard[prompt or ""])
                answer = (reply.audio or reply.text) if alone else None
                self.clinic.collection.add(whose, progress.items, prompt, answer)


def _worth_keeping(step: Step) -> Prediction:
    """The vague estimate of a visit that is left early would hide a real change in the person's course."""
    if step.question and step.result.verdict == Verdict.CANNOT_TELL:
        declined = replace(step.result, would_decline=Status.UNFINISHED).unless_declined()
        return replace(declined, items_answered=step.result.items_answered)
    return step.result


def _flagged(result: Prediction, help_: Help) -> Prediction:
    return never_unlikely_with_self_harm(replace(result, self_harm=1)) if help_.flagged else result


def _has_others(heard: AnswerFeatures) -> bool:
    """Another person in a recording has not consented."""
    return bool(heard.answer.audio and (heard.others_text or heard.failure == Status.UNCLEAR_PARTICIPANT))
