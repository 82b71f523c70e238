"""Where to get help, and what to say when someone speaks of self-harm. docs/pages.md names the guidance."""

import re
from dataclasses import dataclass

from markupsafe import Markup, escape

from phqlab.report.components.links import with_links

EMERGENCY = (
    "If you have already hurt yourself or taken something, or cannot stay safe, call your local emergency "
    "number now: 911 in the US and Canada, 999 in the UK, 112 in Europe."
)
HELP = (
    "If you are thinking of suicide or self-harm, you can talk to someone at any hour. In the US and Canada, "
    "call 988 or text 988. In the UK and Ireland, call Samaritans on 116 123. Elsewhere, findahelpline.com "
    f"lists free helplines. {EMERGENCY}"
)
HELP_IN_CHINESE = (
    "如果你有轻生或伤害自己的念头，请找人谈谈：中国大陆 12356，香港 2896 0000，台湾 1925，"
    "其他地区见 findahelpline.com。\n如果你已经伤害了自己、服用了什么，或无法保证自己的安全，"
    "请立即拨打急救电话：中国大陆 120，香港 999，台湾 119。"
)
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3041-\u30fa]")


def finding(self_harm: int | None) -> str:
    """Put a prediction's `self_harm` in words.

    >>> finding(0)
    'nothing found in the words, which never means that the person is safe'
    """
    if self_harm:
        return "FLAGGED. The words speak of their own death or self-harm. Someone should talk with them now."
    if self_harm is None:
        return "not checked, which takes words in English or Chinese"
    return "nothing found in the words, which never means that the person is safe"


def has_chinese(words: str) -> bool:
    """By the writing, since a few words are too few to identify a language. Japanese also has kana."""
    return bool(_HAN.search(words)) and not _KANA.search(words)


@dataclass(frozen=True, slots=True)
class HelpWording:
    """The name of the help box, and what it adds for someone who speaks of self-harm."""

    label: str = "Help"
    title: str = "You are not alone. Please talk to someone now."
    thanks: str = (
        "Thank you for putting this into words. You deserve support, and with help things can get better."
    )
    emergency: str = EMERGENCY
    company: str = "If you can, ask someone you trust to be with you. This page does not alert anyone."


@dataclass(frozen=True, slots=True)
class Help:
    """The help for one person.

    Attributes
    ----------
    text : where to get help now, as plain text.
    flagged : whether they spoke of their own death or self-harm.
    chinese : whether to give it in Chinese too.
    wording : the sentences around `text`.
    """

    text: str = HELP
    flagged: bool = False
    chinese: bool = False
    wording: HelpWording = HelpWording()

    @property
    def advice(self) -> str:
        """As plain text."""
        return f"{HELP_IN_CHINESE}\n{self.text}" if self.chinese else self.text

    def html(self, *, links: bool = True) -> Markup:
        """A box that needs explanation.css. With `links`, its numbers and addresses can be tapped."""
        from phqlab.report.components.page import TEMPLATES

        shown = with_links if links else escape
        html = TEMPLATES.get_template("help.html").render(
            flagged=self.flagged,
            text=shown(self.text.removesuffix(self.wording.emergency) if self.flagged else self.text),
            chinese=self.chinese and shown(HELP_IN_CHINESE),
            emergency=self.flagged and shown(self.wording.emergency),
            wording=self.wording,
        )
        return Markup(html)
