"""The participant's speech as input for the papers' audio front ends."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from phqlab.core.arrays import FloatArray
from phqlab.core.parallel import N_CORES, loaded_once, parallel_map
from phqlab.extraction.recording import Speech
from phqlab.io.weights.encoders import find_weights
from phqlab.speech.audio import excerpt
from phqlab.speech.whisper.encoder import FRAMES_PER_S, WhisperEncoder
from phqlab.speech.whisper.windows import Window, plan_windows


def own_samples(speech: Speech) -> FloatArray:
    """The participant's spans joined, in -1..1. No pause and no sample of anyone else is among them."""
    return np.concatenate([excerpt(speech.samples, span) for span in speech.spans])


@loaded_once
def exact_whisper(name: str) -> WhisperEncoder:
    """In float32, since the papers' networks read single frames, where rounding does not average out."""
    return WhisperEncoder(find_weights(name), exact=True)


def whisper_frames(encoder: WhisperEncoder, speech: Speech, n_layers: int) -> Iterator[Tensor]:
    """(frames, width) after that many layers, for each window that Whisper hears, without the pauses."""

    def frames(window: Window) -> Tensor:
        [states] = encoder.encode(window.samples(speech.samples), [n_layers])
        spans = (window.speech() * FRAMES_PER_S).astype(int)
        return torch.from_numpy(np.concatenate([states[start : end + 1] for start, end in spans]))

    windows = plan_windows(speech.spans, speech.avoid)
    for first in range(0, len(windows), N_CORES):
        yield from parallel_map(frames, windows[first : first + N_CORES])
