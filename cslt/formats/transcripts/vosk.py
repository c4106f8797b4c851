"""Vosk: a result at each pause, perhaps with partial ones between."""

from cslt.formats.transcripts.words import Channels, Document, first, untimed, word

NAME = "Vosk's output"


def matches(document: Document) -> bool:
    return "text" in _best(document) or "partial" in document or isinstance(document.get("result"), list)


def is_fragment(document: Document) -> bool:
    return True


def read(document: Document) -> Channels:
    best = _best(document)
    words = [
        word(item["word"], item.get("start"), item.get("end"), item.get("conf")) for item in best.get("result", ())
    ]
    return {None: words or untimed(best.get("text"))}


def _best(document: Document) -> Document:
    return first(document.get("alternatives")) or document
