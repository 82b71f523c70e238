"""Commands for screening people and following them over time."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import phqlab
from phqlab.cli import options

app = typer.Typer()

Error = Annotated[
    float | None,
    Option("--error", metavar="SD", help="The SD of the model's error within a person, if known."),
]


@app.command()
def serve(
    model: options.ModelFolder = None,
    port: Annotated[int | None, Option(help="8000 by default; 0 is any free port.")] = None,
    host: Annotated[
        str | None, Option(help="127.0.0.1 by default. Any other needs a token in PHQLAB_TOKEN.")
    ] = None,
    names: Annotated[
        list[str] | None, Option("--name", help="A host name by which others reach it. Repeatable.")
    ] = None,
    tls_cert: Annotated[Path | None, Option(metavar="FILE", help="A certificate, for HTTPS.")] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's key.")] = None,
    store: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep results by a person's code. By default, nothing is kept."),
    ] = None,
    error: Error = None,
    help_text: Annotated[str | None, Option(help="Where to get help now. The page always shows it.")] = None,
    prevalence: options.Prevalence = None,
    max_megabytes: Annotated[float | None, Option(help="The largest upload: 128 by default.")] = None,
    max_minutes: Annotated[float | None, Option(help="The longest recording: 20 by default.")] = None,
    queue: Annotated[int | None, Option(help="Requests under way at once: 8 by default.")] = None,
    device: options.Device = "auto",
) -> None:
    """Serve a page and an HTTP API for a model."""
    phqlab.serve(
        **options.forwarded(locals() | {"names": tuple(names or ())}),
        token=os.environ.get("PHQLAB_TOKEN") or None,
        on_ready=lambda address: print(f"Open {address}\nStop with Ctrl+C.", flush=True),
    )


@app.command()
def track(
    predictions: Annotated[
        Path, Argument(help="A table with speaker, date and predicted, or the store of serve.")
    ],
    out: options.OutFolder,
    scale: options.ScaleName = None,
    error: Error = None,
    columns: options.Columns = None,
    date_order: options.DateOrder = None,
) -> None:
    """Follow each person over time: changes.csv and report.html."""
    tracking = phqlab.track(**options.forwarded(locals()))
    print(f"{tracking.summary()}\n\nOpen {out / 'report.html'}")
