"""Which processor runs the neural networks, and at what precision."""

import ctypes
import sys
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from phqlab.core.errors import SetupError
from phqlab.core.extras import require_extra

if TYPE_CHECKING:
    import torch


@cache
def uses_gpu(name: str) -> bool:
    """Whether ``auto``, ``cpu`` or ``cuda`` means a GPU here.

    Importing PyTorch takes a second, so for ``auto`` it is asked only if the driver reports a GPU.
    """
    if name == "cuda":
        require_extra("models", "--device cuda")
    elif name == "cpu" or not find_spec("torch") or not _has_driver():
        return False
    return choose_device(name).type == "cuda"


def choose_device(name: str) -> "torch.device":
    """PyTorch's device for ``auto``, ``cpu`` or ``cuda``. ``auto`` is a CUDA GPU where there is one."""
    import torch

    if name == "cuda" and not torch.cuda.is_available():
        raise SetupError("PyTorch finds no CUDA GPU here. Use --device cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def fast_precision(device: "torch.device") -> "torch.dtype":
    """Half precision where the processor has instructions for it; elsewhere it would be slower."""
    import torch

    if device.type == "cuda":
        return torch.float16
    able = torch.cpu.get_capabilities()
    return torch.bfloat16 if able.get("avx512_bf16") or able.get("amx_bf16") else torch.float32


def _has_driver() -> bool:
    """Whether the library that every CUDA program loads is there."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
