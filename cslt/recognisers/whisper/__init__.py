"""Whisper as a recogniser: clips in; words with times, confidences and rivals out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cslt.audio.segmenting import find_speech, split_at_pause
from cslt.recognisers.rivals import find_rivals
from cslt.recognisers.whisper.decoding import Decoding, decode
from cslt.recognisers.whisper.model import WhisperModel
from cslt.recognisers.whisper.screening import Sound, screen
from cslt.recognisers.whisper.spectrogram import HOP, log_mel
from cslt.recognisers.whisper.words import detokenise, join_tokens, skipped_at
from cslt.values import Clip, Device, Samples, Seconds, Segment, Word

MOST_SPLITS = 2
SHORTEST_PART = 1.0  # seconds
RECOVERED = 3  # the words that hearing a clip in two must gain, to be believed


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
