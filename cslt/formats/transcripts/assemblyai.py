"""AssemblyAI: milliseconds, and every word again under `utterances`."""

from cslt.formats.transcripts.words import Channels, Document, never, word

NAME = "AssemblyAI's output"
OWN_KEYS = frozenset({"audio_url", "audio_duration", "acoustic_model", "speech_model", "utterances"})
is_fragment = never


def matches(document: Document) -> bool:
    words = document.get("words", False)
    if isinstance(words, list) and words:
        is_in_milliseconds = isinstance(words[0], dict) and "text" in words[0] and isinstance(words[0].get("end"), int)
        return is_in_milliseconds and ("status" in document or not OWN_KEYS.isdisjoint(document))
    return words is None and "audio_url" in document


def read(document: Document) -> Channels:
    if document["words"] is None:
        raise ValueError(f"its status is {document.get('status')!r}, and it has no words")
    channels: Channels = {}
    for item in document["words"]:
        heard = word(item["text"], item.get("start"), item.get("end"), item.get("confidence"), per_second=1000)
        channels.setdefault(item.get("channel"), []).append(heard)
    return channels
