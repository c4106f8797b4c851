"""The five methods of Serai, Wang and Fosler-Lussier (2019): phones are confused, then decoded by transducers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np
import pynini
from numpy.random import Generator

from cslt.phonetics.phones import as_array, encode, phones_of
from cslt.phonetics.pronunciation import pronunciations, spoken_words
from simulators.confusions import ConfusionMatrix, Row
from simulators.edits import Sentence
from simulators.methods import Method
from simulators.methods.phone_network import END_OF_SEQUENCE, PhoneNetwork, cue_probabilities, windows
from simulators.methods.transducers import (
    Decoded,
    DecodingGraph,
    Slot,
    confusion_transducer,
    pronunciation_acceptor,
    sausage,
)

PATHS_PER_SAMPLE = 5  # of the sequence model
MATRIX_SAMPLES, NETWORK_SAMPLES = 3, 0.5  # for each guess wanted, since some samples decode alike
FEWEST_SAMPLES = 30

OUTCOMES = 8  # of each phone, when composing: the lattice grows steeply with more
ALTERNATIVES = 2  # of each phone, when sampling

PHONES_PER_STEP = 3
TEMPERATURE = 10


class _TransducerMethod(Method):
    """What the five methods share."""

    @property
    def _matrix(self) -> ConfusionMatrix:
        return (self.model.profile or self.model).matrix

    @cached_property
    def _graph(self) -> DecodingGraph:
        model = self.model
        counts = self.vocabulary.ngram_counts(model.ngrams, model.profile.ngrams if model.profile else {})
        return DecodingGraph(self.vocabulary.frequencies, counts)


class ConfmatMethod(_TransducerMethod):
    """The n-best strings of the pronunciation composed with the confusion matrix."""

    def guess(self, sentence: Sentence, count: int, random: Generator) -> list[str]:
        return [text for _, text in compose(_spoken(sentence), self._matrix, self._graph, count)]


class SampledConfmatMethod(_TransducerMethod):
    """The best paths of lattices sampled from the confusion matrix, ranked by frequency."""

    def guess(self, sentence: Sentence, count: int, random: Generator) -> list[str]:
        samples = max(MATRIX_SAMPLES * count, FEWEST_SAMPLES)
        return by_frequency(decode_samples(_spoken(sentence), self._matrix, self._graph, samples, random))[:count]


class Seq2SeqMethod(_TransducerMethod):
    """The best paths of the attention model's lattices under sampled error cues, ranked by frequency."""

    samples_output = False

    def guess(self, sentence: Sentence, count: int, random: Generator) -> list[str]:
        words, samples = _spoken(sentence), max(round(NETWORK_SAMPLES * count), FEWEST_SAMPLES)
        lattices = seq2seq_lattices(words, self._matrix, self._network, samples, random, self.samples_output)
        paths = (self._graph.decode(sausage(slots), PATHS_PER_SAMPLE) for slots in lattices)
        return by_frequency(chain.from_iterable(paths))[:count]

    @cached_property
    def _network(self) -> PhoneNetwork:
        return PhoneNetwork(self.model.phone_network)


class SampledSeq2SeqMethod(Seq2SeqMethod):
    """As `Seq2SeqMethod`, with the output phones sampled too."""

    samples_output = True


class CombinedMethod(SampledConfmatMethod, Seq2SeqMethod):
    """Guesses from both parents in turn, without repeats. They share one decoding graph."""

    def guess(self, sentence: Sentence, count: int, random: Generator) -> list[str]:
        lists = (
            SampledConfmatMethod.guess(self, sentence, count, random),
            Seq2SeqMethod.guess(self, sentence, count, random),
        )
        return [text for text in dict.fromkeys(chain(*zip_longest(*lists))) if text is not None][:count]


def _spoken(sentence: Sentence) -> Sequence[str]:
    return spoken_words(" ".join(sentence.words))


def compose(words: Sequence[str], matrix: ConfusionMatrix, graph: DecodingGraph, count: int) -> list[Decoded]:
    likeliest = {phone: (outcomes[:OUTCOMES], shares[:OUTCOMES]) for phone, (outcomes, shares) in matrix.rows.items()}
    return graph.decode(
        pynini.compose(pronunciation_acceptor(words), confusion_transducer(likeliest)).project("output").rmepsilon(),
        count,
    )


def decode_samples(
    words: Sequence[str], matrix: ConfusionMatrix, graph: DecodingGraph, samples: int, random: np.random.Generator
) -> Iterator[Decoded]:
    """The best path through each sampled lattice."""
    variants = [list(map(encode, pronunciations(word))) for word in words]
    slots = [
        [[alternatives(matrix.rows[phone], samples, random) for phone in way] for way in ways] for ways in variants
    ]
    for number in range(samples):
        lattice = sausage(slot[number] for ways in slots for slot in ways[number % len(ways)])
        yield from graph.decode(lattice, 1)


def alternatives(row: Row, samples: int, random: np.random.Generator) -> list[Slot]:
    """For each sample, draw outcomes of a phone and give them the weights of the row's likeliest ones."""
    outcomes, shares = row
    costs = (-np.log(shares[:ALTERNATIVES] / shares[:ALTERNATIVES].sum())).tolist()
    drawn = sample_without_replacement(np.tile(np.log(shares), (samples, 1)), ALTERNATIVES, random)
    return [[(outcomes[index], cost) for index, cost in zip(each, costs, strict=True)] for each in drawn.tolist()]


def seq2seq_lattices(
    words: Sequence[str],
    matrix: ConfusionMatrix,
    network: PhoneNetwork,
    samples: int,
    random: np.random.Generator,
    sample_output: bool,
) -> list[list[Slot]]:
    """A lattice from the attention model for each sample of error cues."""
    said, table = list(map(phones_of, words)), np.log(cue_probabilities(matrix) + 1e-12)
    whole = as_array(b"".join(said))
    found: list[list[Slot]] = [[] for _ in range(samples)]
    for window in windows(said):
        cues = sample_without_replacement(np.tile(table[whole[window]], (samples, 1, 1)), 1, random)[..., 0]
        logits = np.stack(list(network.steps(whole[window], cues)), axis=1)
        for slots, own in zip(found, logits, strict=True):
            slots += to_slots(own, random if sample_output else None)
    return found


def to_slots(logits: np.ndarray, random: np.random.Generator | None) -> Iterator[Slot]:
    """A slot for each decoding step, up to the end of sequence. Sampled phones take the weights of the likeliest."""
    best = np.argsort(-logits, axis=1)[:, :PHONES_PER_STEP]
    softened = np.take_along_axis(logits, best, axis=1) / TEMPERATURE
    costs = np.logaddexp.reduce(softened, axis=1, keepdims=True) - softened
    chosen = sample_without_replacement(logits, PHONES_PER_STEP, random) if random else best
    for labels, own, greedy in zip(chosen.tolist(), costs.tolist(), best[:, 0], strict=True):
        yield [(bytes([label]), cost) for label, cost in zip(labels, own, strict=True)]
        if greedy == END_OF_SEQUENCE:
            return


def sample_without_replacement(log_weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Indices along the last axis, without replacement, in the order drawn (the Gumbel trick)."""
    return np.argsort(-log_weights - random.gumbel(size=log_weights.shape), axis=-1)[..., :count]


def by_frequency(decoded: Iterable[Decoded]) -> list[str]:
    """Rank texts by how often they were decoded. Ties go to the cheaper path."""
    return [text for text, _ in Counter(text for _, text in sorted(decoded)).most_common()]
