"""Whisper as a recogniser: clips in; words with times, confidences and rivals out."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from cslt.audio.vad import find_speech, split_at_pause
from cslt.recognisers.whisper.decoding import Decoding, decode
from cslt.recognisers.whisper.model import HOP, WhisperModel, log_mel
from cslt.recognisers.whisper.words import detokenise, find_rivals, join_tokens, skipped_at
from cslt.text.tokens import tokenise
from cslt.values import Clip, Device, Samples, Seconds, Segment, Word

MOST_SPLITS = 2
SHORTEST_PART = 1.0  # seconds
RECOVERED = 3  # the words that hearing a clip in two must gain, to be believed

SURE, GUESSING = -0.5, -1.0  # mean log probabilities of the words; when it is sure, asking is not worth the time
LIKELY_NO_SPEECH, HARDLY_ENGLISH = 0.5, 0.02
LIKELY_CAPTION, POSSIBLE_CAPTION, OF_SPEAKING, NOT_OF_SPEAKING = 0.1, 0.003, 0.25, 0.02


class Whisper:
    def __init__(self, model: str | Path, device: Device = "cpu") -> None:
        self.name = str(model)
        self._model = WhisperModel(model, device)

    def recognise(self, samples: Samples) -> tuple[Word, ...]:
        return self.recognise_batch([Clip(samples)])[0].words

    def recognise_batch(self, clips: Sequence[Clip]) -> list[Segment]:
        return self._recognise(clips, MOST_SPLITS)

    def _recognise(self, clips: Sequence[Clip], splits: int) -> list[Segment]:
        decodings = decode(self._model, [log_mel(clip.samples, self._model.bands) for clip in clips])
        return [self._segment(clip, decoding, splits) for clip, decoding in zip(clips, decodings, strict=True)]

    def _segment(self, clip: Clip, decoding: Decoding, splits: int) -> Segment:
        sound = screen(self._model, decoding)
        if sound is Sound.NO_SPEECH:
            return Segment((), clip=clip)
        tokens = decoding.beam.best.tokens
        alignment = self._model.align(decoding.states, tokens, max(len(clip.samples) // HOP, 2))
        words = join_tokens(tokens, alignment, decoding.mel, clip)
        others = [(detokenise(other.tokens), other.share) for other in decoding.beam.hypotheses[1:]]
        rivals = find_rivals([word.text for word in words], others)
        heard = tuple(replace(word, rivals=own) for word, own in zip(words, rivals, strict=True))
        if sound is Sound.ENGLISH and splits and (skipped := skipped_at(alignment, decoding.mel)) is not None:
            again = self._in_two(clip, skipped, splits - 1)
            heard = again if len(again) >= len(heard) + RECOVERED else heard
        return Segment(heard, clip=clip, is_english=sound is Sound.ENGLISH)

    def _in_two(self, clip: Clip, near: Seconds, splits: int) -> tuple[Word, ...]:
        """Whisper can pass over a whole sentence, above all one that it has just heard. Alone, it does not."""
        earliest, latest = max(near - 0.5, SHORTEST_PART), min(near + 2, clip.end - clip.start - SHORTEST_PART)
        parts = split_at_pause(clip, earliest, latest) if earliest < latest else ()
        if not all(any(find_speech([part.samples])) for part in parts):
            return ()
        return tuple(word for segment in self._recognise(parts, splits) for word in segment.words)


class Sound(Enum):
    ENGLISH = auto()
    OTHER_LANGUAGE = auto()
    NO_SPEECH = auto()


def screen(model: WhisperModel, decoding: Decoding) -> Sound:
    """Tell English speech from music, noise and other languages, all of which Whisper writes down as English.

    Whisper learnt from subtitles, so left to itself it would write "(music)" or "(speaking in foreign language)".
    Decoding forbids those, but their probabilities can still be asked for.
    """
    beam = decoding.beam
    if not tokenise(detokenise(beam.best.tokens)):
        return Sound.NO_SPEECH
    if beam.best.mean_log_probability < SURE:
        p_caption, p_speaking = model.align(decoding.states, ["Ġ(", "speaking"]).probabilities
        signs_of_no_speech = [
            beam.best.mean_log_probability < GUESSING,
            beam.p_no_speech > LIKELY_NO_SPEECH,
            p_caption > LIKELY_CAPTION and p_speaking < NOT_OF_SPEAKING,
        ]
        if sum(signs_of_no_speech) > 1:  # any one alone also occurs with real speech
            return Sound.NO_SPEECH
        if p_caption > POSSIBLE_CAPTION and p_speaking > OF_SPEAKING:
            return Sound.OTHER_LANGUAGE
    # A multilingual model can be sure of its words because it has translated them into English.
    if model.is_multilingual and model.p_english(decoding.states) < HARDLY_ENGLISH:
        return Sound.OTHER_LANGUAGE
    return Sound.ENGLISH
