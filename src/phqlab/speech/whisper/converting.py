"""A Whisper checkpoint in CTranslate2's format, with what distilled and fine-tuned ones often lack."""

import json
import re
from collections.abc import Mapping
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import SetupError
from phqlab.core.extras import require_extra
from phqlab.io.weights.derived import made_once
from phqlab.io.weights.encoders import Weights
from phqlab.io.weights.tensors import read_tensors

_LANGUAGE_TOKEN = re.compile(r"<\|[a-z]{2,3}\|>")
_TIMESTAMP_S = 0.02


def converted(weights: Weights) -> Path:
    """A folder that CTranslate2 loads, with a tokenizer.json. It is made on first use, without PyTorch."""
    return made_once(f"whisper-{weights.fingerprint}", partial(_convert, weights))


def search_settings(checkpoint: Path, tokenizer: Tokenizer) -> dict[str, Any]:
    """The heads that align words, the languages' tokens, and the tokens never written, or never first."""
    config, file = _config(checkpoint), checkpoint / "generation_config.json"
    given = json.loads(file.read_bytes()) if file.exists() else config
    languages = (n for token, n in tokenizer.get_vocab().items() if _LANGUAGE_TOKEN.fullmatch(token))
    return {
        "alignment_heads": _existing_heads(given.get("alignment_heads"), config),
        "lang_ids": sorted(languages),
        "suppress_ids": given.get("suppress_tokens") or [],
        "suppress_ids_begin": given.get("begin_suppress_tokens") or [],
    }


def read_tokenizer(checkpoint: Path) -> Tokenizer:
    """From tokenizer.json, or vocab.json and merges.txt. With neither, transformers makes an empty one."""
    refusal = SetupError(
        f"{checkpoint} has no whole Whisper tokenizer. Copy tokenizer.json into it, from the model that it "
        "was made from."
    )
    if not (file := checkpoint / "tokenizer.json").exists():
        require_extra("models", "A Whisper model without tokenizer.json")
    try:
        if file.exists():
            tokenizer = Tokenizer.from_file(str(file))
        else:
            from transformers import AutoTokenizer

            tokenizer = AutoTokenizer.from_pretrained(checkpoint, trust_remote_code=False).backend_tokenizer
    except Exception as error:  # tokenizers raises a bare Exception
        raise refusal from error
    if tokenizer.token_to_id("<|startoftranscript|>") != _config(checkpoint)["decoder_start_token_id"]:
        raise refusal
    return tokenizer


def _config(checkpoint: Path) -> dict[str, Any]:
    return json.loads((checkpoint / "config.json").read_bytes())


def _convert(weights: Weights, folder: Path) -> None:
    from ctranslate2.specs import WhisperSpec

    tokenizer, config = read_tokenizer(weights.folder), _config(weights.folder)
    sizes = product(("encoder", "decoder"), ("layers", "attention_heads"))
    spec = WhisperSpec(*(config[f"{side}_{size}"] for side, size in sizes))
    for name, value in search_settings(weights.folder, tokenizer).items():
        setattr(spec.config, name, value)
    numbers = tokenizer.get_vocab()
    timestamps = [f"<|{n * _TIMESTAMP_S:.2f}|>" for n in range(config["vocab_size"] - len(numbers))]
    spec.register_vocabulary(sorted(numbers, key=numbers.__getitem__) + timestamps)
    try:
        _fill(spec, read_tensors(weights.tensor_files, r"(model\.)?"))
        spec.validate()
    except (KeyError, ValueError) as error:
        raise SetupError(
            f"The Whisper model in {weights.folder} is damaged, or does not fit its tokenizer. Get it again."
        ) from error
    spec.optimize("int8")
    folder.mkdir()
    spec.save(str(folder))
    tokenizer.save(str(folder / "tokenizer.json"))


def _fill(spec: Any, tensors: Mapping[str, FloatArray]) -> None:
    """Put each tensor where CTranslate2's description of Whisper wants it."""

    def dense(part: Any, *names: str) -> None:
        weights = [tensors[f"{name}.weight"] for name in names]
        biases = [
            tensors.get(f"{n}.bias", np.zeros(len(w), "f4")) for n, w in zip(names, weights, strict=True)
        ]
        part.weight, part.bias = np.concatenate(weights), np.concatenate(biases)

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    def attention(part: Any, name: str, *joined: str) -> None:
        for linear, letters in zip(part.linear[:-1], joined, strict=True):
            dense(linear, *(f"{name}.{letter}_proj" for letter in letters))
        dense(part.linear[-1], f"{name}.out_proj")
        norm(part.layer_norm, f"{name}_layer_norm")

    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = tensors[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            dense(layer.ffn.linear_0, f"{name}.fc1")
            dense(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    dense(spec.encoder.conv1, "encoder.conv1")
    dense(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = tensors["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = tensors.get("proj_out.weight", spec.decoder.embeddings.weight)


def _existing_heads(heads: list[list[int]] | None, sizes: dict[str, Any]) -> list[list[int]]:
    """A distilled model may list its teacher's alignment heads, and CTranslate2 crashes on a missing one.

    Every head in the upper half of the layers then stands in, as it does in Whisper's own code.
    """
    n_layers, n_heads = sizes["decoder_layers"], sizes["decoder_attention_heads"]
    if heads and all(0 <= layer < n_layers and 0 <= head < n_heads for layer, head in heads):
        return heads
    return [list(pair) for pair in product(range(n_layers // 2, n_layers), range(n_heads))]
