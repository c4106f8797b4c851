"""The paper's five ways to guess."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, zip_longest

from numpy.random import Generator

from cslt.phonetics.pronunciation import spoken_words
from simulators.language import Language
from simulators.model import Model
from simulators.sentence import Sentence
from simulators.serai import confmat, seq2seq
from simulators.serai.decoding import DecodingGraph
from simulators.serai.network import PhoneNetwork
from simulators.serai.sampling import by_frequency
from simulators.serai.transducers import sausage

PATHS_PER_SAMPLE = 5  # of the sequence model
MATRIX_SAMPLES, NETWORK_SAMPLES = 3, 0.5  # for each guess wanted, since some samples decode alike
FEWEST_SAMPLES = 30


class Systems:
    def __init__(self, model: Model, language: Language) -> None:
        self._matrix, self._weights = (model.profile or model).matrix, model.phone_network
        counts = language.gram_counts(model.grams, model.profile.grams if model.profile else {})
        self._graph = DecodingGraph(language.vocabulary, counts)

    def confmat(self, sentence: Sentence, count: int, random: Generator) -> list[str]:
        return [text for _, text in confmat.compose(_spoken(sentence), self._matrix, self._graph, count)]

    def confmat_sampled(self, sentence: Sentence, count: int, random: Generator) -> list[str]:
        samples = max(MATRIX_SAMPLES * count, FEWEST_SAMPLES)
        return by_frequency(confmat.sample(_spoken(sentence), self._matrix, self._graph, samples, random))[:count]

    def seq2seq(self, sentence: Sentence, count: int, random: Generator, sample_output: bool = False) -> list[str]:
        samples = max(round(NETWORK_SAMPLES * count), FEWEST_SAMPLES)
        lattices = seq2seq.lattices(_spoken(sentence), self._matrix, self._network, samples, random, sample_output)
        paths = (self._graph.decode(sausage(slots), PATHS_PER_SAMPLE) for slots in lattices)
        return by_frequency(chain.from_iterable(paths))[:count]

    def seq2seq_sampled(self, sentence: Sentence, count: int, random: Generator) -> list[str]:
        return self.seq2seq(sentence, count, random, sample_output=True)

    def combined(self, sentence: Sentence, count: int, random: Generator) -> list[str]:
        """Half from each; where they agree, both lists go on."""
        return _in_turn(self.confmat_sampled(sentence, count, random), self.seq2seq(sentence, count, random))[:count]

    @cached_property
    def _network(self) -> PhoneNetwork:
        return PhoneNetwork(self._weights)


def _spoken(sentence: Sentence) -> Sequence[str]:
    return spoken_words(" ".join(sentence.words))


def _in_turn(*lists: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(chain(*zip_longest(*lists))) if text is not None]
