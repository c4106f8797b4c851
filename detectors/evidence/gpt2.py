"""Whether each word makes sense after those before it, by a neural language model that never heard the sound."""

import numpy as np

from cslt import Segment
from cslt._internal.executor import shared
from cslt.phonetics.lexicon import zipf
from cslt.text.neural_language_model import NeuralLanguageModel
from cslt.text.tokens import plain
from detectors.columns import Columns, floats


@shared(latest=1)
def prepare() -> NeuralLanguageModel:
    return NeuralLanguageModel("distilbert/distilgpt2")


def measure(segment: Segment) -> Columns:
    log_probability, regret = np.transpose(list(prepare().score([word.text for word in segment.words])))
    over_frequency = log_probability - np.log(10) * floats(zipf(plain(w.text)) - 9 for w in segment.words)
    return {
        "word": log_probability,
        "over_frequency": over_frequency,
        "regret": regret,
        "utterance": log_probability.mean(),
    }
