"""IBM Watson: times and confidences in lists side by side. An asynchronous job nests its results once more."""

from collections.abc import Iterator
from itertools import zip_longest

from cslt.formats.transcripts.words import Channels, Document, first, never, word
from cslt.values import Word

NAME = "IBM Watson's output"
is_fragment = never


def matches(document: Document) -> bool:
    return "result_index" in document or not first(document.get("results")).keys().isdisjoint({"result_index", "final"})


def read(document: Document) -> Channels:
    return {None: list(_words(document))}


def _words(result: Document) -> Iterator[Word]:
    for inner in result.get("results", ()):
        yield from _words(inner)
    if result.get("final", True) and (best := first(result.get("alternatives"))):
        times, confidences = best.get("timestamps", ()), best.get("word_confidence", ())
        if not (times or confidences):
            yield from map(word, best["transcript"].split())
        for timed, rated in zip_longest(times, confidences):
            text, start, end = timed or (rated[0], None, None)
            yield word(text, start, end, rated and rated[1])
