import unicodedata

from phqlab.core.corpus import Turn
from phqlab.language.words import count_words, join_turns


def test_accents_saved_as_separate_characters_split_no_word():
    text = "Ça dépend des journées"
    joined = join_turns([Turn(unicodedata.normalize("NFD", text))])
    assert (joined, count_words(joined)) == (text, 4)
