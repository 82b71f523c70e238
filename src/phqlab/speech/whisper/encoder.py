"""Whisper's encoder, run once for both the decoder and the acoustic embedding."""

import json
from collections.abc import Sequence
from functools import partial
from math import ceil
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, FloatArray
from phqlab.core.errors import SetupError
from phqlab.io.weights.derived import made_once
from phqlab.io.weights.encoders import Weights
from phqlab.io.weights.tensors import read_tensors
from phqlab.networks.session import VERSION, load_session
from phqlab.networks.whisper import write_whisper_encoder
from phqlab.speech.spectrogram import HOP, mel_power
from phqlab.speech.whisper.windows import WINDOW_S

FRAMES_PER_S = 50
WINDOW_FRAMES = WINDOW_S * FRAMES_PER_S
PADDING_SOUND = 0.2 * np.sin(0.2 * np.arange(SAMPLE_RATE_HZ // 2, dtype=np.float32))
_PREFIX = r"(model\.)?encoder\."


class WhisperEncoder:
    """The encoder on the CPU, in 8-bit integers unless `exact`. Several threads may call it at once.

    Whisper expects 30 s, and most of a short clip's window is padding. So only the speech and a second after
    it are computed. They attend to the padding of a window that holds `PADDING_SOUND`, computed beforehand.
    """

    def __init__(self, weights: Weights, *, exact: bool = False) -> None:
        self.config = json.loads((weights.folder / "config.json").read_bytes())
        if (kind := self.config.get("model_type")) != "whisper":
            raise SetupError(f"The speech encoder must be a Whisper model, not {kind}.")
        self.weights, self.exact, self.n_layers = weights, exact, self.config["encoder_layers"]
        self.middle_layers: list[int] = (
            np.linspace(self.n_layers / 3, self.n_layers * 2 / 3, 3).round().astype(int).tolist()
        )
        self._loaded: dict[str, Any] = {}
        self._loading = RLock()

    def encode(self, samples: FloatArray, layers: Sequence[int], *, output: bool = False) -> list[FloatArray]:
        """The states (frames, width) after each of `layers`, counted from 1, for up to 30 s.

        With `output`, the decoder's input follows them, padded to 30 s. Without, no higher layer is run.
        """
        n_frames = computed_frames(samples)
        depth = self.n_layers if output else max(layers)
        *later, last = self._padding(depth)[:, :, n_frames:]
        wanted = [f"states{n}" for n in layers] + ["output"] * output
        found = [each[0] for each in self._run(self.levels(samples, n_frames), depth, wanted, later)]
        return [*found[:-1], np.concatenate([found[-1], last[0]])] if output else found

    def first_layer(self, signals: FloatArray, floor: float) -> FloatArray:
        """States (signals, frames, width) of short signals, with no padding and less the position code.

        `floor` is the lowest power that counts.
        """
        [states] = self._run(self._log_mel(signals, floor) / 4 + 1, 1, ["states1"])
        with self._loading:
            if "positions" not in self._loaded:
                table = read_tensors(self.weights.tensor_files, _PREFIX + r"embed_positions\.")
                self._loaded["positions"] = table["weight"]
        return states - self._loaded["positions"][: states.shape[1]]

    def levels(self, samples: FloatArray, n_frames: int) -> FloatArray:
        """The network's input, (1, mel bands, 2 x `n_frames`), with silence after the samples."""
        levels = self._log_mel(np.pad(samples, (0, 2 * HOP * n_frames - len(samples)))[None], floor=1e-10)
        return np.maximum(levels, levels.max() - 8) / 4 + 1

    def _log_mel(self, signals: FloatArray, floor: float) -> FloatArray:
        power = mel_power(signals, self.config["num_mel_bins"], "reflect")[:, :-1]
        return np.log10(power.clip(min=floor)).transpose(0, 2, 1)

    def _run(
        self, levels: FloatArray, depth: int, wanted: Sequence[str], later: Sequence[FloatArray] = ()
    ) -> list[FloatArray]:
        later = later or [np.zeros((len(levels), 0, self.config["d_model"]), np.float32)] * 2 * depth
        given = {f"later_{name}": array for name, array in zip(_attended(depth), later, strict=True)}
        name = f"whisper-{self.weights.fingerprint}-{depth}-layers"
        with self._loading:
            if name not in self._loaded:
                write = partial(
                    write_whisper_encoder, n_heads=self.config["encoder_attention_heads"], depth=depth
                )
                files = self.weights.tensor_files
                self._loaded[name] = load_session(name, files, write, exact=self.exact, prefix=_PREFIX)
        distinct = list(dict.fromkeys(wanted))
        found = self._loaded[name].run(distinct, {"levels": np.ascontiguousarray(levels), **given})
        return [found[distinct.index(each)] for each in wanted]

    def _padding(self, depth: int) -> FloatArray:
        """Each layer's keys and values, and then the output, each of shape (1, frames, width)."""

        def make(path: Path) -> None:
            np.save(
                path,
                self._run(self.levels(PADDING_SOUND, WINDOW_FRAMES), depth, [*_attended(depth), "output"]),
            )

        name = (
            f"padding-{self.weights.fingerprint}-{depth}-{'exact' if self.exact else 'integer'}-{VERSION}.npy"
        )
        with self._loading:
            if name not in self._loaded:
                self._loaded[name] = np.load(made_once(name, make), mmap_mode="r")
        return self._loaded[name]


def computed_frames(samples: FloatArray) -> int:
    """How many of a window's frames are computed. The others are precomputed padding."""
    return min((ceil(len(samples) / SAMPLE_RATE_HZ) + 1) * FRAMES_PER_S, WINDOW_FRAMES)


def _attended(depth: int) -> list[str]:
    return [f"{part}{n}" for n in range(1, depth + 1) for part in ("keys", "values")]
