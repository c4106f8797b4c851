"""The JSON that cloud speech services return."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from cslt.formats.transcripts.format import Channels, Document, Format, after, first, punctuated, untimed, word
from cslt.values import Seconds, Word

ASSEMBLYAI_KEYS = frozenset({"audio_url", "audio_duration", "acoustic_model", "speech_model", "utterances"})

AZURE_TICKS = 10_000_000
AZURE_CLOCKS = (("offsetinticks", "durationinticks", AZURE_TICKS), ("offsetmilliseconds", "durationmilliseconds", 1000))

DEEPGRAM_MESSAGES = ("Results", "Metadata", "SpeechStarted", "UtteranceEnd")


class Amazon(Format):
    """Amazon Transcribe: numbers as strings, and punctuation as items."""

    name = "Amazon Transcribe's output"

    def matches(self, document: Document) -> bool:
        return isinstance(results := document.get("results"), dict) and "transcripts" in results

    def read(self, document: Document) -> Channels:
        results = document["results"]
        channels = results.get("channel_labels", {}).get("channels") or [results]
        return {
            channel.get("channel_label"): punctuated(
                word(best["content"], item.get("start_time"), item.get("end_time"), best.get("confidence"))
                for item in channel["items"]
                for best in item["alternatives"][:1]
            )
            for channel in channels
        }


class AssemblyAi(Format):
    """AssemblyAI: milliseconds, and every word again under `utterances`."""

    name = "AssemblyAI's output"

    def matches(self, document: Document) -> bool:
        words = document.get("words", False)
        if isinstance(words, list) and words:
            is_in_milliseconds = (
                isinstance(words[0], dict) and "text" in words[0] and isinstance(words[0].get("end"), int)
            )
            return is_in_milliseconds and ("status" in document or not ASSEMBLYAI_KEYS.isdisjoint(document))
        return words is None and "audio_url" in document

    def read(self, document: Document) -> Channels:
        if document["words"] is None:
            raise ValueError(f"its status is {document.get('status')!r}, and it has no words")
        channels: Channels = {}
        for item in document["words"]:
            heard = word(item["text"], item.get("start"), item.get("end"), item.get("confidence"), per_second=1000)
            channels.setdefault(item.get("channel"), []).append(heard)
        return channels


class Azure(Format):
    """Azure: a batch or fast transcription, or one detailed result of the SDK. Times are in ticks or milliseconds."""

    name = "Azure's output"

    def matches(self, document: Document) -> bool:
        return "recognizedPhrases" in document or "phrases" in document or self.is_fragment(document)

    def is_fragment(self, document: Document) -> bool:
        return "RecognitionStatus" in document or "NBest" in document

    def read(self, document: Document) -> Channels:
        channels: Channels = {}
        phrases = (
            [document]
            if self.is_fragment(document)
            else document["phrases" if "phrases" in document else "recognizedPhrases"]
        )
        for phrase in map(_in_lower_case, phrases):
            best = _in_lower_case(first(phrase.get("nbest")) or phrase)
            words = [_azure_word(_in_lower_case(item)) for item in best.get("words") or best.get("displaywords") or ()]
            text = best.get("display") or best.get("displaytext") or best.get("text")
            channels.setdefault(phrase.get("channel"), []).extend(words or untimed(text))
        return channels


def _azure_word(item: Document) -> Word:
    offset, duration, rate = next(
        (clock for clock in AZURE_CLOCKS if clock[0] in item), ("offset", "duration", AZURE_TICKS)
    )
    start, text = item.get(offset), item.get("word") or item.get("displaytext") or item["text"]
    return word(text, start, after(start, item.get(duration)), item.get("confidence"), rate)


def _in_lower_case(fields: Document) -> Document:
    return {name.lower(): value for name, value in fields.items()}


class Deepgram(Format):
    """Deepgram: a recording's result, with every word again under `utterances`; or a message of a live stream."""

    name = "Deepgram's output"

    def matches(self, document: Document) -> bool:
        return self.is_fragment(document) or (
            isinstance(results := document.get("results"), dict) and "channels" in results
        )

    def is_fragment(self, document: Document) -> bool:
        return document.get("type") in DEEPGRAM_MESSAGES

    def read(self, document: Document) -> Channels:
        if not self.is_fragment(document):
            return dict(enumerate(map(_deepgram_words, document["results"]["channels"])))
        return (
            {document.get("channel_index", [0])[0]: _deepgram_words(document["channel"])}
            if document.get("is_final")
            else {}
        )


