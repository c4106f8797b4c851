"""Wrap a recogniser and a translator that cslt knows nothing about: pocketsphinx, and a phrase book."""

from pathlib import Path

import numpy as np
from pocketsphinx import Decoder

from cslt import Pipeline, TargetWord, Word
from detectors import Detector


class Sphinx:
    name = "my-sphinx"

    def __init__(self):
        self.decoder = Decoder(loglevel="FATAL")

    def recognise(self, samples):
        self.decoder.start_utt()
        self.decoder.process_raw((samples.clip(-1, 1) * 32767).astype(np.int16).tobytes(), full_utt=True)
        self.decoder.end_utt()
        return [
            Word(part.word.partition("(")[0], part.start_frame / 100, (part.end_frame + 1) / 100, min(part.prob, 1))
            for part in self.decoder.seg() or ()
            if part.word[0].isalpha()
        ]


def phrase_book(sentence):
    """Returning a string is enough; with `sources`, doubt carries over to the translation."""
    spanish = {"the": "el", "for": "para", "wound": "herida", "you": "usted"}
    return [TargetWord(spanish.get(word, word), sources=(index,)) for index, word in enumerate(sentence.split())]


pipeline = Pipeline(to="es", recogniser=Sphinx(), translator=phrase_book)
flags = Detector.load().flag(pipeline.translate(Path(__file__).with_name("question.wav")))
for words in (flags.words, flags.target_words):
    print(*(f"[{word.text}]" if word.flagged else word.text for word in words))
