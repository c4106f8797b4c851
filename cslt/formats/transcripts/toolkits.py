"""What open-source recognisers write: Whisper's and Vosk's JSON, plain records of words, and NIST's CTM."""

import re
from collections.abc import Iterable, Iterator
from statistics import fmean

from cslt.errors import InputError
from cslt.formats.transcripts.format import Channels, Document, Format, after, first, punctuated, untimed, word
from cslt.values import Transcript, Word

HESITATION = "[*]"  # whisper-timestamped's mark for a pause

COMMENT = ";;"
CTM_NUMBER = r"-?\d*\.?\d+(?:[eE][-+]?\d+)?"
CTM_LINE = re.compile(
    rf"\s*\S+\s+\S+\s+{CTM_NUMBER}\s+{CTM_NUMBER}\s+\S+(?:\s+(?:{CTM_NUMBER}|NA|<NA>)(?:\s+\S+){{0,2}})?\s*"
)


class Whisper(Format):
    """Whisper, faster-whisper, WhisperX and whisper-timestamped: a whole result, or one of its segments."""

    name = "Whisper's output"

    def matches(self, document: Document) -> bool:
        return "segments" in document or "word_segments" in document or self.is_fragment(document)

    def is_fragment(self, document: Document) -> bool:
        is_nameless = isinstance(document.get("id", 0), int) and "reference" not in document
        return "avg_logprob" in document or (is_nameless and document.keys() >= {"start", "end", "text"})

    def read(self, document: Document) -> Channels:
        """OpenAI's service lists the words beside the segments. WhisperX lists them twice."""
        if "segments" not in document or document.get("words"):
            return {None: _whisper_words(document.get("words") or document.get("word_segments"), document.get("text"))}
        return {
            None: [
                each for part in document["segments"] for each in _whisper_words(part.get("words"), part.get("text"))
            ]
        }


def _whisper_words(items: list[Document] | None, text: str | None) -> list[Word]:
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
    return punctuated(joined for joined in map(_from_pieces, groups) if joined.text != HESITATION)


def _from_pieces(pieces: list[Word]) -> Word:
    known = [piece.confidence for piece in pieces if piece.confidence is not None]
    return Word(
        "".join(piece.text for piece in pieces), pieces[0].start, pieces[-1].end, fmean(known) if known else None
    )


class Vosk(Format):
    """Vosk: a result at each pause, perhaps with partial ones between."""

    name = "Vosk's output"

    def matches(self, document: Document) -> bool:
        return "text" in _vosk_best(document) or "partial" in document or isinstance(document.get("result"), list)

    def is_fragment(self, document: Document) -> bool:
        return True

    def read(self, document: Document) -> Channels:
        best = _vosk_best(document)
        words = [
            word(item["word"], item.get("start"), item.get("end"), item.get("conf")) for item in best.get("result", ())
        ]
        return {None: words or untimed(best.get("text"))}


def _vosk_best(document: Document) -> Document:
    return first(document.get("alternatives")) or document


class Records(Format):
    """Our own records, and any others with `words`, or with only a `text`."""

    name = "a record with words"

    def matches(self, document: Document) -> bool:
        return "words" in document or ("id" in document and isinstance(document.get("text"), str))

    def read(self, document: Document) -> Channels:
        items = document["words" if "words" in document else "text"]
        return {None: untimed(items) if isinstance(items, str) else list(map(_record_word, items))}


def record_labels(document: Document) -> tuple[str | int | None, str | None, str | None]:
    """The id, the reference and the speaker."""
    reference, speaker = (None if (v := document.get(key)) is None else str(v) for key in ("reference", "speaker"))
    name = document.get("id")
    is_number = isinstance(name, int) and abs(name) < 2**63
    return name if name is None or is_number else str(name).encode().decode(), reference, speaker


def _record_word(item: Document | str) -> Word:
    if not isinstance(item, dict):
        return word(item)
    confidence = item["confidence"] if "confidence" in item else item.get("probability", item.get("conf"))
    return word(item["text"] if "text" in item else item["word"], item.get("start"), item.get("end"), confidence)


def is_ctm(first_line: str) -> bool:
    return first_line.lstrip().startswith(COMMENT) or bool(CTM_LINE.fullmatch(first_line))


def parse_ctm(lines: Iterable[tuple[str, str]]) -> Iterator[Transcript]:
    """Each line is `recording channel start duration word [confidence]`."""
    recordings: dict[tuple[str, str], list[Word]] = {}
    for place, line in lines:
        if not (fields := line.split()) or fields[0].startswith(COMMENT):
            continue
        if len(fields) < 5:
            raise InputError(f"{place}: a CTM line has a recording, a channel, a start, a duration and a word")
        name, channel, start, duration, text, *more = fields
        try:
            heard = word(text, start, after(start, duration), more[0] if more and "NA" not in more[0] else None)
        except ValueError as error:
            raise InputError(f"{place}: not readable as CTM ({error})") from error
        recordings.setdefault((name, channel), []).append(heard)
    return (Transcript(name, tuple(words), channel) for (name, channel), words in recordings.items())
