"""How much of a spoken questionnaire is cut, and how much other talk."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from benchmarks.common import DATA
from phqlab.core.corpus import Turn
from phqlab.language.conversation import split_conversation

Script = list[tuple[bool, str, str]]  # inside the questionnaire, speaker, text

STYLES: dict[str, Callable[[str, str], tuple[str, str | None]]] = {
    "with speakers": lambda speaker, text: (text, speaker),
    "no punctuation or capitals": lambda speaker, text: (re.sub(r"[^\w\s']", " ", text.lower()), speaker),
    "no speakers": lambda speaker, text: (text, None),
}


def scripts(name: str) -> dict[str, Script]:
    found: dict[str, Script] = {}
    for line in Path(__file__).with_name(f"questionnaire_{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("=="):
            script = found[line[3:]] = []
        elif match := re.fullmatch(r"(\+?)([IP]): (.*)", line):
            script.append((bool(match[1]), match[2], match[3]))
    return found


def outcomes(script: Script, style: str) -> Iterator[tuple[bool, bool]]:
    """For each turn, whether it is inside and whether it was cut: wholly if inside, at all if outside."""
    turns = [
        Turn(*STYLES[style](speaker, text), index, index + 0.9)
        for index, (_, speaker, text) in enumerate(script)
    ]
    split = split_conversation(turns, "P", cut_questionnaire=True)
    touched, left = (
        {int(turn.start_s or 0) for turn in part} for part in (split.cut, split.kept + split.others)
    )
    for index, (inside, _, _) in enumerate(script):
        yield inside, index not in left if inside else index in touched


def _share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%} ({sum(flags):,} of {len(flags):,})"


def _real_talk(folder: Path) -> Iterator[tuple[str, list[list[Turn]]]]:
    for name in ("selfreport/depression", "selfreport/worry", "depseverity/corpus", "eatd/corpus"):
        yield name, [[Turn(text)] for text in pd.read_csv(folder / f"{name}.csv").text.dropna()]
    interviews = pd.read_csv(folder / "pdch/turns.csv").fillna({"text": ""}).groupby("id")
    yield "pdch", [list(map(Turn, rows.text, rows.role)) for _, rows in interviews]
    yield "pdch, no speakers", [list(map(Turn, rows.text)) for _, rows in interviews]


def main() -> None:
    print("| Conversations | Written as | Questionnaire turns cut | Other turns cut |\n|---|---|---|---|")
    for name in ("development", "held_out"):
        for style in STYLES:
            results = [result for script in scripts(name).values() for result in outcomes(script, style)]
            shares = [_share([cut for inside, cut in results if inside == kind]) for kind in (True, False)]
            print(f"| {name.replace('_', ' ')} | {style} | {' | '.join(shares)} |")
    print("\n| Real talk without a self-report questionnaire | Texts with anything cut |\n|---|---|")
    for name, texts in _real_talk(DATA):
        cut = [bool(split_conversation(turns, None, cut_questionnaire=True).cut) for turns in texts]
        print(f"| {name} | {_share(cut)} |")


if __name__ == "__main__":
    main()
