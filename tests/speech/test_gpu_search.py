"""The GPU's encoder and search, run on the CPU, against ONNX Runtime and CTranslate2."""

import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import ctranslate2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from torch.overrides import TorchFunctionMode

from phqlab.core.corpus import Source, Span
from phqlab.core.errors import SetupError
from phqlab.demo_data import RECORDING
from phqlab.io.weights.encoders import find_weights
from phqlab.speech.activity import find_speech
from phqlab.speech.audio import decode, excerpt
from phqlab.speech.whisper import gpu_queue, pipeline
from phqlab.speech.whisper.encoder import WhisperEncoder
from phqlab.speech.whisper.gpu_alignment import start_frames
from phqlab.speech.whisper.gpu_encoder import GpuEncoder
from phqlab.speech.whisper.gpu_search import GpuSearch
from phqlab.speech.whisper.search import CpuSearch
from phqlab.speech.whisper.windows import plan_windows

TINY = "openai/whisper-tiny"
TASK = "<|startoftranscript|><|en|><|transcribe|>"
PLAIN = TASK + "<|notimestamps|>"


@cache
def clips():
    samples = decode(Source(RECORDING)).samples
    return [excerpt(samples, Span(*span)) for span in ((0, 7), (5, 8), (10, 14.5))]


@pytest.fixture(scope="module")
def search():
    return GpuSearch(find_weights(TINY), "cpu")


@pytest.fixture(scope="module")
def reference(tmp_path_factory, search):
    """CTranslate2 in float32, since 8-bit integers change close choices."""
    folder = tmp_path_factory.mktemp("whisper")
    ctranslate2.converters.TransformersConverter(str(find_weights(TINY).folder)).convert(folder, force=True)
    search.vocabulary.save(str(folder / "tokenizer.json"))
    found = CpuSearch(folder)
    found.model = ctranslate2.models.Whisper(str(folder), compute_type="float32", intra_threads=1)
    return found


@pytest.fixture(scope="module")
def encoded():
    encoder = WhisperEncoder(find_weights(TINY), exact=True)
    return np.stack([encoder.encode(clip, (), output=True)[0] for clip in clips()])


@pytest.fixture
def together(monkeypatch):
    """Make calls from a thread each, all waiting in the queue before it starts. Gives their futures."""
    queue = gpu_queue.GPU_QUEUE

    def run(calls):
        turns = []
        with ThreadPoolExecutor(len(calls)) as threads:
            with monkeypatch.context() as patch, queue._arrived:
                patch.setattr(queue._thread, "submit", turns.append)
                futures = [threads.submit(call) for call in calls]
                while len(turns) + sum(future.done() for future in futures) < len(calls):
                    queue._arrived.wait(0.01)
            for turn in turns:
                queue._thread.submit(turn)
        return futures

    return run


def tokens(search, text):
    return search.vocabulary.encode(text, add_special_tokens=False).ids


def assert_same(ours, theirs):
    assert ours.tokens == theirs.tokens
    assert ours.log_probability == pytest.approx(theirs.log_probability, abs=1e-3)
    assert ours.no_speech_probability == pytest.approx(theirs.no_speech_probability, abs=1e-4)


@pytest.mark.parametrize(("layers", "output"), [([1, 2, 2], False), ([3], True)])
def test_windows_of_any_length_in_one_batch_have_the_cpus_states(layers, output, together):
    weights, windows = find_weights(TINY), [clips()[1], np.resize(clips()[0], 30 * 16_000)]
    ours, theirs = GpuEncoder(weights, "cpu"), WhisperEncoder(weights, exact=True)
    found = together([partial(ours.encode, window, layers, output=output) for window in windows])
    for window, call in zip(windows, found, strict=True):
        for own, expected in zip(call.result(), theirs.encode(window, layers, output=output), strict=True):
            np.testing.assert_allclose(own, expected, atol=5e-3, rtol=1e-3, strict=True)


