"""Tell English speech from music, noise and other languages, all of which Whisper writes down as English.

Whisper learnt from subtitles, so it knows what it hears: left to itself it would write "(music)" or
"(speaking in foreign language)". Decoding forbids those, but their probabilities can still be asked for.
"""

from enum import Enum, auto

from cslt.recognisers.whisper.decoding import Decoding
from cslt.recognisers.whisper.model import WhisperModel
from cslt.recognisers.whisper.words import detokenise
from cslt.text.tokens import tokenise

SURE, GUESSING = -0.5, -1.0  # mean log probabilities of the words; when it is sure, asking is not worth the time
LIKELY_NO_SPEECH, HARDLY_ENGLISH = 0.5, 0.02
LIKELY_CAPTION, POSSIBLE_CAPTION, OF_SPEAKING, NOT_OF_SPEAKING = 0.1, 0.003, 0.25, 0.02


class Sound(Enum):
    ENGLISH = auto()
    OTHER_LANGUAGE = auto()
    NO_SPEECH = auto()


def screen(model: WhisperModel, decoding: Decoding) -> Sound:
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
