from phqlab.core.corpus import Span, Turn, Word
from phqlab.extraction.lost_replies import rejoined, wordless_replies


def said(text, speaker, start_s):
    words = tuple(Word(f" {w}", start_s + n / 4, start_s + (n + 1) / 4) for n, w in enumerate(text.split()))
    return Turn(text, speaker, start_s, words[-1].end_s, words)


def test_a_word_that_was_timed_before_the_question_goes_to_its_answer():
    turns = [said("Every night.", "b", 0), said("More", "b", 2), said("Felt tired?", "a", 3)]
    mended = rejoined([*turns, said("than half the time.", "b", 5)])
    assert [turn.text for turn in mended] == ["Every night.", "Felt tired?", "More than half the time."]
    assert mended[-1].start_s == 5


def test_a_sentence_that_goes_on_over_a_sign_of_listening_stays_as_it_was():
    turns = [said("It rained.", "b", 0), said("So I", "b", 2), said("Mm-hmm.", "a", 3), said("left.", "b", 4)]
    assert rejoined(turns) == turns


def test_only_a_wordless_turn_after_a_question_is_heard_again():
    sentences = [
        said("Do you sleep?", "a", 0),
        said("Poor appetite or overeating,", "a", 4),
        said("No.", "b", 6),
        said("It rained.", "a", 8),
    ]
    speakers = [Turn("", "ab"[n % 2], 2 * n, 2 * n + 1) for n in range(6)]
    assert list(wordless_replies(sentences, speakers)) == [("b", Span(2, 3))]
