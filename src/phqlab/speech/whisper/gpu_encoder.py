"""Whisper's encoder on a GPU, with the states that it has on the CPU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import gelu

from phqlab.core.arrays import FloatArray
from phqlab.io.weights.encoders import Weights
from phqlab.speech.whisper.encoder import PADDING_SOUND, WINDOW_FRAMES, WhisperEncoder, computed_frames
from phqlab.speech.whisper.gpu_model import inference, load_model, uploaded
from phqlab.speech.whisper.gpu_queue import GPU_QUEUE

_BATCH_WINDOWS = 16  # 24,000 frames fill a GPU, and take about 1 GB in the largest Whisper


class GpuEncoder(WhisperEncoder):
    """A `WhisperEncoder` whose `encode` runs transformers' layers. Threads' windows share a batch.

    Each layer runs over all 30 s, and then the padding's frames get back their precomputed states.
    """

    def __init__(self, weights: Weights, device: str, precision: torch.dtype | None = None) -> None:
        super().__init__(weights)
        self.model = load_model(weights, device, precision)
        self._network = self.model.model.encoder
        [self._padding_states] = GPU_QUEUE.map(
            self._every_state, [self.levels(PADDING_SOUND, WINDOW_FRAMES)[0]], size=1
        )

    def encode(self, samples: FloatArray, layers: Sequence[int], *, output: bool = False) -> list[FloatArray]:
        """As `WhisperEncoder.encode`."""
        n_frames = computed_frames(samples)
        # To the convolutions, zeros are the same as the end of a shorter input.
        levels = np.pad(self.levels(samples, n_frames)[0], ((0, 0), (0, 2 * (WINDOW_FRAMES - n_frames))))
        [found] = GPU_QUEUE.map(
            self._encode_batch, [(levels, n_frames)], tuple(layers), output, size=_BATCH_WINDOWS
        )
        return [states.astype(np.float32) for states in found]

    @inference()
    def _encode_batch(
        self, windows: Sequence[tuple[FloatArray, int]], layers: Sequence[int], output: bool
    ) -> list[list[FloatArray]]:
        levels, n_frames = zip(*windows, strict=True)
        states, kept = self._embedded(levels), {}
        ends = torch.tensor(n_frames, device=states.device)[:, None, None]
        is_own = torch.arange(WINDOW_FRAMES, device=states.device)[:, None] < ends
        states = torch.where(is_own, states, self._padding_states[0])
        for n in range(1, 1 + (self.n_layers if output else max(layers))):
            states = torch.where(is_own, self._network.layers[n - 1](states, None), self._padding_states[n])
            if n in layers:
                kept[n] = states[:, : max(n_frames)]
        middle = {n: each.numpy(force=True) for n, each in kept.items()}
        last = [self._network.layer_norm(states).numpy(force=True)] if output else []
        return [
            [middle[n][row, :end] for n in layers] + [each[row] for each in last]
            for row, end in enumerate(n_frames)
        ]

    @inference()
    def _every_state(self, levels: Sequence[FloatArray]) -> list[torch.Tensor]:
        """For each window, its states before any layer and after each, (1 + layers, frames, width)."""
        states = [self._embedded(levels)]
        for layer in self._network.layers:
            states.append(layer(states[-1], None))
        return list(torch.stack(states, dim=1))

    def _embedded(self, levels: Sequence[FloatArray]) -> torch.Tensor:
        sound = gelu(self._network.conv2(gelu(self._network.conv1(uploaded(levels, self.model)))))
        return sound.transpose(1, 2).contiguous() + self._network.embed_positions.weight
