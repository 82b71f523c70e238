"""Word error beside faster-whisper's defaults: python -m benchmarks.word_error [read base small ...]

`read` is read speech with the default recogniser. Any other name is a size of Whisper, on telephone calls.
"""

import json
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from time import process_time

import ctranslate2
import jiwer
import pandas as pd
from faster_whisper import WhisperModel
from faster_whisper.feature_extractor import FeatureExtractor
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

import phqlab
from benchmarks.common import DATA, corpus, joined, print_table, write_wav
from phqlab.core.arrays import IntArray
from phqlab.core.corpus import Source
from phqlab.core.parallel import N_CORES
from phqlab.demo_data import RECORDING
from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER
from phqlab.io.weights.encoders import find_weights
from phqlab.speech.audio import decode
from phqlab.speech.whisper.converting import converted

Row = tuple[str, ...]
Recordings = Sequence[tuple[IntArray, str]]  # samples, and what is said
SIZES = ("base", "small", "large-v3-turbo")


def ours(recogniser: str, audio: Path) -> str:
    return phqlab.transcribe(audio, recogniser=recogniser, cache=False, device="cpu")["text"]


def theirs(recogniser: str, audio: Path) -> str:
    return "".join(segment.text for segment in peer(recogniser).transcribe(str(audio))[0])


@cache
def peer(recogniser: str) -> WhisperModel:
    ctranslate2.set_random_seed(0)  # it samples where it is unsure
    weights = find_weights(recogniser)
    model = WhisperModel(str(converted(weights)), device="cpu", compute_type="int8", cpu_threads=N_CORES)
    model.feature_extractor = FeatureExtractor(model.model.n_mels)  # it would assume 80 bands
    return model


def measure(transcribe: Callable[[Path], str], recordings: Recordings, plain: Callable[[str], str]) -> Row:
    """Word error over all the recordings, and the processor's time on all its cores."""
    with tempfile.TemporaryDirectory() as folder:
        files = [write_wav(Path(folder, f"{n}.wav"), samples) for n, (samples, _) in enumerate(recordings)]
        started = process_time()
        texts = [transcribe(file) for file in files]
        spent_s = process_time() - started
    error = jiwer.wer([plain(said) for _, said in recordings], list(map(plain, texts)))
    return f"{error:.1%}", f"{spent_s:.0f} s"


def compare(name: str, recogniser: str, recordings: Recordings, plain: Callable[[str], str]) -> Row:
    peer(recogniser)  # loading is not timed
    ours(recogniser, RECORDING)
    tools = (partial(tool, recogniser) for tool in (ours, theirs))
    return name, *(cell for tool in tools for cell in measure(tool, recordings, plain))


def read() -> Iterator[Row]:
    def plain(text: str) -> str:
        return " ".join(re.findall(r"[a-z0-9']+", text.lower()))

    clips = corpus("librispeech/corpus.csv")
    groupings = {
        "Each clip alone": [group for _, group in clips.groupby(clips.index)],
        "Each reader's clips joined": [group for _, group in clips.groupby("speaker")],
        "All joined": [clips],
        "All joined, in random order": [clips.sample(frac=1, random_state=0)],
    }
    for name, groups in groupings.items():
        recordings = [(joined(group["audio"]), " ".join(group["reference"])) for group in groups]
        yield compare(name, DEFAULT_SPEECH_ENCODER, recordings, plain)


def calls(size: str) -> Iterator[Row]:
    """Each channel is a recording. Whisper's own rules make numbers and spellings alike, and drop fillers."""
    recordings = []
    for path in sorted(DATA.glob("calls/*.flac")):
        words = pd.read_csv(path.with_suffix(".csv"), dtype=str, keep_default_na=False)
        said = words.groupby("speaker")["word"].agg(" ".join)
        recordings += zip(decode(Source(path)).channels, said, strict=True)
    spellings = json.loads((find_weights(DEFAULT_SPEECH_ENCODER).folder / "normalizer.json").read_bytes())
    yield compare(f"whisper-{size}", f"openai/whisper-{size}", recordings, EnglishTextNormalizer(spellings))


def main() -> None:
    warnings.simplefilter("ignore", phqlab.PhqlabWarning)
    parts = (read() if name == "read" else calls(name) for name in sys.argv[1:] or ("read", *SIZES))
    header = ("Speech", "phqlab", "CPU time", "faster-whisper", "CPU time")
    print_table(header, (row for part in parts for row in part))


if __name__ == "__main__":
    main()
