"""pocketsphinx's decoder, as forced alignment, graphone decoding and recognition all use it."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pocketsphinx import Decoder

from cslt.phonetics.lexicon import Pronunciation, with_variant
from cslt.values import Samples

FRAMES_PER_SECOND = 100
NO_WORDS = {"dict": os.devnull, "lm": None}
PRUNED = {"maxhmmpf": 3000}  # a tenth of the default number of live models


def new_decoder(**options: Any) -> Decoder:
    return Decoder(loglevel="FATAL", **options)


def add_words(decoder: Decoder, words: Mapping[str, Sequence[Pronunciation]]) -> None:
    for word, variants in words.items():
        if decoder.lookup_word(word) is None:
            for index, phones in enumerate(variants):
                decoder.add_word(with_variant(word, index), phones, update=False)


def decode(decoder: Decoder, samples: Samples) -> None:
    decoder.reinit_feat()  # or the last clip's noise estimate would colour this one
    pcm = samples * (30_000 / np.abs(samples).max(initial=1e-4))
    decoder.start_utt()
    try:
        decoder.process_raw(pcm.astype(np.int16).tobytes(), full_utt=True)
    finally:  # decoders are kept, and one left in mid-utterance by Ctrl-C would refuse all later work
        decoder.end_utt()
