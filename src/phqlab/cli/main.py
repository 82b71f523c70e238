"""The entry point: the console, warnings, and errors as one message."""

import atexit
import codecs
import gc
import io
import sys
import warnings
from functools import cache
from typing import Any

from phqlab.cli import printing
from phqlab.cli.commands import app
from phqlab.core.errors import PhqlabError, PhqlabWarning

_PLAIN_SIGNS = str.maketrans({"−": "-", "→": "->", "≥": ">=", "≤": "<=", "∞": "inf"})


def _stand_ins(error: Any) -> tuple[str, int]:
    """For characters that the output's encoding lacks: signs in ASCII, and an escape for any other."""
    lacking = error.object[error.start : error.end].translate(_PLAIN_SIGNS)
    return lacking.encode("ascii", "backslashreplace").decode(), error.end


def main() -> None:
    """Run the command line. A problem that the user can fix is one message and exit status 2."""
    codecs.register_error("phqlab", _stand_ins)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="phqlab")
    gc.set_threshold(50_000, 10, 100)  # the usual 700 spends a tenth of a short command on collecting
    show_once = cache(lambda message: print(f"warning: {message}", file=sys.stderr))
    warnings.simplefilter("always", PhqlabWarning)
    warnings.showwarning = lambda message, *_, **__: show_once(str(message))
    atexit.register(gc.freeze)  # the last collection would walk every library, a tenth of a short command
    try:
        app(prog_name="phqlab")
    except (PhqlabError, OSError) as error:
        if openings := getattr(error, "openings", None):
            printing.show_openings({"the first unclear conversation": openings})
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
