"""Our own records, and any others with `words`, or with only a `text`."""

from cslt.formats.transcripts.words import Channels, Document, never, untimed, word
from cslt.values import Word

NAME = "a record with words"
is_fragment = never


def matches(document: Document) -> bool:
    return "words" in document or ("id" in document and isinstance(document.get("text"), str))


def read(document: Document) -> Channels:
    items = document["words" if "words" in document else "text"]
    return {None: untimed(items) if isinstance(items, str) else list(map(_word, items))}


def labels(document: Document) -> tuple[str | int | None, str | None, str | None]:
    """The id, the reference and the speaker."""
    reference, speaker = (None if (v := document.get(key)) is None else str(v) for key in ("reference", "speaker"))
    name = document.get("id")
    is_number = isinstance(name, int) and abs(name) < 2**63
    return name if name is None or is_number else str(name).encode().decode(), reference, speaker


def _word(item: Document | str) -> Word:
    if not isinstance(item, dict):
        return word(item)
    confidence = item["confidence"] if "confidence" in item else item.get("probability", item.get("conf"))
    return word(item["text"] if "text" in item else item["word"], item.get("start"), item.get("end"), confidence)
