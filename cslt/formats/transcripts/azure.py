"""Azure: a batch or fast transcription, or one detailed result of the SDK. Times are in ticks or milliseconds."""

from cslt.formats.transcripts.words import Channels, Document, after, first, untimed, word
from cslt.values import Word

NAME = "Azure's output"
TICKS = 10_000_000
CLOCKS = (("offsetinticks", "durationinticks", TICKS), ("offsetmilliseconds", "durationmilliseconds", 1000))


def matches(document: Document) -> bool:
    return "recognizedPhrases" in document or "phrases" in document or is_fragment(document)


def is_fragment(document: Document) -> bool:
    return "RecognitionStatus" in document or "NBest" in document


def read(document: Document) -> Channels:
    channels: Channels = {}
    phrases = (
        [document] if is_fragment(document) else document["phrases" if "phrases" in document else "recognizedPhrases"]
    )
    for phrase in map(_in_lower_case, phrases):
        best = _in_lower_case(first(phrase.get("nbest")) or phrase)
        words = [_word(_in_lower_case(item)) for item in best.get("words") or best.get("displaywords") or ()]
        text = best.get("display") or best.get("displaytext") or best.get("text")
        channels.setdefault(phrase.get("channel"), []).extend(words or untimed(text))
    return channels


def _word(item: Document) -> Word:
    offset, duration, rate = next((clock for clock in CLOCKS if clock[0] in item), ("offset", "duration", TICKS))
    start, text = item.get(offset), item.get("word") or item.get("displaytext") or item["text"]
    return word(text, start, after(start, item.get(duration)), item.get("confidence"), rate)


def _in_lower_case(fields: Document) -> Document:
    return {name.lower(): value for name, value in fields.items()}
