import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, roc_auc_score

import phqlab
from phqlab.demo_data import CORPUS, FOLDER
from tests.full_disk import full_disk

QUICK = {"resamples": 200, "learning_curve": False}
RELEASED = Path(__file__).parent / "released"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    phqlab.demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@pytest.fixture
def corpus():
    table = pd.read_csv(CORPUS)
    return table.assign(audio=[str(FOLDER / name) for name in table["audio"]])


@pytest.fixture
def words(corpus):
    return corpus.drop(columns="audio")


def test_the_metrics_are_those_of_the_predictions(out):
    predictions = pd.read_csv(out / "predictions.csv")
    assert (
        " ".join(predictions.columns[:10])
        == "speaker visit truth predicted probability low high status scale date"
    )
    assert list(predictions.filter(like="branch_")) == [
        f"branch_{b}" for b in ("meaning", "evidence", "words", "sound", "voice")
    ]
    metrics = pd.read_csv(out / "metrics.csv").query("group == 'all'").set_index("metric")["value"]
    assert metrics["auc"] == pytest.approx(
        roc_auc_score(predictions["truth"] >= 10, predictions["predicted"])
    )
    assert metrics["mae"] == pytest.approx(
        mean_absolute_error(predictions["truth"], predictions["predicted"])
    )
    assert metrics["auc"] > 0.8


def test_the_associations_name_only_words_that_five_people_used(out, corpus):
    table = pd.read_csv(out / "associations.csv", keep_default_na=False)
    assert set(table["family"]) == {"word", "topic", "symptom", "voice", "timing"}
    assert "What goes with the score" in (out / "report.html").read_text()
    for names in table.query("family in ('word', 'topic')")["feature"]:
        for term in names.split(", "):
            assert len(term.split()) <= 2
            assert corpus["text"].str.contains(rf"\b{term}\b", case=False).sum() >= 5


def test_no_result_holds_anybodys_sentence_and_the_model_no_name(out):
    for path in (path for path in out.rglob("*") if path.is_file()):
        assert b"wears me out" not in path.read_bytes()
        assert path.parent.name != "model" or b"synthetic-0" not in path.read_bytes()
    assert "Synthetic" in (out / "report.html").read_text()


def test_the_saved_model_scores_audio_alone_or_text_alone(out, corpus):
    heard, read = (
        phqlab.score(corpus[["speaker", kind]].head(3), model=out / "model") for kind in ("audio", "text")
    )
    assert set(heard["status"]) == set(read["status"]) == {"ok"}
    assert heard["branch_sound"].notna().all() and read["branch_sound"].isna().all()
    np.testing.assert_allclose(heard["branch_meaning"], read["branch_meaning"], atol=3)


def test_a_second_run_redoes_nothing_and_a_bad_file_stops_nothing(out, corpus, tmp_path, monkeypatch):
    (tmp_path / "broken.wav").write_text("no sound")
    extra = pd.DataFrame({"speaker": ["late"], "audio": [str(tmp_path / "broken.wav")], "phq9": [4]})
    for loader in ("extraction.recording.load_whisper", "extraction.extractors.meaning.load_text_encoder"):
        monkeypatch.setattr(f"phqlab.{loader}", None)
    with pytest.warns(phqlab.PhqlabWarning, match=r"broken\.wav"):
        table = phqlab.train(pd.concat([corpus, extra]), **QUICK).predictions
    assert table["status"].value_counts().to_dict() == {"ok": 50, "unreadable": 1}


def test_a_held_out_label_cannot_reach_its_prediction(words):
    words["split"] = ["train"] * 35 + ["dev"] * 5 + ["test"] * 10
    changed = words.assign(phq9=np.where(words["split"] == "train", words["phq9"], 27 - words["phq9"]))
    first, second = (phqlab.train(table, **QUICK).predictions for table in (words, changed))
    columns = ["speaker", "predicted", "probability", "low", "high"]
    assert first["speaker"].tolist() == words["speaker"][35:].tolist()
    pd.testing.assert_frame_equal(first[columns], second[columns])


