"""English: where its sentences end, and how its numbers are said."""

import re
from collections.abc import Iterator, Sequence

from cslt.values import Word

LONGEST_SENTENCE = 40  # words; past this, small translators begin to leave clauses out

ENDING = re.compile(r"[.?!\u2026][\"'\u201d\u2019)\]]*$")
ABBREVIATION = re.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|Rev|St|Mt|Lt|Col|Gen|Capt|Sgt|vs|etc|[A-HJ-Z])\.|(?:[A-Za-z]\.){2,}")
OPENER = re.compile(  # after an abbreviation, only these show a new sentence and not a name
    r"(?:An?|And|Are|But|Can|Did|Do|Don|He|How|I|If|In|Is|It|My|No|Now|Our|Please|She|So|Thank|That|The|Then|There"
    r"|These|They|This|We|What|When|Where|Who|Why|Yes|You)(?:'\w+)?,?"
)
CONJUNCTIONS = frozenset({"and", "because", "but", "so", "when", "which", "while"})

NUMBER = re.compile(r"(?P<dollars>\$)?(?P<whole>[0-9][0-9,]*)(?:\.(?P<fraction>[0-9]+))?(?P<suffix>st|nd|rd|th|s|%)?")
LONGEST_CARDINAL = 12  # digits


def sentences(words: Sequence[str]) -> Iterator[range]:
    """Positions of each sentence's words. Every word is in exactly one."""
    start = 0
    for stop in range(1, len(words) + 1):
        if stop == len(words) or _ends_sentence(words[stop - 1], words[stop]):
            yield from _clauses(words, range(start, stop))
            start = stop


def opens_sentence(words: Sequence[Word], index: int) -> bool:
    return not index or bool(ENDING.search(words[index - 1].text))


def _ends_sentence(word: str, following: str) -> bool:
    return bool(OPENER.fullmatch(following) if ABBREVIATION.fullmatch(word) else ENDING.search(word))


def _clauses(words: Sequence[str], sentence: range) -> Iterator[range]:
    def cut_before(position: int) -> tuple[bool, bool, int]:
        return words[position - 1].endswith((",", ";", ":")), words[position] in CONJUNCTIONS, position

    while len(sentence) > LONGEST_SENTENCE:
        latest = min(LONGEST_SENTENCE, len(sentence) - 5)
        cut = max(sentence[LONGEST_SENTENCE // 4 : latest + 1], key=cut_before)
        yield range(sentence.start, cut)
        sentence = range(cut, sentence.stop)
    yield sentence


def say_numbers(token: str) -> list[str]:
    """The words of a token: "$1998.5" and "b52" become several, and a plain word stays as it is."""
    return re.findall(r"[\w']+", NUMBER.sub(lambda number: f" {_say(**number.groupdict(''))} ", token))


def _say(dollars: str, whole: str, fraction: str, suffix: str) -> str:
    from num2words import num2words  # slow to import, and flagging a transcript does without it

    digits = whole.replace(",", "")
    if len(digits) > LONGEST_CARDINAL or (digits[0] == "0" and len(digits) > 1):
        words = " ".join(map(num2words, digits))
    elif suffix in ("st", "nd", "rd", "th"):
        words = num2words(digits, to="ordinal")
    else:
        is_year = len(whole) == 4 and 1100 <= int(digits) < 2100 and not (dollars or fraction)
        words = num2words(int(digits), to="year" if is_year else "cardinal")
    if suffix == "s":
        words = re.sub("y$", "ie", words) + "s"
    if dollars and len(fraction) == 2:
        return f"{words} dollars {num2words(int(fraction)) if int(fraction) else ''}"
    if fraction:
        words += " point " + " ".join(map(num2words, fraction))
    unit = "dollars" if dollars else "percent" if suffix == "%" else ""
    return f"{words} {unit}"