@pytest.mark.parametrize("n_frames", [150, 1500])
def test_the_languages_are_the_cpus(search, reference, encoded, n_frames):
    part = encoded[:, :n_frames].copy()
    for ours, theirs in zip(search.languages(part), reference.languages(part), strict=True):
        assert list(ours)[:3] == list(theirs)[:3]
        assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize(
    ("prompt", "settings"),
    [(PLAIN, (40, 5)), (PLAIN, (40, 1)), (PLAIN, (20, 3, 1))],
    ids=["beams", "greedy", "banned repeats"],
)
def test_the_texts_are_the_cpus(search, reference, encoded, prompt, settings):
    arguments = encoded, tokens(search, prompt), *settings
    for ours, theirs in zip(search.generate(*arguments), reference.generate(*arguments), strict=True):
        assert_same(ours, theirs)


def test_a_ban_breaks_a_loop_as_on_the_cpu(search, reference, encoded):
    said = WhisperEncoder(find_weights(TINY)).encode(np.tile(clips()[0][:40_000], 4), (), output=True)[0]
    arguments = said[None], tokens(search, PLAIN), 20, 2
    [banned], [free] = search.generate(*arguments, 3), reference.generate(*arguments)
    assert_same(banned, reference.generate(*arguments, 3)[0])
    assert banned.tokens != free.tokens


def test_callers_may_bring_windows_of_different_lengths(search, reference, encoded, together):
    prompt = tokens(search, PLAIN)
    calls = [(window, prompt, 8, 2) for window in (encoded[:1], encoded[:1, ::2].copy())]
    for call, found in zip(calls, together([partial(search.generate, *call) for call in calls]), strict=True):
        assert_same(found.result()[0], reference.generate(*call)[0])


def test_a_prefix_is_continued(search, reference, encoded):
    prompt = tokens(search, PLAIN)
    [whole] = reference.generate(encoded[:1], prompt, 12, 1)
    assert search.generate(encoded[:1], prompt + whole.tokens[:3], 9, 1)[0].tokens == whole.tokens[3:]


def test_threads_share_one_search_whatever_their_prompts_and_limits(
    search, reference, encoded, together, monkeypatch
):
    sizes, generate = [], search._generate
    monkeypatch.setattr(search, "_generate", lambda all, *how: sizes.append(len(all)) or generate(all, *how))
    prompts = PLAIN, "<|startofprev|> How have you slept?" + PLAIN, PLAIN.replace("<|en|>", "<|de|>")
    calls = [
        (encoded[n : n + 1], tokens(search, prompts[n]), limit, 3) for n, limit in enumerate((7, 30, 11))
    ]
    broken = encoded[:1], [search.model.config.vocab_size], 5, 3
    *found, failed = together([partial(search.generate, *call) for call in (*calls, broken)])
    assert sizes == [3]
    assert isinstance(failed.exception(), ValueError)
    for call, result in zip(calls, found, strict=True):
        assert_same(result.result()[0], reference.generate(*call)[0])


def test_a_long_prompt_stops_at_the_last_position_beside_a_short_one(search, encoded, together):
    prompts = "<|startofprev|>" + " so" * 440 + PLAIN, PLAIN
    long, short = together([partial(search.generate, encoded[:1], tokens(search, p), 9, 1) for p in prompts])
    assert len(long.result()[0].tokens) <= 4 and len(short.result()[0].tokens) == 9


def test_texts_in_one_batch_are_timed_as_on_the_cpu(search, reference, encoded, together):
    texts = reference.generate(encoded, tokens(search, PLAIN), 40, 1)
    calls = [
        (window[None], tokens(search, TASK), text.tokens, len(clip) // 320)
        for window, text, clip in zip(encoded, texts, clips(), strict=True)
    ]
    for call, found in zip(calls, together([partial(search.align, *call) for call in calls]), strict=True):
        ours, theirs = found.result(), reference.align(*call)
        np.testing.assert_allclose(ours.start_frames, theirs.start_frames, atol=1)
        np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=1e-3)


@given(st.integers(1, 5), st.integers(1, 7), st.integers(0, 1000))
def test_the_warping_path_is_the_best_of_all(n_rows, n_frames, seed):
    match = np.random.default_rng(seed).normal(size=(n_rows, n_frames))

    @cache
    def best(row, frame):
        before = [
            (r, f) for r, f in ((row - 1, frame), (row, frame - 1), (row - 1, frame - 1)) if min(r, f) >= 0
        ]
        total, starts = max((best(*cell) for cell in before), default=(0, ()))
        return total + match[row, frame], (*starts, frame)[: row + 1]

    assert tuple(start_frames(match)) == best(n_rows - 1, n_frames - 1)[1]


