import pandas as pd
import pytest

from phqlab import InputError
from phqlab.corpora.read import ReadOptions, read_corpus, read_inputs


def scores(corpus):
    return {(visit.speaker, visit.visit): visit.score for visit in corpus.visits}


def test_rows_become_answers_and_dates_become_visits(write):
    audio = write("clips/a.wav")
    table = write(
        "c.csv",
        "speaker,date,audio,text,phq8,language,site\n007,2024-03-01,clips\\a.wav,,12,en-GB,north\n"
        "007,1 Mar 2024,,Tired.,,English,\n007,2024-04-01,,Better.,4,,north\n8,,,Fine.,,,south\n",
    )
    corpus = read_corpus(table)
    assert scores(corpus) == {("007", "2024-03-01"): 12, ("007", "2024-04-01"): 4, ("8", "1"): None}
    first = corpus.visits[0]
    assert first.answers[0].audio.path == audio
    assert [answer.language for answer in first.answers] == ["en", "en"]
    assert (first.attributes, corpus.problems) == ({"site": "north"}, ())


def test_every_problem_is_found_in_one_run(write, said):
    write("x.wav")
    corpus = read_corpus(
        write(
            "c.csv",
            "speaker,visit,audio,text,phq8,split\na,1,gone.wav,Words.,3,train\na,2,,Words.,31,test\n"
            "b,1,x.wav,,5,train\nb,1,,Words.,6,train\nc,1,x.wav,,1,soon\n,1,,Words.,1,train\nd,1,,,2,dev\n",
        )
    )
    errors, left_out = said(corpus, "error"), said(corpus, "left out")
    assert "row 3: phq8 is 31" in errors
    assert "rows 4, 5: b, visit 1, has 2 scores (5, 6)" in errors
    assert "two sides: a (test and train)" in errors
    assert "row 6: split must be" in errors
    assert all(f"row {row}:" in left_out for row in (2, 7, 8))
    assert corpus.visits[0].answers[0].turns[0].text == "Words."
    assert "Words" not in errors + left_out


@pytest.mark.parametrize("name", ["depressed", "label", "Diagnosis"])
@pytest.mark.parametrize("answers", [("Yes", "no"), (1, 0), (True, False), ("MDD", "control")])
def test_labels_may_be_yes_or_no(name, answers):
    corpus = read_corpus(pd.DataFrame({"id": ["a", "b"], "text": "Words.", name: answers}))
    assert corpus.scale.is_binary
    assert [visit.score for visit in corpus.visits] == [1, 0]


def test_a_score_without_a_scale_asks_for_one_but_does_not_stop_scoring(said):
    table = pd.DataFrame({"speaker": ["a"], "text": "Words.", "score": 2})
    assert "--scale" in said(read_corpus(table), "error")
    assert read_corpus(table, ReadOptions(scale="0-3", cutoff=2)).scale.cutoff == 2
    assert not said(read_inputs([table]), "error")


def test_any_column_can_be_named():
    table = pd.DataFrame({"code": ["a"], "said": "Words.", "outcome": 7})
    options = ReadOptions(scale="phq9", columns={"speaker": "code", "text": "said", "score": "outcome"})
    assert scores(read_corpus(table, options)) == {("a", "1"): 7}
    with pytest.raises(InputError, match="--column speaker=NAME"):
        read_corpus(table)


def test_an_ambiguous_date_is_an_error_that_keeps_visits_apart(said):
    table = pd.DataFrame({"speaker": "a", "date": ["01/02/2024", "01/03/2024"], "text": "Words."})
    corpus = read_corpus(table)
    assert "--date-order" in said(corpus, "error")
    assert len(corpus.visits) == 2
    assert read_corpus(table, ReadOptions(date_order="dmy")).visits[1].visit == "2024-03-01"


