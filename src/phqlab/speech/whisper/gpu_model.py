"""transformers' Whisper on a device, shared by the encoder and the search."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers import WhisperForConditionalGeneration
from transformers.utils import logging

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import SetupError
from phqlab.core.parallel import loaded_once
from phqlab.io.devices import choose_device
from phqlab.io.weights.encoders import LOADING, Weights

Model = Any  # a WhisperForConditionalGeneration


@loaded_once
def load_model(weights: Weights, device: str, precision: torch.dtype | None) -> Model:
    """Without a `precision`, it is float16 on a GPU and float32 on the CPU."""
    place = choose_device(device)
    precision = precision or (torch.float16 if place.type == "cuda" else torch.float32)
    damaged = SetupError(f"The Whisper model in {weights.folder} is damaged or incomplete. Get it again.")
    logging.disable_progress_bar()
    try:
        with LOADING:
            model, report = WhisperForConditionalGeneration.from_pretrained(
                weights.folder, dtype=precision, use_safetensors=True, output_loading_info=True
            )
    except Exception as error:  # safetensors raises a bare Exception
        raise damaged from error
    if report["missing_keys"]:  # transformers fills them with random numbers
        raise damaged
    # cuDNN's attention plans for a tenth of a second or more at each new shape, and our batches vary.
    torch.backends.cuda.enable_cudnn_sdp(False)
    with _memory_explained():
        return model.eval().to(place)


@contextmanager
def inference() -> Iterator[None]:
    """No gradients, and a clear error if the GPU is full."""
    with _memory_explained(), torch.inference_mode():
        yield


def uploaded(arrays: Sequence[FloatArray], model: Model) -> torch.Tensor:
    """Arrays of one shape, stacked on the model's device and at its precision."""
    device, precision = model.device, model.dtype
    return torch.stack([torch.tensor(array, device=device).to(precision) for array in arrays])


def padded_tokens(texts: Sequence[Sequence[int]], model: Model) -> torch.Tensor:
    """Of shape (texts, tokens). Zeros follow the shorter texts, where none of their tokens attends."""
    longest = max(map(len, texts))
    return torch.tensor([[*text, *[0] * (longest - len(text))] for text in texts], device=model.device)


@contextmanager
def _memory_explained() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise SetupError(
            "The GPU has too little free memory for Whisper. Use fewer --workers, a smaller model, or "
            "--device cpu."
        ) from error
