"""Whisper, faster-whisper, WhisperX and whisper-timestamped: a whole result, or one of its segments."""

from statistics import fmean

from cslt.formats.transcripts.words import Channels, Document, punctuated, untimed, word
from cslt.values import Word

NAME = "Whisper's output"
HESITATION = "[*]"  # whisper-timestamped's mark for a pause


def matches(document: Document) -> bool:
    return "segments" in document or "word_segments" in document or is_fragment(document)


def is_fragment(document: Document) -> bool:
    is_nameless = isinstance(document.get("id", 0), int) and "reference" not in document
    return "avg_logprob" in document or (is_nameless and document.keys() >= {"start", "end", "text"})


def read(document: Document) -> Channels:
    """OpenAI's service lists the words beside the segments. WhisperX lists them twice."""
    if "segments" not in document or document.get("words"):
        return {None: _words(document.get("words") or document.get("word_segments"), document.get("text"))}
    return {None: [each for part in document["segments"] for each in _words(part.get("words"), part.get("text"))]}


def _words(items: list[Document] | None, text: str | None) -> list[Word]:
    """Where words begin with a space, a piece without one goes on from the last. WhisperX's score is no confidence."""
    if not items:
        return untimed(text)
    texts = [item["word"] if "word" in item else item["text"] for item in items]
    is_spaced = any(each.startswith(" ") for each in texts)
    groups: list[list[Word]] = []
    for written, item in zip(texts, items, strict=True):
        if not groups or not is_spaced or written.startswith(" "):
            groups.append([])
        confidence = item.get("probability", item.get("confidence"))
        groups[-1].append(word(written, item.get("start"), item.get("end"), confidence))
    return punctuated(joined for joined in map(_joined, groups) if joined.text != HESITATION)


def _joined(pieces: list[Word]) -> Word:
    known = [piece.confidence for piece in pieces if piece.confidence is not None]
    return Word(
        "".join(piece.text for piece in pieces), pieces[0].start, pieces[-1].end, fmean(known) if known else None
    )
