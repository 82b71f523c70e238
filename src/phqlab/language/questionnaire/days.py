"""The number of days in two weeks that a count, a rate or a fraction comes to."""

import re
from bisect import bisect_right

from phqlab.language.questionnaire.patterns import pattern

_DAYS, _WEEK = 14, 7
_FIRST_DAYS = (1, 7, 12)  # from which 1, 2 and 3 points are given
_ENGLISH = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_CHINESE = [*"零一二三四五六七八九十", "十一", "十二", "十三", "十四"]
_VALUES = {name: value for names in (_ENGLISH.split(), _CHINESE) for value, name in enumerate(names)}
_VALUES |= {name: 10 * value for value, name in enumerate(_TENS.split(), 2)}
_VALUES |= {"nought": 0, "once": 1, "twice": 2, "couple": 2, "half a dozen": 6, "dozen": 12, "两": 2}
_NUMBER = re.compile(r"\d+|half a dozen|[a-z]+|十[一二三四]|\w")
_PARTS = {"other": 2, "second": 2, "third": 3, "fourth": 4, "quarter": 4, "fifth": 5, "tenth": 10}
_PART = re.compile(rf"\b({'|'.join(_PARTS)})s?\b")


def points_for_days(text: str) -> int | None:
    """The points of a ``count`` phrase. A range has points only if both its ends have the same.

    >>> [points_for_days(each) for each in ("twice a week", "two nights in three", "all but one", "6 or 7")]
    [1, 2, 3, None]
    """
    beyond = 1 if pattern("above").search(text) else -1 if pattern("below").search(text) else 0
    counted, excepted = pattern("excepted").subn("", text)
    days = [round(each) + beyond for each in _days(counted)]
    if excepted:
        days = [_DAYS - each for each in days]
    points = {bisect_right(_FIRST_DAYS, each) for each in days if 0 <= each <= _DAYS}
    return points.pop() if len(points) == 1 else None


def numbers_in(text: str) -> list[int]:
    """The numbers that a phrase gives as its answer.

    >>> numbers_in("nine or 10 out of fourteen"), numbers_in("三四天")
    ([9, 10], [3, 4])
    """
    return _numbers(pattern("out_of").sub("", pattern("weekly").sub("", text)))


def _days(text: str) -> list[float]:
    numbers = numbers_in(text) or [1]
    if pattern("by_week").search(text):
        return [sum(_numbers(re.sub("one week", "", text)))]
    if "percent" in text:
        return [_DAYS * each / 100 for each in numbers if each >= 10]  # "seventy five" is about seventy
    if part := _PART.search(text):
        return [_DAYS * each / _PARTS[part[1]] for each in numbers]
    if pattern("weekly").search(text):
        return [each * _DAYS / _WEEK for each in numbers]
    if (total := pattern("out_of").search(text)) and (whole := _numbers(total[0])) and "week" not in text:
        return [_DAYS * each / max(whole[-1], 1) for each in numbers]
    if not total and pattern("week").search(text):
        return [each * _WEEK for each in numbers]
    return list(numbers)


def _numbers(text: str) -> list[int]:
    words = _NUMBER.findall(text)
    return [
        int(word) if word.isdigit() else _VALUES[word] for word in words if word.isdigit() or word in _VALUES
    ]
