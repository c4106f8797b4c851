"""A detector's result for a turn, and how it follows from the graph's probabilities."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import groupby
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cslt.values import Seconds, Segment, Translation

NOT_ENGLISH = 0.9  # the least `p_error` of a word heard in another language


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


class Alternative(NamedTuple):
    text: str
    probability: float
    has_term: bool  # from the glossary


@dataclass(frozen=True, slots=True)
class Span:
    """Flagged words in a row, from `first` to `last` inclusive, and the chance that any of them is wrong."""

    first: int
    last: int
    text: str
    p_error: float
    alternatives: tuple[str, ...] = ()
    scored: tuple[Alternative, ...] = field(default=(), compare=False, repr=False)  # the same, with their chances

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
    model: str | None = field(default=None, compare=False)  # that made them: a shipped one's name, or a file's
    threshold: float | None = field(default=None, compare=False)  # the `p_error` over which it flagged a word

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def translation(self) -> str | None:
        return None if self.target_words is None else " ".join(word.text for word in self.target_words)

    @classmethod
    def join(cls, parts: Iterable["Flags"], translated: bool) -> "Flags":
        """The flags of stretches of speech that follow each other, as one. They come from the same model."""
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
        joined = tuple(words), tuple(p_missing), tuple(spans), tuple(targets) if translated else None
        first = parts[0] if parts else cls()
        return cls(*joined, p_error, is_english, first.model, first.threshold)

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


def flags_of(
    segment: Segment, scores: Mapping[str, np.ndarray], target_doubts: np.ndarray | None, model: str, threshold: float
) -> Flags:
    """`scores` are the graph's outputs, and `target_doubts` the translator's own chances of error, if known."""
    p_error: list[float] = scores["p_error"].tolist()
    if not segment.is_english:
        p_error = [max(p, NOT_ENGLISH) for p in p_error]
    limit = threshold if segment.is_english else 0
    p_any = float(scores["p_utterance_error"])
    if any(word.is_confirmed for word in segment.words):
        p_error = [0 if word.is_confirmed else p for word, p in zip(segment.words, p_error, strict=True)]
        p_any = reduce(either, p_error, min(p_any, reduce(either, scores["p_missing"].tolist())))
    words = [
        FlaggedWord(word.text, word.start, word.end, word.confidence, p, p > limit)
        for word, p in zip(segment.words, p_error, strict=True)
    ]
    highest = max(p_error)
    spans = tuple(find_spans(words, scores["p_error_after_correct"])) if highest > limit else ()
    return Flags(
        tuple(words),
        tuple(scores["p_missing"].tolist()),
        spans,
        tuple(_flag_targets(segment.translation, words, target_doubts)) if segment.translation else None,
        max(p_any, highest, *(span.p_error for span in spans)),
        segment.is_english,
        model,
        threshold,
    )


def find_spans(words: Sequence[FlaggedWord], p_after_correct: np.ndarray) -> Iterator[Span]:
    for is_flagged, run in groupby(range(len(words)), key=[word.flagged for word in words].__getitem__):
        if is_flagged:
            positions = list(run)
            first, last = positions[0], positions[-1]
            own = words[first : last + 1]
            p_errors = [word.p_error for word in own]
            p_any = 1 - (1 - p_errors[0]) * prod(1 - p for p in p_after_correct[first + 1 : last + 1].tolist())
            yield Span(first, last, " ".join(word.text for word in own), max(p_any, *p_errors))


def either(one: float, other: float) -> float:
    """The chance of at least one of two independent events."""
    return one + other - one * other


def _flag_targets(
    translation: Translation, words: Sequence[FlaggedWord], doubts: np.ndarray | None
) -> Iterator[FlaggedTargetWord]:
    """A flag means misheard. `p_error` also counts the translator's own doubt, where that is known."""
    for index, target in enumerate(translation.words):
        sources = [words[position] for position in target.sources]
        p_error = max((source.p_error for source in sources), default=None)
        if doubts is not None:
            p_error = either(p_error or 0, float(doubts[index]))
        yield FlaggedTargetWord(target.text, p_error, any(source.flagged for source in sources), target.sources)


def _rounded(p: float) -> float:
    """To five places, in a fifth of `round`'s time."""
    return (p * 1e5 + 0.5) // 1 / 1e5
