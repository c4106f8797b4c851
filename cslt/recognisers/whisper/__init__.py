"""Whisper as a recogniser: clips in; words with times, confidences and rivals out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cslt.recognisers.rivals import find_rivals
from cslt.recognisers.whisper.decoding import Decoding, decode
from cslt.recognisers.whisper.model import WhisperModel
from cslt.recognisers.whisper.screening import Sound, screen
from cslt.recognisers.whisper.spectrogram import HOP, log_mel
from cslt.recognisers.whisper.words import detokenise, join_tokens
from cslt.values import Clip, Samples, Segment, Word


class Whisper:
    def __init__(self, model: str | Path) -> None:
        self.name = str(model)
        self._model = WhisperModel(model)

    def recognise(self, samples: Samples) -> tuple[Word, ...]:
        return self.recognise_batch([Clip(samples)])[0].words

    def recognise_batch(self, clips: Sequence[Clip]) -> list[Segment]:
        decodings = decode(self._model, [log_mel(clip.samples, self._model.bands) for clip in clips])
        return list(map(self._segment, clips, decodings))

    def _segment(self, clip: Clip, decoding: Decoding) -> Segment:
        sound = screen(self._model, decoding)
        if sound is Sound.NO_SPEECH:
            return Segment((), clip=clip)
        tokens = decoding.beam.best.tokens
        alignment = self._model.align(decoding.states, tokens, max(len(clip.samples) // HOP, 2))
        words = join_tokens(tokens, alignment, decoding.mel, clip)
        others = [(detokenise(other.tokens), other.share) for other in decoding.beam.hypotheses[1:]]
        rivals = find_rivals([word.text for word in words], others)
        return Segment(
            tuple(replace(word, rivals=own) for word, own in zip(words, rivals, strict=True)),
            clip=clip,
            is_english=sound is Sound.ENGLISH,
        )
