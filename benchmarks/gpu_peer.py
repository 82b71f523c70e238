"""transformers' batched Whisper: python -m benchmarks.gpu_peer FOLDER DEVICE BATCH_SIZE BEAMS FILE...

It imports nothing of phqlab, so that its start-up is its own. It times no word.
"""

import sys
import wave
from functools import cache

import numpy as np
from transformers import pipeline


@cache
def recogniser(whisper: str, device: str):
    precision = "float16" if device == "cuda" else "float32"
    return pipeline("automatic-speech-recognition", whisper, device=device, dtype=precision)


def read(path: str) -> np.ndarray:
    with wave.open(path) as file:
        return np.frombuffer(file.readframes(file.getnframes()), np.int16) / np.float32(2**15)


def main(arguments: list[str]) -> None:
    whisper, device, batch_size, n_beams, *files = arguments
    recogniser(whisper, device)(
        [read(file) for file in files],
        chunk_length_s=30,
        batch_size=int(batch_size),
        generate_kwargs={"num_beams": int(n_beams)},
    )


if __name__ == "__main__":
    main(sys.argv[1:])
