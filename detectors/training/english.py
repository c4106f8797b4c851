"""What general English says of words and pairs, before any training data."""

from functools import partial

import numpy as np

from cslt.cache import remembered
from cslt.text.frequency import common_words, zipf
from cslt.text.language_model import english
from cslt.text.lexicon import is_homophone, lexicon
from detectors.transcript.tables import RADIX, GramTable
from detectors.transcript.vocabulary import FIRST_WORD

COMMON = 20_000  # words, with which every vocabulary begins
REACH = 1_000_000  # pairs are looked at while the product of their words' ranks is below this
SLOTS = 400_000


def facts_of(word: str) -> tuple[float, ...]:
    """The first of `WORD_COLUMNS`."""
    phones = len(lexicon()[word][0].split()) if word in lexicon() else np.nan
    return zipf(word), len(word), phones, is_homophone(word)


def english_pairs() -> GramTable:
    """The pairs that pocketsphinx's language model finds likelier than chance."""
    job = "reading the language model"
    [slots] = remembered(
        job, [(COMMON, REACH, SLOTS, FIRST_WORD)], tuple, partial(map, lambda _: _read().slots.tolist())
    )
    return GramTable(np.array(slots, np.uint8))


def _read() -> GramTable:
    words, score = list(common_words(COMMON)), english().log_probability
    alone = np.array([score(word) for word in words], float)
    keys, gains, worths = [], [], []
    for rank, word in enumerate(words):
        after = np.array([score(other, [word]) for other in words[: REACH // (rank + 1)]], float)
        likelier = np.flatnonzero((gain := after - alone[: len(after)]) > 0.1)
        keys.append((FIRST_WORD + rank) * RADIX + FIRST_WORD + likelier)
        gains.append(gain[likelier])
        worths.append(np.exp(alone[rank] + after[likelier]) * gain[likelier])
    return GramTable.of(np.hstack(keys), np.expm1(np.hstack(gains))[:, None], np.hstack(worths), SLOTS)
