"""Who said what in one recording, and when."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from phqlab.core.corpus import Answer, Problem, Source
from phqlab.core.errors import InputError
from phqlab.core.languages import language_code
from phqlab.corpora.options import checked_speakers
from phqlab.extraction.executors import Resources
from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER, CachedRecording
from phqlab.extraction.speakers import who_says_what
from phqlab.io.atomic import is_stream
from phqlab.io.outputs import Destination, Outputs, output_path
from phqlab.io.problems import warn_all
from phqlab.io.progress import progress
from phqlab.language.conversation import MixedSpeakersError, require_voice, split_conversation
from phqlab.report.individual.subtitles import WRITERS, whisper_shape


def transcribe_file(
    audio: str | Path,
    out: Destination,
    language: str | None,
    participant: str | None,
    n_speakers: int | None,
    recogniser: str | None,
    resources: Resources,
) -> dict[str, Any]:
    """Transcribe a recording, and write it in the format that `out` ends in. See `phqlab.transcribe`."""
    out = output_path(out)
    if out is not None and out.suffix.lower() not in WRITERS and not is_stream(out):
        raise InputError(f"--out must end in one of {', '.join(WRITERS)}.")
    outputs = Outputs("transcribe", [out], inputs=[audio])
    source = Source(Path(audio).expanduser())
    if not source.path.is_file():
        raise InputError(f"{source} is not a file. Give one recording.")
    answer = Answer(
        str(source),
        source,
        participant=participant,
        language=language and language_code(language),
        n_speakers=checked_speakers(n_speakers),
    )
    entries = resources.cache.entries(resources.cache.digest(source), source.path.stem)
    with progress("Transcribing", 1, "recording") as advance:
        recording = CachedRecording(answer, source, entries, resources.device, advance=advance)
        transcript = who_says_what(recording, recogniser or DEFAULT_SPEECH_ENCODER)
    require_voice(transcript.speakers, participant)
    warn_all(Problem("warning", answer.place, text) for text in recording.warnings())
    turns, spoken = transcript.turns, transcript.language
    if participant:
        turns = split_conversation(turns, participant, cut_questionnaire=False, n_speakers=n_speakers).kept
        if turns:
            spoken = transcript.languages.get(turns[0].speaker, spoken)
    elif not any(turn.speaker for turn in turns):
        with suppress(MixedSpeakersError):  # the words are still wanted
            turns = split_conversation(turns, None, cut_questionnaire=False, n_speakers=n_speakers).turns
    if out is not None:
        write = WRITERS.get(out.suffix.lower(), WRITERS[".txt"])
        outputs.write_file(out, lambda path: path.write_text(write(turns, spoken), "utf-8"))
    return whisper_shape(turns, spoken)
