import json

import pytest
from praatio import textgrid

from phqlab import InputError
from phqlab.core.corpus import Source, Span
from phqlab.corpora.transcripts.read import read_transcript
from phqlab.corpora.transcripts.recognisers import read_json

DIALOGUE = [("Doctor", 1.0, 2.5, "How was it?"), ("Pat Doe", 3.0, 64.25, "Up at 10:30 again.")]
SEGMENTS = [{"speaker": who, "start": a, "end": b, "text": f" {text}"} for who, a, b, text in DIALOGUE]
FORMATS = {
    "zoom.vtt": "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.500\nDoctor: How was it?\n\n"
    "2\n00:00:03.000 --> 00:01:04.250\nPat Doe: Up at\n10:30 again.\n",
    "teams.vtt": "WEBVTT\n\nNOTE a remark\n\n4f1c/12-0\n00:01.000 --> 00:02.500 align:start\n"
    "<v Doctor>How was it?</v>"
    "\n\n4f1c/13-0\n0:0:3.0 --> 0:1:4.25\n<v Pat Doe>Up at 10:30\n<i>again.</i></v>\n",
    "whisperx.srt": "1\n00:00:01,000 --> 00:00:02,500\n[Doctor]: How was it?\n"
    "2\n00:00:03,000 --> 00:01:04,250\n[Pat Doe]: Up at 10:30 [sighs] again.\n",
    "whisperx.json": json.dumps({"segments": SEGMENTS}),
    "turns.csv": "Speaker;Start Time;End Time;Text\nDoctor;1;2,5;How was it?\n"
    "Pat Doe;3;1:04,25;Up at 10:30 again.\n",
    "timed.txt": "[0:01 - 0:02.5] Doctor: How was it?\n[0:03 - 1:04.25] Pat Doe: Up at\n10:30 again.",
}


@pytest.fixture
def read(write):
    return lambda name, content, **options: read_transcript(Source(write(name, content)), **options)


def turns(transcript):
    return [(turn.speaker, turn.start_s, turn.end_s, turn.text) for turn in transcript.turns]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_turns_however_it_is_saved_or_named(name, read):
    assert turns(read(name, FORMATS[name])) == DIALOGUE
    assert turns(read("renamed.txt", FORMATS[name].replace("\n", "\r\n").encode("utf-16"))) == DIALOGUE


def test_cues_off_the_standard_are_read_or_reported(read):
    transcript = read(
        "a.vtt",
        "WEBVTT\n\n0:0:7.250 --> 0:0:9.500\n<v Doe, Pat>tea &amp; toast</v>\n\n"
        "00:11,000 --> 00:12,000\njam\n\n"
        "soon --> later\nbutter\n",
    )
    assert turns(transcript) == [
        ("Doe, Pat", 7.25, 9.5, "tea & toast"),
        ("Doe, Pat", 11, 12, "jam"),
        ("Doe, Pat", None, None, "butter"),
    ]
    assert transcript.problems[0].place.endswith("a.vtt, line 9")


def test_subtitles_that_name_a_speaker_only_at_a_change_carry_the_name_on(read):
    lines = ["Doctor: And?", "Go on.", "Patient: Fine.", "Really."]
    text = "".join(f"00:0{i},000 --> 00:0{i},900\n{line}\n\n" for i, line in enumerate(lines))
    assert [turn.speaker for turn in read("a.srt", text).turns] == ["Doctor", "Doctor", "Patient", "Patient"]


def test_typed_text_with_colons_stays_one_person_s(read):
    text = "Sleep: poor\nMood: low <3\nMy plan was: rest."
    transcript = read("a.txt", text)
    assert (turns(transcript), transcript.words_from) == ([(None, None, None, text)], "typed")


def test_names_and_times_above_the_words(read):
    text = "Ann Lee  0:01\nHow was it?\n\nPat Doe  0:03\nLong.\n\nAnn Lee  0:09\nWhy?"
    assert [(t.speaker, t.text) for t in read("a.txt", text).turns][1:] == [
        ("Pat Doe", "Long."),
        ("Ann Lee", "Why?"),
    ]


