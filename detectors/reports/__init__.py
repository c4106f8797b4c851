"""Flags as files. Each format is a module whose `write(results)` yields the text in pieces."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from cslt import InputError
from cslt.text.timing import Times, times_of
from cslt.values import Transcript
from detectors.flags import Flags

FORMATS = {"json": "records", "jsonl": "records", "ctm": "ctm", "textgrid": "praat", "vtt": "webvtt", "html": "page"}


class Flagged(NamedTuple):
    transcript: Transcript
    flags: Flags
    audio: Path | None = None

    @property
    def name(self) -> str:
        return f"{self.transcript.id}{f' ({self.transcript.channel})' if self.transcript.channel else ''}"

    def to_record(self) -> dict[str, Any]:
        channel = {"channel": self.transcript.channel} if self.transcript.channel else {}
        return {"id": self.transcript.id, **channel, **self.flags.to_record()}


Writer: TypeAlias = Callable[[Iterable[Flagged]], Iterator[str]]


def writer(kind: str) -> Writer:
    write: Writer = import_module(f"{__name__}.{FORMATS[kind]}").write
    return write


def of_one_recording(results: Iterable[Flagged], kind: str) -> list[tuple[Flagged, Times]]:
    """Each channel with its times, for a format that has one timeline."""
    channels: list[tuple[Flagged, Times]] = []
    for each in results:
        if any(each.transcript.id != other.transcript.id or each.name == other.name for other, _ in channels):
            raise InputError(f"{each.name}: {kind} holds one recording, and {channels[0][0].name} came first")
        if (times := times_of(each.transcript.words)) is None and each.transcript.words:
            raise InputError(f"{each.name}: {kind} needs word times, and this transcript has none")
        channels.append((each, times or []))
    return channels
