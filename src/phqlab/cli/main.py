"""The entry point. Commands import their workflow when called, so that --help is instant."""

import atexit
import gc
import sys
import warnings
from functools import cache

import typer

from phqlab.cli import evaluating, extracting, modelling, options, serving, studies
from phqlab.core.errors import PhqlabError, PhqlabWarning

app = typer.Typer(
    help="Estimate depression severity from speech and words. It screens; it never diagnoses.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # rich tracebacks can print local variables, which hold people's words
    rich_markup_mode=None,
)
for group in (modelling, evaluating, serving, studies, extracting):
    app.add_typer(group.app)


def main() -> None:
    gc.set_threshold(700, 10, 1000)  # full collections would take a sixth of the time of importing torch
    show_once = cache(lambda message: print(f"warning: {message}", file=sys.stderr))
    warnings.simplefilter("always", PhqlabWarning)
    warnings.showwarning = lambda message, *_, **__: show_once(str(message))
    atexit.register(gc.freeze)  # the last collection would walk every library, a tenth of a short command
    try:
        app(prog_name="phqlab")
    except (PhqlabError, OSError) as error:
        if openings := getattr(error, "openings", None):
            options.show_openings({"the first unclear conversation": openings})
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
