"""Pair recognisers' output with references: in the records themselves, in NIST's STM, or in text files."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cslt.errors import InputError
from cslt.formats.text import JSON_LINES, format_suffix, read_lines, stem_of
from cslt.formats.transcripts import read_transcripts
from cslt.formats.transcripts.toolkits import COMMENT
from cslt.text.timing import times_of
from cslt.values import Seconds, Transcript, Word

IN_A_FOLDER = (*JSON_LINES, ".ctm", ".stm")

UNSCORED = "ignore_time_segment_in_scoring"
LATER_ALTERNATIVES = re.compile(r"/[^{}]*\}")  # of "{ all right / alright }"
SLACK = 0.5  # seconds; a word further than this from every line lies in speech that nobody wrote down


def read_with_references(paths: Sequence[Path]) -> Iterator[Transcript]:
    """A folder stands for the files in it. Text files are only ever references."""
    files = [file for path in paths for file in (_listed(path) if path.is_dir() else [path])]
    named = [file for file in files if format_suffix(file) == ".stm"]
    stm = Stm(named) if named else None
    if not (heard := [file for file in files if format_suffix(file) not in (".stm", ".txt")]):
        raise InputError(f"{paths[0]}: there is no recogniser's output here, in JSON or CTM")
    for file in heard:
        transcripts = list(read_transcripts(file))
        beside = [file.with_name(stem_of(file) + suffix) for suffix in (".txt", ".stm")]
        if lacking := [each for each in transcripts if each.reference is None]:
            if len(transcripts) == 1 and beside[0].exists():
                transcripts = [replace(lacking[0], reference=" ".join(text for _, text in read_lines(beside[0])))]
            elif own := stm or (beside[1].exists() and Stm(beside[1:])):
                transcripts = [piece for each in transcripts for piece in own.cut(each)]
            else:
                ways = f'a "reference", an STM or, if it is alone in its file, {beside[0].name}'
                raise InputError(f"{file}: nothing says what was really said in {lacking[0].id}; it needs {ways}")
        yield from transcripts


def _listed(folder: Path) -> list[Path]:
    return sorted(
        file for file in folder.iterdir() if format_suffix(file) in IN_A_FOLDER and not file.name.startswith(".")
    )


class StmLine(NamedTuple):
    start: Seconds
    end: Seconds
    speaker: str
    text: str


class Stm:
    """NIST's STM: `recording channel speaker start end [<labels>] text` on each line."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._name = " or ".join(map(str, paths))
        self._lines: dict[str, dict[str, list[StmLine]]] = {}
        for place, line in (each for path in paths for each in read_lines(path, any_ending=True)):
            if not line.lstrip().startswith(COMMENT):
                try:
                    recording, channel, speaker, start, end, *text = line.split()
                    said = StmLine(float(start), float(end), speaker, LATER_ALTERNATIVES.sub("", " ".join(text)))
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


def _without_overlaps(lines: Sequence[StmLine]) -> list[StmLine]:
    merged: list[StmLine] = []
    for line in sorted(lines, key=lambda line: line.start):
        if merged and line.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, line.end), text=f"{merged[-1].text} {line.text}")
        else:
            merged.append(line)
    return merged
