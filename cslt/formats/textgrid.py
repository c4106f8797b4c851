"""Praat's TextGrid, in its short text form."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cslt.values import Seconds


class Interval(NamedTuple):
    start: Seconds
    end: Seconds
    text: str


class Point(NamedTuple):
    time: Seconds
    text: str


def textgrid(
    duration: Seconds, intervals: Mapping[str, Sequence[Interval]], points: Mapping[str, Sequence[Point]]
) -> str:
    """Each mapping is from a tier's name to its contents, in order of time."""
    tiers: list[tuple[str, str, Sequence[Interval | Point]]] = [
        *(("IntervalTier", name, list(_without_gaps(tier, duration))) for name, tier in intervals.items()),
        *(("TextTier", name, tier) for name, tier in points.items()),
    ]
    lines = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        "",
        "0",
        str(duration),
        "<exists>",
        str(len(tiers)),
    ]
    for kind, name, entries in tiers:
        lines += map(_field, (kind, name, 0, duration, len(entries), *(field for entry in entries for field in entry)))
    return "\n".join(lines) + "\n"


def _without_gaps(intervals: Sequence[Interval], duration: Seconds) -> Iterator[Interval]:
    """Praat wants a tier covered exactly, with no empty interval."""
    covered = 0.0
    for start, end, text in [*intervals, Interval(duration, duration, "")]:
        for stop, label in ((min(start, duration), ""), (min(end, duration), text)):
            if stop > covered:
                yield Interval(covered, stop, label)
                covered = stop


def _field(value: object) -> str:
    return '"' + value.replace('"', '""') + '"' if isinstance(value, str) else str(value)
