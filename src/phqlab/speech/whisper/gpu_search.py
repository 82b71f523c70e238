"""Whisper's decoder network on a GPU, through transformers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from phqlab.core.arrays import FloatArray
from phqlab.core.parallel import N_CORES
from phqlab.io.weights.encoders import Weights
from phqlab.speech.whisper.converting import read_tokenizer, search_settings
from phqlab.speech.whisper.gpu_alignment import SpokenText, attend, start_frames
from phqlab.speech.whisper.gpu_beams import Beams, Request, best_texts
from phqlab.speech.whisper.gpu_model import Model, inference, load_model, padded_tokens, uploaded
from phqlab.speech.whisper.gpu_queue import GPU_QUEUE
from phqlab.speech.whisper.gpu_rules import TokenRules, ruled_out
from phqlab.speech.whisper.search import Alignment, Hypothesis

_MOST_WINDOWS = 128
_SHARE_OF_MEMORY = 1 / 3  # of what the weights leave free
_MEMORY_WITHOUT_GPU = 2**31
_MULTILINGUAL_VOCABULARY = 51_865  # English-only models have the languages' tokens too, but one token fewer


class GpuSearch:
    """A `Search` that joins the windows of all its callers into batches.

    Only windows with as many frames can be stacked, so that number is among each batch's settings.

    Attributes
    ----------
    batch_windows : int
        How many windows a call should bring, so that a call from each core fills a batch.
    """

    def __init__(self, weights: Weights, device: str, precision: torch.dtype | None = None) -> None:
        self.vocabulary = read_tokenizer(weights.folder)
        self.model = load_model(weights, device, precision)
        n_tokens = self.model.config.vocab_size
        self.is_multilingual: bool = n_tokens >= _MULTILINGUAL_VOCABULARY
        self._size = _windows_that_fit(self.model)
        self.batch_windows = max(1, self._size // N_CORES)

        settings, numbers = search_settings(weights.folder, self.vocabulary), self.vocabulary.get_vocab()
        self._heads, self._languages = settings["alignment_heads"], settings["lang_ids"]
        self._codes = [self.vocabulary.decode([n], False).strip("<|>") for n in self._languages]
        self._start = numbers["<|startoftranscript|>"]
        self._no_speech = numbers.get("<|nospeech|>") or numbers["<|nocaptions|>"]
        self._rules = TokenRules(
            ruled_out(settings["suppress_ids"], n_tokens, self.model.device),
            ruled_out(settings["suppress_ids"] + settings["suppress_ids_begin"], n_tokens, self.model.device),
            end=numbers["<|endoftext|>"],
            no_timestamps=numbers["<|notimestamps|>"],
        )

    def languages(self, encoded: FloatArray) -> list[dict[str, float]]:
        """For each window, every language's probability by its code, best first."""
        found = GPU_QUEUE.map(self._detect, list(encoded), encoded.shape[1], size=self._size)
        return [{self._codes[n]: float(row[n]) for n in np.argsort(-row)} for row in found]

    def generate(
        self, encoded: FloatArray, prompt: Sequence[int], n_tokens: int, n_beams: int, banned_repeat: int = 0
    ) -> list[Hypothesis]:
        """At most `n_tokens` after `prompt` for each window. No `banned_repeat` tokens in a row recur."""
        self._check(prompt, self.model.config.vocab_size)
        n_tokens = min(n_tokens, self.model.config.max_target_positions - len(prompt) + 1)
        requests = [Request(window, prompt, n_tokens) for window in encoded]
        settings = encoded.shape[1], n_beams, banned_repeat
        return GPU_QUEUE.map(self._generate, requests, *settings, size=self._size, slow=True)

    def align(
        self, encoded: FloatArray, prompt: Sequence[int], tokens: Sequence[int], n_frames: int
    ) -> Alignment:
        """Time `tokens` within the first `n_frames` of one window. `prompt` ends with the task's token."""
        whole = [*prompt, self._rules.no_timestamps, *tokens, self._rules.end]
        self._check(whole, self.model.config.vocab_size)
        self._check(tokens, self._rules.end)
        text = SpokenText(encoded[0], whole, len(prompt) + 1, n_frames)
        [(match, probabilities)] = GPU_QUEUE.map(self._attend, [text], encoded.shape[1], size=self._size)
        return Alignment(start_frames(match), probabilities)

    def _check(self, tokens: Sequence[int], below: int) -> None:
        """On a GPU, an index out of range would fail every later call too."""
        if len(tokens) > self.model.config.max_target_positions or not all(0 <= n < below for n in tokens):
            raise ValueError("Whisper's decoder was given too many tokens, or one that is out of range.")

    @inference()
    def _detect(self, encoded: Sequence[FloatArray], n_frames: int) -> FloatArray:
        starts = padded_tokens([[self._start]] * len(encoded), self.model)
        found = self.model.model.decoder(starts, None, uploaded(encoded, self.model), use_cache=False)
        logits = self.model.proj_out(found.last_hidden_state[:, 0])
        return logits[:, self._languages].float().softmax(-1).numpy(force=True)

    @inference()
    def _generate(
        self, requests: Sequence[Request], n_frames: int, n_beams: int, banned_repeat: int
    ) -> list[Hypothesis]:
        beams = Beams(self.model, requests, n_beams)
        at_start = [beams.prompt_states[row, r.prompt.index(self._start)] for row, r in enumerate(requests)]
        silent = self.model.proj_out(torch.stack(at_start)).float().softmax(-1)[:, self._no_speech].tolist()
        rules = replace(self._rules, banned_repeat=banned_repeat)
        texts = best_texts(beams, [request.n_tokens for request in requests], n_beams, rules)
        return [Hypothesis(*text, probability) for text, probability in zip(texts, silent, strict=True)]

    @inference()
    def _attend(self, texts: Sequence[SpokenText], n_frames: int) -> list[tuple[FloatArray, FloatArray]]:
        return attend(self.model, texts, self._heads)


def _windows_that_fit(model: Model) -> int:
    """Most of the memory is each layer's keys and values: of the audio, and about as many of the beams."""
    config = model.config
    n_numbers = (4 * config.decoder_layers + 4) * config.max_source_positions * config.d_model
    logits_bytes = 100 * config.vocab_size  # a few copies in float32, for each beam
    free = torch.cuda.mem_get_info(model.device)[0] if model.device.type == "cuda" else _MEMORY_WITHOUT_GPU
    n_windows = int(free * _SHARE_OF_MEMORY / (n_numbers * model.dtype.itemsize + logits_bytes))
    return min(max(n_windows, 1), _MOST_WINDOWS)
