"""How well voices are separated, how often one person is split in two, and what it costs.

`python -m benchmarks.voices [calls] [pairs] [singles] [time]` runs the parts named, or all.
"""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from time import perf_counter
from unittest.mock import patch

import numpy as np

import phqlab
from benchmarks.common import DATA
from benchmarks.spoken_totals import write_call
from benchmarks.voices_fit import fit_projection, variation
from phqlab.core.arrays import SAMPLE_RATE_HZ, FloatArray, IntArray
from phqlab.core.corpus import Source, Span, Turn
from phqlab.speech.activity import find_speech
from phqlab.speech.audio import decode
from phqlab.speech.diarization.voices import Diarization, describe_speech, diarize, separate_voices
from phqlab.testing.recordings import spliced, telephone
from tests.measures.questionnaire import scripts
from tests.measures.spoken import Call
from tests.measures.spoken import calls as written_calls
from tests.measures.voices import Speaker, mixed_calls, n_right, speakers_of, words_right

Separate = Callable[[IntArray, Sequence[Span]], Diarization]
_TALK_WORDS = 1_270
# With these stand-ins and one speaker, `score` seeks no symptom evidence and no questionnaire.
_LEFT_OUT: dict[str, Callable[..., object]] = {
    "estimators.text_features.with_statements": lambda X, *_, **__: X,
    "language.conversation.separate_questionnaire": lambda turns, _: (turns, []),
    "scoring.spoken.forms_in": lambda _: [],
}


def _moments(speech: Sequence[Span]) -> FloatArray:
    return np.concatenate([np.arange(span.start_s + 0.025, span.end_s, 0.05) for span in speech])


def _n_voices(turns: Sequence[Turn]) -> int:
    return len({turn.speaker for turn in turns})


def calls() -> None:
    print("| Call, mixed to one channel | Words to the right person | With --speakers 2 |\n|---|---|---|")
    with TemporaryDirectory() as folder:
        for call, reference in mixed_calls(Path(folder)):
            right = (words_right(call, reference, Path(folder, "cache"), told) for told in (None, 2))
            print(f"| {call.stem} | " + " | ".join(f"{share:.1%}" for share in right) + " |")


def _pair_row(name: str, pairs: Sequence[tuple[Separate, Sequence[IntArray]]]) -> None:
    results = []
    for seed, (separate, voices) in enumerate(pairs):
        samples, truth = spliced(voices, seed, 0.5 * (seed % 2))
        found = separate(heard := telephone(samples), speech := find_speech(heard))
        right, total = n_right(truth, found.possible or found.turns, _moments(speech))
        results.append((_n_voices(found.turns) == 2, found.distinct, right, total))
    two, distinct, right, total = np.sum(results, axis=0)
    print(f"| {name} | {two} of {len(pairs)} | {distinct} | {right / total:.1%} |")


def _ami() -> None:
    folder = DATA / "ami"
    lines = [line.split() for path in sorted(folder.glob("*.rttm")) for line in path.read_text().splitlines()]
    for name in dict.fromkeys(line[1] for line in lines):
        truth = [Turn("", f[7], float(f[3]), float(f[3]) + float(f[4])) for f in lines if f[1] == name]
        samples = decode(Source(folder / f"{name}.flac")).samples
        speech = find_speech(samples)
        found = separate_voices(samples, speech).turns
        right, total = n_right(truth, found, _moments(speech))
        print(f"| AMI {name} | {_n_voices(truth)} | {_n_voices(found)} | {1 - right / total:.0%} |")


def _separate_with(projection: FloatArray, samples: IntArray, speech: Sequence[Span]) -> Diarization:
    return diarize(*describe_speech(samples, speech, projection))


@cache
def _emodb_folds() -> list[tuple[list[Speaker], Separate]]:
    """Each half of the actors, with a separator that was fitted on the other half."""
    actors = sorted(speakers_of("emodb"), key=lambda actor: actor.rows.gender.iloc[0])
    folds = []
    for half in (0, 1):
        projection = fit_projection([variation(actor) for actor in actors[1 - half :: 2]])
        folds.append((actors[half::2], partial(_separate_with, projection)))
    return folds


def _calm(actor: Speaker) -> IntArray:
    calm = actor.rows.emotion.isin(["neutral", "sadness"])
    return np.concatenate([clip for clip, keep in zip(actor.clips, calm, strict=True) if keep])


