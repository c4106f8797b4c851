"""The protocol of a transcript format, and the checks on words that all formats share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from math import inf
from typing import Any, TypeAlias

from cslt.values import Seconds, Word

Document: TypeAlias = dict[str, Any]
Channels: TypeAlias = dict[object, list[Word]]

OPENING_MARKS = frozenset("([\u00bf\u00a1\u201c\u2018\u00ab")
MARKS = OPENING_MARKS | frozenset('.,?!:;)]"\u201d\u2019\u00bb\u2026\u3002\u3001')
HIGHEST_CONFIDENCE = 1.01  # sums of posteriors overshoot a little


class Format(ABC):
    """One recogniser's JSON."""

    name: str  # for messages

    @abstractmethod
    def matches(self, document: Document) -> bool: ...

    @abstractmethod
    def read(self, document: Document) -> Channels: ...

    def is_fragment(self, document: Document) -> bool:
        """Whether it is only a part of a recording's transcript."""
        return False


def word(text: str, start: Any = None, end: Any = None, confidence: Any = None, per_second: float = 1) -> Word:
    """Numbers may be strings, and times may be in smaller units."""
    if not isinstance(text, str):
        raise TypeError(f"a word should be text, not {text!r:.40}")
    text.encode()  # refuses half a surrogate pair
    if (confidence := number(confidence)) is not None and not 0 <= confidence <= HIGHEST_CONFIDENCE:
        raise ValueError(f"the confidence of {text!r:.40} should be from 0 to 1, not {confidence:g}")
    start, end = number(start), number(end)
    if per_second != 1:
        start, end = start and start / per_second, end and end / per_second
    return Word(text.strip(), start, end, confidence)


def number(value: Any) -> float | None:
    if type(value) is not float:
        if value is None or value == "":
            return None
        value = float(value)
    return value if -inf < value < inf else None


def after(start: Any, duration: Any) -> Seconds | None:
    start, duration = number(start), number(duration)
    return None if start is None or duration is None else round(start + duration, 6)


def untimed(text: str | None) -> list[Word]:
    return list(map(word, (text or "").split()))


def punctuated(items: Iterable[Word]) -> list[Word]:
    """A mark joins the word before it, or the next if it opens something. Its times and confidence are dropped."""
    words: list[Word] = []
    opening = ""
    for item in items:
        if not MARKS.issuperset(item.text):
            words.append(replace(item, text=opening + item.text) if opening else item)
            opening = ""
        elif words and not opening and item.text[:1] not in OPENING_MARKS:
            words[-1] = replace(words[-1], text=words[-1].text + item.text)
        else:
            opening += item.text
    return words


def first(items: Any) -> Document:
    """The best of some alternatives, or nothing."""
    return items[0] if isinstance(items, list) and items and isinstance(items[0], dict) else {}
