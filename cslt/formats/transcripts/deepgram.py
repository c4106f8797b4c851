"""Deepgram: a recording's result, with every word again under `utterances`; or a message of a live stream."""

from cslt.formats.transcripts.words import Channels, Document, first, word
from cslt.values import Word

NAME = "Deepgram's output"
MESSAGES = ("Results", "Metadata", "SpeechStarted", "UtteranceEnd")


def matches(document: Document) -> bool:
    return is_fragment(document) or (isinstance(results := document.get("results"), dict) and "channels" in results)


def is_fragment(document: Document) -> bool:
    return document.get("type") in MESSAGES


def read(document: Document) -> Channels:
    if not is_fragment(document):
        return dict(enumerate(map(_words, document["results"]["channels"])))
    return {document.get("channel_index", [0])[0]: _words(document["channel"])} if document.get("is_final") else {}


def _words(channel: Document) -> list[Word]:
    return [
        word(item.get("punctuated_word") or item["word"], item.get("start"), item.get("end"), item.get("confidence"))
        for item in first(channel["alternatives"]).get("words", ())
    ]
