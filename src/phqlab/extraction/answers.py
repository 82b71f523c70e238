"""From one answer, whatever it holds, to the participant's own words and speech."""

import functools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from phqlab.core.corpus import Answer, Problem, Span, Turn
from phqlab.core.errors import InputError
from phqlab.core.observation import AnswerFeatures
from phqlab.core.prediction import Status
from phqlab.core.spans import outside, spans_of, total_s
from phqlab.core.timing import measure_timing, spoken_spans
from phqlab.extraction.cache import Cache
from phqlab.extraction.extractors.contract import AudioExtractor, extract_speech
from phqlab.extraction.participant import is_labelled, select_participant
from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER, CachedRecording
from phqlab.extraction.speakers import who_says_what
from phqlab.extraction.transcription import Transcript, transcribe_recording
from phqlab.io.digest import text_digest
from phqlab.language.conversation import (
    Conversation,
    MixedSpeakersError,
    UnclearParticipantError,
    split_conversation,
)
from phqlab.language.dialogue import dialogue_of, everyones
from phqlab.language.identify import identify_language
from phqlab.language.words import WORD, count_words, join_turns, without_fillers
from phqlab.speech.audio import MAX_HOURS

MAX_CHARACTERS = 1_000_000  # about twenty hours of talk
_SHORTEST_TURN_S = 0.1
_LEAST_WORDS_PER_S = 2.0  # of speech: a transcript with fewer may leave a second person out


@dataclass(frozen=True, slots=True)
class ExtractionSettings:
    """What to extract from each answer, and how.

    Attributes
    ----------
    recogniser : str
        The Whisper model that transcribes, by hub name or folder.
    extractors : tuple
        The audio extractors to run. Without any, a recording is opened only if its words are not given.
    cut_questionnaire : bool
        Whether to take out a questionnaire that is read aloud, with its answers.
    languages : tuple of str
        The languages to expect, which settles short or accented answers.
    max_s : float
        A longer recording is refused.
    """

    recogniser: str = DEFAULT_SPEECH_ENCODER
    extractors: tuple[AudioExtractor, ...] = ()
    cut_questionnaire: bool = True
    languages: tuple[str, ...] = ()
    max_s: float = MAX_HOURS * 3600


def process_answer(
    answer: Answer,
    speaker: str,
    settings: ExtractionSettings,
    cache: Cache,
    device: str,
    advance: Callable[[float], object] = lambda share: None,
) -> AnswerFeatures:
    """Find the participant's words and speech in one answer, and run the audio extractors on that speech.

    A fault in the answer is recorded in the result, not raised. If only its recording fails, its given words
    still count. `advance` is told what share of the recording has just been processed.
    """
    if not answer.audio and not answer.turns:
        return AnswerFeatures(answer, failure=Status.UNREADABLE)
    if sum(len(turn.text) for turn in answer.turns) > MAX_CHARACTERS:
        message = f"The text is past the limit of {MAX_CHARACTERS:,} characters. Split it into answers."
        return failed(AnswerFeatures(answer), InputError(message))
    given, written = None, AnswerFeatures(answer)
    if any(WORD.search(turn.text) for turn in answer.turns):
        try:
            given = split_conversation(
                answer.turns,
                answer.participant,
                cut_questionnaire=settings.cut_questionnaire,
                n_speakers=answer.n_speakers,
            )
            written = _from_words(answer, given, settings)
        except InputError as error:
            written = AnswerFeatures(answer, dialogue=everyones(answer.turns))
            if not (answer.audio and isinstance(error, MixedSpeakersError)):  # the voices may tell who is who
                return failed(written, error)
    if answer.audio is None or (given and not settings.extractors):
        return written
    try:
        content = cache.digest(answer.audio)
    except (InputError, OSError) as error:
        return failed(written, error)
    recording = CachedRecording(
        answer, answer.audio, cache.entries(content, speaker), device, settings.max_s, advance
    )
    try:
        return _with_speech(written, given, recording, settings)
    except InputError as error:
        # Words without speakers' names may be those of both people.
        unclear = isinstance(error, UnclearParticipantError) and not (given and given.participant)
        features = AnswerFeatures(answer, dialogue=written.dialogue) if unclear else written
        if not given:
            with suppress(InputError):  # it is the recording that fails, as `error` says
                transcript = _transcript(recording, settings)
                features = replace(features, dialogue=everyones(transcript.turns), content=content)
        return failed(features, error)


