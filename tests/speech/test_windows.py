import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phqlab.core.corpus import Span, Word
from phqlab.core.spans import merged, outside, total_s, within
from phqlab.speech.whisper.skipping import skipped_speech, with_skipped
from phqlab.speech.whisper.windows import WINDOW_S, plan_windows

span_lists = st.lists(
    st.builds(lambda start, n: Span(start / 4, (start + n) / 4), st.integers(0, 900), st.integers(1, 200)),
    max_size=12,
)


@given(span_lists, span_lists)
def test_windows_hold_all_the_speech_once_and_nothing_to_avoid(speech, avoid):
    windows = plan_windows(speech, avoid)
    pieces = [piece for window in windows for piece in window.pieces]
    assert all(window.duration_s <= WINDOW_S for window in windows)
    assert total_s(piece.speech for piece in pieces) == pytest.approx(total_s(outside(merged(speech), avoid)))
    assert within([piece.padded for piece in pieces], avoid) == []


def test_a_word_returns_to_the_recordings_clock():
    [window] = plan_windows([Span(10, 12), Span(50, 53)])  # heard as 0.25-2.25 and 2.75-5.75
    assert window.locate(np.array([[0.75, 1.25], [3.0, 4.0]])) == [Span(10.5, 11), Span(50.25, 51.25)]


def test_a_word_that_is_stretched_over_a_pause_belongs_after_it():
    [window] = plan_windows([Span(10, 12), Span(50, 53)])
    assert window.locate(np.array([[1.75, 3.0]])) == [Span(50, 50.25)]


def fluent(start_s, end_s):
    return [(time_s, time_s + 0.25) for time_s in np.arange(start_s, end_s, 0.25)]


@pytest.mark.parametrize(
    ("words", "skipped"),
    [
        (fluent(0.25, 10.25) + fluent(10.75, 14.75), []),
        (fluent(0.25, 3.25) + fluent(7.25, 14.75), [[Span(13, 17)]]),
        ([*fluent(0.25, 3.25), (3.25, 7.25), *fluent(7.25, 14.75)], [[Span(13, 17)]]),
        ([(0, 2.25), (2.25, 2.35), (2.35, 4.25), *fluent(4.25, 14.75)], [[Span(10, 14)]]),
        (fluent(0.25, 8.25), [[Span(18, 20), Span(50, 54)]]),
        ([*fluent(0.25, 3.25), (3.25, 4.5), *fluent(4.5, 14.75)], []),
    ],
    ids=["nothing", "a gap", "a stretched word", "the start", "the end", "one slow word"],
)
def test_skipped_speech_gets_a_window_of_its_own(words, skipped):
    [window] = plan_windows([Span(10, 20), Span(50, 54)])  # heard as 0.25-10.25 and 10.75-14.75
    parts = skipped_speech(window, np.array(words), np.ones(len(words), int))
    assert [[piece.speech for piece in part.pieces] for part in parts] == skipped


@pytest.mark.parametrize(
    ("found", "text"),
    [
        ("It was late.", "Yes. It was late. I slept."),
        ("It was late. I", "Yes. It was late. I slept."),
        ("Thank you.", "Yes. I slept."),
    ],
)
def test_a_word_that_was_stretched_over_skipped_speech_is_written_once(found, text):
    [window] = plan_windows([Span(0, 6)])
    words = [Word("Yes.", 0, 1), Word("I", 1, 5), Word("slept.", 5, 6)]
    again = [Word(word, 1 + index, 2 + index) for index, word in enumerate(found.split())]
    joined = with_skipped(words, window.part(Span(1, 5)), again)
    assert " ".join(word.text for word in joined) == text
    assert [word.start_s for word in joined] == sorted(word.start_s for word in joined)
