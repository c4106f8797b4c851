"""Whisper as a recogniser: clips in; words with times, confidences and rivals out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from cslt._internal.executor import Cores
from cslt.audio.vad import SileroVad
from cslt.recognisers import Recogniser, RecognitionOptions
from cslt.recognisers.whisper.decoding import Decoding, decode
from cslt.recognisers.whisper.model import HOP, Prompt, WhisperModel, log_mel
from cslt.recognisers.whisper.words import detokenise, find_rivals, join_tokens, skipped_at
from cslt.text.tokens import tokenise
from cslt.values import ENGLISH, UNKNOWN_LANGUAGE, Clip, Device, Seconds, Segment, Word

MOST_SPLITS = 2
SHORTEST_PART = 1.0  # seconds
RECOVERED = 3  # words that the two halves of a split clip must gain, to replace the whole

SURE, GUESSING = -0.5, -1.0  # mean log probabilities of the words; when it is sure, asking is not worth the time
LIKELY_NO_SPEECH, UNLIKELY_LANGUAGE = 0.5, 0.02
LIKELY_CAPTION, POSSIBLE_CAPTION, OF_SPEAKING, NOT_OF_SPEAKING = 0.1, 0.003, 0.25, 0.02


class Whisper(Recogniser):
    def __init__(self, name: str, device: Device, cores: Cores) -> None:
        self.name, self._model = name, WhisperModel(name, device, cores)

    def recognise_batch(self, clips: Sequence[Clip], options: RecognitionOptions) -> list[Segment]:
        if not self._model.is_multilingual:
            self.require_english(options)
        return self._recognise(clips, self._model.prompt(options.language, options.hotwords), MOST_SPLITS)

    def _recognise(self, clips: Sequence[Clip], prompt: Prompt, splits: int) -> list[Segment]:
        decodings = decode(self._model, [log_mel(clip.samples, self._model.bands) for clip in clips], prompt)
        return [self._segment(clip, decoding, splits) for clip, decoding in zip(clips, decodings, strict=True)]

    def _segment(self, clip: Clip, decoding: Decoding, splits: int) -> Segment:
        prompt, tokens = decoding.prompt, decoding.beam.best.tokens
        if not (language := spoken_language(self._model, decoding)):
            return Segment((), clip=clip, language=prompt.language)
        alignment = self._model.align(decoding.states, prompt, tokens, max(len(clip.samples) // HOP, 2))
        words = join_tokens(tokens, alignment, decoding.mel, clip)
        others = [(detokenise(other.tokens), other.share) for other in decoding.beam.hypotheses[1:]]
        rivals = find_rivals([word.text for word in words], others)
        heard = tuple(replace(word, rivals=own) for word, own in zip(words, rivals, strict=True))
        if language == prompt.language and splits and (skipped := skipped_at(alignment, decoding.mel)) is not None:
            again = self._in_two(clip, prompt, skipped, splits - 1)
            heard = again if len(again) >= len(heard) + RECOVERED else heard
        return Segment(heard, clip=clip, language=language)

    def _in_two(self, clip: Clip, prompt: Prompt, near: Seconds, splits: int) -> tuple[Word, ...]:
        """Whisper can skip a whole sentence, above all a repeated one. It does not when the sentence is alone."""
        earliest, latest = max(near - 0.5, SHORTEST_PART), min(near + 2, clip.end - clip.start - SHORTEST_PART)
        parts = self._vad.split_at_pause(clip, earliest, latest) if earliest < latest else ()
        if not all(any(self._vad.find_speech([part.samples])) for part in parts):
            return ()
        return tuple(word for segment in self._recognise(parts, prompt, splits) for word in segment.words)

    @cached_property
    def _vad(self) -> SileroVad:
        return SileroVad()


def spoken_language(model: WhisperModel, decoding: Decoding) -> str | None:
    """None for music and noise. Whisper writes words for those too, and for any language, in the one it is asked for.

    It learnt from subtitles, so left to itself it would write "(music)" or "(speaking in foreign language)".
    Decoding forbids those, but their probabilities can still be asked for.
    """
    beam, expected, is_foreign = decoding.beam, decoding.prompt.language, False
    if not tokenise(detokenise(beam.best.tokens)):
        return None
    if beam.best.mean_log_probability < SURE:
        p_caption, p_speaking = model.align(decoding.states, model.prompt(), ["Ġ(", "speaking"]).probabilities
        signs_of_no_speech = [
            beam.best.mean_log_probability < GUESSING,
            beam.p_no_speech > LIKELY_NO_SPEECH,
            p_caption > LIKELY_CAPTION and p_speaking < NOT_OF_SPEAKING,
        ]
        if sum(signs_of_no_speech) > 1:  # any one alone also occurs with real speech
            return None
        is_foreign = expected == ENGLISH and p_caption > POSSIBLE_CAPTION and p_speaking > OF_SPEAKING
    # A multilingual model can be sure of its words because it has translated them.
    others = model.language_probabilities(decoding.states)
    if others.pop(expected, 1) >= UNLIKELY_LANGUAGE and not is_foreign:
        return expected
    return max(others, key=others.__getitem__, default=UNKNOWN_LANGUAGE)
