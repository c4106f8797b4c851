"""A TextGrid with the words, their chances of error, and the flagged spans."""

from collections.abc import Iterable, Iterator

from cslt.formats.textgrid import Interval, textgrid
from cslt.text.timing import Times
from detectors.reports import Flagged, of_one_recording

SHORTEST = 0.001  # seconds


def write(results: Iterable[Flagged]) -> Iterator[str]:
    tiers: dict[str, list[Interval]] = {}
    channels = of_one_recording(results, "a TextGrid")
    for (transcript, flags, _), given in channels:
        times, prefix = _one_after_another(given), f"{transcript.channel} " if len(channels) > 1 else ""
        timed = list(zip(times, flags.words, strict=True))
        tiers[f"{prefix}words"] = [Interval(*time, word.text) for time, word in timed]
        tiers[f"{prefix}p_error"] = [Interval(*time, f"{word.p_error:.3f}") for time, word in timed]
        tiers[f"{prefix}flagged"] = [Interval(times[s.first][0], times[s.last][1], s.text) for s in flags.spans]
    yield textgrid(max((tier[-1].end for tier in tiers.values() if tier), default=SHORTEST), tiers, {})


def _one_after_another(times: Times) -> Times:
    """Praat has no room for a word that overlaps another, or takes no time."""
    placed: Times = []
    for start, end in times:
        earliest = max(start, placed[-1][1] if placed else 0)
        placed.append((earliest, max(end, round(earliest + SHORTEST, 6))))
    return placed
