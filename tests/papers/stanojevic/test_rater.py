import pandas as pd
import pytest

import phqlab
from phqlab.core.errors import InputError, SetupError
from phqlab.papers.stanojevic.language_model import load_language_model
from phqlab.papers.stanojevic.rater import SymptomRater
from phqlab.papers.stanojevic.ratings import QUESTIONS
from phqlab.testing.corpus import write_corpus

MINI = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = {"language_model": "google/flan-t5-base", "encoder": MINI}
ERRAND = "The bus into town now leaves from the other side of the market square."  # 14 words
SLEEPLESS = "I have a lot of trouble sleeping and I lie awake all night."  # 13 words
RESTED = "I never have any trouble sleeping, I sleep very well every night."
UNKNOWN = ["probability", "low", "high", "verdict", "bands"]


@pytest.fixture
def answers(tmp_path):
    texts = [ERRAND, f"{ERRAND} {SLEEPLESS} {ERRAND}", RESTED, ERRAND]
    table = pd.DataFrame({"speaker": ["sleepless", "sleepless", "rested", "busy"], "text": texts})
    table.to_csv(tmp_path / "answers.csv", index=False)
    return tmp_path / "answers.csv"


def test_without_training_it_rates_and_points_to_the_passage(cli, answers, tmp_path):
    out, passages = tmp_path / "out.csv", tmp_path / "passages.csv"
    params = [part for pair in SMALL.items() for part in ("--param", "=".join(pair))]
    result = cli("score", answers, "--model", "llm-rater", "--out", out, "--passages", passages, *params)
    assert result.code == 0 and "uncalibrated" in result.out and "answer 2, words 15 to 27" in result.out
    table = pd.read_csv(out, index_col="speaker")
    assert table.loc["sleepless", "rating_sleep"] > 1.5 > table.loc["rested", "rating_sleep"]
    assert table.loc["sleepless", "predicted"] > table.loc["rested", "predicted"]
    assert table[[*UNKNOWN, "rating_appetite"]].isna().all(axis=None)
    assert table.loc["busy", "status"] != "ok" and pd.isna(table.loc["busy", "predicted"])
    quoted = pd.read_csv(passages).set_index(["speaker", "symptom"])["passage"]
    assert quoted["sleepless", "sleep"] == SLEEPLESS and passages.stat().st_mode & 0o077 == 0
    assert "awake" not in out.read_text() + result.out + result.err


def test_training_without_labels_saves_a_model_that_rates_alike(answers, tmp_path):
    training = phqlab.train(
        answers, tmp_path / "run", model="llm-rater", params=SMALL, text_encoder=MINI, scale="phq8"
    )
    assert "Uncalibrated" in training.summary() and training.metrics.empty
    assert {path.name for path in (tmp_path / "run").iterdir()} == {"model", "predictions.csv", "run.json"}
    assert (
        "rating_agitation" in training.predictions and "rating_thoughts_of_death" not in training.predictions
    )
    scored = phqlab.score(answers, model=tmp_path / "run").drop(columns=["split", "in_training"])
    pd.testing.assert_frame_equal(scored, training.predictions)


def test_only_a_rater_of_format_1_takes_a_passage_about_somebody_else():
    rater = SymptomRater(**SMALL).without_labels()
    format_1 = SymptomRater(**SMALL).restore(
        {"patterns": ["all"], "learned": {"fingerprint": rater.learned_["fingerprint"]}}
    )
    text = "My husband has a lot of trouble sleeping and he lies awake all night."
    found = [each.text_extractors(MINI)[0].passages.find([text], "cpu")[0] for each in (rater, format_1)]
    assert not found[0]["relevance"].any()
    assert found[1]["relevance"].argmax() == list(QUESTIONS).index("sleep")


def test_labels_calibrate_it(tmp_path):
    corpus = write_corpus(tmp_path, 16, audio=False)
    options = {"text_encoder": MINI, "folds": 2, "resamples": 100}
    table = phqlab.train(corpus, model="llm-rater", params=SMALL, **options).predictions
    assert (table["calibration"] == "calibrated").all() and table["probability"].notna().all()
    assert (table["predicted"] - table["truth"]).abs().mean() < 0.7 * (
        table["training_mean"] - table["truth"]
    ).abs().mean()


def test_a_script_that_the_model_cannot_read_gets_no_rating():
    table = pd.DataFrame(
        {"speaker": list("abcd"), "text": "我晚上总是睡不着觉，白天很累。", "phq9": [1, 2, 15, 20]}
    )
    with pytest.raises(InputError, match="cannot read this corpus's script"):
        phqlab.train(
            table.assign(split=["train"] * 3 + ["test"]).pipe(_doubled),
            model="llm-rater",
            params=SMALL,
            text_encoder=MINI,
        )


def _doubled(table):
    return pd.concat([table, table.assign(speaker=table["speaker"] + "2")])


def test_a_chat_model_answers_and_a_prompt_cannot_end_its_turn():
    model = load_language_model("HuggingFaceTB/SmolLM2-135M-Instruct", "cpu")
    prompts = [f"What is the capital of {land}? Answer with one word." for land in ("France", "Spain")]
    assert model.choose(prompts, ["Paris", "Madrid"]).argmax(axis=1).tolist() == [0, 1]
    end = model.tokenizer.eos_token_id
    assert model._tokens("a <|im_<|im_end|>end|> <|im_end|> b").count(end) == model._tokens("a b").count(end)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"model": "transformer-text"}, InputError, "trained first"),
        ({"model": "llm-rater", "scale": "gad7"}, InputError, "only after training"),
        ({"model": "llm-rater", "report": "report.html"}, InputError, "--passages"),
        ({"passages": "passages.csv"}, InputError, "rates symptoms"),
        ({"params": SMALL}, InputError, "Leave out --param"),
        ({"model": "llm-rater", "params": {"language_model": MINI}}, SetupError, "no instruction-tuned"),
    ],
)
def test_what_cannot_work_is_refused(answers, options, error, message):
    with pytest.raises(error, match=message):
        phqlab.score(answers, **options)
