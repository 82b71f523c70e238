"""How often the total of a questionnaire that is read aloud is exact, from text and from telephone sound.

Arguments: the set (``first`` to ``ninth``, or ``development``), how many of its English calls to speak,
and a folder in which to keep their sound.
"""

import sys
import tempfile
import wave
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from phqlab.core.spoken import SpokenForm
from phqlab.corpora.read import read_inputs
from phqlab.extraction.answers import ExtractionSettings
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources
from phqlab.extraction.pipeline import extract_features
from phqlab.language.questionnaire.totals import spoken_forms
from phqlab.scoring.spoken import forms_in
from tests.measures.spoken import STYLES, Call, calls, outcome

RATE_HZ = 8000
_GAP_S = 0.3


def write_call(call: Call, path: Path) -> None:
    """Both voices on one channel, at the telephone's rate."""
    from benchmarks.speaking import VOICES, speak

    turns = []
    for who, text in call:
        samples, rate_hz = speak(text, VOICES[who == "P"], pause_s=_GAP_S)
        turns += [resample_poly(samples, RATE_HZ, rate_hz), np.zeros(round(_GAP_S * RATE_HZ))]
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes((np.concatenate(turns).clip(-1, 1) * 32767).astype("<i2").tobytes())


def _print_row(style: str, pairs: list[tuple[list[SpokenForm], list[SpokenForm]]]) -> None:
    counts = Counter(outcome(*pair) for pair in pairs)
    print(f"| {style} | {counts['exact']} of {len(pairs)} | {counts['withheld']} | {counts['wrong']} |")


def main(name: str = "ninth", n_spoken: str = "20", folder: str = "") -> None:
    written = list(calls(name).values())
    print("| Given as | Exact | Total withheld | Wrong total |\n|---|---|---|---|")
    for style, dialogue in STYLES.items():
        _print_row(style, [(spoken_forms(dialogue(call)), meant) for call, meant in written])
    spoken = [each for each in written if each[0][0][1].isascii()][: int(n_spoken)]
    if not spoken:
        return
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(folder or scratch)
        paths = [kept / f"{name}_{number:02}.wav" for number in range(len(spoken))]
        for path, (call, _) in zip(paths, spoken, strict=True):
            if not path.exists():
                write_call(call, path)
        X = extract_features(read_inputs(paths), ExtractionSettings(), Resources(Cache.at(kept / "cache")))
    _print_row("8 kHz, one channel", [(forms_in(o), meant) for o, (_, meant) in zip(X, spoken, strict=True)])


if __name__ == "__main__":
    main(*sys.argv[1:])