@cache
def _eatd_half() -> list[IntArray]:
    """Most thresholds were set on the other half of EATD's speakers."""
    return [np.concatenate(speaker.clips) for speaker in speakers_of("eatd")[1::2]]


def pairs() -> None:
    print("| Spliced, at telephone band | Two by sound | Left to the words | Speech to the right one |")
    print("|---|---|---|---|")
    readers = [np.concatenate(speaker.clips) for speaker in speakers_of("librispeech")]
    _pair_row("LibriSpeech", [(separate_voices, pair) for pair in combinations(readers, 2)])
    long = [voice for voice in _eatd_half() if len(voice) > 30 * SAMPLE_RATE_HZ]
    _pair_row("EATD", [(separate_voices, pair) for pair in zip(long[::2], long[1::2], strict=False)])
    for kind, same in (("man and woman", False), ("same sex", True)):
        actors = [
            (separate, [_calm(a), _calm(b)])
            for half, separate in _emodb_folds()
            for a, b in combinations(half, 2)
            if (a.rows.gender.iloc[0] == b.rows.gender.iloc[0]) == same
        ]
        _pair_row(f"Emo-DB, one studio, {kind}", actors)
    print("\n| Meeting, 30 s | Speakers | Voices found | Speech given to the wrong one |\n|---|---|---|---|")
    _ami()


def singles() -> None:
    readers = [np.concatenate(speaker.clips) for speaker in speakers_of("librispeech")]
    alone = {
        "LibriSpeech": [(separate_voices, voice) for voice in readers],
        "LibriSpeech, repeated to 12 minutes": [
            (separate_voices, np.resize(voice, 720 * SAMPLE_RATE_HZ)) for voice in readers
        ],
        "Emo-DB, changing emotion": [
            (separate, np.concatenate(actor.clips)) for actors, separate in _emodb_folds() for actor in actors
        ],
        "EATD": [(separate_voices, voice) for voice in _eatd_half()],
        "EATD, under 30 s, repeated six times": [
            (separate_voices, np.tile(voice, 6)) for voice in _eatd_half() if len(voice) < 30 * SAMPLE_RATE_HZ
        ],
    }
    print("| One person's clips, joined | Left as one |\n|---|---|")
    for name, voices in alone.items():
        left = sum(_n_voices(separate(voice, find_speech(voice)).turns) <= 1 for separate, voice in voices)
        print(f"| {name} | {left} of {len(voices)} |")


def _ten_minutes() -> Call:
    """Model-written talk in which no turn comes twice, and then a PHQ-9."""
    form, _ = next(iter(written_calls("first").values()))
    turns = (turn for script in scripts("development").values() for turn in script)
    talk = list(dict.fromkeys((who, text) for inside, who, text in turns if not inside and text.isascii()))
    n_words = np.cumsum([len(text.split()) for _, text in talk])
    return [*talk[: n_words.searchsorted(_TALK_WORDS)], *form]


def _scoring_s(call: Path, understanding: bool) -> tuple[float, float]:
    """How long `score` takes with or without understanding the conversation, and how long the voices take."""
    voices_s = []

    def timed(samples: IntArray, speech: Sequence[Span], n_speakers: int | None) -> Diarization:
        start_s = perf_counter()
        found = separate_voices(samples, speech, n_speakers)
        voices_s.append(perf_counter() - start_s)
        return found

    replaced: dict[str, Callable[..., object]] = {"speech.diarization.voices.separate_voices": timed}
    with ExitStack() as stack:
        for name, stand_in in (replaced if understanding else replaced | _LEFT_OUT).items():
            stack.enter_context(patch(f"phqlab.{name}", stand_in))
        start_s = perf_counter()
        phqlab.score(call, cache=False, speakers=None if understanding else 1)
        return perf_counter() - start_s, sum(voices_s)


def time() -> None:
    """Each way runs in a process of its own, so that neither finds anything loaded or remembered."""
    call = Path(gettempdir(), "phqlab-ten-minutes.wav")
    if not call.exists():
        write_call(_ten_minutes(), call)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        (bare_s, _), (full_s, voices_s) = pool.map(_scoring_s, [call, call], [False, True])
    print("| Minutes | `score` without | With | Added | Added by separating voices |\n|---|---|---|---|---|")
    print(
        f"| {decode(Source(call)).duration_s / 60:.1f} | {bare_s:.1f} s | {full_s:.1f} s "
        f"| {full_s / bare_s - 1:.0%} | {voices_s / bare_s:.0%} |"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (time, calls, pairs, singles)}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()
