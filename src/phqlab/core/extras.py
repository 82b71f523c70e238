"""The optional parts of the installation. Whatever needs one asks for it here, before it does any work."""

from importlib.util import find_spec

from phqlab.core.errors import MissingExtraError

_MODULES = {
    "score": ("faster_whisper", "onnx", "opencc", "py3langid"),
    "server": ("fastapi", "python_multipart", "uvicorn"),
    "models": ("h5py", "nltk", "simplemma", "torch", "transformers"),
    "cluster": ("distributed",),
}


def require_extra(extra: str, needed_for: str) -> None:
    """Raise `MissingExtraError`, which says how to install `extra`, unless it is installed."""
    if not all(map(find_spec, _MODULES[extra])):
        raise MissingExtraError(
            f"{needed_for} needs the '{extra}' extra. In phqlab's folder, run: pip install '.[{extra}]'"
        )
