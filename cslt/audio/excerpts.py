"""Cut another recogniser's transcript into segments, each with its excerpt of the recording."""

from collections.abc import Callable, Iterator
from os import PathLike

from cslt.audio.reading import Audio, name_of, read_samples
from cslt.errors import InputError
from cslt.text.timing import Times, stretches, times_of
from cslt.values import SAMPLE_RATE, Clip, Excerpt, Samples, Seconds, Segment, Transcript

LONGEST, LONGEST_UNTIMED = 20, 30  # seconds
MARGIN = 0.4


def segments_of(transcript: Transcript, audio: Audio | None) -> Iterator[Segment]:
    words, times = transcript.words, times_of(transcript.words)
    read = None if audio is None else _reader(audio)
    if audio is not None and read and not times:
        if len(samples := read(0, LONGEST_UNTIMED + 1)) > LONGEST_UNTIMED * SAMPLE_RATE:
            cause = f"it is over {LONGEST_UNTIMED} s long, and its transcript has no word times"
            raise InputError(f"{name_of(audio)}: {cause}")
        yield Segment(words, clip=Clip(samples), language=transcript.language)
        return
    for stretch in stretches(words, times, LONGEST):
        clip = _clip(read, times, stretch) if read and times else None
        yield Segment(words[stretch.start : stretch.stop], clip=clip, language=transcript.language)


def _reader(audio: Audio) -> Callable[[Seconds, Seconds], Samples]:
    """A function of a start and a duration. Only a path can be read a part at a time."""
    if isinstance(audio, str | PathLike):
        return lambda start, duration: read_samples(Excerpt(audio, start, duration))
    samples = read_samples(audio)

    def read(start: Seconds, duration: Seconds) -> Samples:
        if (first := round(start * SAMPLE_RATE)) > len(samples):
            raise InputError(f"{name_of(audio)}: it ends before the offset of {start:g} s")
        return samples[first : first + round(duration * SAMPLE_RATE)]

    return read


def _clip(read: Callable[[Seconds, Seconds], Samples], times: Times, stretch: range) -> Clip:
    """With a margin that takes in none of the words on either side."""
    start, end = times[stretch[0]][0], max(end for _, end in times[stretch.start : stretch.stop])
    before = start - times[stretch.start - 1][1] if stretch.start else start
    after = times[stretch.stop][0] - end if stretch.stop < len(times) else MARGIN
    start, end = start - min(max(before, 0), MARGIN), end + min(max(after, 0), MARGIN)
    return Clip(read(start, min(max(end - start, MARGIN), LONGEST_UNTIMED)), start)
