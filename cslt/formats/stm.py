"""NIST's STM: `recording channel speaker start end [<labels>] text` on each line."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cslt.errors import InputError
from cslt.formats.lines import read_lines
from cslt.formats.transcripts.ctm import COMMENT
from cslt.timing import times_of
from cslt.values import Seconds, Transcript, Word

UNSCORED = "ignore_time_segment_in_scoring"
LATER_ALTERNATIVES = re.compile(r"/[^{}]*\}")  # of "{ all right / alright }"
SLACK = 0.5  # seconds; a word further than this from every line lies in speech that nobody wrote down


class Line(NamedTuple):
    start: Seconds
    end: Seconds
    speaker: str
    text: str


class Stm:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._name = " or ".join(map(str, paths))
        self._lines: dict[str, dict[str, list[Line]]] = {}
        for place, line in (each for path in paths for each in read_lines(path, any_ending=True)):
            if not line.lstrip().startswith(COMMENT):
                try:
                    recording, channel, speaker, start, end, *text = line.split()
                    said = Line(float(start), float(end), speaker, LATER_ALTERNATIVES.sub("", " ".join(text)))
                except ValueError:
                    raise InputError(
                        f"{place}: expected a recording, a channel, a speaker, a start and an end"
                    ) from None
                self._lines.setdefault(recording, {}).setdefault(channel, []).append(said)

    def cut(self, transcript: Transcript) -> Iterator[Transcript]:
        """A transcript for each line, with the words whose middles are nearest."""
        channels = self._lines.get(str(transcript.id), {})
        found = next(iter(channels.values())) if len(channels) == 1 else channels.get(transcript.channel or "")
        if not found:
            raise InputError(f"{self._name}: it has no lines for {transcript.id} {transcript.channel or ''}".strip())
        lines = _without_overlaps(found)
        starts = [line.start for line in lines]
        heard: list[list[Word]] = [[] for _ in lines]
        for word, (start, end) in zip(transcript.words, times_of(transcript.words) or (), strict=False):
            later = bisect(starts, middle := (start + end) / 2)
            nearby = range(max(later - 1, 0), min(later + 1, len(lines)))
            distance, index = min((max(lines[i].start - middle, middle - lines[i].end), i) for i in nearby)
            if distance <= SLACK:
                heard[index].append(word)
        for line, words in zip(lines, heard, strict=True):
            if UNSCORED not in line.text.lower():
                yield Transcript(transcript.id, tuple(words), transcript.channel, line.text, line.speaker)


def _without_overlaps(lines: Sequence[Line]) -> list[Line]:
    merged: list[Line] = []
    for line in sorted(lines, key=lambda line: line.start):
        if merged and line.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, line.end), text=f"{merged[-1].text} {line.text}")
        else:
            merged.append(line)
    return merged
