"""Keeping results off users' inputs, and people's words from other accounts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from phqlab.files.atomic import refuse_to_overwrite, staged_file

OWNER_ONLY = 0o600


def output_path(given: str | Path | None) -> Path | None:
    """In Python, no shell has expanded a ``~``."""
    return None if given is None else Path(given).expanduser()


def protect_inputs(out: Path | None, names: Iterable[str], *inputs: object) -> None:
    """Refuse a folder in which one of the files to be written is an input."""
    if out is not None:
        for name in names:
            refuse_to_overwrite(out / name, *inputs)


@contextmanager
def private_file(path: Path) -> Iterator[Path]:
    """As `staged_file`, for a result that only its owner may read. The stage is a private folder too."""
    with staged_file(path) as staged:
        yield staged
        staged.chmod(OWNER_ONLY)
