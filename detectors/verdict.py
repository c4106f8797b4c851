"""From the graph's probabilities to flags on a segment's words and on their translation."""

from collections.abc import Iterator, Sequence
from functools import reduce

from cslt import Segment
from detectors.flags import FlaggedTargetWord, FlaggedWord, Flags, either
from detectors.runtime import Scores
from detectors.spans import find_spans

NOT_ENGLISH = 0.9  # the least `p_error` of a word heard in another language


def verdict(segment: Segment, scores: Scores, threshold: float) -> Flags:
    p_error: list[float] = scores["p_error"].tolist()
    if not segment.is_english:
        p_error, threshold = [max(p, NOT_ENGLISH) for p in p_error], 0
    p_any = float(scores["p_utterance_error"])
    if any(word.is_confirmed for word in segment.words):
        p_error = [0 if word.is_confirmed else p for word, p in zip(segment.words, p_error, strict=True)]
        p_any = reduce(either, p_error, min(p_any, reduce(either, scores["p_missing"].tolist())))
    words = [
        FlaggedWord(word.text, word.start, word.end, word.confidence, p, p > threshold)
        for word, p in zip(segment.words, p_error, strict=True)
    ]
    highest = max(p_error)
    spans = tuple(find_spans(words, scores["p_error_after_correct"])) if highest > threshold else ()
    return Flags(
        tuple(words),
        tuple(scores["p_missing"].tolist()),
        spans,
        tuple(_flag_targets(segment, words)) if segment.translation else None,
        max(p_any, highest, *(span.p_error for span in spans)),
        segment.is_english,
    )


def _flag_targets(segment: Segment, words: Sequence[FlaggedWord]) -> Iterator[FlaggedTargetWord]:
    """A flag means misheard. `p_error` also counts the translator's own doubt, where that is known."""
    from detectors.translation_confidence import p_mistranslated  # its tagger is slow to import

    own_doubts = p_mistranslated(segment)
    for index, target in enumerate(segment.translation.words if segment.translation else ()):
        sources = [words[position] for position in target.sources]
        p_error = max((source.p_error for source in sources), default=None)
        if own_doubts is not None:
            p_error = either(p_error or 0, float(own_doubts[index]))
        yield FlaggedTargetWord(target.text, p_error, any(source.flagged for source in sources), target.sources)
