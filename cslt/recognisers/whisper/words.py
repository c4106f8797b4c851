"""From Whisper's tokens to words, with times, confidences and rivals from the n-best list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import numpy as np
from tokenizers.decoders import ByteLevel

from cslt.recognisers.whisper.model import FRAMES_PER_SECOND, Alignment
from cslt.text.alignment import differences
from cslt.text.tokens import tokenise, tokenise_words
from cslt.values import Clip, Rival, Seconds, Word

FRAMES_PER_STEP = 2  # the encoder halves the frame rate
LONGEST_TOKEN = 1.2  # seconds
PUNCTUATION = "\"'\u201c\u201d\u2018\u2019\u00bf\u00a1()[]{}-\u2014.,!?:;\u2026 "

detokenise = ByteLevel().decode


def join_tokens(tokens: Sequence[str], alignment: Alignment, mel: np.ndarray, clip: Clip) -> list[Word]:
    first_frames = alignment.starts * FRAMES_PER_STEP
    audible = _audible(mel)
    words = []
    for whole in _split_at_spaces(tokens):
        spoken = spoken_tokens(tokens, whole)
        frames = _trim(range(first_frames[spoken.start], first_frames[spoken.stop]), audible)
        start, end = (round(clip.start + frame / FRAMES_PER_SECOND, 2) for frame in (frames.start, frames.stop))
        own = tuple(alignment.probabilities[spoken.start : spoken.stop])
        if text := "".join(detokenise(tokens[whole.start : whole.stop]).split()):
            words.append(Word(text, start, end, fmean(own), own))
    return [*map(_after_silence, words[:1]), *words[1:]]


def skipped_at(alignment: Alignment, mel: np.ndarray) -> Seconds | None:
    """The start of a stretch of sound too long for one token, which suggests that Whisper skipped words."""
    edges = np.r_[0, alignment.starts * FRAMES_PER_STEP, mel.shape[1]]
    sound = np.diff(np.r_[0, _audible(mel).cumsum()][edges]) / FRAMES_PER_SECOND
    return float(edges[sound.argmax()] / FRAMES_PER_SECOND) if sound.max() > LONGEST_TOKEN else None


def _after_silence(word: Word) -> Word:
    """Cap the first word's length: dynamic time warping gives it all the breath and noise before it."""
    assert word.start is not None
    assert word.end is not None
    longest = 0.2 + 0.08 * len(word.text) + 0.3 * sum(map(str.isdigit, word.text))
    return replace(word, start=max(word.start, round(word.end - longest, 2)))


def _split_at_spaces(tokens: Sequence[str]) -> Iterator[range]:
    starts = [index for index, token in enumerate(tokens) if index == 0 or detokenise([token])[:1].isspace()]
    return (range(start, stop) for start, stop in pairwise([*starts, len(tokens)]))


def spoken_tokens(tokens: Sequence[str], word: range) -> range:
    """The word's tokens, less the punctuation at its ends."""
    spoken = [index for index in word if detokenise([tokens[index]]).strip(PUNCTUATION)] or word
    return range(spoken[0], spoken[-1] + 1)


def _audible(mel: np.ndarray) -> np.ndarray:
    level = mel.max(axis=0)
    quiet, loud = np.percentile(level, [5, 95])
    return np.asarray(level > quiet + 0.25 * (loud - quiet))


def _trim(frames: range, audible: np.ndarray) -> range:
    """Without the silence at its ends: dynamic time warping gives every pause to some word."""
    sounding = np.flatnonzero(audible[frames.start : frames.stop])
    return frames[sounding[0] : sounding[-1] + 1] if len(sounding) else frames


def find_rivals(words: Sequence[str], others: Iterable[tuple[str, float]]) -> list[tuple[Rival, ...]]:
    """For each word, likeliest first, what the other hypotheses (text, probability) have in its place."""
    tokens, owners = tokenise_words(words)
    votes: list[dict[str, float]] = [defaultdict(float) for _ in words]
    for text, probability in others if tokens else ():
        for position, rival in _replacements(tokens, owners, tokenise(text)).items():
            votes[position][rival] += probability
    return [tuple(Rival(*vote) for vote in sorted(word.items(), key=lambda vote: -vote[1])) for word in votes]


def _replacements(tokens: list[str], owners: list[int], other: list[str]) -> dict[int, str]:
    replacements: dict[int, str] = {}
    for theirs, ours in differences(other, tokens):
        rival = other[theirs.start : theirs.stop]
        if ours:
            replacements |= {owners[position]: " ".join(rival) for position in ours}
        elif ours.start < len(tokens):  # added words join their neighbour: "cut" has the rival "not cut"
            replacements[owners[ours.start]] = " ".join([*rival, tokens[ours.start]])
        else:
            replacements[owners[-1]] = " ".join([tokens[-1], *rival])
    return replacements
