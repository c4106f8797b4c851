"""Train the grapheme-to-phoneme network on the lexicon."""

import warnings
from collections import Counter
from zlib import crc32

import numpy as np
from pydantic import PositiveInt
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from cslt._internal.model_file import ModelFile
from cslt.phonetics.lexicon import lexicon
from cslt.phonetics.pronunciation import KIND, LETTERS, GraphemeToPhoneme, align_letters, windows
from cslt.training.recipes import DataFolders, Recipe, Settings

RAREST_SOUND = 30
HELD_OUT = 50  # one word in this many


class G2pSettings(Settings):
    units: PositiveInt
    epochs: PositiveInt
    every: PositiveInt = 1


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(G2pSettings)
    words = [word for word in lexicon() if set(word) <= set(LETTERS)][:: settings.every]
    held_out = {word for word in words if crc32(word.encode()) % HELD_OUT == 0}
    spellings = align_letters([(word, lexicon()[word][0]) for word in words if word not in held_out])
    counts = Counter(sound for spelling in spellings for _, sound in spelling)
    spellings = [spelling for spelling in spellings if all(counts[sound] >= RAREST_SOUND for _, sound in spelling)]

    on = np.vstack([windows("".join(letter for letter, _ in spelling)) for spelling in spellings])
    rows = np.arange(0, on.size + 1, on.shape[1])
    inputs = csr_array((np.ones(on.size, np.float32), on.ravel(), rows), (len(on), len(LETTERS) * on.shape[1]))
    network = MLPClassifier(
        [settings.units], batch_size=512, learning_rate_init=0.003, max_iter=settings.epochs, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs, [sound for spelling in spellings for _, sound in spelling])

    names = ("hidden", "output", "hidden_bias", "output_bias")
    arrays = {name: a.astype(np.float16) for name, a in zip(names, network.coefs_ + network.intercepts_, strict=True)}
    model = GraphemeToPhoneme(network.classes_.tolist(), arrays)
    right = float(np.mean([model.pronounce(word) in lexicon()[word] for word in held_out]))
    fitted_on = {"data": "CMUdict", "words": len(spellings), "held_out_words_right": round(right, 3)}
    return ModelFile(KIND, arrays, {"sounds": model.sounds, "fitted_on": fitted_on}).to_bytes()