@pytest.mark.parametrize("form", ["short_textgrid", "long_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_textgrid_labels_keep_their_quotes_and_lines(form, encoding, read, tmp_path):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("Pat", [(2, 3.5, 'città "so"\nbene')], 0, 4))
    grid.addTier(textgrid.PointTier("tones", [(1, "H*")], 0, 4))
    grid.addTier(textgrid.IntervalTier("Ann - words", [(0, 0.5, "tell"), (0.5, 1, "me")], 0, 4))
    grid.addTier(textgrid.IntervalTier("Ann - phones", [(0, 0.1, "T")], 0, 4))
    grid.save(str(tmp_path / "praatio.TextGrid"), form, includeBlankSpaces=True)
    text = (tmp_path / "praatio.TextGrid").read_text("utf-8")
    assert turns(read("a.TextGrid", text.encode(encoding))) == [
        ("Ann", 0, 1, "tell me"),
        ("Pat", 2, 3.5, 'città "so" bene'),
    ]
    with pytest.raises(InputError, match="cut short"):
        read("a.TextGrid", text[:-40])


def test_a_word_without_times_stays_in_its_place_with_the_segment_s_speaker(read):
    words = [
        {"word": "slept", "start": 1.0, "end": 1.3},
        {"word": "11"},
        {"word": "hours", "start": 2.0, "end": 2.4},
    ]
    segment = {"start": 1, "end": 2.4, "text": "slept 11 hours", "speaker": "SPEAKER_01", "words": words}
    for document, speaker in (({"segments": [segment]}, "SPEAKER_01"), (words, None)):
        transcript = read("a.json", json.dumps(document))
        assert (turns(transcript), transcript.words_from) == (
            [(speaker, 1, 2.4, "slept 11 hours")],
            "automatic",
        )
        assert [word.start_s for word in transcript.turns[0].words] == [1, None, 2]


def test_a_segment_is_divided_where_its_words_change_speaker(read):
    words = [{"word": "Well?", "start": 0, "end": 1, "speaker": "A"}, {"word": "No.", "start": 1, "end": 2}]
    document = {"segments": [{"start": 0, "end": 2, "text": "Well? No.", "speaker": "B", "words": words}]}
    assert turns(read("a.json", json.dumps(document))) == [("A", 0, 1, "Well?"), ("B", 1, 2, "No.")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cpp.json", '{"transcription": [{"offsets": {"from": 1000, "to": 2500}, "text": " Hello."}]}'),
        ("pipeline.json", '{"text": "Hello.", "chunks": [{"timestamp": [1, 2.5], "text": "Hello."}]}'),
        ("whisper.tsv", "start\tend\ttext\n1000\t2500\tHello.\n"),
    ],
)
def test_other_shapes_of_whisper_s_output(name, content, read):
    assert turns(read(name, content)) == [(None, 1, 2.5, "Hello.")]


def test_aws_items_get_their_speakers_and_punctuation(read):
    def item(word, start):
        return {
            "type": "pronunciation",
            "start_time": f"{start}.0",
            "end_time": f"{start}.5",
            "alternatives": [{"content": word, "confidence": "0.9"}],
        }

    items = [item("Well", 0), {"type": "punctuation", "alternatives": [{"content": "?"}]}, item("No", 1)]
    segments = [{"speaker_label": f"spk_{n}", "items": [{"start_time": f"{n}.0"}]} for n in (0, 1)]
    document = {"results": {"items": items, "speaker_labels": {"segments": segments}}}
    assert turns(read("a.json", json.dumps(document))) == [
        ("spk_0", 0, 0.5, "Well?"),
        ("spk_1", 1, 1.5, "No"),
    ]


def test_chat_keeps_fillers_and_repeats_and_knows_its_participant(read):
    transcript = read(
        "a.cha",
        "@UTF8\n@Begin\n@Participants:\tINV Investigator, SUB Pat Participant\n*INV:\tand then ?\n"
        "*SUB:\t&-um <I slept> [/] I slept (.)\n\t&=sighs (be)cause xxx . \x151200_3400\x15\n"
        "%mor:\tpro|I\n@End\n",
    )
    assert turns(transcript) == [
        ("INV", None, None, "and then?"),
        ("SUB", 1.2, 3.4, "um I slept I slept because."),
    ]
    assert (transcript.participant, transcript.words_from) == ("SUB", "manual")


def test_rttm_gives_durations_and_must_say_which_recording(read):
    text = "SPEAKER v7 1 12.50 3.25 <NA> <NA> spk_a <NA> <NA>\nSPEAKER v8 1 0 1 <NA> <NA> spk_b <NA> <NA>\n"
    assert turns(read("a.rttm", text, recording="v7")) == [("spk_a", 12.5, 15.75, "")]
    with pytest.raises(InputError, match="v7, v8"):
        read("a.rttm", text)


def test_daic_rows_lose_their_marks_and_nothing_else(read):
    transcript = read(
        "900_TRANSCRIPT.csv",
        "start_time\tstop_time\tspeaker\tvalue\n1\t2\tParticipant\t<sync>\n3\t4\tEllie\tq_1 (any pets)\n\n"
        '5\t6\tParticipant\t"um cats <ca> [laughter] xxx\n'
        "7\t8\tParticipant\tscrubbed_entry\n9\t10\tParticipant\tnull\n",
    )
    assert [turn.text for turn in transcript.turns] == ["any pets", '"um cats', "null"]
    assert (transcript.excluded, transcript.problems) == ((Span(7, 8),), ())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vtt", "", "is empty"),
        ("a.vtt", "my private words", "not what its suffix says"),
        ("a.json", '{"segments": [{"text": "my private', "line 1: the JSON is broken"),
        ("a.json", '{"private": 1}', "not a transcript"),
        ("a.json", "[" * 100_000, "the JSON is broken"),
        ("a.rttm", "SPEAKER a 1 0 1 x x b\nSPEAKER a 1 2", "line 2"),
    ],
    ids=range(6),
)
def test_a_broken_transcript_is_named_and_not_quoted(name, content, message, read):
    with pytest.raises(InputError, match=message) as refusal:
        read(name, content)
    assert name in str(refusal.value)
    assert "private" not in str(refusal.value)


def test_a_daic_transcript_that_a_spreadsheet_saved_is_still_cleaned(read):
    text = "start_time;stop_time;speaker;value\n3,5;4;Ellie;q_1 (any pets)\n7;8;Participant;scrubbed_entry\n"
    assert turns(read("900_TRANSCRIPT.csv", text)) == [("Ellie", 3.5, 4, "any pets")]


def test_half_an_emoji_in_json_is_a_question_mark():
    cut = r'{"segments": [{"start": 0, "end": 4, "text": "I feel low \ud83d today \ud83d\ude22"}]}'
    assert [turn.text for turn in read_json(cut, "a.json").turns] == ["I feel low ? today 😢"]