def _deepgram_words(channel: Document) -> list[Word]:
    return [
        word(item.get("punctuated_word") or item["word"], item.get("start"), item.get("end"), item.get("confidence"))
        for item in first(channel["alternatives"]).get("words", ())
    ]


class Google(Format):
    """Google Cloud, v1 and v2. With speakers, a result lists all the words so far again."""

    name = "Google's output"

    def matches(self, document: Document) -> bool:
        return isinstance(_google_response(document).get("results"), list)

    def read(self, document: Document) -> Channels:
        channels: Channels = {}
        for result in map(_plain_keys, _google_response(document)["results"]):
            best, so_far = first(result.get("alternatives")), channels.setdefault(result.get("channeltag"), [])
            items = list(map(_plain_keys, best.get("words", ())))
            words = list(map(_google_word, items))
            has_speakers = any(item.get("speakertag") or item.get("speakerlabel") for item in items)
            if has_speakers and so_far and (words[0].text, words[0].start) == (so_far[0].text, so_far[0].start):
                so_far += words[len(so_far) :]
            elif not (has_speakers and len(channels) > 1 and not result.get("channeltag")):
                so_far += words or untimed(best.get("transcript"))
        return {channel: words for channel, words in channels.items() if words}


def _google_response(document: Document) -> Document:
    return response if isinstance(response := document.get("response"), dict) else document


def _google_word(item: Document) -> Word:
    """Protocol buffers leave out a zero, and write one for a value that was never set."""
    start, end = (_google_seconds(item.get(f"{side}time", item.get(f"{side}offset"))) for side in ("start", "end"))
    return word(item["word"], 0 if start is None and end else start, end, item.get("confidence") or None)


def _google_seconds(time: Any) -> Seconds | None:
    if isinstance(time, dict):
        return float(time.get("seconds", 0)) + float(time.get("nanos", 0)) / 1e9
    return None if time is None else float(str(time).removesuffix("s"))


def _plain_keys(fields: Document) -> Document:
    """The REST interface writes startTime where the client libraries write start_time."""
    return {name.replace("_", "").lower(): value for name, value in fields.items()}


class IbmWatson(Format):
    """IBM Watson: times and confidences in lists side by side. An asynchronous job nests its results once more."""

    name = "IBM Watson's output"

    def matches(self, document: Document) -> bool:
        return "result_index" in document or not first(document.get("results")).keys().isdisjoint(
            {"result_index", "final"}
        )

    def read(self, document: Document) -> Channels:
        return {None: list(_ibm_words(document))}


def _ibm_words(result: Document) -> Iterator[Word]:
    for inner in result.get("results", ()):
        yield from _ibm_words(inner)
    if result.get("final", True) and (best := first(result.get("alternatives"))):
        times, confidences = best.get("timestamps", ()), best.get("word_confidence", ())
        if not (times or confidences):
            yield from map(word, best["transcript"].split())
        for timed, rated in zip_longest(times, confidences):
            text, start, end = timed or (rated[0], None, None)
            yield word(text, start, end, rated and rated[1])


class Speechmatics(Format):
    """Speechmatics 1 and 2: punctuation as items. An entity, such as a sum, is one word; its nested forms repeat it."""

    name = "Speechmatics' output"

    def matches(self, document: Document) -> bool:
        is_first_version = "name" in first(document.get("words"))
        return (
            is_first_version
            or ("job" in document and "format" in document)
            or "start_time" in first(document.get("results"))
        )

    def read(self, document: Document) -> Channels:
        if "words" in document:
            return {None: punctuated(map(_speechmatics_1_word, document["words"]))}
        channels: Channels = {}
        for item in document["results"]:
            if best := first(item.get("alternatives")):
                heard = word(best["content"], item.get("start_time"), item.get("end_time"), best.get("confidence"))
                channels.setdefault(item.get("channel"), []).append(heard)
        return {channel: punctuated(items) for channel, items in channels.items()}


def _speechmatics_1_word(item: Document) -> Word:
    return word(item["name"], item.get("time"), after(item.get("time"), item.get("duration")), item.get("confidence"))
