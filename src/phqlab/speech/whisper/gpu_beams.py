"""Beam search over many windows at once, which chooses as CTranslate2's does."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf

import numpy as np
import torch
from torch import Tensor
from transformers.cache_utils import Cache, DynamicCache, EncoderDecoderCache, StaticLayer

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.speech.whisper.gpu_model import Model, padded_tokens, uploaded
from phqlab.speech.whisper.gpu_rules import TokenRules

_STEPS_PER_CHECK = 8  # asking whether all have ended makes Python wait for the GPU
_ALIGNED = 16  # PyTorch copies an attention mask whose rows are of another length


@dataclass(frozen=True, slots=True)
class Request:
    """One window's encoder output (frames, width), its prompt, and the most tokens to write after it."""

    encoded: FloatArray
    prompt: Sequence[int]
    n_tokens: int


class Beams:
    """The decoder's state for every beam of some windows.

    To transformers, a window is one sequence, to which each step adds a token for each beam. A mask lets a
    beam see only its own ancestors. So a window's beams share its audio's keys, and no key is ever moved.

    Attributes
    ----------
    prompt_states : Tensor
        The decoder's output for the prompts, of shape (windows, tokens, width).
    """

    def __init__(self, model: Model, requests: Sequence[Request], n_beams: int) -> None:
        self._model, self._n_beams, device = model, n_beams, model.device
        self._encoded = uploaded([request.encoded for request in requests], model)
        prompts = padded_tokens([request.prompt for request in requests], model)
        self._n_used = prompts.shape[1]
        n_slots = self._n_used + n_beams * max(request.n_tokens for request in requests)
        slots = torch.arange(_ALIGNED * ceil(n_slots / _ALIGNED), device=device)
        layers = [StaticLayer(len(slots)) for _ in range(model.config.decoder_layers)]
        self._cache = EncoderDecoderCache(Cache(layers=layers), DynamicCache())

        order = slots[: self._n_used].expand(len(requests), -1)
        self.prompt_states = self._decode(prompts, order, self._hiding(slots > order[..., None]))
        # The first step gives each beam the prompt's last token again.
        last = torch.tensor([[len(request.prompt) - 1] * n_beams for request in requests], device=device)
        self._tokens, self._positions = prompts.gather(1, last), last
        self._mask = self._hiding(slots >= last[..., None])

    def logits(self) -> Tensor:
        """Of each beam's next token, (windows, beams, vocabulary). Call `extend` before calling it again."""
        self._mask.diagonal(self._n_used, 1, 2).fill_(0)
        self._n_used += self._n_beams
        return self._model.proj_out(self._decode(self._tokens, self._positions, self._mask))

    def extend(self, parents: Tensor, tokens: Tensor) -> None:
        """Each beam becomes its parent and one more token. Both are of shape (windows, beams)."""
        self._mask, self._tokens = _rows(self._mask, parents), tokens
        # A window that has ended runs on with the others, and must stay within the table of positions.
        self._positions = (self._positions + 1).clamp_(max=self._model.config.max_target_positions - 1)

    def _decode(self, tokens: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
        return self._model.model.decoder(
            tokens, mask[:, None], self._encoded, self._cache, position_ids=positions, use_cache=True
        ).last_hidden_state

    def _hiding(self, hidden: Tensor) -> Tensor:
        precision = self._encoded.dtype
        return torch.zeros_like(hidden, dtype=precision).masked_fill_(hidden, torch.finfo(precision).min)


def best_texts(
    beams: Beams, limits: Sequence[int], n_beams: int, rules: TokenRules
) -> list[tuple[list[int], float]]:
    """For each window, the best text of at most its limit of tokens, and its mean log probability.

    A text ends if the end is among a step's `n_beams` best choices. Once `n_beams` have, the best one wins.
    """
    device, n_vocabulary = rules.never.device, len(rules.never)
    scores = torch.tensor([[0.0] + [-inf] * (n_beams - 1)] * len(limits), device=device)
    written = torch.zeros((len(limits), n_beams, 0), dtype=torch.long, device=device)
    steps = []
    for n_written in range(1, max(limits) + 1):
        totals = rules.log_probabilities(beams.logits(), written).add_(scores[..., None])
        ending = totals[..., rules.end].clone()
        totals[..., rules.end].fill_(-inf)
        scores, choices = totals.flatten(1).topk(n_beams)
        parents, tokens = choices // n_vocabulary, choices % n_vocabulary
        beams.extend(parents, tokens)
        written = torch.cat([_rows(written, parents), tokens[..., None]], dim=-1)
        steps.append((ending, scores, parents, tokens))
        if n_written % _STEPS_PER_CHECK == 0 or n_written == max(limits):
            ended, going = (torch.stack([step[i] for step in steps], 1).numpy(force=True) for i in (0, 1))
            closed = _closed(ended, going, np.array(limits))
            if (np.isfinite(closed).sum((1, 2)) >= n_beams).all():
                break
    paths = [torch.stack([step[i] for step in steps], 1).tolist() for i in (2, 3)]
    return [_best(*window) for window in zip(closed, *paths, strict=True)]


def _closed(ended: FloatArray, going: FloatArray, limits: IntArray) -> FloatArray:
    """The scores of finished texts, (windows, steps, 2 x beams), and minus infinity elsewhere.

    At each step, those that write the end come first, and then those that the limit cuts short.
    """
    n_steps, n_beams = ended.shape[1:]
    scores = np.concatenate([ended, going], axis=-1)
    is_chosen = np.isfinite(scores) & (scores >= np.sort(scores)[..., n_beams, None])
    n_left = limits[:, None, None] - np.arange(1, n_steps + 1)[:, None]
    is_closed = is_chosen & np.where(np.arange(2 * n_beams) < n_beams, n_left >= 0, n_left == 0)
    counts = is_closed.sum(-1, keepdims=True)
    return np.where(is_closed & (counts.cumsum(1) - counts < n_beams), scores, -inf)


def _best(closed: FloatArray, parents: list[list[int]], tokens: list[list[int]]) -> tuple[list[int], float]:
    n_steps, n_beams = len(closed), closed.shape[1] // 2
    lengths = np.arange(n_steps)[:, None] + (np.arange(2 * n_beams) >= n_beams)
    means = closed / lengths.clip(min=1)
    best = np.unravel_index(means.argmax(), means.shape)
    text, beam = [], int(best[1]) % n_beams
    for step in reversed(range(lengths[best])):
        text.append(tokens[step][beam])
        beam = parents[step][beam]
    return text[::-1], float(means[best])


def _rows(table: Tensor, beams: Tensor) -> Tensor:
    """From (windows, beams, columns), the rows of these `beams` in each window."""
    return table.gather(1, beams[..., None].expand_as(table))
