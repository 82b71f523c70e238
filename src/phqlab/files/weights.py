"""Pretrained weights, by hub name or folder. The network is used only when they are not on disk yet."""

import os
import re
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from phqlab.core.corpus import Source
from phqlab.core.errors import SetupError
from phqlab.files.atomic import staged_file
from phqlab.files.digest import content_digest, text_digest

LOADING = threading.Lock()  # transformers patches its own classes while it loads, so threads take turns
_NEEDED = ["*.json", "vocab.txt", "merges.txt", "*.model", "model*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]
_COMPLETE = ".phqlab-complete"


@dataclass(frozen=True, slots=True)
class Weights:
    """A folder in the transformers layout. `fingerprint` changes whenever its tensors do."""

    folder: Path
    fingerprint: str


@cache
def find_weights(name: str) -> Weights:
    folder = Path(name) if Path(name).is_dir() else _from_hub(name)
    files = sorted(folder.glob("model*.safetensors"))
    if not files or not (folder / "config.json").exists():
        raise SetupError(
            f"{name} needs config.json and model.safetensors. Pickled weights are unsafe, and not read."
        )
    return Weights(folder, text_digest(*map(_sha256, files))[:16])


def located(name: str | Path) -> str:
    """A folder by its full path, so that workers and saved models find it; a hub name as it is."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else str(name)


def derived_folder() -> Path:
    """Where converted weights are kept. It holds nobody's data, so it lies apart from the feature cache."""
    return Path(os.environ.get("PHQLAB_WEIGHTS") or user_cache_path("phqlab") / "weights")


def _from_hub(name: str) -> Path:
    # A snapshot on disk may be partial, from a download that was stopped, so a finished one is noted.
    note = derived_folder() / f"{text_digest(name)[:16]}{_COMPLETE}"
    if note.exists() and (known := Path(note.read_text())).is_dir():
        return known
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(name, allow_patterns=_NEEDED, ignore_patterns=_OTHER_RUNTIMES)
    except Exception as error:  # the hub's client raises its own, its HTTP library's and the system's errors
        raise SetupError(
            f"The weights '{name}' are not a folder and could not be downloaded ({type(error).__name__}). "
            "Check the name and the connection, or give a folder that holds them."
        ) from None
    with staged_file(note) as staged:
        staged.write_text(str(folder))
    return Path(folder)


def _sha256(file: Path) -> str:
    """The hub's cache already names each large file by this digest."""
    name = file.resolve().name
    return name if re.fullmatch(r"[0-9a-f]{64}", name) else content_digest(Source(file))
