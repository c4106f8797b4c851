"""Flags as files. Each format is a function that yields the text in pieces, and a line in `WRITERS`."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from cslt.errors import InputError
from cslt.formats.textgrid import Interval, textgrid
from cslt.text.timing import Times, stretches, times_of
from cslt.text.tokens import without_punctuation
from cslt.values import SAMPLE_RATE, Seconds, Transcript
from detectors.flags import FlaggedWord, Flags

TEMPLATE = Path(__file__).with_name("page.html")
BIT_RATE = 32_000
LEAST_DOUBT = 1e-4  # sclite takes the log of each probability
SHORTEST_INTERVAL, SHORTEST_CUE, LONGEST_CUE, LONGEST_PARAGRAPH = 0.001, 0.2, 6, 30  # seconds


class FlaggedTranscript(NamedTuple):
    transcript: Transcript
    flags: Flags
    audio: Path | None = None

    @property
    def name(self) -> str:
        return f"{self.transcript.id}{f' ({self.transcript.channel})' if self.transcript.channel else ''}"

    def to_record(self) -> dict[str, Any]:
        channel = {"channel": self.transcript.channel} if self.transcript.channel else {}
        return {"id": self.transcript.id, **channel, **self.flags.to_record()}


def write_json_lines(results: Iterable[FlaggedTranscript]) -> Iterator[str]:
    """JSON Lines, as `cslt translate --json` writes them."""
    return (f"{orjson.dumps(result.to_record()).decode()}\n" for result in results)


def write_ctm(results: Iterable[FlaggedTranscript]) -> Iterator[str]:
    """NIST's CTM, with the probability that each word is correct."""
    for transcript, flags, _ in results:
        name, channel = (re.sub(r"\s|^;", "_", str(field)) or "_" for field in (transcript.id, transcript.channel or 1))
        times = times_of(transcript.words) or [(0, 0)] * len(flags.words)
        for word, (start, end) in zip(flags.words, times, strict=True):
            parts = without_punctuation(word.text).split()  # sclite would count it as part of the word
            p_correct = min(max(1 - word.p_error, LEAST_DOUBT), 1 - LEAST_DOUBT)
            for index, part in enumerate(parts):
                share = (end - start) / len(parts)
                yield f"{name} {channel} {start + index * share:.3f} {share:.3f} {part} {p_correct:.4f}\n"


def write_textgrid(results: Iterable[FlaggedTranscript]) -> Iterator[str]:
    """A TextGrid with the words, their chances of error, and the flagged spans."""
    tiers: dict[str, list[Interval]] = {}
    channels = _of_one_recording(results, "a TextGrid")
    for (transcript, flags, _), given in channels:
        times, prefix = _one_after_another(given), f"{transcript.channel} " if len(channels) > 1 else ""
        timed = list(zip(times, flags.words, strict=True))
        tiers[f"{prefix}words"] = [Interval(*time, word.text) for time, word in timed]
        tiers[f"{prefix}p_error"] = [Interval(*time, f"{word.p_error:.3f}") for time, word in timed]
        tiers[f"{prefix}flagged"] = [Interval(times[s.first][0], times[s.last][1], s.text) for s in flags.spans]
    yield textgrid(max((tier[-1].end for tier in tiers.values() if tier), default=SHORTEST_INTERVAL), tiers, {})


def write_webvtt(results: Iterable[FlaggedTranscript]) -> Iterator[str]:
    """WebVTT subtitles, with flagged words underlined."""
    cues = [
        (times[cue[0]][0], times[cue[-1]][1], " ".join(map(_marked, flags.words[cue.start : cue.stop])))
        for (transcript, flags, _), times in _of_one_recording(results, "WebVTT")
        for cue in stretches(transcript.words, times, LONGEST_CUE)
    ]
    yield "WEBVTT\n\nSTYLE\n::cue(.flagged) { color: #ff8a80; }\n"
    for start, end, text in sorted(cues, key=lambda cue: cue[0]):
        yield f"\n{_clock(start)} --> {_clock(max(end, start + SHORTEST_CUE))}\n{text}\n"


def write_html(results: Iterable[FlaggedTranscript]) -> Iterator[str]:
    """One self-contained page for proofreading. The transcripts travel in it as JSON, so they are never markup."""
    sounds: dict[Path, int] = {}
    transcripts = []
    for each in results:
        times = times_of(each.transcript.words)
        transcripts.append(
            {
                "name": each.name,
                "sound": sounds.setdefault(each.audio, len(sounds)) if each.audio else None,
                "times": times,
                "paragraphs": [part.start for part in stretches(each.transcript.words, times, LONGEST_PARAGRAPH)],
                **each.flags.to_record(),
            }
        )
    before, after = TEMPLATE.read_text("utf-8").split("{{data}}")
    yield before
    yield json.dumps({"transcripts": transcripts, "sounds": list(map(_as_mp3, sounds))}).replace("<", "\\u003c")
    yield after


WRITERS: dict[str, Callable[[Iterable[FlaggedTranscript]], Iterator[str]]] = {
    "json": write_json_lines,
    "jsonl": write_json_lines,
    "ctm": write_ctm,
    "textgrid": write_textgrid,
    "vtt": write_webvtt,
    "html": write_html,
}


def _of_one_recording(results: Iterable[FlaggedTranscript], kind: str) -> list[tuple[FlaggedTranscript, Times]]:
    """Each channel with its times, for a format that has one timeline."""
    channels: list[tuple[FlaggedTranscript, Times]] = []
    for each in results:
        if any(each.transcript.id != other.transcript.id or each.name == other.name for other, _ in channels):
            raise InputError(f"{each.name}: {kind} holds one recording, and {channels[0][0].name} came first")
        if (times := times_of(each.transcript.words)) is None and each.transcript.words:
            raise InputError(f"{each.name}: {kind} needs word times, and this transcript has none")
        channels.append((each, times or []))
    return channels


def _one_after_another(times: Times) -> Times:
    """Praat has no room for a word that overlaps another, or takes no time."""
    placed: Times = []
    for start, end in times:
        earliest = max(start, placed[-1][1] if placed else 0)
        placed.append((earliest, max(end, round(earliest + SHORTEST_INTERVAL, 6))))
    return placed


def _marked(word: FlaggedWord) -> str:
    text = escape(" ".join(word.text.split()), quote=False)
    return f"<u.flagged>{text}</u>" if word.flagged else text


def _clock(time: Seconds) -> str:
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"


def _as_mp3(audio: Path) -> str:
    """In base 64. Every browser plays it."""
    import av  # FFmpeg is slow to load

    from cslt.audio.reading import read_blocks

    with av.open(file := BytesIO(), "w", "mp3") as container:
        stream = container.add_stream("libmp3lame", rate=SAMPLE_RATE, layout="mono", bit_rate=BIT_RATE)
        assert isinstance(stream, av.AudioStream)
        container.start_encoding()
        for block in filter(len, read_blocks(audio)):
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
            frame.sample_rate = SAMPLE_RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return b64encode(file.getvalue()).decode()
