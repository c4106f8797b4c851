"""What other recognisers write, told apart by content. A new JSON format is a class and one line of `FORMATS`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from cslt.errors import InputError
from cslt.formats.text import name_of, parse_documents, read_lines, stem_of
from cslt.formats.transcripts import cloud, toolkits
from cslt.formats.transcripts.format import Channels, Document, Format
from cslt.values import ENGLISH, UNKNOWN_LANGUAGE, Transcript, Word

# Tried in this order.
FORMATS: tuple[Format, ...] = (
    cloud.AssemblyAi(),
    cloud.Speechmatics(),
    toolkits.Whisper(),
    toolkits.Records(),
    toolkits.Vosk(),
    cloud.Amazon(),
    cloud.Deepgram(),
    cloud.Azure(),
    cloud.IbmWatson(),
    cloud.Google(),
)
OPENS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[][{"]|$))')  # unlike "[Music] Hello"
OTHER_TEXT = re.compile(r"WEBVTT|<\?xml|<!DOCTYPE|File type = |.*\d --> \d")
LONGEST = 1_000_000  # words in one transcript: about a hundred hours


def read_transcripts(path: Path) -> Iterator[Transcript]:
    """One for each record, recording or channel, in order. What has no id of its own takes the file's stem."""
    return parse_transcripts(read_lines(path, keep_blank=True, any_ending=True), name_of(path), stem_of(path))


def parse_transcripts(lines: Iterator[tuple[str, str]], name: str, stem: str) -> Iterator[Transcript]:
    for transcript in _transcripts(lines, name, stem):
        if len(transcript.words) > LONGEST:
            raise InputError(f"{name}: a transcript of more than {LONGEST:,} words is over the limit")
        yield transcript


def _transcripts(lines: Iterator[tuple[str, str]], name: str, stem: str) -> Iterator[Transcript]:
    start: list[tuple[str, str]] = []
    texts: list[str] = []
    for place, text in lines:
        start.append((place, text))
        texts += [text] if text.strip() else []
        if len(texts) == 2:
            break
    lines = chain(start, lines)
    if texts and OPENS_JSON.match(texts[0]):
        yield from _from_documents(parse_documents(lines), stem)
    elif texts and toolkits.is_ctm(texts[0]):
        yield from toolkits.parse_ctm(lines)
    elif len(texts) == 2 and (OPENS_JSON.match(texts[1]) or toolkits.is_ctm(texts[1])):
        raise InputError(f"{name}: its first line is not part of the JSON or CTM that follows")
    elif any(map(OTHER_TEXT.match, texts)):
        raise InputError(f"{name}: subtitles and markup are not read; give the recogniser's own output")
    else:
        yield Transcript(stem, tuple(Word(word) for _, text in lines for word in text.split()))


def _from_documents(documents: Iterator[tuple[str, object]], stem: str) -> Iterator[Transcript]:
    """Fragments, such as Vosk's results, are joined into one transcript. Transcripts without an id are numbered."""
    fragments: Channels | None = None
    nameless = 0
    for place, document in _objects(documents):
        form = next((form for form in FORMATS if form.matches(document)), None)
        if not form:
            raise InputError(f"{place}: not a transcript in any format that cslt knows")
        try:
            channels = form.read(document)
            name, reference, speaker = (
                toolkits.record_labels(document) if isinstance(form, toolkits.Records) else (None, None, None)
            )
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{place}: not readable as {form.name} ({cause})") from error
        if form.is_fragment(document):
            fragments = fragments or {}
            for channel, words in channels.items():
                fragments.setdefault(channel, []).extend(words)
            continue
        if name is None:
            nameless += 1
            name = stem if nameless == 1 else f"{stem}-{nameless}"
        yield from _by_channel(Transcript(name, (), None, reference, speaker, _language(document)), channels)
    if fragments is not None:
        yield from _by_channel(Transcript(stem, ()), fragments)


def _objects(documents: Iterator[tuple[str, object]]) -> Iterator[tuple[str, Document]]:
    for place, document in documents:
        if isinstance(document, dict):
            yield place, document
        elif isinstance(document, list) and all(isinstance(item, dict) and "word" not in item for item in document):
            yield from ((place, item) for item in document or [{"words": []}])
        else:
            yield place, {"words": document}


def _language(document: Document) -> str:
    """Recognisers write "en", "en-US", "en_us" or "english"."""
    stated = str(document.get("language") or document.get("language_code") or ENGLISH).lower()
    if stated.startswith(ENGLISH):
        return UNKNOWN_LANGUAGE if document.get("is_english") is False else ENGLISH
    return code[0] if (code := re.match(r"[a-z]{2,3}(?![a-z])", stated)) else UNKNOWN_LANGUAGE


def _by_channel(whole: Transcript, channels: Channels) -> Iterator[Transcript]:
    for channel, words in (channels or {None: []}).items():
        yield replace(whole, words=tuple(words), channel=str(channel) if len(channels) > 1 else None)
