"""What is worked out once from pretrained weights: converted copies, digests and notes of downloads."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from phqlab.core.errors import SetupError
from phqlab.io.atomic import scratch_in
from phqlab.io.digest import text_digest

_REMEMBERED_FROM_BYTES = 2**22
_DIGEST_LENGTH = 64


def derived_folder() -> Path:
    """Where converted weights are kept. It holds nobody's data, so it lies apart from the feature cache."""
    return Path(os.environ.get("PHQLAB_WEIGHTS") or user_cache_path("phqlab") / "weights")


@contextmanager
def making(path: Path) -> Iterator[Path]:
    """Yield the place to make a file or folder, which is renamed to `path` if the block succeeds."""
    with scratch_in(path.parent) as scratch:
        yield (made := scratch / path.name)
        made.replace(path)


def made_once(name: str, make: Callable[[Path], None]) -> Path:
    """The derived file or folder of that name. The first to want it calls `make`, and others wait."""
    path = derived_folder() / name
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                if not path.exists():
                    with making(path) as made:
                        make(made)
        except OSError as error:
            raise SetupError(
                f"Converted weights cannot be saved in {path.parent} ({error.strerror}). Set PHQLAB_WEIGHTS "
                "to a folder that can be written and has room."
            ) from error
    return path


def file_sha256(file: Path) -> str:
    """The SHA-256 of a file's content. A large file is read again only when it has been changed or moved."""
    status = file.stat()
    if status.st_size < _REMEMBERED_FROM_BYTES:
        return _read_sha256(file)
    identity = str(file.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    note = derived_folder() / "digests" / text_digest(*identity)
    if note.exists() and len(known := note.read_text("latin-1").strip("\0")) == _DIGEST_LENGTH:
        return known
    digest = _read_sha256(file)
    with suppress(OSError), making(note) as made:  # a read-only folder only costs time
        made.write_text(digest, "latin-1")
    return digest


def _read_sha256(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
