"""WebVTT subtitles, with flagged words underlined."""

from collections.abc import Iterable, Iterator
from html import escape

from cslt.text.timing import stretches
from cslt.values import Seconds
from detectors.flags import FlaggedWord
from detectors.reports import Flagged, of_one_recording

LONGEST_CUE, SHORTEST_CUE = 6, 0.2  # seconds


def write(results: Iterable[Flagged]) -> Iterator[str]:
    cues = [
        (times[cue[0]][0], times[cue[-1]][1], " ".join(map(_marked, flags.words[cue.start : cue.stop])))
        for (transcript, flags, _), times in of_one_recording(results, "WebVTT")
        for cue in stretches(transcript.words, times, LONGEST_CUE)
    ]
    yield "WEBVTT\n\nSTYLE\n::cue(.flagged) { color: #ff8a80; }\n"
    for start, end, text in sorted(cues, key=lambda cue: cue[0]):
        yield f"\n{_clock(start)} --> {_clock(max(end, start + SHORTEST_CUE))}\n{text}\n"


def _marked(word: FlaggedWord) -> str:
    text = escape(" ".join(word.text.split()), quote=False)
    return f"<u.flagged>{text}</u>" if word.flagged else text


def _clock(time: Seconds) -> str:
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"
