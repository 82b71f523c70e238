"""ONNX Runtime's telemetry keeps an identifier and its unsent events in the user's folders."""

import os
import subprocess
import sys

PROGRAM = """
import numpy as np
from phqlab.core.corpus import Span
from phqlab.speech.activity import find_speech
from phqlab.speech.diarization.voiceprints import voiceprints

noise = np.random.default_rng(0).integers(-3000, 3000, 32000).astype(np.int16)
find_speech(noise)
voiceprints(noise, [Span(0, 1)])
"""


def test_running_networks_starts_no_telemetry(tmp_path):
    (home := tmp_path / "home").mkdir()
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(home))
    usual = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    weights = {"PHQLAB_WEIGHTS": str(tmp_path / "converted wéights")}
    subprocess.run([sys.executable, "-c", PROGRAM], env=usual | folders | weights, check=True)
    assert not list(home.rglob("*"))
