"""run.json: the command, options, versions and inputs behind a result.

It is made to be shared, so it holds nobody's words, no secret and no path outside the working folder.
"""

import datetime
import hashlib
import json
import os
import platform
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from phqlab.core.corpus import Source
from phqlab.io.digest import content_digest
from phqlab.io.model_files import MANIFEST
from phqlab.io.version import __version__

RECORD, STUDY = "run.json", "study.json"
OPENING = '{\n "phqlab": '
"""How both of those files begin."""

_LIBRARIES = (
    "numpy scipy pandas numba scikit-learn onnxruntime torch transformers faster-whisper ctranslate2 av"
)
_SECRET = re.compile(r"(?i)(key|(?<![a-z])token|secret|password|authorization|credentials?|headers)$")
_ADDRESS = re.compile(r"(?s)(\w+://)(?:.*@)?([^?#]*).*")


@dataclass(frozen=True)
class Invocation:
    """One call of a command.

    Attributes
    ----------
    command, options
        Its name, and the value of every option but `out`, defaults too.
    flags
        Option -> how the command line spells it, for those that were given. An argument has "".
    inputs
        Option -> the files, folders, tables and models that it names.
    """

    command: str
    options: Mapping[str, object]
    flags: Mapping[str, str]
    inputs: Mapping[str, Sequence[object]]
    date: str = field(default_factory=lambda: datetime.date.today().isoformat())

    @cached_property
    def digests(self) -> list[dict[str, Any]]:
        """Each input's option, name and SHA-256. A pipe has no digest, nor has a folder without a model."""
        return [
            {"option": option, "name": _shared(each), "sha256": _digest(each)}
            for option, given in self.inputs.items()
            for each in map(_model_file, given)
            if not _is_path(each) or os.path.exists(os.path.expanduser(each))  # noqa: PTH110, PTH111  (a name)
        ]

    def record(self, reached: Iterable[Path]) -> dict[str, Any]:
        """What run.json holds. The files `reached` through tables and folders may be named after people."""
        named = {os.path.realpath(p) for each in self.inputs.values() for p in each if _is_path(p)}
        others = {os.path.realpath(path) for path in reached} - named
        digests = sorted(filter(None, map(_digest, others)))
        together = hashlib.sha256("".join(digests).encode()).hexdigest() if digests else None
        options = {name: _shared(value) for name, value in self.options.items()}
        return {
            "command": self.command,
            "command_line": shlex.join(["phqlab", self.command, *_words(self.flags, options)]),
            "date": self.date,
            "seed": options.get("seed"),
            "options": options,
            "inputs": self.digests,
            "other_files": {"count": len(digests), "sha256": together},
            "versions": {"phqlab": __version__, "python": platform.python_version(), **dict(_versions())},
            "system": f"{platform.system()} {platform.machine()}",
        }


_CURRENT: ContextVar[Invocation | None] = ContextVar("invocation", default=None)


@contextmanager
def invoked(invocation: Invocation) -> Iterator[None]:
    """Record what this block writes as a result of `invocation`. No figure depends on it."""
    token = _CURRENT.set(invocation)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def current() -> Invocation | None:
    """The command that is running, if any."""
    return _CURRENT.get()


def citation(release: str) -> str:
    """How to cite that version of phqlab, as in CITATION.cff."""
    return f"The phqlab contributors. phqlab: depression severity from speech and words. Version {release}."


def origin() -> str:
    """For the foot of a report: its version, date and data, and what to cite."""
    made = f"Made by phqlab {__version__}"
    if (run := current()) and run.digests:
        names = [
            Path(each["name"]).name + (f" (SHA-256 {each['sha256'][:12]})" if each["sha256"] else "")
            for each in run.digests[:3]
        ]
        more = f" and {len(run.digests) - 3:,} more" * (len(run.digests) > 3)
        made += f" on {run.date}, from {', '.join(names)}{more}"
    return f"{made}. Cite as: {citation(__version__)}"


def write_record(content: Mapping[str, Any], path: Path) -> None:
    """Write run.json or study.json."""
    path.write_text(json.dumps({"phqlab": __version__, **content}, indent=1) + "\n", "utf-8")


def is_record(path: Path) -> bool:
    """Whether this file is one of those, which is never an input."""
    if not (path.name.endswith((RECORD, STUDY)) and path.is_file()):
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(len(OPENING)) == OPENING


def _is_path(value: object) -> TypeGuard[str | Path]:
    return isinstance(value, str | Path)


def _model_file(given: object) -> object:
    """A model's folder stands for its manifest, which holds the digest of its weights."""
    inside = (Path(given, sub, MANIFEST).expanduser() for sub in ("model", "")) if _is_path(given) else ()
    return next(filter(os.path.isfile, inside), given)


def _digest(given: object) -> str | None:
    if isinstance(given, pd.DataFrame):
        return hashlib.sha256(given.to_csv(index=False).encode(errors="replace")).hexdigest()
    if _is_path(given) and os.access(path := Path(given).expanduser(), os.R_OK) and path.is_file():
        return content_digest(Source(path))
    return None


def _shared(value: Any) -> Any:
    """An option's value as JSON. Any other object is only named, since it may hold words."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, int | float):
        return str(value) if isinstance(value, float) and not np.isfinite(value) else value
    if _is_path(value):
        return _shared_text(str(value)).encode(errors="replace").decode()
    if isinstance(value, Mapping):
        return {str(k): "(hidden)" if _SECRET.search(str(k)) else _shared(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_shared(each) for each in value]
    if isinstance(value, pd.DataFrame):
        return f"(a table of {len(value):,} rows)"
    return f"({getattr(value, 'model_id', type(value).__name__)})"


def _shared_text(text: str) -> str:
    if address := _ADDRESS.fullmatch(text):
        return address[1] + address[2]
    if not ((path := Path(text)).is_absolute() or text.startswith("..")):
        return text
    here = Path.cwd()
    is_near = path.is_relative_to(here) and here not in Path.home().parents
    return path.relative_to(here).as_posix() if is_near else path.name


def _words(flags: Mapping[str, str], options: Mapping[str, Any]) -> Iterator[str]:
    for name, flag in flags.items():
        value = options[name]
        if isinstance(value, dict):
            value = [f"{key}={each}" if flag else each for key, each in value.items()]
        if isinstance(value, bool):
            yield flag if value else f"--no-{flag[2:]}"
            continue
        for each in value if isinstance(value, list) else [value]:
            yield from [flag, str(each)] if flag else [str(each)]


def _versions() -> Iterator[tuple[str, str]]:
    for name in _LIBRARIES.split():
        try:
            yield name, version(name)
        except PackageNotFoundError:  # an extra that is not installed
            continue
