"""Count a self-contained detector's tables: from the training transcripts, and from general English."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from cslt import Word
from cslt._internal.cache import cached_map
from cslt.phonetics.lexicon import common_words, is_homophone, lexicon, zipf
from cslt.text.ngrams import english_trigram
from cslt.text.tokens import tokenise, tokenise_transcript
from detectors.graph.batch import run
from detectors.graph.lookup import EDGE, FIRST_WORD, RADIX, GramTable, Tables
from detectors.graph.transcript_features import TranscriptBatch
from detectors.runtime import transcript_inputs
from detectors.training.utterances import TrainingUtterance

MOST_OWN_WORDS = 20_000
PAIR_SLOTS, TRIPLE_SLOTS = 300_000, 400_000
PRIOR_COUNT = 3  # a word's means are smoothed towards those of words of its length, with this weight

COMMON = 20_000  # words, with which every vocabulary begins
REACH = 1_000_000  # pairs are looked at while the product of their words' ranks is below this
SLOTS = 400_000


class Occurrences(NamedTuple):
    """What the graph computes for running words before any table: a row to a word."""

    number: np.ndarray
    pair_before: np.ndarray
    pair_after: np.ndarray
    triple: np.ndarray
    duration: np.ndarray
    confidence: np.ndarray
    fold: np.ndarray

    def without(self, fold: int | None) -> "Occurrences":
        return Occurrences(*(column[self.fold != fold] for column in self))

    def pairs(self) -> np.ndarray:
        """The key of each gap, both ends included."""
        return np.hstack([self.pair_before, self.pair_after[self.pair_after % RADIX == EDGE]])


class Counts:
    def __init__(self, corpus: Sequence[TrainingUtterance]) -> None:
        self.vocabulary = _vocabulary(corpus)
        self._facts = np.array([(np.nan,) * 4] * FIRST_WORD + list(map(facts_of, self.vocabulary)))
        self._english = english_pairs()
        self._heard = self._occurrences([each.words for each in corpus], [each.fold for each in corpus])
        self._wrong = np.array([bool(wrong) for each in corpus for wrong in each.wrong])
        references = {each.reference: each.fold for each in corpus}  # once, however many recognisers heard it
        said = [list(map(Word, tokenise_transcript(reference))) for reference in references]
        self._said = self._occurrences(said, list(references.values()))

    def tables(self, without: int | None = None) -> Tables:
        said, heard = self._said.without(without), self._heard.without(without)
        wrong = self._wrong[self._heard.fold != without]
        pairs = _table([said.pairs(), heard.pairs(), heard.pair_after[wrong], heard.pair_before[wrong]], PAIR_SLOTS)
        words = self._of_words(said, heard, wrong)
        return Tables(
            self.vocabulary, words, len(said.number), pairs, _table([said.triple], TRIPLE_SLOTS), self._english
        )

    def _of_words(self, said: Occurrences, heard: Occurrences, wrong: np.ndarray) -> np.ndarray:
        size = len(self._facts)
        letters = np.nan_to_num(self._facts[:, 1]).clip(max=12).astype(int)

        def usual(values: np.ndarray) -> np.ndarray:
            numbers, known = heard.number[~np.isnan(values)], values[~np.isnan(values)]
            of_length = _means(letters[numbers], known, np.full(13, known.mean() if len(known) else np.nan))
            return _means(numbers, known, of_length[letters])

        counts = (np.log1p(np.bincount(each.number, minlength=size)) for each in (said, heard))
        when_right = (usual(np.where(wrong, np.nan, values)) for values in (heard.duration, heard.confidence))
        return np.column_stack([self._facts, *counts, usual(wrong.astype(float)), *when_right])

    def _occurrences(self, utterances: Sequence[Sequence[Word]], folds: Sequence[int]) -> Occurrences:
        graph, lengths = TranscriptBatch(self.vocabulary), list(map(len, utterances))
        seen = (graph.numbers, graph.pairs, graph.triples, graph.duration, graph.log_odds)
        joined = graph.Concat(*(graph.Cast(each, to=TensorProto.DOUBLE) for each in seen), axis=2)
        inputs = transcript_inputs(list(chain(*utterances)))
        results = run(graph.part(joined, TensorProto.DOUBLE), inputs, lengths)
        columns = np.vstack([rows[:length] for rows, length in zip(results, lengths, strict=True)]).T
        return Occurrences._make([*columns[:4].astype(np.int64), *columns[4:], np.repeat(folds, lengths)])


def _vocabulary(corpus: Sequence[TrainingUtterance]) -> list[str]:
    """Beyond the common words, those heard in more than one fold. The others stay unknown, as new words will be."""
    texts = {(word.text, each.fold) for each in corpus for word in each.words}
    folds = Counter(
        token for token, _ in {(t, fold) for text, fold in texts if "<" not in text for t in tokenise(text)}
    )
    common = common_words(COMMON)
    own = [word for word, count in folds.items() if count > 1 and word.isascii() and word not in common]
    return [*common, *sorted(own, key=lambda word: (-folds[word], word))[:MOST_OWN_WORDS]]


def _means(groups: np.ndarray, values: np.ndarray, priors: np.ndarray) -> np.ndarray:
    totals, counts = (np.bincount(groups, weights, len(priors)) for weights in (values, None))
    return np.asarray((totals + PRIOR_COUNT * priors) / (counts + PRIOR_COUNT))


def _table(keys_by_column: Sequence[np.ndarray], most_slots: int) -> GramTable:
    """A column of counts for each list of keys."""
    keys = np.unique(np.hstack(keys_by_column))
    counts = np.column_stack([np.bincount(keys.searchsorted(each), minlength=len(keys)) for each in keys_by_column])
    return GramTable.of(keys, counts, counts.sum(axis=1), most_slots)


def facts_of(word: str) -> tuple[float, ...]:
    """The first of `WORD_COLUMNS`."""
    phones = len(lexicon()[word][0].split()) if word in lexicon() else np.nan
    return zipf(word), len(word), phones, is_homophone(word)


def english_pairs() -> GramTable:
    """The pairs that pocketsphinx's language model finds likelier than chance."""
    job = "reading the language model"
    [slots] = cached_map(
        job,
        [(COMMON, REACH, SLOTS, FIRST_WORD)],
        tuple,
        partial(map, lambda _: _read().slots.tolist()),
        made_by=__name__,
    )
    return GramTable(np.array(slots, np.uint8))


def _read() -> GramTable:
    words, score = list(common_words(COMMON)), english_trigram().log_probability
    alone = np.array([score(word) for word in words], float)
    keys, gains, worths = [], [], []
    for rank, word in enumerate(words):
        after = np.array([score(other, [word]) for other in words[: REACH // (rank + 1)]], float)
        likelier = np.flatnonzero((gain := after - alone[: len(after)]) > 0.1)
        keys.append((FIRST_WORD + rank) * RADIX + FIRST_WORD + likelier)
        gains.append(gain[likelier])
        worths.append(np.exp(alone[rank] + after[likelier]) * gain[likelier])
    return GramTable.of(np.hstack(keys), np.expm1(np.hstack(gains))[:, None], np.hstack(worths), SLOTS)
