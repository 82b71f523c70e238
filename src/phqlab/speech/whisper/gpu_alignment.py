"""When each token is said, from the decoder's attention to the audio."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.speech.whisper.gpu_model import Model, padded_tokens, uploaded
from phqlab.speech.whisper.search import MEDIAN_FILTER_FRAMES


@dataclass(frozen=True, slots=True)
class SpokenText:
    """A text to be timed.

    Attributes
    ----------
    encoded : ndarray
        The window's encoder output, of shape (frames, width).
    tokens : list of int
        The prompt, the text, and the token that ends it.
    n_prompt, n_frames : int
        The length of the prompt, and how many frames hold speech.
    """

    encoded: FloatArray
    tokens: list[int]
    n_prompt: int
    n_frames: int


def attend(
    model: Model, texts: Sequence[SpokenText], heads: Sequence[Sequence[int]]
) -> list[tuple[FloatArray, FloatArray]]:
    """For each text, how well its tokens and its end match each frame, and its tokens' probabilities.

    `heads` are pairs of a layer and a head. One pass of the decoder serves all the texts.
    """
    decoder, tokens = model.model.decoder, padded_tokens([text.tokens for text in texts], model)
    size = model.config.d_model // model.config.decoder_attention_heads
    attentions = {layer: decoder.layers[layer].encoder_attn for layer, _ in heads}
    seen: dict[torch.nn.Module, Tensor] = {}
    with ExitStack() as hooks:  # fused attention gives no weights, so they are made from its inputs
        for projection in (part for each in attentions.values() for part in (each.q_proj, each.k_proj)):
            hooks.enter_context(projection.register_forward_hook(lambda key, _, out: seen.update({key: out})))
        encoded = uploaded([text.encoded for text in texts], model)
        states = decoder(tokens, None, encoded, use_cache=False).last_hidden_state
    queries, keys = (
        torch.stack([seen[getattr(attentions[n], name)].narrow(2, head * size, size) for n, head in heads], 1)
        for name in ("q_proj", "k_proj")
    )
    found = []
    for row, text in enumerate(texts):
        first, last = text.n_prompt - 1, len(text.tokens) - 2
        own_queries, own_keys = queries[row, :, : len(text.tokens)], keys[row, :, : text.n_frames]
        match = _match(own_queries.float() @ own_keys.float().mT * size**-0.5)[first : last + 1]
        chances = model.proj_out(states[row, first:last])[:, : text.tokens[-1]].float().softmax(-1)
        found.append((match, chances.gather(1, tokens[row, first + 1 : last + 1, None])[:, 0]))
    return [(match.numpy(force=True), chances.numpy(force=True)) for match, chances in found]


def start_frames(match: FloatArray) -> IntArray:
    """The frame at which each row starts on the best path through `match` (dynamic time warping).

    The path goes from the first row and frame to the last, a step right, down or both at a time.

    >>> start_frames(np.array([[1, 1, -1, -1, -1], [-1, -1, 1, -1, -1], [-1, -1, -1, 1, 1]])).tolist()
    [0, 2, 3]
    """
    sums = np.pad(match.cumsum(1, dtype=float), ((0, 0), (1, 0)))
    best = np.full(sums.shape, -np.inf)  # of a path that ends at each row and frame, counted from 1
    best[0, 1:] = sums[0, 1:]
    entering = np.zeros(match.shape)  # of one that enters the row at each frame, less the row's sum before it
    for row in range(1, len(match)):
        entering[row] = np.maximum(best[row - 1, :-1], best[row - 1, 1:]) - sums[row, :-1]
        best[row, 1:] = np.maximum.accumulate(entering[row]) + sums[row, 1:]
    starts, end = np.zeros(len(match), np.int64), match.shape[1]
    for row in range(len(match) - 1, 0, -1):
        starts[row] = start = entering[row, :end].argmax()
        end = start + int(best[row - 1, start + 1] >= best[row - 1, start])
    return starts


def _match(logits: Tensor) -> Tensor:
    """Attention (heads, tokens, frames), standardised over tokens, smoothed, and averaged over heads."""
    weights = logits.softmax(-1)
    deviation, mean = torch.std_mean(weights, dim=1, correction=0, keepdim=True)
    standard, half = (weights - mean) / deviation.clamp(min=1e-12), MEDIAN_FILTER_FRAMES // 2
    around = pad(standard, (half, half), "reflect").unfold(-1, MEDIAN_FILTER_FRAMES, 1)
    return around.sort().values[..., half].mean(0)
