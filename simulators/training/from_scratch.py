"""Fit every part of a simulator on a recipe's pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
from pydantic import Field, PositiveInt

from cslt import InputError
from cslt._internal.executor import Cores, parallel_map
from cslt._internal.progress import track
from cslt.formats.tables import read_pairs
from cslt.phonetics.lexicon import common_words
from cslt.training.recipes import DataFolders, Recipe, Settings
from simulators.confusions import ConfusionMatrix
from simulators.edits import Observation, Recognition, Words, merge, observe
from simulators.error_model import ErrorModel, Features
from simulators.error_table import ErrorTable
from simulators.methods.adaptation import fit_profile, label
from simulators.methods.candidates import LONGEST_TRAINED, EditProposer
from simulators.methods.lexical import LexicalMethod
from simulators.training import GroupSettings
from simulators.training.networks import RankerRows, train_ranker, train_seq2seq
from simulators.vocabulary import Vocabulary, repeated_ngrams
from simulators.word_errors import WordErrorStats


class SimulatorSettings(Settings):
    groups: list[GroupSettings] = Field(min_length=1)
    folds: int = Field(6, ge=2)
    ranker_epochs: PositiveInt = 2
    prepared_words: PositiveInt = 20_000
    seq2seq_steps: PositiveInt = 3000


@dataclass(frozen=True)
class TrainingData:
    settings: SimulatorSettings
    observations: list[Observation]
    folds: dict[Words, int]

    @classmethod
    def read(cls, settings: SimulatorSettings, data: DataFolders) -> "TrainingData":
        """Each fold is a contiguous part of every file, since neighbouring sentences share speakers and topics."""
        files = [
            list(observe(read_pairs([data.find(name)]), number))
            for number, group in enumerate(settings.groups)
            for name in group.pairs
        ]
        folds = {
            each.sentence.words: settings.folds * index // len(file)
            for file in reversed(files)
            for index, each in enumerate(file)
        }
        if len(set(folds.values())) < settings.folds:
            raise InputError(f"too little data: {len(folds)} sentences do not fill {settings.folds} folds")
        return cls(settings, merge(chain(*files)), folds)

    def error_table(self, without_fold: int | None = None) -> ErrorTable:
        kept = [each for each in self.observations if self.folds[each.sentence.words] != without_fold]
        return ErrorTable.of(kept, len(self.settings.groups))

    def for_ranker(self, fold: int) -> Iterator[Observation]:
        for index, each in enumerate(self.observations):
            is_chosen = index % self.settings.groups[each.recognitions[0].group].every == 0
            if is_chosen and self.folds[each.sentence.words] == fold and len(each.sentence.words) <= LONGEST_TRAINED:
                yield each

    def of_profile(self, name: str) -> Iterator[Observation]:
        groups = self.settings.groups
        for each in self.observations:
            if recognitions := [
                Recognition(0, edits) for group, edits in each.recognitions if groups[group].profile == name
            ]:
                yield Observation(each.sentence, recognitions)


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(SimulatorSettings)
    corpus = TrainingData.read(settings, data)
    matrix = ConfusionMatrix.of(corpus.observations)
    jobs = ((corpus.error_table(fold), list(corpus.for_ranker(fold))) for fold in range(settings.folds))
    rows = list(chain.from_iterable(parallel_map(partial(_ranker_rows, matrix), jobs, Cores.of().processes, "spawn")))
    network = train_ranker(rows, settings.ranker_epochs)

    # A profile's weights need sentences that the general table has not counted, so one fold is left out.
    without_first_fold = EditProposer.of(corpus.error_table(without_fold=0), matrix.costs, Vocabulary())
    profiles = {
        name: replace(fit_profile(list(corpus.of_profile(name)), without_first_fold, network, matrix), ngrams={})
        for name in dict.fromkeys(group.profile for group in settings.groups if group.profile)
    }
    fitted_on = {
        "recipe": settings.model_dump(),
        "sentences": len(corpus.observations),
        "pairs": sum(len(each.recognitions) for each in corpus.observations),
    }
    ngrams = repeated_ngrams(each.sentence for each in corpus.observations)
    phone_network = train_seq2seq(corpus.observations, matrix, settings.seq2seq_steps)
    word_stats = WordErrorStats.of(corpus.observations)
    model = ErrorModel(
        corpus.error_table(), network, matrix, ngrams, word_stats, {}, phone_network, fitted_on, profiles
    )
    precompute = LexicalMethod(model, Vocabulary()).precompute_substitutes
    words = track(common_words(settings.prepared_words), "preparing words", settings.prepared_words)
    return replace(model, substitutes={word: precompute(word) for word in words}).to_bytes()


def _ranker_rows(matrix: ConfusionMatrix, job: tuple[ErrorTable, Sequence[Observation]]) -> list[RankerRows]:
    """One fold's rows, with features from a table counted without that fold."""
    error_table, observations = job
    proposer, random = EditProposer.of(error_table, matrix.costs, Vocabulary()), np.random.default_rng(0)
    rows = []
    for each in observations:
        edits, targets, weights = label(each, proposer.propose(each.sentence), random)
        if edits:
            numbers, words = proposer.extract_features(each.sentence, edits)
            rows.append(RankerRows(Features(numbers.astype(np.float16), words), targets, weights))
    return rows
