"""Writing so that an existing result is replaced only by a finished one."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from phqlab.core.errors import InputError


@contextmanager
def staged_folder(folder: Path, replacing: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty folder whose entries move into `folder` if the block succeeds.

    Entries of `folder` with other names stay as they are, but for the outdated files named in `replacing`.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, but the results need a folder. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".unfinished-") as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        old.mkdir()
        yield new
        for name in replacing:
            (folder / name).unlink(missing_ok=True)
        for entry in sorted(new.iterdir()):
            target = folder / entry.name
            if entry.is_dir() and target.exists():
                target.rename(old / entry.name)  # a folder cannot be renamed onto a full one
            entry.replace(target)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, but the result needs a file name.")
    with staged_folder(path.parent) as stage:
        yield stage / path.name


def refuse_to_overwrite(output: Path, *inputs: object) -> None:
    """Raise if `output` is one of the user's own input files. Inputs that are not paths are ignored."""
    paths = [Path(given).expanduser() for given in inputs if isinstance(given, str | Path)]
    if output.exists() and any(path.exists() and output.samefile(path) for path in paths):
        raise InputError(f"Writing {output} would overwrite an input. Choose another --out.")
