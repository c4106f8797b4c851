"""A detector's verdict on a turn."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from cslt.values import Seconds


@dataclass(frozen=True, slots=True)
class FlaggedWord:
    text: str
    start: Seconds | None
    end: Seconds | None
    confidence: float | None
    p_error: float
    flagged: bool


@dataclass(frozen=True, slots=True)
class FlaggedTargetWord:
    """`p_error` is None where the translator does not say which words this one came from."""

    text: str
    p_error: float | None
    flagged: bool
    sources: tuple[int, ...] = ()  # positions in `words`


@dataclass(frozen=True, slots=True)
class Span:
    """Flagged words in a row, from `first` to `last` inclusive, and the chance that any of them is wrong."""

    first: int
    last: int
    text: str
    p_error: float
    alternatives: tuple[str, ...] = ()

    @property
    def positions(self) -> range:
        return range(self.first, self.last + 1)


@dataclass(frozen=True, slots=True)
class Flags:
    words: tuple[FlaggedWord, ...] = ()
    p_missing: tuple[float, ...] = (0.0,)  # for each gap, both ends included
    spans: tuple[Span, ...] = ()
    target_words: tuple[FlaggedTargetWord, ...] | None = None
    p_error: float = 0.0
    is_english: bool = True

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def translation(self) -> str | None:
        return None if self.target_words is None else " ".join(word.text for word in self.target_words)

    @classmethod
    def join(cls, parts: Iterable["Flags"], translated: bool) -> "Flags":
        """One verdict for stretches of speech that follow each other."""
        if len(parts := list(parts)) == 1 and (parts[0].target_words is not None) == translated:
            return parts[0]
        words: list[FlaggedWord] = []
        targets: list[FlaggedTargetWord] = []
        spans: list[Span] = []
        p_missing, p_error, is_english = [0.0], 0.0, True
        for part in parts:
            spans += (replace(span, first=span.first + len(words), last=span.last + len(words)) for span in part.spans)
            p_missing[-1:] = [either(p_missing[-1], part.p_missing[0]), *part.p_missing[1:]]
            targets += (replace(t, sources=tuple(i + len(words) for i in t.sources)) for t in part.target_words or ())
            words += part.words
            p_error, is_english = either(p_error, part.p_error), is_english and part.is_english
        return cls(
            tuple(words), tuple(p_missing), tuple(spans), tuple(targets) if translated else None, p_error, is_english
        )

    def to_record(self) -> dict[str, Any]:
        """As `--json` writes it, but for the `id`."""
        record = {
            "text": self.text,
            "translation": self.translation,
            "p_error": _rounded(self.p_error),
            "is_english": self.is_english,
            "words": [
                {
                    "word": word.text,
                    "start": word.start,
                    "end": word.end,
                    "confidence": word.confidence,
                    "p_error": _rounded(word.p_error),
                    "flagged": word.flagged,
                }
                for word in self.words
            ],
            "p_missing": [_rounded(p) for p in self.p_missing],
            "spans": [
                {
                    "first": span.first,
                    "last": span.last,
                    "text": span.text,
                    "p_error": _rounded(span.p_error),
                    "alternatives": list(span.alternatives),
                }
                for span in self.spans
            ],
            "target_words": [
                {
                    "word": word.text,
                    "p_error": word.p_error and _rounded(word.p_error),
                    "flagged": word.flagged,
                    "sources": list(word.sources),
                }
                for word in self.target_words or ()
            ],
        }
        if self.target_words is None:
            del record["translation"], record["target_words"]
        return record


def either(one: float, other: float) -> float:
    """The chance of at least one of two independent events."""
    return one + other - one * other


def _rounded(p: float) -> float:
    """To five places, in a fifth of `round`'s time."""
    return (p * 1e5 + 0.5) // 1 / 1e5
