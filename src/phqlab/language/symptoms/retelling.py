"""The participant's words as a model reads them: of themselves, for now, and with bare answers spelt out."""

from collections.abc import Sequence

from phqlab.core.statement import Frame, Statement
from phqlab.language.words import count_words

_TOUCHES = 0.15
_BARE = 8  # words; a longer answer says more than its yes or no, and is kept
_SPELT_OUT = {  # reported and denied, in English and then in Chinese
    "interest": (
        "I have lost interest in things.",
        "I enjoy things.",
        "我对事情没有兴趣。",
        "我对事情有兴趣。",
    ),
    "mood": ("I feel depressed.", "I do not feel depressed.", "我情绪低落。", "我心情不错。"),
    "sleep": ("I have trouble sleeping.", "I sleep well.", "我睡不好。", "我睡得好。"),
    "energy": ("I am tired and have no energy.", "I have enough energy.", "我很累。", "我精力不错。"),
    "appetite": ("I am not eating properly.", "I eat well.", "我胃口不好。", "我胃口不错。"),
    "self-worth": ("I feel bad about myself.", "I feel fine about myself.", "我很自责。", "我对自己满意。"),
    "concentration": ("I cannot concentrate.", "I concentrate well.", "我注意力不集中。", "我注意力不错。"),
    "movement": ("I am restless or slowed down.", "I feel settled.", "我坐立不安。", "我坐得住。"),
    "death": ("I think about ending my life.", "I want to live.", "我不想活了。", "我想好好活着。"),
    "worry": ("I feel anxious and worried.", "I feel calm.", "我很焦虑。", "我很平静。"),
    "wellbeing": ("I am not doing well.", "I am doing well.", "我状态不好。", "我状态不错。"),
}


def retold(statements: Sequence[Statement]) -> str | None:
    """The words to read, or None where they are to be read just as they were said.

    Questions and refusals go, and so does what touches on symptoms but is not the speaker's own, now.

    >>> hers = Statement("She is low.", Frame.OTHER, {"mood": 1}, relevance=1)
    >>> retold([hers, Statement("No.", strengths={"sleep": 1}, context="Do you sleep well?")])
    'I have trouble sleeping.'
    """
    parts = [_retold(each) for each in statements]
    changed = any(part != each.text for part, each in zip(parts, statements, strict=True))
    return " ".join(filter(None, parts)) if changed else None


def _retold(statement: Statement) -> str:
    if statement.frame != Frame.OWN:
        left_out = statement.relevance >= _TOUCHES or statement.frame in (Frame.QUESTION, Frame.REFUSAL)
        return "" if left_out else statement.text
    if not statement.context or not statement.topics:
        return statement.text
    chinese = any("\u3400" <= character <= "\u9fff" for character in statement.text)
    mildly = ("有时" if chinese else "Sometimes ") * (statement.degree < 1)
    denied = {topic: statement.strengths[topic] < 0 for topic in statement.topics}
    spelt = [mildly * (not no) + _SPELT_OUT[topic][2 * chinese + no] for topic, no in denied.items()]
    return " ".join([statement.text, *spelt] if count_words(statement.text) > _BARE else spelt)
