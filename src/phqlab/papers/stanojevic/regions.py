"""The frozen layers as extractors. Each cuts an answer into regions and gives these arrays:

states     (steps of all regions, width), for each token or each 20 ms of the participant's speech
lengths    each region's number of steps
backbone   the `Backbone` that made them, as JSON
"""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache
from math import ceil
from typing import Any, ClassVar, cast

import numpy as np
import torch
from torch import Tensor

from phqlab.core.arrays import SAMPLE_RATE_HZ, Arrays
from phqlab.extraction.extractors.contract import Extractor
from phqlab.extraction.extractors.meaning import Meaning, parts_of
from phqlab.extraction.recording import Speech
from phqlab.io.devices import choose_device
from phqlab.io.weights.encoders import find_weights
from phqlab.language.encoder import in_transformers
from phqlab.language.torch_network import TorchTextNetwork
from phqlab.papers.shared.inputs.excerpts import exact_whisper, own_samples, whisper_frames
from phqlab.papers.stanojevic.backbone import Backbone, layers_of, load_encoder
from phqlab.papers.stanojevic.unpadded import unpadded_batches
from phqlab.speech.whisper.encoder import FRAMES_PER_S

REGION_S = 5
_SHORTEST_SAMPLES = 400  # what one frame of wav2vec 2.0 hears


@dataclass(frozen=True, slots=True)
class TextRegions(Extractor[str]):
    """The regions are the parts that `Meaning` reads, so they share its version."""

    name: ClassVar[str] = "text-regions"
    backbone: Backbone

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        return Meaning.version, *astuple(self.backbone)

    @torch.inference_mode()
    def extract(self, inputs: Sequence[str], device: str) -> list[Arrays]:
        """The frozen layers' states for each text."""
        encoder = in_transformers(find_weights(self.backbone.encoder), device)
        network = cast(TorchTextNetwork, encoder.network)
        parts = parts_of(inputs, encoder)
        tokens = encoder.token_ids([part for text in parts for part in text])
        regions = [[*encoder.opening, *ids[: encoder.chunk_tokens], *encoder.closing] for ids in tokens]
        states: dict[int, Tensor] = {}
        for batch, ids in unpadded_batches(regions, network.device):
            states.update(zip(batch, network.layers(ids)[self.backbone.frozen].half().cpu(), strict=True))
        in_order = (states[index] for index in range(len(regions)))
        return [_arrays([next(in_order) for _ in text], self.backbone) for text in parts]


@dataclass(frozen=True, slots=True)
class SpeechRegions(Extractor[Speech]):
    """Equal regions of at most `REGION_S` of speech, without the pauses."""

    name: ClassVar[str] = "speech-regions"
    backbone: Backbone

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        return self.version, *astuple(self.backbone)

    def extract(self, inputs: Sequence[Speech], device: str) -> list[Arrays]:
        """The frozen layers' states for each recording."""
        encode = self._whisper if self.backbone.kind == "whisper" else self._waveform
        return [_arrays(encode(speech), self.backbone) for speech in inputs]

    @torch.inference_mode()
    def _whisper(self, speech: Speech) -> Sequence[Tensor]:
        encoder = exact_whisper(self.backbone.encoder)
        frames = torch.cat(
            [part.half().cpu() for part in whisper_frames(encoder, speech, self.backbone.frozen)]
        )
        return frames.tensor_split(ceil(len(frames) / (REGION_S * FRAMES_PER_S)))

    @torch.inference_mode()
    def _waveform(self, speech: Speech) -> Sequence[Tensor]:
        """One region at a time: these models normalise over time, so padding would change every frame."""
        model, samples = _frozen_layers(self.backbone, speech.recording.device), own_samples(speech)
        regions = []
        for part in np.array_split(samples, ceil(len(samples) / (REGION_S * SAMPLE_RATE_HZ))):
            signal = torch.tensor(np.resize(part, max(len(part), _SHORTEST_SAMPLES)), device=model.device)
            signal = (signal - signal.mean()) / (signal.var(correction=0) + 1e-7).sqrt()
            layers = model(signal[None], output_hidden_states=True).hidden_states
            regions.append(layers[self.backbone.frozen][0].half().cpu())
        return regions


def backbone_in(arrays: Arrays) -> Backbone:
    """The backbone that made these arrays."""
    return Backbone(*json.loads(arrays["backbone"].tobytes()))


def _arrays(regions: Sequence[Tensor], backbone: Backbone) -> Arrays:
    return {
        "states": torch.cat(list(regions)).numpy(),
        "lengths": np.array([len(region) for region in regions]),
        "backbone": np.frombuffer(json.dumps(astuple(backbone)).encode(), np.uint8),
    }


@cache
def _frozen_layers(backbone: Backbone, device: str) -> Any:
    """With one layer more, since some models report their last layer's states only after a final norm."""
    model = load_encoder(backbone.encoder)
    del layers_of(model)[backbone.frozen + 1 :]
    return model.eval().to(choose_device(device))
