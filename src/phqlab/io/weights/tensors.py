"""A checkpoint's tensors as NumPy arrays."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import SetupError


def read_tensors(files: Iterable[Path], prefix: str = "") -> dict[str, FloatArray]:
    """In float32, those whose names begin with the pattern `prefix`, which is taken off."""
    found = {}
    for path in files:
        try:
            with safe_open(path, "np") as file:
                for name in file.keys():  # noqa: SIM118 (it is no dict)
                    if start := re.match(prefix, name):
                        if file.get_slice(name).get_dtype() == "BF16":
                            import ml_dtypes  # noqa: F401 (gives NumPy that type, but is slow to import)
                        found[name[start.end() :]] = file.get_tensor(name).astype(np.float32, copy=False)
        except SafetensorError as error:
            raise SetupError(f"{path} is damaged. Get it again.") from error
    return found
