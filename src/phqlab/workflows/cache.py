"""`phqlab cache erase`."""

import warnings
from pathlib import Path

from phqlab.core.errors import PhqlabWarning
from phqlab.extraction.cache import Cache


def erase_cache(speaker: str | None = None, *, cache: str | Path | None = None) -> int:
    """Forget one person's words and features, or everyone's. Returns how many recordings and texts that was.

    A file that was given on its own belongs to the speaker named by the file's stem.
    """
    chosen = Cache.at(cache)
    if not (count := chosen.erase(speaker)):
        whose = "anyone" if speaker is None else f"'{speaker}'"
        message = f"{chosen.root} held nothing of {whose}. If you expected more, check --speaker and --cache."
        warnings.warn(message, PhqlabWarning, stacklevel=2)
    return count
