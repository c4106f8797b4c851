"""Translate recognised speech a sentence at a time: given two at once, small models drop the second."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from cslt._internal.executor import batched, parallel_map
from cslt.errors import InputError
from cslt.languages.english import sentences
from cslt.translators import Translator
from cslt.values import Segment, TargetWord, Translation, text_of

WORDS_AT_ONCE = 300


def translate_segments(translator: Translator, segments: Sequence[Segment], to: str) -> list[Segment]:
    """As one batch."""
    places: list[tuple[int, list[int]]] = []
    sources: list[str] = []
    for index, segment in enumerate(segments):
        words = [word.text for word in segment.words]
        for sentence in sentences(words):
            places.append((index, [position for position in sentence for _ in words[position].split()]))
            sources.append(" ".join(words[sentence.start : sentence.stop]))
    targets: list[list[TargetWord]] = [[] for _ in segments]
    pairs: list[list[tuple[str, str]]] = [[] for _ in segments]
    for (index, owners), source, target in zip(places, sources, translator.translate_batch(sources), strict=True):
        targets[index] += (_placed(word, owners, translator.name) for word in target)
        pairs[index].append((source, text_of(target)))
    return [
        replace(segment, translation=Translation(tuple(words), translator.name, to, tuple(by_sentence)))
        for segment, words, by_sentence in zip(segments, targets, pairs, strict=True)
    ]


def translate_stream(translator: Translator, segments: Iterable[Segment], to: str) -> Iterator[Segment]:
    """Any number of segments, in batches on every worker."""
    batches = batched(segments, lambda segment: len(segment.words), WORDS_AT_ONCE)
    results = parallel_map(lambda batch: translate_segments(translator, batch, to), batches, translator.workers)
    return chain.from_iterable(results)


def translate_texts(translator: Translator, texts: Sequence[str], known: Iterable[tuple[str, str]] = ()) -> list[str]:
    """Only the text. Each sentence is translated once, and not at all if `known` pairs it with its translation."""
    split = [[" ".join(words[s.start : s.stop]) for s in sentences(words)] for words in map(str.split, texts)]
    translations = dict(known)
    new = [sentence for sentence in dict.fromkeys(chain(*split)) if sentence not in translations]
    batches = batched(new, lambda sentence: len(sentence.split()), WORDS_AT_ONCE)
    results = parallel_map(partial(translator.translate_batch, text_only=True), batches, translator.workers)
    translations |= zip(new, map(text_of, chain.from_iterable(results)), strict=True)
    return [" ".join(filter(None, map(translations.get, own))) for own in split]


def _placed(word: TargetWord, owners: list[int], translator: str) -> TargetWord:
    """`owners` has the position in the segment of each part of the sentence: "New York" can be one word."""
    if not all(0 <= source < len(owners) for source in word.sources):
        raise InputError(
            f"{translator}: {word.text!r} has sources {word.sources}, in a sentence of {len(owners)} words"
        )
    return replace(word, sources=tuple(dict.fromkeys(owners[source] for source in word.sources)))