def test_the_whole_pass_gives_the_cpus_words_times_and_embedding(monkeypatch):
    samples = decode(Source(RECORDING)).samples
    windows = plan_windows(find_speech(samples))
    theirs = pipeline.WhisperPipeline(find_weights(TINY), "cpu").run(samples, windows, transcribe=True)
    monkeypatch.setattr(pipeline, "uses_gpu", lambda device: True)
    whisper = pipeline.WhisperPipeline(find_weights(TINY), "cpu")
    ours = whisper.run(samples, windows, transcribe=True)
    assert isinstance(whisper.encoder, GpuEncoder) and isinstance(whisper.decoder.search, GpuSearch)
    assert [w.text.strip(" .,").lower() for w in ours.words] == [
        w.text.strip(" .,").lower() for w in theirs.words
    ]
    assert [w.start_s for w in ours.words] == pytest.approx([w.start_s for w in theirs.words], abs=0.2)
    assert next(iter(ours.languages)) == "en"
    assert np.linalg.norm(ours.embedding - theirs.embedding) < 0.02 * np.linalg.norm(theirs.embedding)


class Watch(TorchFunctionMode):
    """Counts reads of a tensor's values, and notes tensors that our code makes without naming a device."""

    MAKERS = ("tensor", "as_tensor", "zeros", "ones", "full", "empty", "arange", "eye")
    READERS = ("numpy", "cpu", "tolist", "item", "nonzero", "__bool__", "__int__", "__float__", "__index__")

    def __init__(self):
        self.n_reads, self.misplaced = 0, Counter()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name, caller = kwargs or {}, function.__name__, sys._getframe(1)
        self.n_reads += name in self.READERS
        misplaced = (name in self.MAKERS and "device" not in kwargs) or (name == "numpy" and not kwargs)
        if misplaced and caller.f_globals["__name__"].startswith("phqlab"):
            self.misplaced[caller.f_code.co_name] += 1
        return function(*args, **kwargs)


@pytest.fixture
def watch(monkeypatch):
    with Watch() as mode, ThreadPoolExecutor(1, initializer=mode.__enter__) as thread:
        monkeypatch.setattr(gpu_queue.GPU_QUEUE, "_thread", thread)
        yield mode
        thread.submit(mode.__exit__, None, None, None)


def test_python_does_not_wait_for_the_device_at_each_step(search, encoded, watch):
    found = search.generate(encoded, tokens(search, PLAIN), 20, 2, 4)
    assert len(found[0].tokens) == 20 and 0 < watch.n_reads < 12


def test_half_precision_gives_the_same_words_with_every_tensor_on_the_device(reference, encoded, watch):
    weights = find_weights(TINY)
    encoder, half = GpuEncoder(weights, "cpu", torch.float16), GpuSearch(weights, "cpu", torch.float16)
    own = encoder.encode(clips()[0], (), output=True)[0][None]
    assert own.dtype == np.float32 and np.abs(own - encoded[0]).mean() < 0.01
    assert next(iter(half.languages(own)[0])) == "en"
    prompt = tokens(half, PLAIN)
    [text] = half.generate(own, prompt, 8, 2, 4)
    assert text.tokens == reference.generate(encoded[:1], prompt, 8, 2, 4)[0].tokens
    ours, theirs = (each.align(own, prompt[:-1], text.tokens, 100) for each in (half, reference))
    np.testing.assert_allclose(ours.start_frames, theirs.start_frames, atol=2)
    assert not watch.misplaced


def test_a_checkpoint_that_lacks_a_tensor_is_refused(tmp_path):
    folder = shutil.copytree(find_weights(TINY).folder, tmp_path / "checkpoint")
    tensors = load_file(folder / "model.safetensors")
    del tensors["model.encoder.conv1.weight"]
    save_file(tensors, folder / "model.safetensors")
    with pytest.raises(SetupError, match="incomplete"):
        GpuEncoder(find_weights(str(folder)), "cpu")


def test_a_full_gpu_gives_a_clear_error(search, encoded, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("phqlab.speech.whisper.gpu_search.uploaded", full)
    with pytest.raises(SetupError, match="--device cpu"):
        search.languages(encoded)
