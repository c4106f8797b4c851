"""Another recogniser's transcript as the pipeline's own segments, each with its sound."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cslt.audio.reading import read_samples
from cslt.errors import InputError
from cslt.text.timing import Times, stretches, times_of
from cslt.values import SAMPLE_RATE, Clip, Excerpt, Segment, Word

LONGEST, LONGEST_UNTIMED = 20, 30  # seconds
MARGIN = 0.4


def as_segments(words: Sequence[Word], audio: Path | None) -> Iterator[Segment]:
    times = times_of(words)
    if audio and words and not times:
        if len(samples := read_samples(Excerpt(audio, 0, LONGEST_UNTIMED + 1))) > LONGEST_UNTIMED * SAMPLE_RATE:
            raise InputError(f"{audio}: it is over {LONGEST_UNTIMED} s long, and its transcript has no word times")
        yield Segment(tuple(words), clip=Clip(samples))
        return
    for stretch in stretches(words, times, LONGEST):
        clip = _clip(audio, times, stretch) if audio and times else None
        yield Segment(tuple(words[stretch.start : stretch.stop]), clip=clip)


def _clip(audio: Path, times: Times, stretch: range) -> Clip:
    """With a margin that takes in none of the words on either side."""
    start, end = times[stretch[0]][0], max(end for _, end in times[stretch.start : stretch.stop])
    before = start - times[stretch.start - 1][1] if stretch.start else start
    after = times[stretch.stop][0] - end if stretch.stop < len(times) else MARGIN
    start, end = start - min(max(before, 0), MARGIN), end + min(max(after, 0), MARGIN)
    return Clip(read_samples(Excerpt(audio, start, min(max(end - start, MARGIN), LONGEST_UNTIMED))), start)
