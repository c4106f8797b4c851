"""Decode clips in a short window, and again in the full one where that goes wrong; or score given words.

Whisper was trained on 30 s windows, and its encoder spends most of its time on the padding. It does as
well with less, as long as a few seconds of silence follow the speech; without them it repeats itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from math import ceil

import numpy as np

from cslt.recognisers.whisper.model import (
    FRAMES_PER_SECOND,
    LONGEST_OUTPUT,
    Beam,
    Prompt,
    WhisperModel,
    log_mel,
    pad_to,
)
from cslt.recognisers.whisper.words import detokenise, spoken_tokens
from cslt.text.tokens import longest_repeat, tokenise
from cslt.values import Clip

SHORTEST_WINDOW, FULL_WINDOW, WINDOW_STEP, LEAST_PADDING = 15, 30, 5, 4  # seconds
TOKENS_PER_SECOND, SPARE_TOKENS = 8, 12  # more than anyone says
SUSPICIOUS_REPEAT = 4  # words
SPELLING = 3  # characters to a token; ordinary English has over 4

SHORTEST_SCORING_WINDOW = 10  # seconds; given words cannot loop


@dataclass(frozen=True)
class Decoding:
    mel: np.ndarray
    states: np.ndarray
    prompt: Prompt
    beam: Beam


def decode(model: WhisperModel, mels: Sequence[np.ndarray], prompt: Prompt) -> list[Decoding]:
    decodings: dict[int, Decoding] = {}
    for window in set(map(_window, mels)):
        batch = {index: mel for index, mel in enumerate(mels) if _window(mel) == window}
        decodings |= zip(batch, _decode(model, list(batch.values()), prompt, window), strict=True)
    return [_without_loops(model, _with_spelling(model, decodings[index])) for index in range(len(mels))]


def _decode(model: WhisperModel, mels: Sequence[np.ndarray], prompt: Prompt, window: int) -> list[Decoding]:
    states = [model.encode(pad_to(mel, window)) for mel in mels]
    beams = model.search(states, prompt, max(map(_most_tokens, mels)))
    return list(map(Decoding, mels, states, repeat(prompt), beams))


def _with_spelling(model: WhisperModel, decoding: Decoding) -> Decoding:
    """Without timestamps, Whisper runs spelled letters and digits together, and loses some: "ci and dy"."""
    tokens = decoding.beam.best.tokens
    if len("".join(tokens)) >= SPELLING * len(tokens):
        return decoding
    [beam] = model.search([decoding.states], decoding.prompt, _most_tokens(decoding.mel) + 2, timestamps=True)
    return replace(decoding, beam=beam.merged_with(decoding.beam))


def _without_loops(model: WhisperModel, decoding: Decoding) -> Decoding:
    """People repeat themselves too, so a repeat is kept if the full window gives it within the length limit."""
    repeats = longest_repeat(tokenise(detokenise(decoding.beam.best.tokens))) >= SUSPICIOUS_REPEAT
    if (repeats or _hits_length_limit(decoding)) and _window(decoding.mel) < FULL_WINDOW:
        [decoding] = _decode(model, [decoding.mel], decoding.prompt, FULL_WINDOW)
    if _hits_length_limit(decoding):
        [beam] = model.search([decoding.states], decoding.prompt, _most_tokens(decoding.mel), forbid_repeats=True)
        return replace(decoding, beam=beam)
    return decoding


def _window(mel: np.ndarray) -> int:
    """In steps, so that clips of about the same length can share a batch."""
    needed = mel.shape[1] / FRAMES_PER_SECOND + LEAST_PADDING
    return min(max(ceil(needed / WINDOW_STEP) * WINDOW_STEP, SHORTEST_WINDOW), FULL_WINDOW)


def _most_tokens(mel: np.ndarray) -> int:
    return min(SPARE_TOKENS + TOKENS_PER_SECOND * mel.shape[1] // FRAMES_PER_SECOND, LONGEST_OUTPUT)


def _hits_length_limit(decoding: Decoding) -> bool:
    return len(decoding.beam.best.tokens) >= _most_tokens(decoding.mel)


class EncodedClip:
    """A clip as a Whisper's encoder hears it. That is most of the work of scoring, and needs no words."""

    def __init__(self, model: WhisperModel, clip: Clip) -> None:
        window = min(max(int(clip.end - clip.start) + LEAST_PADDING, SHORTEST_SCORING_WINDOW), FULL_WINDOW)
        self._model, self._states = model, model.encode(pad_to(log_mel(clip.samples, model.bands), window))

    def score(self, words: Sequence[str]) -> list[list[float]] | None:
        """The probabilities of each word's tokens, or None if there are more than Whisper can take."""
        tokens: list[str] = []
        places = []
        for word in words:
            own = self._model.tokeniser.encode(f" {word}", add_special_tokens=False).tokens
            tokens += own
            places.append(spoken_tokens(tokens, range(len(tokens) - len(own), len(tokens))))
        if len(tokens) > LONGEST_OUTPUT:
            return None
        probabilities = self._model.align(self._states, self._model.prompt(), tokens).probabilities
        return [probabilities[place.start : place.stop] for place in places]
