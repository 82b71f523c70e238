"""Bytes to text."""

import json
import re
from contextlib import suppress

from phqlab.core.corpus import Source
from phqlab.core.errors import InputError
from phqlab.io.sources import read_bytes

MAX_TEXT_BYTES = 64 * 2**20  # Whisper's JSON for a whole day of speech is about half of this

# Binary data, UTF-16 and the ISO 2022 encodings have these, and may otherwise pass for UTF-8.
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x14\x16-\x1f]")
# Long stretches of ASCII are the same in every code page, and drown the few letters that tell them apart.
_LONG_ASCII = re.compile(rb"(?<=[\t-~]{16})[\t-~]+(?=[\t-~]{16})")
# With even odds, a short file with "Hélène" or "Muñoz" in it is taken for Czech or Polish.
_PRIOR: dict[str | None, int] = {"Windows-1252": 2}


def as_valid_json(document: object) -> bytes:
    """In UTF-8, with "?" for half an emoji, which JSON can write but no file or tokenizer can take."""
    return json.dumps(document, ensure_ascii=False).encode(errors="replace")


def decode(raw: bytes, place: str) -> str:
    """Text in any encoding that browsers read, without a byte-order mark. Errors name the file as `place`."""
    if not _CONTROL.search(raw):
        with suppress(UnicodeDecodeError):
            return raw.decode("utf-8-sig")
    import chardet  # slow to load, and most files are in UTF-8

    sample = _LONG_ASCII.sub(b"", raw).replace(b"\x15", b" ")  # CHAT's time mark would pass for binary data
    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, encoding_era=era, max_bytes=len(raw) + 1, prefer_superset=True
    )
    encoding = max(guesses, key=lambda each: each["confidence"] * _PRIOR.get(each["encoding"], 1))["encoding"]
    with suppress(UnicodeDecodeError):
        if encoding and "\0" not in (text := raw.decode(encoding)):
            return text
    raise InputError(f"{place} is not text, or its encoding is unusual. Save it as UTF-8 text.")


def read_text(source: Source) -> str:
    """A file's text, with plain newlines and spaces."""
    text = decode(read_bytes(source, max_bytes=MAX_TEXT_BYTES), str(source))
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")
