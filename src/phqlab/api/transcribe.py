"""`phqlab transcribe`."""

from typing import Annotated, Any

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.recording import recorded
from phqlab.interface.signatures import Option, documented


@documented
@recorded
def transcribe(
    audio: Annotated[options.File, Option("A recording or a video.", argument=True)],
    out: Annotated[options.File | None, Option("A .json, .vtt, .srt or .txt file.", "FILE")] = None,
    *,
    language: options.Language = None,
    participant: options.Participant = None,
    speakers: options.Speakers = None,
    recogniser: options.Recogniser = None,
    speech_encoder: options.SpeechEncoder = None,
    cache: options.Cache = None,
    device: options.Device = "auto",
) -> dict[str, Any]:
    """Write down who said what, with the time of each word.

    Everyone is transcribed, and nothing is cut, unless `participant` picks one voice or channel.

    Returns
    -------
    dict
        As Whisper's JSON: the `text`, the `language`, and the `segments` with their timed `words`.

    Examples
    --------
    >>> transcribe("interview.wav", "interview.vtt")["text"]  # doctest: +SKIP
    """
    require_extra("score", "phqlab's transcribe")
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.scoring.transcription import transcribe_file

    resources = Resources(Cache.at(cache), device)
    return transcribe_file(
        audio, out, language, participant, speakers, recogniser or speech_encoder, resources
    )