def test_one_person_is_not_made_two_by_letter_case_or_a_row_number():
    table = pd.DataFrame({"id": [1, 2, 3], "patient": ["P01", "p01", "P01"], "text": "Words."})
    assert [visit.speaker for visit in read_corpus(table).visits] == ["P01"]


def test_neither_the_label_in_disguise_nor_free_text_is_an_attribute():
    phq = list(range(20))
    table = pd.DataFrame({"speaker": phq, "text": "Words.", "phq9": phq, "gad7": 3, "phq9_1": 1})
    table = table.assign(
        level=[score // 5 for score in phq],
        flagged=["yes" if score >= 10 else "no" for score in phq],
        group=["control", "patient"] * 10,
        about="I told the nurse that my week had been very long",
        email="a@example.org",
        arm=["control", "drug"] * 10,
        ward=["east"] * 10 + ["west"] * 10,
        age=[30, 41, 25, 60] * 5,
    )
    assert set(read_corpus(table).visits[0].attributes) == {"arm", "ward", "age"}


def test_a_count_of_words_is_not_taken_for_the_words(write):
    write("a.wav")
    (answer,) = read_corpus(write("c.csv", "speaker,audio,words\na,a.wav,34\n")).visits[0].answers
    assert answer.turns == ()


def test_a_cell_may_hold_a_path_words_or_a_dialogue(write):
    write("a.txt", "From a file.")
    table = write("c.csv", 'speaker,transcript\na,a.txt\nb,In the cell.\nc,"Doctor: And?\nPatient: Fine."\n')
    turns = [[(t.speaker, t.text) for t in visit.answers[0].turns] for visit in read_corpus(table).visits]
    assert turns == [
        [(None, "From a file.")],
        [(None, "In the cell.")],
        [("Doctor", "And?"), ("Patient", "Fine.")],
    ]


@pytest.mark.parametrize("role", ["role", "speaker"])
def test_a_table_of_turns_gives_a_conversation_for_each_part(role, write):
    table = write(
        "turns.csv",
        f"id,part,start_s,end_s,{role},text\nA,0,4,0:09.5,patient,Long.\nA,0,0,4,doctor,The week?\n"
        "A,1,0,2,Doctor,More?\nA,1,,,patient,No.\nB,0,0,1,patient,Hello.\n",
    )
    first, _ = read_corpus(table, ReadOptions(participant="patient", language="en")).visits
    assert [[(t.speaker, t.start_s, t.end_s) for t in answer.turns] for answer in first.answers] == [
        [("doctor", 0, 4), ("patient", 4, 9.5)],
        [("doctor", 0, 2), ("patient", None, None)],
    ]
    assert (first.answers[0].participant, first.answers[0].language) == ("patient", "en")


def test_a_role_or_a_study_id_does_not_make_a_corpus_a_conversation():
    table = pd.DataFrame({"study_id": "S", "speaker": ["a", "b"], "text": "Words.", "phq9": [1, 2]})
    assert scores(read_corpus(table)) == {("a", "1"): 1, ("b", "1"): 2}
    corpus = read_corpus(table.assign(role=["nurse", "driver"]))
    assert corpus.visits[0].attributes["role"] == "nurse"


def test_lone_files_are_visits_with_distinct_names(write, said):
    files = [write("one/a.wav"), write("two/a.wav"), write("b.txt", "Words."), write("empty.txt")]
    turns = write("call.csv", "speaker,text\nInterviewer,And?\nParticipant,Fine.\n")
    corpus = read_inputs([*files, turns, "gone.wav"])
    assert [visit.speaker for visit in corpus.visits] == ["one/a.wav", "two/a.wav", "b", "empty", "call"]
    assert corpus.visits[2].answers[0].words_from == "typed"
    assert "empty.txt: is empty" in said(corpus, "left out")
    assert "gone.wav: does not exist" in said(corpus, "left out")


def test_a_folder_pairs_recordings_with_their_transcripts(write, tmp_path):
    for name in ("a.wav", "b.MP4", "._a.wav", "README.txt"):
        write(name)
    write("a.txt", "Words.")
    write("scores.csv", "speaker,phq9\na,3\n")
    visits = read_inputs([tmp_path]).visits
    assert [(v.speaker, len(v.answers[0].turns), v.answers[0].words_from) for v in visits] == [
        ("a", 1, "unknown"),
        ("b", 0, "unknown"),
    ]


@pytest.mark.parametrize(
    ("name", "options", "n_people", "n_visits", "n_labelled"),
    [
        ("eatd/corpus.csv", {}, 162, 162, 162),
        ("selfreport/depression.csv", {}, 400, 400, 400),
        ("depseverity/corpus.csv", {"scale": "0-3"}, 2915, 3532, 3532),
        ("emodb", {}, 10, 339, 0),
        ("librispeech/corpus.csv", {}, 5, 50, 0),
    ],
)
def test_real_corpora_are_read_whole(data, said, name, options, n_people, n_visits, n_labelled):
    corpus = read_corpus(data / name, ReadOptions(**options))
    assert len({visit.speaker for visit in corpus.visits}) == n_people
    assert (len(corpus.visits), sum(v.score is not None for v in corpus.visits)) == (n_visits, n_labelled)
    assert not said(corpus, "error") + said(corpus, "left out")
    assert not any(turn.speaker for v in corpus.visits for answer in v.answers for turn in answer.turns)


def test_an_interviewer_with_an_id_of_their_own_keeps_their_role():
    table = pd.DataFrame(
        {"speaker": ["D1", "P1"], "role": ["doctor", "patient"], "text": "Words.", "phq9": 3}
    )
    assert [visit.answers[0].turns[0].speaker for visit in read_corpus(table).visits] == ["doctor", "patient"]


def test_an_unlikely_age_is_reported(said):
    table = pd.DataFrame({"speaker": list("abcde"), "text": "Words.", "age": [30, 2, 41, 55, 19]})
    assert said(read_corpus(table), "warning") == "the table, row 2: the age of b is 2. Is it a typo?"


def test_a_text_cell_is_never_opened_as_a_path(write):
    table = pd.DataFrame({"speaker": ["a"], "text": str(write("a.txt", "From a file."))})
    with pytest.raises(InputError, match="--column transcript=text"):
        read_corpus(table)
    corpus = read_corpus(table, ReadOptions(columns={"transcript": "text"}))
    assert corpus.visits[0].answers[0].turns[0].text == "From a file."


def test_doctor_and_patient_are_never_taken_for_the_corpus_s_people():
    table = pd.DataFrame({"session": [1, 1, 2, 2], "speaker": ["doctor", "patient"] * 2, "text": "Words."})
    with pytest.raises(InputError, match="--column speaker=NAME"):
        read_corpus(table)
    assert len(read_corpus(table, ReadOptions(columns={"speaker": "session"})).visits) == 2


def test_a_visit_with_nothing_to_read_is_scored_as_such_but_not_trained_on():
    table = pd.DataFrame({"speaker": ["a", "b"], "text": ["Words.", ""], "phq9": 1})
    assert (len(read_inputs([table]).visits), len(read_corpus(table).visits)) == (2, 1)


def test_the_previews_of_a_qualtrics_export_are_no_visits(write, said):
    rows = [
        "Status,ResponseId,Q1,text,phq9",
        "Response Type,Response ID,Your participant ID,How are you?,Total",
        "Survey Preview,R_1,tester,asdf asdf,27",
        "IP Address,R_2,007,Quite well.,3",
    ]
    rows.insert(2, ",".join(['"{""ImportId"":""x""}"'] * 5))
    corpus = read_corpus(write("q.csv", "\n".join(rows)))
    assert scores(corpus) == {("007", "1"): 3}
    assert "row 4: Qualtrics marks" in said(corpus, "left out")
    with pytest.raises(InputError, match="only previews"):
        read_corpus(write("q.csv", "\n".join(rows[:-1])))


def test_the_na_that_r_writes_is_a_blank(write):
    table = (
        "id,visit,date,split,role,text,phq9\nA,NA,2024-01-01,NA,doctor,And now?,3\n"
        "A,NA,2024-01-01,NA,patient,NA,3\nA,NA,2024-02-01,NA,NA,Worse.,14\n"
    )

    def read(text):
        corpus = read_corpus(write("c.csv", text))
        return corpus.visits, corpus.problems

    assert read(table) == read(table.replace("NA", ""))
    assert [visit.score for visit in read(table)[0]] == [3, 14]


@pytest.mark.parametrize("names", [("Psychiatrist", "Pt"), ("I", "P"), ("Entrevistador", "Paciente")])
def test_an_interviewer_in_a_table_of_turns_is_not_one_of_the_people(write, names):
    table = "speaker,text\n" + "{},How was the week?\n{},It was long.\n".format(*names) * 2
    (visit,) = read_inputs([write("talk.csv", table)]).visits
    assert [turn.speaker for turn in visit.answers[0].turns] == [*names, *names]


def test_a_text_file_is_a_table_only_if_it_has_a_header(write):
    (visit,) = read_corpus(write("talk.txt", "Doctor: And now?\nPatient: Better, I think.\n")).visits
    assert (visit.speaker, len(visit.answers[0].turns)) == ("talk", 2)
    assert scores(read_corpus(write("c.txt", "Our study\nid\ttext\tphq9\nA\tFine.\t3\n"))) == {("A", "1"): 3}
    with pytest.raises(InputError, match="--column speaker="):
        read_corpus(write("d.txt", "code\tsaid\tphq9\nA\tFine.\t3\n"))


def test_the_phq15_is_not_scored_as_a_phq9(said):
    items = {f"phq{number}": [number % 3] for number in range(1, 16)}
    corpus = read_corpus(pd.DataFrame({"id": ["A"], "text": ["Fine."], **items}))
    assert corpus.scale is None
    assert "PHQ-15" in said(corpus, "error")


def test_a_language_may_be_a_code_or_a_name():
    table = pd.DataFrame({"id": list("ABCD"), "text": "Fine.", "language": ["eng", "cmn", "Deutsch", "SV"]})
    assert [visit.answers[0].language for visit in read_corpus(table).visits] == ["en", "zh", "de", "sv"]


def test_paths_may_start_from_the_home_folder(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("study/P01/talk.txt", "Quite well.")
    write("labels.csv", "id,phq9\nP01,3\n")
    assert scores(read_corpus("~/study", ReadOptions(labels="~/labels.csv"))) == {("P01", "1"): 3}


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_text_file_with_a_question_for_a_column_name_is_a_table(write, separator):
    rows = [
        "id|text|phq9|Which of our clinics did you attend most recently",
        "a|Fine.|3|north",
        "b|Low.|14|x",
    ]
    table = write("c.txt", "\n".join(rows).replace("|", separator))
    assert scores(read_corpus(table)) == {("a", "1"): 3, ("b", "1"): 14}


def test_two_people_whose_ids_begin_like_roles_stay_two():
    table = pd.DataFrame({"speaker": ["C01", "T01"] * 2, "text": "Words.", "phq9": [3, 14] * 2})
    assert scores(read_corpus(table)) == {("C01", "1"): 3, ("T01", "1"): 14}


@pytest.mark.parametrize(("other", "expected"), [("test", ["dev", "test"]), ("dev", ["test", "dev"])])
def test_eval_is_never_pooled_with_another_split(other, expected):
    table = pd.DataFrame({"speaker": [*"abc"], "text": "Words.", "split": ["train", "eval", other]})
    assert [visit.split for visit in read_corpus(table).visits] == ["train", *expected]
