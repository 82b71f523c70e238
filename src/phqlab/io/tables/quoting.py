"""Which cells may be repeated in a message, a report or a table of results.

Any cell may hold a person's words, through a broken line, a shifted column or a missing header. So a cell is
repeated only when it is known to be a code, a name, a category or a file's name. Any other is
named by its row.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from phqlab.core.arrays import BoolArray

RARE = "(rare values)"

_MAX_CHARACTERS = 120
_CODE = r"[A-Za-z_.:/+#@-]{0,40}[0-9][A-Za-z0-9_.:/+#@-]{0,100}"
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")  # Thai, Lao, Japanese, Chinese
_MAX_UNSPACED = 5  # twice as many beside a number, as in a hospital's name and a patient's number
_MAX_NAME_PARTS = 6
_PARTICLES = frozenset("de del la van von der den da di dos du al el bin ibn y".split())  # noqa: SIM905
_SPEECH = re.compile(
    r"\bI(?:['’]| [^\W\d]{2})|\b(?:i|im|me|my|we|he|she|it|his|her|ich|mich|mir|je|yo|estoy)[ '’][^\W\d]"
    r"|\b(?:My|We|He|She|It|Ich|Je|Yo|Estoy)[ '’][a-z]|[^\W\d] (?:me|myself)\b"
    r"|n['’]t\b|[我你她]|(?<!其)他|[。，！!…\n]"
)
_PROSE = re.compile(
    r"\w[?？；]|[^\W\d_]{3}\.$|[a-z]{3}, ?[a-z]| (?:to|the|but|is|am|was|not|so|too|have) |[很了吗呢死睡没不]"
    r"|(?i:\b(?:want|feel|feeling|felt|die|kill|hate|slept|been|very)\b)| \w+[요다]$"
)
_FEW_PEOPLE = 12
_MAX_CHOICES = 8
_MAX_CODE = 12
_PEOPLE_FOR_A_PHRASE = 3


def is_code(cell: str) -> bool:
    """Whether this is a number, a date, or one run of letters and digits such as ``P007``."""
    return bool(re.fullmatch(_CODE, cell)) or not any(map(str.isalpha, cell))


def is_speech(cell: str) -> bool:
    """Whether this is worded as people speak of themselves and of others."""
    return bool(_SPEECH.search(cell[: 10 * _MAX_CHARACTERS]))


def is_name(cell: str) -> bool:
    """Whether this is written as a code or a name is: one word, capitals, or a few words with a number.

    >>> [is_name(cell) for cell in ("Site A 007", "张三", "north", "Fine thanks", "我想死")]
    [True, True, True, False, False]
    """
    if len(cell) > _MAX_CHARACTERS:
        return False
    if is_code(cell) or cell == RARE:
        return True
    numbered = any(map(str.isdigit, cell))
    if is_speech(cell) or _PROSE.search(cell):
        return False
    if any(len(run) > _MAX_UNSPACED * (1 + numbered) for run in _UNSPACED.findall(cell)):
        return False
    parts = [part for part in cell.split() if part not in _PARTICLES and not is_code(part)]
    lower = sum(part[0].islower() and len(part) > 1 for part in parts)
    return len(parts) < 2 or (len(parts) <= _MAX_NAME_PARTS and lower <= 2 * numbered)


def is_file_name(cell: str, suffixes: Collection[str]) -> bool:
    """Whether this is a code, or a path that ends in one of `suffixes` and is no sentence."""
    named = cell.lower().endswith(tuple(suffixes)) and not is_speech(cell) and cell.count(" ") < 8
    return named or is_code(cell)


def known_ids(cells: pd.Series, cut_short: BoolArray, ends_early: BoolArray) -> BoolArray:
    """Which cells of a column are ids.

    The rest of a broken line may look like a name. So a name without a digit does not count on a line that is
    `cut_short`, nor does one unlike most of its column in a row that `ends_early`, unless another row has it.
    """
    known = cells.str.fullmatch(f"({_CODE})?").to_numpy(dtype=bool, copy=True)
    if known.all():
        return known
    codes, distinct = pd.factorize(cells)
    names = distinct.tolist()
    shapes = pd.Series([_shape(name) for name in names])
    usual = (shapes.map(shapes.value_counts()) > len(names) / 2).to_numpy()
    numbered = shapes.str.contains("9").to_numpy()
    written = np.array([_is_id(name, common) for name, common in zip(names, usual.tolist(), strict=True)])
    if len(names) > 1 and all(name.count(" ") == 1 for name in names):  # names typed without capitals
        written = np.array([is_name(name.title()) and not is_speech(name) for name in names]) | written
    if written.mean() > 0.5:  # a Chinese name may hold a character that is common in prose
        written |= usual & np.array([len(name) <= 3 and not is_speech(name) for name in names])
    written |= _in_a_series(names)
    stray = np.where(usual[codes], cut_short & ~numbered[codes], cut_short | ends_early)
    known |= written[codes] & ~stray
    return np.isin(codes, codes[known])


def _in_a_series(names: Sequence[str]) -> BoolArray:
    """Short names that differ from most others in their numbers alone, as ``control group patient 7``."""
    stems = pd.Series([re.sub(r"\d+", "0", name) for name in names])
    common = stems.map(stems.value_counts()) > max(1, len(names) / 2)
    plain = [
        name.count(" ") < _MAX_NAME_PARTS and not (is_speech(name) or _PROSE.search(name)) for name in names
    ]
    return common.to_numpy(dtype=bool) & np.array(plain)


def _is_id(name: str, usual: bool) -> bool:
    """Two words without capitals, as many scripts have none, are an id only among others like them."""
    plain_words = sum(
        part.isalpha() and part == part.lower() for part in name.split() if part not in _PARTICLES
    )
    return is_name(name) and (usual or plain_words < 2)


def _shape(name: str) -> str:
    return "9" * any(map(str.isdigit, name)) + " " * (" " in name) + "字" * bool(_UNSPACED.search(name))


def known_categories(
    cells: pd.Series | Sequence[str], people: Sequence[object], *, lone_names: bool = False
) -> BoolArray:
    """Which cells of a column are blank, codes, or values that several of the rows' `people` share.

    A name that one person alone has counts in a small table, or with `lone_names`, unless the column also
    holds free text. A sentence counts only as one of several answers, all of which are shared.

    >>> known_categories(pd.Series(["no", "no", "12", "tired", "I drink"]), "abcde").tolist()
    [True, True, True, False, False]
    """
    texts = cells.tolist() if isinstance(cells, pd.Series) else cells
    sharers: dict[str, set[object]] = {cell: set() for cell in set(texts)}
    for cell, person in zip(texts, people, strict=True):
        if len(sharers[cell]) < _PEOPLE_FOR_A_PHRASE:
            sharers[cell].add(person)
    codes = {cell for cell in sharers if not cell or re.fullmatch(_CODE, cell)}
    counts = {cell: len(who) for cell, who in sharers.items() if cell not in codes}
    shared = {cell: n >= (2 if is_name(cell) else _PEOPLE_FOR_A_PHRASE) for cell, n in counts.items()}
    fixed_answers = len(shared) > 1 and all(shared.values())
    free_text = any(not common and not is_name(cell) for cell, common in shared.items())
    lone_names = (lone_names or len(set(people)) < _FEW_PEOPLE) and not free_text
    levels = [
        cell
        for cell, common in shared.items()
        if len(cell) <= _MAX_CHARACTERS
        and (is_code(cell) or ((common or lone_names) and (fixed_answers or not is_speech(cell))))
    ]
    known = codes.union(levels)
    return np.array([cell in known for cell in texts], dtype=bool)


def known_choices(cells: pd.Series, people: Sequence[object], *, fills_form: bool) -> BoolArray:
    """Which cells, from all the items of a form, are short codes or answers that were chosen from a list.

    Beside the known categories, these are the few phrases of which a whole form is made (`fills_form`), if
    they come back from item to item and two people share one.

    >>> known_choices(pd.Series(["per niente"] * 3 + ["bad week"]), "aabb", fills_form=True).tolist()
    [True, True, True, False]
    """
    known = known_categories(cells, people) & ~(cells.map(is_code) & (cells.str.len() > _MAX_CODE)).to_numpy()
    counts = cells.value_counts()
    shared = pd.Series(list(people)).groupby(cells.to_numpy()).nunique().max() > 1
    if not (fills_form and shared and len(counts) <= _MAX_CHOICES):
        return known
    phrases = [c for c in counts.index[counts > 1] if len(c) <= _MAX_CHARACTERS and not is_speech(c)]
    return known | cells.isin(phrases).to_numpy(dtype=bool)
