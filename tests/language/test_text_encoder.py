import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

from phqlab.extraction.extractors.meaning import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_text_encoder
from phqlab.io.weights.encoders import find_weights

OTHER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULTS = (ENGLISH_ENCODER, MULTILINGUAL_ENCODER)
TEXTS = [
    "I slept badly.",
    "我最近睡不着。",
    "The week was long, and then it rained on the old grey town. " * 6,
]


@pytest.mark.parametrize("name", [*DEFAULTS, OTHER])
@torch.inference_mode()
def test_the_layers_are_the_upper_half_of_a_plain_forward_pass(name):
    folder = find_weights(name).folder
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    for text in TEXTS:
        states = model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states
        expected = torch.nn.functional.normalize(torch.cat(states[len(states) // 2 + 1 :]).mean(dim=1), dim=1)
        for exact, tolerance in ((True, 1e-4 if name in DEFAULTS else 0.02), (False, 0.06)):
            [found] = load_text_encoder(name, "cpu", exact).encode([text])
            assert np.linalg.norm(found.layers[0] - expected.numpy(), axis=1).max() < tolerance


@pytest.mark.parametrize("name", DEFAULTS)
def test_the_tokens_are_those_of_transformers(name):
    theirs, ours = AutoTokenizer.from_pretrained(find_weights(name).folder), load_text_encoder(name, "cpu")
    pieces = st.sampled_from(
        [" ", "  ", "\n", "\t", "\u00a0", "<mask>", "</s>", "Can't", "É", "睡，", "😀", "…"]
    )

    @settings(max_examples=300, derandomize=True, deadline=None)
    @given(st.lists(pieces | st.text(max_size=5), max_size=8).map("".join))
    def agree(text):
        expected = theirs(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        assert ours.token_ids([text]) == [expected]

    agree()


@pytest.mark.parametrize(("name", "tolerance"), [(ENGLISH_ENCODER, 0), (OTHER, 1e-4)])
def test_a_text_gives_the_same_vector_in_any_batch(name, tolerance):
    encoder = load_text_encoder(name, "cpu")
    texts = ["I am well.", *(f"I am {n} today." for n in range(70)), "A far longer answer than others. " * 9]
    batch = encoder.encode(texts)
    for index in (0, 33, -1):
        np.testing.assert_allclose(
            encoder.encode([texts[index]])[0].layers, batch[index].layers, 0, tolerance
        )


def test_the_end_of_a_long_text_is_read():
    texts = ["We went to the shop. " * 200 + end for end in ("I am happy.", "I am sad.")]
    happy, sad = load_text_encoder(ENGLISH_ENCODER, "cpu").encode(texts)
    assert happy.n_tokens.sum() == 6 * 200 + 4
    assert not np.allclose(happy.layers[-1], sad.layers[-1], atol=1e-3)
