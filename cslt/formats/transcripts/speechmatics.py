"""Speechmatics 1 and 2: punctuation as items. An entity, such as a sum, is one word; its nested forms repeat it."""

from cslt.formats.transcripts.words import Channels, Document, after, first, never, punctuated, word
from cslt.values import Word

NAME = "Speechmatics' output"
is_fragment = never


def matches(document: Document) -> bool:
    is_first_version = "name" in first(document.get("words"))
    return (
        is_first_version
        or ("job" in document and "format" in document)
        or "start_time" in first(document.get("results"))
    )


def read(document: Document) -> Channels:
    if "words" in document:
        return {None: punctuated(map(_of_first_version, document["words"]))}
    channels: Channels = {}
    for item in document["results"]:
        if best := first(item.get("alternatives")):
            heard = word(best["content"], item.get("start_time"), item.get("end_time"), best.get("confidence"))
            channels.setdefault(item.get("channel"), []).append(heard)
    return {channel: punctuated(items) for channel, items in channels.items()}


def _of_first_version(item: Document) -> Word:
    return word(item["name"], item.get("time"), after(item.get("time"), item.get("duration")), item.get("confidence"))
