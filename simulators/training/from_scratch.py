"""What a simulator's recipe may say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
from pydantic import Field, PositiveInt

from cslt import InputError
from cslt._internal.executor import process_map
from cslt._internal.progress import track
from cslt.formats.pairs import read_pairs
from cslt.phonetics.lexicon import common_words
from cslt.training.recipes import DataFolders, Recipe, Settings
from simulators.confusions import ConfusionMatrix
from simulators.edits import Hearing, Observation, Words, merge, observe
from simulators.error_counts import Memory
from simulators.error_model import Features, Model
from simulators.methods.adaptation import fit_profile, label
from simulators.methods.candidates import LONGEST_TRAINED, Knowledge
from simulators.methods.lexical import Lexical
from simulators.training.networks import Rows, train_ranker, train_seq2seq
from simulators.vocabulary import Language, common_grams
from simulators.word_errors import Habits


class GroupSettings(Settings):
    """Recognisers whose errors are counted together."""

    pairs: list[str] = Field(min_length=1)
    profile: str | None = None  # the one that they make up, with any other groups that name it
    every: PositiveInt = 1  # the ranker learns from each nth sentence


class SimulatorSettings(Settings):
    groups: list[GroupSettings] = Field(min_length=1)
    folds: int = Field(6, ge=2)
    ranker_epochs: PositiveInt = 2
    prepared_words: PositiveInt = 20_000
    seq2seq_steps: PositiveInt = 3000


@dataclass(frozen=True)
class Corpus:
    settings: SimulatorSettings
    observations: list[Observation]
    folds: dict[Words, int]

    @classmethod
    def read(cls, settings: SimulatorSettings, data: DataFolders) -> "Corpus":
        """A fold is a stretch of each file, since neighbouring sentences share speakers and topics."""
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

    def memory(self, without_fold: int | None = None) -> Memory:
        kept = [each for each in self.observations if self.folds[each.sentence.words] != without_fold]
        return Memory.of(kept, len(self.settings.groups))

    def for_ranker(self, fold: int) -> Iterator[Observation]:
        for index, each in enumerate(self.observations):
            is_chosen = index % self.settings.groups[each.hearings[0].group].every == 0
            if is_chosen and self.folds[each.sentence.words] == fold and len(each.sentence.words) <= LONGEST_TRAINED:
                yield each

    def of_profile(self, name: str) -> Iterator[Observation]:
        groups = self.settings.groups
        for each in self.observations:
            if hearings := [Hearing(0, edits) for group, edits in each.hearings if groups[group].profile == name]:
                yield Observation(each.sentence, hearings)


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(SimulatorSettings)
    corpus = Corpus.read(settings, data)
    matrix = ConfusionMatrix.of(corpus.observations)
    jobs = ((corpus.memory(fold), list(corpus.for_ranker(fold))) for fold in range(settings.folds))
    rows = list(chain.from_iterable(process_map(partial(_ranker_rows, matrix), jobs)))
    network = train_ranker(rows, settings.ranker_epochs)

    # A profile's weights are fitted on sentences that the general memory lacks, so here it forgets a fold.
    forgetful = Knowledge.of(corpus.memory(without_fold=0), matrix.costs, Language())
    profiles = {
        name: replace(fit_profile(list(corpus.of_profile(name)), forgetful, network, matrix), grams={})
        for name in dict.fromkeys(group.profile for group in settings.groups if group.profile)
    }
    fitted_on = {
        "recipe": settings.model_dump(),
        "sentences": len(corpus.observations),
        "pairs": sum(len(each.hearings) for each in corpus.observations),
    }
    grams = common_grams(each.sentence for each in corpus.observations)
    phone_network = train_seq2seq(corpus.observations, matrix, settings.seq2seq_steps)
    habits = Habits.of(corpus.observations)
    model = Model(corpus.memory(), network, matrix, grams, habits, {}, phone_network, fitted_on, profiles)
    precompute = Lexical(model, Language()).precompute_substitutes
    words = track(common_words(settings.prepared_words), "preparing words", settings.prepared_words)
    return replace(model, mishearings={word: precompute(word) for word in words}).to_bytes()


def _ranker_rows(matrix: ConfusionMatrix, job: tuple[Memory, Sequence[Observation]]) -> list[Rows]:
    """Each sentence is described by a memory that lacks it, as new text will be."""
    memory, observations = job
    knowledge, random = Knowledge.of(memory, matrix.costs, Language()), np.random.default_rng(0)
    rows = []
    for each in observations:
        edits, happened, weights = label(each, knowledge.propose(each.sentence), random)
        if edits:
            numbers, words = knowledge.describe(each.sentence, edits)
            rows.append(Rows(Features(numbers.astype(np.float16), words), happened, weights))
    return rows
