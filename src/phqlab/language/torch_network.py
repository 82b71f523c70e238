"""Any text encoder that transformers loads, on the CPU or a GPU."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.errors import SetupError
from phqlab.io.devices import choose_device, fast_precision
from phqlab.io.weights.encoders import LOADING, Weights

_BATCH_TOKENS = 2048


class TorchTextNetwork:
    """A `TextNetwork`. Only the matrix products are at the fast precision: sums stay in float32."""

    def __init__(self, weights: Weights, device: str) -> None:
        self.device = choose_device(device)
        self.precision = fast_precision(self.device)
        logging.disable_progress_bar()
        try:
            with LOADING:
                self.tokenizer = AutoTokenizer.from_pretrained(weights.folder, trust_remote_code=False)
                model = AutoModel.from_pretrained(
                    weights.folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
                )
        except (OSError, ValueError) as error:
            raise SetupError(f"{weights.folder} is not a text encoder that transformers can load.") from error
        if model.config.is_encoder_decoder or model.main_input_name != "input_ids":
            raise SetupError(f"A {model.config.model_type} model is no text encoder. Name one such as BERT.")
        self.model = model.eval().to(self.device)
        self.max_tokens: int = self.tokenizer.model_max_length
        for module in self.model.modules():
            if isinstance(module, torch.nn.Linear):
                module.to(self.precision)

    def token_ids(self, texts: Sequence[str], *, marked: bool = False) -> list[list[int]]:
        """Each text's token ids, with those that open and close a chunk if `marked`."""
        settings = {"add_special_tokens": marked, "split_special_tokens": True, "verbose": False}
        return self.tokenizer(list(texts), **settings)["input_ids"]

    def sums(self, groups: Sequence[tuple[IntArray, IntArray]]) -> list[FloatArray]:
        """For each group's ids and mask, both (chunks, tokens), the upper layers summed over the tokens."""
        found = []
        for ids, mask in groups:
            batches = np.array_split(np.arange(len(ids)), ceil(ids.size / _BATCH_TOKENS))
            found.append(np.concatenate([self._sums(ids[rows], mask[rows]) for rows in batches]))
        return found

    @torch.inference_mode()
    def layers(self, ids: torch.Tensor, mask: torch.Tensor | None = None) -> Sequence[torch.Tensor]:
        """The embeddings, and then each layer's states."""
        with torch.autocast(self.device.type, self.precision, enabled=self.precision != torch.float32):
            return self.model(ids, attention_mask=mask, output_hidden_states=True).hidden_states

    def _sums(self, ids: IntArray, mask: IntArray) -> FloatArray:
        padded = np.where(mask, ids, self.tokenizer.pad_token_id or 0)
        real = torch.from_numpy(mask).to(self.device)
        states = self.layers(torch.from_numpy(padded).to(self.device), real)
        sums = [(layer * real[..., None]).sum(1) for layer in states[(len(states) + 1) // 2 :]]
        return torch.stack(sums, 1).float().cpu().numpy()
