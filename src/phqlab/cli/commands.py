"""What each command prints. Its options and its help come from the function of the same name."""

import os
import sys
import warnings
from itertools import islice
from pathlib import Path
from typing import Any

import click

import phqlab
from phqlab.cli.deriving import command
from phqlab.cli.printing import show_openings, show_scores, stream_beside
from phqlab.core.errors import InputError
from phqlab.core.messages import printable

_MAX_OPENINGS = 5


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """As they are written here, with the commonest first."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        """Ctrl-C gives the shell's usual status. Click's own, 1, would pass for a crash."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)


app = _Commands(help="Estimate depression severity from speech and words. It screens; it never diagnoses.")
click.version_option(package_name="phqlab", message="phqlab %(version)s")(app)


@command(app, phqlab.demo)
def _demo(out: Path, **options: Any) -> None:
    result = phqlab.demo(out, **options)
    print("A synthetic recording, scored by the starter model\n")
    show_scores(result.scores, everything=True)
    print("\nA model trained on a synthetic corpus, whose figures say nothing about real people\n")
    print(f"{result.training.summary()}\n\nOpen {out / 'report.html'}")


@command(app, phqlab.score)
def _score(**options: Any) -> None:
    show_scores(phqlab.score(**options), everything=options["out"] is None)
    for path in filter(None, (options["out"], options["report"], options["passages"])):
        print(f"Wrote {path}")


@command(app, phqlab.train)
def _train(out: Path, **options: Any) -> None:
    result = phqlab.train(out=out, **options)
    show_openings(result.openings)
    main_file = "predictions.csv" if result.metrics.empty else "report.html"
    print(f"{result.summary()}\n\nOpen {out / main_file}")


@command(app, phqlab.validate)
def _validate(out: Path, **options: Any) -> None:
    print(f"{phqlab.validate(out=out, **options).summary()}\n\nOpen {out / 'report.html'}")


@command(app, phqlab.adapt)
def _adapt(out: Path, **options: Any) -> None:
    result = phqlab.adapt(out=out, **options)
    show_openings(result.training.openings)
    print(f"{result.summary()}\n\nOpen {out / 'report.html'}")


@command(app, phqlab.models)
def _models() -> None:
    for name, needs, summary in phqlab.models().itertuples(index=False):
        print(f"{name:<20}{needs:<16}{summary}")


@command(app, phqlab.fetch)
def _fetch(**options: Any) -> None:
    for name, folder in phqlab.fetch(**options).items():
        print(f"{name}: {folder}")


@command(app, phqlab.evaluate)
def _evaluate(out: Path, **options: Any) -> None:
    print(f"{phqlab.evaluate(out=out, **options).summary()}\n\nReport: {out / 'report.html'}")


@command(app, phqlab.compare)
def _compare(out: Path, **options: Any) -> None:
    print(f"{phqlab.compare(out=out, **options).summary()}\n\nReport: {out / 'report.html'}")


@command(app, phqlab.export)
def _export(out: Path, **options: Any) -> None:
    files = phqlab.export(out=out, **options)
    print(f"Wrote {len(files):,} files to {out}")
    if any(file.name == "tripod.csv" for file in files):
        print("Yours to complete: [TO FILL IN] in methods.md, and the column to_fill_in in tripod.csv.")


@command(app, phqlab.sample_size)
def _sample_size(**options: Any) -> None:
    table = phqlab.sample_size(**options)
    print(table.astype({"parameters": "string"}).fillna("").to_string(index=False))
    print("\nEach aim needs the largest of its criteria (Riley et al. 2020, 2021).")


@command(app, phqlab.serve)
def _serve(**options: Any) -> None:
    token, store = os.environ.get("PHQLAB_TOKEN") or None, options.get("store")
    where = f", with the token in {store}.token" if store and not token else ""
    lines = "Open {0}\nStaff: {0}/staff{1}\nStop with Ctrl+C."
    phqlab.serve(**options, token=token, on_ready=lambda at: print(lines.format(at, where), flush=True))


@command(app, phqlab.track)
def _track(out: Path, **options: Any) -> None:
    print(f"{phqlab.track(out=out, **options).summary()}\n\nOpen {out / 'report.html'}")


@command(app, phqlab.check)
def _check(corpus: Path, **options: Any) -> None:
    result = phqlab.check(corpus, **options)
    print(*map(printable, result.summary().split("\n")), sep="\n")
    show_openings(dict(islice(result.openings.items(), _MAX_OPENINGS)))
    if result.errors:
        raise InputError(f"{corpus} cannot be trained on until the errors above are corrected.")


@command(app, phqlab.labels)
def _labels(out: Path, **options: Any) -> None:
    from phqlab.corpora.labels import forms_summary

    print(f"{forms_summary(phqlab.labels(out=out, **options))}\nWrote {out}")


@command(app, phqlab.transcribe)
def _transcribe(out: Path | None, **options: Any) -> None:
    result = phqlab.transcribe(out=out, **options)
    if out is None:
        print(result["text"])
        return
    found = f"{sum(len(segment['words']) for segment in result['segments']):,} words"
    print(f"{found if result['segments'] else 'No speech'}. Wrote {out}", file=stream_beside(out))


@command(app, phqlab.symptoms)
def _symptoms(out: Path, **options: Any) -> None:
    from phqlab.report.individual.symptoms import symptoms_summary

    table = phqlab.symptoms(out=out, **options)
    show_openings(table.attrs.get("openings", {}))
    print(symptoms_summary(table), f"Wrote {out}", sep="\n", file=stream_beside(out))


@command(app, phqlab.features)
def _features(out: Path, **options: Any) -> None:
    table = phqlab.features(out=out, **options)
    show_openings(table.attrs.get("openings", {}))
    print(f"Wrote {len(table):,} rows of {table.shape[1]:,} columns to {out}", file=stream_beside(out))


cache_app = click.Group("cache", help="Manage the cached words and features.")
app.add_command(cache_app)


@command(cache_app, phqlab.erase_cache)
def _erase(**options: Any) -> None:
    with warnings.catch_warnings(record=True) as doubts:
        count = phqlab.erase_cache(**options)
    print(f"Recordings and texts whose words and features were erased: {count:,}")
    for doubt in doubts:
        print(f"warning: {doubt.message}", file=sys.stderr)
    if doubts and count:
        print("That may not be all of them: see the warning.")
