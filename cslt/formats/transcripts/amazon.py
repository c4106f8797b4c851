"""Amazon Transcribe: numbers as strings, and punctuation as items."""

from cslt.formats.transcripts.words import Channels, Document, never, punctuated, word

NAME = "Amazon Transcribe's output"
is_fragment = never


def matches(document: Document) -> bool:
    return isinstance(results := document.get("results"), dict) and "transcripts" in results


def read(document: Document) -> Channels:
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
