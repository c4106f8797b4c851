"""Google Cloud, v1 and v2. With speakers, a result lists all the words so far again."""

from typing import Any

from cslt.formats.transcripts.words import Channels, Document, first, never, untimed, word
from cslt.values import Seconds, Word

NAME = "Google's output"
is_fragment = never


def matches(document: Document) -> bool:
    return isinstance(_response(document).get("results"), list)


def read(document: Document) -> Channels:
    channels: Channels = {}
    for result in map(_plain_keys, _response(document)["results"]):
        best, so_far = first(result.get("alternatives")), channels.setdefault(result.get("channeltag"), [])
        items = list(map(_plain_keys, best.get("words", ())))
        words = list(map(_word, items))
        has_speakers = any(item.get("speakertag") or item.get("speakerlabel") for item in items)
        if has_speakers and so_far and (words[0].text, words[0].start) == (so_far[0].text, so_far[0].start):
            so_far += words[len(so_far) :]
        elif not (has_speakers and len(channels) > 1 and not result.get("channeltag")):
            so_far += words or untimed(best.get("transcript"))
    return {channel: words for channel, words in channels.items() if words}


def _response(document: Document) -> Document:
    return response if isinstance(response := document.get("response"), dict) else document


def _word(item: Document) -> Word:
    """Protocol buffers leave out a zero, and write one for a value that was never set."""
    start, end = (_seconds(item.get(f"{side}time", item.get(f"{side}offset"))) for side in ("start", "end"))
    return word(item["word"], 0 if start is None and end else start, end, item.get("confidence") or None)


def _seconds(time: Any) -> Seconds | None:
    if isinstance(time, dict):
        return float(time.get("seconds", 0)) + float(time.get("nanos", 0)) / 1e9
    return None if time is None else float(str(time).removesuffix("s"))


def _plain_keys(fields: Document) -> Document:
    """The REST interface writes startTime where the client libraries write start_time."""
    return {name.replace("_", "").lower(): value for name, value in fields.items()}
