"""Put an answer in the place of the words that were asked about."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cslt import Segment, Turn, Word
from cslt.languages.english import opens_sentence
from cslt.phonetics.lexicon import lexicon
from cslt.phonetics.phones import distances, phones_of, phonetic_costs
from cslt.text.tokens import PUNCTUATION, tokenise, without_punctuation
from cslt.values import text_of

SPELLED = re.compile(r"(?:[^\W\d_][\s,.-]+){2,}[^\W\d_]\.?")  # as in "W-E-L-D" or "W, E, L, D."


def spliced(words: Sequence[Word], part: range, answer: Sequence[Word]) -> tuple[Word, ...]:
    """The answer takes on the old words' time, their punctuation, and the capital that opens a sentence."""
    before, old, after = list(words[: part.start]), words[part.start : part.stop], words[part.stop :]
    opening = old[0].text[: -len(old[0].text.lstrip(PUNCTUATION))]
    closing = old[-1].text[len(old[-1].text.rstrip(PUNCTUATION)) :]
    if not answer:
        if before and before[-1].text[-1:].isalnum():
            before[-1] = replace(before[-1], text=before[-1].text + closing)
        return (*before, *after)
    texts = [word.text for word in answer]
    if old[0].text.lstrip(PUNCTUATION)[:1].isupper() and opens_sentence(words, part.start):
        texts[0] = texts[0][:1].upper() + texts[0][1:]
    texts[0] = opening + texts[0].removeprefix(opening)
    texts[-1] = texts[-1].rstrip(PUNCTUATION) + closing if closing else texts[-1]
    times = _word_times(old[0].start, old[-1].end, texts)
    new = (replace(word, text=texts[i], start=times[i], end=times[i + 1]) for i, word in enumerate(answer))
    return (*before, *new, *after)


def spliced_segments(turn: Turn, part: range, answer: Sequence[Word]) -> list[Segment]:
    """A segment that changes loses its translation. Where the part crosses a pause, the answer goes before it."""
    segments, start = [], 0
    for segment in turn.segments:
        own = range(max(part.start - start, 0), min(part.stop - start, len(segment.words)))
        start += len(segment.words)
        if own:
            segment, answer = replace(segment, words=spliced(segment.words, own, answer), translation=None), ()
        segments.append(segment)
    return segments


def part_answered(words: Sequence[Word], part: range, needed: range, answer: Sequence[Word]) -> range:
    """The words that the answer replaces: the `needed` ones, and those beside them whose sound it has too.

    People often answer with only the wrong words.
    """
    ways = [
        range(start, stop)
        for start in range(part.start, needed.start + 1)
        for stop in range(part.stop, needed.stop - 1, -1)
    ]
    sounds = [phones_of(text_of(words[way.start : way.stop])) for way in ways]
    said = phones_of(text_of(answer))
    return ways[distances(sounds, [said] * len(ways), phonetic_costs()).argmin()]


def typed(text: str) -> list[Word]:
    """Typed text as confirmed words. Letters between hyphens spell a name."""
    name = as_name(text) if "-" in text else None
    return [Word(word, is_confirmed=True) for word in (name or text).split()]


def as_name(text: str) -> str | None:
    """The name, if the text spells one out."""
    return "".join(filter(str.isalpha, text)).capitalize() if SPELLED.fullmatch(text.strip()) else None


def said_again(words: Sequence[Word], part: range, speech: Sequence[Word]) -> list[Word]:
    """The new speech without the context that speakers repeat. If it matches the old words, they are confirmed."""
    old, new = ([tokenise(word.text) for word in each] for each in (words, speech))
    before, after = old[: part.start], old[part.stop :]
    start = max(count for count in range(len(new)) if new[:count] == before[len(before) - count :])
    stop = min(place for place in range(start + 1, len(new) + 1) if new[place:] == after[: len(new) - place])
    if new[start:stop] == old[part.start : part.stop]:
        return [replace(word, is_confirmed=True) for word in words[part.start : part.stop]]
    answer = list(speech[start:stop])
    answer[-1] = replace(answer[-1], text=answer[-1].text.rstrip(PUNCTUATION))
    if not start and answer[0].text.istitle() and not (_is_i(answer[0].text) or is_like_a_name(answer, 0)):
        answer[0] = replace(answer[0], text=answer[0].text.lower())
    return answer


def is_like_a_name(words: Sequence[Word], index: int) -> bool:
    """Whether it is capitalised, other than as "I" or as an ordinary word that opens a sentence."""
    text = without_punctuation(words[index].text)
    is_ordinary = opens_sentence(words, index) and text.lower() in lexicon()
    return text[:1].isupper() and not _is_i(text) and not is_ordinary


def _is_i(text: str) -> bool:
    return without_punctuation(text).partition("'")[0] == "I"


def _word_times(start: float | None, end: float | None, texts: Sequence[str]) -> list[float | None]:
    """The words' boundaries, with the time divided in proportion to their letters."""
    if start is None or end is None:
        return [None] * (len(texts) + 1)
    letters = np.cumsum([0, *(len(text) + 1 for text in texts)])
    return list((start + (end - start) * letters / letters[-1]).round(3).tolist())
