"""Words, phones and boundary posteriors as a TextGrid."""

from collections.abc import Iterable

from cslt.audio.forced_alignment import align_words
from cslt.formats.textgrid import Interval, Point, textgrid
from cslt.values import Clip, Seconds
from prosody.boundaries import BoundaryModel, find_boundaries


def annotate(speech: Iterable[tuple[Clip, list[str]]], duration: Seconds, model: BoundaryModel) -> str:
    """`speech` is each clip with its words. Raises ValueError if none can be aligned; any other is left blank."""
    words: list[Interval] = []
    phones: list[Interval] = []
    posteriors: list[Point] = []
    for clip, texts in speech:
        for text, word in zip(texts, align_words(clip, tuple(texts)) or (), strict=False):
            words += [Interval(word[0].start, word[-1].end, text)] if word else []
            phones += (Interval(phone.start, phone.end, phone.name) for phone in word)
        boundaries = find_boundaries(clip, texts)
        for boundary, posterior in zip(boundaries, model.posteriors(boundaries), strict=True):
            posteriors.append(Point(round((boundary.start + boundary.end) / 2, 3), f"{posterior:.3f}"))
    if not words:
        raise ValueError("no words could be aligned with the sound")
    return textgrid(duration, {"words": words, "phones": phones}, {"p_boundary": posteriors})
