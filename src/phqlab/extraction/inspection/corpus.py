"""What is wrong with a corpus's recordings and conversations, all found in one run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from importlib.util import find_spec
from typing import Any

import pandas as pd

from phqlab.core.corpus import Answer, Corpus, Problem, Severity, Source, Turn, Utterance, Visit
from phqlab.core.errors import InputError
from phqlab.core.extras import require_extra
from phqlab.core.spans import spans_of, total_s
from phqlab.corpora.checks.same_person import Sound
from phqlab.extraction.cache import Cache, CacheEntries
from phqlab.extraction.executors import CRASHED, Resources, is_short, run_all
from phqlab.extraction.inspection.duplicates import duplicate_recordings
from phqlab.extraction.inspection.sounds import sound_of
from phqlab.extraction.spread_form import form_rows
from phqlab.io.progress import progress
from phqlab.language.conversation import UnclearParticipantError, require_voice, split_conversation
from phqlab.language.dialogue import dialogue_of

_COLUMNS = ["speaker", "visit", "place", "audio", "codec", "sample_rate_hz", "n_channels", "duration_s"]
_CONTENT_COLUMNS = ["speech_s", "clipped_share", "snr_db", "bandwidth_hz", "n_voices", "language"]
_OVERRUN_S = 2.0
_MIN_LANGUAGE_BYTES = 60


@dataclass(frozen=True, slots=True)
class Inspection:
    """What checking a corpus found.

    Attributes
    ----------
    problems : tuple of Problem
        The faults, and the choices that would be made for the user.
    openings : dict
        For each place with an unclear participant, each speaker's first words. Show them, but never log them.
    quality : pandas.DataFrame
        A row for each recording.
    """

    problems: tuple[Problem, ...]
    openings: dict[str, dict[str, str]] = field(repr=False)
    quality: pd.DataFrame


@dataclass(slots=True)
class _Findings:
    """What one row turned up."""

    answer: Answer
    problems: list[Problem] = field(default_factory=list)
    openings: dict[str, str] = field(default_factory=dict, repr=False)
    measures: dict[str, Any] = field(default_factory=dict)
    sound: Sound | None = None
    language: str | None = None
    dialogue: tuple[Utterance, ...] = field(default=(), repr=False)

    def add(self, message: str, severity: Severity = "warning") -> None:
        self.problems.append(Problem(severity, self.answer.place, message))


def inspect_corpus(
    corpus: Corpus, *, audio_content: bool, workers: int = 1, cluster: str | None = None
) -> Inspection:
    """Check speakers, spoken questionnaires, duplicates and headers; with `audio_content`, the sound too.

    The problems found while reading, `corpus.problems`, are not repeated.
    """
    resources = Resources(Cache(None), workers=workers, cluster=cluster)
    if not audio_content and not resources.in_process:
        raise InputError("--workers and --cluster share the work of --audio. Add it, or leave them out.")
    if audio_content:
        require_extra("score", "Checking the sound of recordings")
    rows = [(visit, answer) for visit in corpus.visits for answer in visit.answers]
    cut = not (corpus.scale and corpus.scale.clinician_rated)
    headers = find_spec("av") is not None
    inspect = partial(_inspect, cut=cut, headers=headers, audio_content=audio_content)
    findings = [_Findings(answer, [Problem("left out", answer.place, CRASHED)]) for _, answer in rows]
    with progress("Checking", len(rows), "rows") as advance:
        for index, result in run_all(
            inspect, rows, resources, lambda row: audio_content and is_short(row[1].audio)
        ):
            findings[index] = result or findings[index]
            advance(1)
    problems = [problem for found in findings for problem in found.problems]
    problems += _spread_forms(corpus, findings) if cut else ()
    problems += _other_languages(findings)
    sounds = {found.answer.audio: found.sound for found in findings if found.answer.audio and found.sound}
    problems += duplicate_recordings(corpus, sounds)
    measured = [found.measures | {"language": found.language} for found in findings if found.measures]
    if measured and not headers:
        message = (
            "The recordings were not opened. To check them, run in phqlab's folder: pip install '.[models]'"
        )
        problems.append(Problem("note", corpus.name, message))
    return Inspection(
        tuple(problems),
        {found.answer.place: found.openings for found in findings if found.openings},
        pd.DataFrame(measured, columns=_COLUMNS + _CONTENT_COLUMNS * audio_content),
    )


def _inspect(row: tuple[Visit, Answer], *, cut: bool, headers: bool, audio_content: bool) -> _Findings:
    visit, answer = row
    found = _Findings(answer)
    kept = _check_speakers(found, answer.turns, cut=cut)
    text = " ".join(turn.text for turn in kept) if audio_content else ""
    if len(text.encode(errors="replace")) >= _MIN_LANGUAGE_BYTES:
        from phqlab.language.identify import identify_language

        found.language = identify_language(text, expected=[answer.language or "en"])
    if not answer.audio:
        return found
    found.measures.update(
        speaker=visit.speaker, visit=visit.visit, place=answer.place, audio=str(answer.audio)
    )
    try:
        # Reading the header of an archive's member means unpacking it.
        if headers and (audio_content or not answer.audio.member):
            _check_header(found, answer.audio)
        if audio_content:
            _check_sound(found, answer.audio)
    except InputError as error:
        found.add(str(error), "left out")
    _check_clock(found)
    return found


def _check_speakers(found: _Findings, turns: Sequence[Turn], *, cut: bool) -> Sequence[Turn]:
    """Return the turns that a model would see."""
    try:
        conversation = split_conversation(
            turns, found.answer.participant, cut_questionnaire=cut, n_speakers=found.answer.n_speakers
        )
    except InputError as error:
        found.add(str(error), "left out")
        found.openings = error.openings if isinstance(error, UnclearParticipantError) else {}
        return ()
    found.dialogue = dialogue_of(conversation.rest, conversation.participant)
    if conversation.note:
        found.add(conversation.note, "note")
    if conversation.cut:
        spans = spans_of(conversation.cut)
        when = f" ({total_s(spans):.0f} s, from {spans[0].start_s:.0f} s)" if spans else ""
        n_cut = len(conversation.cut)
        found.add(f"A questionnaire is read aloud. Turns cut, with its answers: {n_cut}{when}.", "note")
        if not conversation.kept:
            found.add(
                "The participant says nothing outside the questionnaire. Add free speech, or drop the row."
            )
    return conversation.kept


def _check_header(found: _Findings, source: Source) -> None:
    from phqlab.speech.audio import MAX_HOURS, probe

    header = probe(source)
    found.measures |= asdict(header)
    if (header.duration_s or 0) > MAX_HOURS * 3600:
        raise InputError(f"{source} is longer than the limit of {MAX_HOURS} hours. Split it into parts.")


def _check_sound(found: _Findings, source: Source) -> None:
    from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER, CachedRecording
    from phqlab.extraction.speakers import who_says_what
    from phqlab.speech.quality import MIN_SPEECH_S, measure_quality

    answer = found.answer
    recording = CachedRecording(answer, source, CacheEntries(None), "cpu")
    quality = measure_quality(recording.decoded.samples, recording.activity)
    has_words = any(turn.text for turn in answer.turns)
    voices: Sequence[Turn] = ()
    if not any(turn.speaker for turn in answer.turns):
        heard = recording.diarization()
        voices = heard.turns
        if not has_words and (heard.distinct or answer.n_speakers == 2 or any(t.speaker for t in voices)):
            voices = who_says_what(recording, DEFAULT_SPEECH_ENCODER).turns or voices
    if quality.speech_s >= MIN_SPEECH_S and not has_words:
        found.language = recording.language()
    found.sound = sound_of(source, recording.decoded.samples)
    found.measures |= asdict(quality) | {"n_voices": len({turn.speaker for turn in voices or answer.turns})}
    for fault in (*recording.decoded.faults, *quality.faults()):
        found.add(fault)
    require_voice(voices, answer.participant)
    if answer.participant or not has_words:
        _check_speakers(found, voices, cut=False)
    elif len({turn.speaker for turn in voices}) > 1:
        found.add(
            "More than one person speaks, but the text names no speakers. If it holds everyone's words, "
            "give a transcript with speakers, or name the participant's voice with --participant."
        )


def _check_clock(found: _Findings) -> None:
    duration_s = found.measures.get("duration_s")
    end_s = max((turn.end_s or 0 for turn in found.answer.turns), default=0)
    if duration_s and end_s > duration_s + _OVERRUN_S:
        found.add(
            f"The transcript runs to {end_s:.0f} s, but the recording ends at {duration_s:.0f} s. "
            "Check that the two belong together, and that the recording is complete."
        )


def _spread_forms(corpus: Corpus, findings: Sequence[_Findings]) -> Iterator[Problem]:
    """A note for each visit whose rows answer a questionnaire's items."""
    in_order = iter(findings)
    for visit in corpus.visits:
        rows = [(answer, next(in_order).dialogue) for answer in visit.answers]
        if left := form_rows(rows):
            place = visit.answers[min(left)].place
            message = "A questionnaire is spread over this visit's rows, and no model reads its answers."
            yield Problem("note", place, f"{message} Rows cut, from this one on: {len(left)}.")


def _other_languages(findings: Sequence[_Findings]) -> Iterator[Problem]:
    counts = Counter(found.language for found in findings if found.language)
    for found in (found for found in findings if found.language):
        expected = found.answer.language or counts.most_common(1)[0][0]
        if found.language != expected:
            why = "it is listed as" if found.answer.language else "most of the corpus is in"
            yield Problem(
                "warning",
                found.answer.place,
                f"Its language seems to be '{found.language}', but {why} '{expected}'. "
                "Check it, and give the right code in a 'language' column.",
            )