def failed(features: AnswerFeatures, error: Exception) -> AnswerFeatures:
    """Record in an answer's features why all or part of it was left out."""
    unclear = isinstance(error, UnclearParticipantError)
    return replace(
        features,
        failure=Status.UNCLEAR_PARTICIPANT if unclear else Status.UNREADABLE,
        problems=(*features.problems, Problem("left out", features.answer.place, str(error))),
        openings=getattr(error, "openings", {}),
    )


def _transcript(recording: CachedRecording, settings: ExtractionSettings) -> Transcript:
    if is_labelled(turns := recording.answer.turns):
        return transcribe_recording(recording, turns, settings.recogniser, settings.languages)
    return who_says_what(recording, settings.recogniser, settings.languages)


def _speakers(
    recording: CachedRecording, given: Conversation | None, transcript: Callable[[], Transcript]
) -> Sequence[Turn]:
    """Who speaks when. Transcribing is slow, so it is left out where one person's words cover the speech."""
    answer = recording.answer
    if is_labelled(answer.turns):
        return answer.turns
    found = recording.diarization()
    if given and not (given.others or given.cut or answer.n_speakers):
        n_words = count_words(join_turns(given.kept))
        if not found.distinct or n_words >= _LEAST_WORDS_PER_S * total_s(recording.activity):
            return found.turns
    return transcript().speakers if found.possible else found.turns


def _with_speech(
    features: AnswerFeatures,
    given: Conversation | None,
    recording: CachedRecording,
    settings: ExtractionSettings,
) -> AnswerFeatures:
    transcript = functools.cache(lambda: _transcript(recording, settings))
    answer, speakers = recording.answer, _speakers(recording, given, transcript)
    selected = select_participant(
        answer, given, speakers, lambda: transcript().turns, cut_questionnaire=settings.cut_questionnaire
    )
    if not selected.keeps_given_words:
        language = transcript().languages.get(selected.voice, transcript().language)
        automatic = replace(answer, turns=transcript().turns, language=language, words_from="automatic")
        features = _from_words(automatic, selected.conversation, settings)
        features = replace(features, answer=answer, content=recording.entries.content)
    speech = recording.speech_of(selected.voice, speakers, selected.removed)
    if not features.n_words:  # a cough or music can pass for speech until Whisper finds no words in it
        speech = replace(speech, spans=())
    gaps, form = _gaps(answer, selected.conversation), recording.format
    notes = [] if speech.spans else [f"{recording.source} holds no speech of the participant's."]
    if is_labelled(answer.turns) and (n_short := sum(map(_too_short, selected.conversation.kept))):
        notes.append(f"Turns too short to measure, under {_SHORTEST_TURN_S} s: {n_short}.")
    return replace(
        features,
        timing=measure_timing(speech.spans, outside(selected.others, gaps), gaps, features.n_words),
        problems=(
            *features.problems,
            *(Problem("note", answer.place, note) for note in notes),
            *(Problem("warning", answer.place, text) for text in recording.warnings(speech)),
        ),
        spans=speech.spans,
        channel=speech.channel,
        recording={"codec": form.codec, "rate": f"{form.sample_rate_hz} Hz", "channels": form.n_channels},
        features=extract_speech(settings.extractors, speech),
    )


def _from_words(answer: Answer, conversation: Conversation, settings: ExtractionSettings) -> AnswerFeatures:
    said = join_turns(conversation.kept)
    language = answer.language or (identify_language(said, settings.languages) if said else None)
    text, n_fillers = without_fillers(said, language)
    n_words = count_words(text)
    cut = f"Turns cut out as a questionnaire read aloud, with its answers: {len(conversation.cut)}."
    notes = filter(None, (conversation.note, cut if conversation.cut else None))
    own, others = spoken_spans(conversation.kept), spoken_spans(conversation.others)
    return AnswerFeatures(
        answer,
        text if n_words else "",
        conversation.kept,
        join_turns(conversation.others),
        n_words,
        n_fillers,
        language,
        answer.words_from,
        measure_timing(own, others, _gaps(answer, conversation), n_words),
        content=text_digest(text),
        problems=tuple(Problem("note", answer.place, note) for note in notes),
        dialogue=dialogue_of(conversation.turns, conversation.participant),
        uncut_dialogue=dialogue_of(conversation.rest, conversation.participant),
    )


def _too_short(turn: Turn) -> bool:
    return (
        turn.start_s is not None and turn.end_s is not None and turn.end_s - turn.start_s < _SHORTEST_TURN_S
    )


def _gaps(answer: Answer, conversation: Conversation) -> list[Span]:
    return [*answer.excluded, *spans_of(conversation.cut)]