def test_leaks_are_refused_by_name(corpus):
    twice = pd.concat([corpus.assign(split="train", visit=1), corpus.head(1).assign(split="test", visit=2)])
    with pytest.raises(phqlab.InputError, match="synthetic-01"):
        phqlab.train(twice)
    with pytest.raises(phqlab.InputError, match=r"(?s)(?=.*synthetic-01)(?=.*twin)"):
        phqlab.train(pd.concat([corpus, corpus.head(1).assign(speaker="twin")]))
    with pytest.raises(phqlab.InputError, match="synthetic-30"):
        phqlab.train(corpus[:30], test=corpus[29:])


def test_another_population_is_scored_by_the_saved_model(words, tmp_path):
    phqlab.train(words[:35], tmp_path, test=words[35:], **QUICK)
    other, scored = pd.read_csv(tmp_path / "test_predictions.csv"), phqlab.score(words[35:], model=tmp_path)
    used = scored["status"] == "ok"
    assert used.sum() > 10
    np.testing.assert_allclose(other["predicted"][used], scored["predicted"][used], atol=1e-5)
    assert other["model_id"].tolist() == scored["model_id"].tolist()


def test_models_are_compared_at_the_stated_prevalence(words):
    training = phqlab.train(words, model="default,tfidf-svm", prevalence=0.3, **QUICK)
    ours, theirs = (
        run.evaluation.findings.main.overall["ppv_at_prevalence"] for run in training.runs.values()
    )
    differences = training.comparison.differences.set_index("metric")["difference"]
    assert differences["ppv_at_prevalence"] == pytest.approx(ours.value - theirs.value)
    assert "\n\ndefault: " in training.summary()
    assert "words and speech" not in training.runs["tfidf-svm"].model.card["Inputs"]


def test_a_param_that_an_option_would_override_is_refused(words):
    with pytest.raises(phqlab.InputError, match="Use --scale"):
        phqlab.train(words, params={"scale": "gad7"})


