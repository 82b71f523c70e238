"""Estimate depression severity from speech and words, and measure honestly how well that works.

Each command is a function of the same name here, with the same options. The names are listed in
``__init__.pyi`` and load on first use, which keeps the import fast.
"""

import os

import lazy_loader

# Or ONNX Runtime, as soon as it is imported, makes an identifier for this machine and reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if not name.startswith("_")]
