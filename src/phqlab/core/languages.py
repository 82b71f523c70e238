"""One spelling for each language."""

import re

PLAUSIBLE_LANGUAGE = 0.1  # the probability from which a detector's runner-up is worth a try
_SPELLINGS = {
    "en": "english eng",
    "zh": "chinese mandarin zho chi cmn 中文",
    "es": "spanish spa español",
    "de": "german deu ger deutsch",
    "fr": "french fra fre français",
    "it": "italian ita italiano",
    "nl": "dutch nld dut nederlands",
    "pt": "portuguese por português",
    "ja": "japanese jpn",
    "ko": "korean kor",
    "ar": "arabic ara",
}
_LANGUAGE_CODES = {name: code for code, names in _SPELLINGS.items() for name in names.split()}


def language_code(written: str) -> str:
    """``en`` for ``EN``, ``en-GB``, ``eng`` and ``English``."""
    name = re.split(r"[-_ (]", written.lower())[0]
    return _LANGUAGE_CODES.get(name, name)