def test_a_full_disk_leaves_the_earlier_model_whole(words, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    phqlab.train(words, tmp_path, **QUICK)
    earlier = contents()
    half = len(earlier[tmp_path / "model" / "weights.safetensors"]) // 2
    with full_disk(half), pytest.raises(OSError, match="too large") as failure:
        phqlab.train(words[2:], tmp_path, **QUICK)
    assert "save_model" in [entry.name for entry in failure.traceback]
    assert contents() == earlier


def test_a_released_model_keeps_the_id_that_stores_hold():
    assert phqlab.load_model(RELEASED / "format-1").model_id == "m8bafea865f9a"


def test_models_too_small_to_calibrate_have_their_own_lasting_ids(words, tmp_path):
    ids = set()
    for part in (words[:8], words[8:16]):
        table = part.rename(columns={"phq9": "score"})
        model = phqlab.train(table, tmp_path, scale="0-27", folds=4, **QUICK).model
        assert model.model_id == phqlab.load_model(tmp_path).model_id
        ids.add(model.model_id)
    assert len(ids) == 2


def test_yes_and_no_are_labels(words):
    table = words.assign(score=np.where(words.pop("phq9") >= 10, "yes", "no"))
    predictions = phqlab.train(table, scale="binary", **QUICK).predictions
    assert roc_auc_score(predictions["truth"], predictions["probability"]) > 0.8


def test_people_with_several_visits_can_be_kept_for_training(words):
    table = pd.concat([words.assign(visit=1), words[:5].assign(visit=2)])
    predictions = phqlab.train(table, repeats_in_training=True, **QUICK).predictions
    assert predictions["speaker"].tolist() == words["speaker"][5:].tolist()


def test_the_interviewers_words_are_audited_and_kept_from_the_model(words, tmp_path):
    for row in words.itertuples():
        probe = "Have you seen a therapist about that?" if row.phq9 >= 10 else "What do you do for fun?"
        (tmp_path / f"{row.speaker}.txt").write_text(f"Participant: {row.text}\nInterviewer: {probe}\n")
    table = words[["speaker", "phq9"]].assign(
        transcript=[str(tmp_path / f"{s}.txt") for s in words["speaker"]]
    )
    training = phqlab.train(table, **QUICK)
    findings = training.runs["default"].evaluation.findings
    assert "interviewer's words" in findings.flagged_shortcuts
    assert "recording format" not in findings.rivals["shortcut"]
    alone = phqlab.train(words.drop(columns="prompt"), **QUICK)  # an answer is read against its prompt
    np.testing.assert_allclose(training.predictions["predicted"], alone.predictions["predicted"], atol=1e-3)


def test_a_transcript_source_that_tracks_the_label_is_a_warning(words, tmp_path):
    for row in words.itertuples():
        segments = [{"start": 0, "end": 9, "text": row.text}]
        (tmp_path / f"{row.speaker}.json").write_text(json.dumps({"segments": segments}))
    cases = words["phq9"] >= 10
    table = words.assign(
        text=words["text"].where(cases), transcript=(f"{tmp_path}/" + words["speaker"] + ".json").mask(cases)
    )
    with pytest.warns(phqlab.PhqlabWarning, match="transcript source tracks the label"):
        phqlab.train(table, **QUICK)


def test_unclear_conversations_are_shown_and_the_participant_can_be_named(words, cli, tmp_path):
    for row in words.itertuples():
        (tmp_path / f"{row.speaker}.txt").write_text(
            f"Ann: How are you?\nBo: {row.text} How are you?\nAnn: {row.text}\n"  # each asks, and each tells
        )
    words[["speaker", "phq9"]].assign(transcript=words["speaker"] + ".txt").to_csv(
        tmp_path / "c.csv", index=False
    )
    command = ("train", tmp_path / "c.csv", "--out", tmp_path / "out", "--resamples", 100)
    refused = cli(*command)
    assert refused.code == 2 and "Ann: How are you?" in refused.out and "How are" not in refused.err
    assert cli(*command, "--participant", "Bo").code == 0


def test_a_users_own_model_folder_is_not_replaced(words, tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(phqlab.InputError, match="no result of phqlab"):
        phqlab.train(words, tmp_path)


@pytest.mark.parametrize("release", sorted(RELEASED.glob("format-*")), ids=lambda path: path.name)
def test_a_released_model_gives_the_same_scores(release, corpus):
    expected = pd.read_csv(release / "scores.csv")
    scores = phqlab.score(corpus.head(len(expected)), model=release)
    for column, tolerance in {"predicted": 0.1, "low": 0.1, "high": 0.1, "probability": 0.02}.items():
        np.testing.assert_allclose(scores[column], expected[column], atol=tolerance)


def test_a_newer_or_damaged_model_is_refused(out, tmp_path):
    manifest = json.loads((out / "model/model.json").read_text())
    for version, message in ((99, "newer phqlab"), (1, "damaged")):
        (tmp_path / "model.json").write_text(json.dumps(manifest | {"format_version": version}))
        with pytest.raises(phqlab.InputError, match=message):
            phqlab.load_model(tmp_path)


def test_real_answers_give_a_useful_model_with_honest_intervals(data):
    table = phqlab.train(data / "selfreport/depression.csv", **QUICK).predictions
    assert table["truth"].corr(table["predicted"]) > 0.67
    assert 0.87 <= table["truth"].between(table["low"], table["high"]).mean() <= 0.94
    assert (table["would_decline"] == "").mean() >= 0.95


def test_a_threshold_changes_the_calls_and_a_telling_attribute_is_named(words):
    table = words.assign(clinic=np.where(words["phq9"] >= 10, "ward", "practice"))
    training = phqlab.train(table, threshold=3, **QUICK)
    negatives = training.predictions.query("truth < 10")
    metrics = training.metrics.query("group == 'all'").set_index("metric")["value"]
    assert metrics["specificity"] == pytest.approx((negatives["predicted"] < 3).mean())
    assert "Shortcut: attributes (clinic" in training.runs["default"].evaluation.summary()
