"""Speaker embeddings from Resemblyzer's voice encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.corpus import Span
from phqlab.core.parallel import N_CORES, loaded_once, parallel_map
from phqlab.networks.session import load_session
from phqlab.networks.voiceprint import write_voice_encoder
from phqlab.speech.audio import excerpt
from phqlab.speech.spectrogram import HOP, mel_power

# The encoder was trained with these.
_N_MELS = 40
_N_UNITS = 256
_LEVEL_RMS = 10 ** (-30 / 20)
_BATCH = 32


def voiceprints(samples: IntArray, windows: Sequence[Span]) -> FloatArray:
    """An embedding of unit length for each window, of shape (windows, 256). Windows last up to 1.6 s."""
    order = np.argsort([window.duration_s for window in windows])  # so that a batch needs little padding
    size = max(1, min(_BATCH, -(-len(order) // N_CORES)))
    prints, session = np.zeros((len(windows), _N_UNITS), np.float32), _session()

    def embed(batch: IntArray) -> None:
        signals = [excerpt(samples, windows[index]) for index in batch]
        padded = np.zeros((len(signals), max(map(len, signals))), np.float32)
        for row, signal in zip(padded, signals, strict=True):
            row[: len(signal)] = signal * np.float32(_LEVEL_RMS / max(signal.std(), 1e-5))
        power = np.ascontiguousarray(mel_power(padded, _N_MELS, "constant").transpose(1, 0, 2))
        last = np.array([(len(signal) // HOP, row) for row, signal in enumerate(signals)], np.int64)
        [prints[batch]] = session.run(None, {"power": power, "last": last})

    parallel_map(embed, [order[first : first + size] for first in range(0, len(order), size)])
    return prints


@loaded_once
def _session() -> Any:
    weights = Path(__file__).parent / "resemblyzer/weights.safetensors"
    return load_session("resemblyzer", [weights], write_voice_encoder, exact=True)
