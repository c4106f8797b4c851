"""What else some words might have been: the recogniser's rivals, and what sounds like them and fits their context."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cache
from itertools import chain, combinations, groupby
from math import exp, inf, log, log1p
from operator import mul
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from cslt._internal.model_file import ModelFile
from cslt.glossary import Glossary
from cslt.languages.english import opens_sentence
from cslt.phonetics.lexicon import common_words, lexicon
from cslt.phonetics.phones import distances, phones_of, phonetic_costs
from cslt.phonetics.sound_alikes import SoundAlikes
from cslt.text.alignment import is_respelling
from cslt.text.ngrams import END, START, english_trigram
from cslt.text.tokens import tokenise, tokenise_words, without_punctuation
from cslt.values import Word
from detectors.flags import Alternative, Flags, Span

KIND, WEIGHTS = "dialogue", Path(__file__).parent / "weights/dialogue.safetensors"
MOST = 3
LONGEST_SEARCHED, MOST_LETTERS = 8, 100  # the first in words
VOCABULARY = 60_000
UNKNOWN_WORD = -17.0  # its log probability
TERM_BONUS = 7  # in log odds; a judgement, since no training data has a glossary

Reading: TypeAlias = tuple[str, ...]  # tokens, and glossary terms as the user wrote them


class Origin(IntEnum):
    """Each has its own row of weights."""

    RIVAL = 0
    SOUND_ALIKE = 1
    SOUND_ALIKE_WITHOUT_RIVALS = 2  # for a span that has none


class Features(NamedTuple):
    constant: float
    log_votes: float  # in the recogniser's beam
    log_distance: float  # in sound, from what was heard
    least_distance: float  # from that, or from the leading rival
    fit: float  # in the language model, over what was heard
    unknown_words: float
    more_words: float
    doubt_kept: float  # the `p_error` of the words that it leaves as they are


class Candidate(NamedTuple):
    reading: Reading
    origin: Origin
    features: Features
    terms: int  # from the glossary


class AlternativeSearch:
    """It ranks readings by a conditional logit, in which "none of these" scores zero."""

    def __init__(self) -> None:
        self.weights: list[list[float]] = ModelFile.read(WEIGHTS, KIND).arrays["alternatives"].tolist()
        # Rare words count for more than their frequency, since they are the ones that are misheard.
        frequencies = {word: share**0.7 for word, share in common_words(VOCABULARY).items()}
        self._sound_alikes = SoundAlikes(frequencies, phonetic_costs())
        list(self._sound_alikes.search(["a"]))  # numba loads its code at the first call

    def fill_in(self, words: Sequence[Word], flags: Flags, terms: Iterable[str] = ()) -> Flags:
        """The same flags, with each span's alternatives."""
        glossary = Glossary.of(terms)

        def filled(span: Span) -> Span:
            scored = self.best(words, flags, span.positions, glossary)
            return replace(span, alternatives=tuple(each.text for each in scored), scored=scored)

        return replace(flags, spans=tuple(map(filled, flags.spans)))

    def best(self, words: Sequence[Word], flags: Flags, span: range, glossary: Glossary) -> tuple[Alternative, ...]:
        """The likeliest first. Each is a reading of the whole span, and none only respells another."""
        scores = {
            each.reading: sum(map(mul, each.features, self.weights[each.origin])) + TERM_BONUS * each.terms
            for each in self.candidates(words, flags, span, glossary)
        }
        total = np.logaddexp.reduce(list(scores.values()), initial=0)
        chosen: list[Alternative] = []
        taken = [tuple(tokenise_words(words[index].text for index in span)[0])]
        inner = (without_punctuation(words[index].text) for index in span if not opens_sentence(words, index))
        written = {word.lower(): word for word in inner}  # these keep their capitals
        for reading in sorted(scores, key=scores.__getitem__, reverse=True):
            tokens = tuple(tokenise(" ".join(reading)))
            has_term = bool(glossary) and any(word not in taken[0] and word in glossary for word in reading)
            if not any(tokens == other if has_term else is_respelling(tokens, other) for other in taken):
                text = " ".join(written.get(word, glossary.spelling(word)) for word in reading)
                chosen.append(Alternative(text, exp(scores[reading] - total), has_term))
                taken.append(tokens)
            if len(chosen) == MOST:
                break
        return tuple(chosen)

    def candidates(self, words: Sequence[Word], flags: Flags, span: range, glossary: Glossary) -> Iterator[Candidate]:
        tokens, owners = tokenise_words(words[index].text for index in span)
        heard, votes = tuple(tokens), _rival_readings(words[span.start : span.stop])
        seeds = [heard, *sorted(votes, key=votes.__getitem__)[-1:]]
        readings = [
            each
            for each in dict.fromkeys(chain(votes, *(self._near(seed, glossary) for seed in seeds)))
            if each != heard
        ]
        sounds = [b"".join(map(phones_of, reading)) for reading in readings]
        costs = [distances(sounds, [b"".join(map(phones_of, seed))] * len(sounds), phonetic_costs()) for seed in seeds]

        before = [START, *tokenise_words(word.text for word in words[max(span.start - 2, 0) : span.start])[0]][-2:]
        after = [*tokenise_words(word.text for word in words[span.stop : span.stop + 2])[0], END][:2]
        score = cache(lambda *gram: english_trigram().log_probability(gram[-1], gram[:-1]) or UNKNOWN_WORD)

        def fit(reading: Reading) -> float:
            text = (*before, *reading, *after)
            return sum(score(*text[max(end - 2, 0) : end + 1]) for end in range(len(before), len(text)))

        doubts = [(token, flags.words[span[owner]].p_error) for token, owner in zip(heard, owners, strict=True)]
        own_fit = fit(heard)
        for reading, own in zip(readings, np.transpose(costs).tolist(), strict=True):
            terms = [word for word in reading if word not in heard and word in glossary] if glossary else []
            features = Features(
                constant=1,
                log_votes=log(votes.get(reading, 1) + 1e-6),
                log_distance=log1p(own[0]),
                least_distance=min(own),
                fit=max(fit(reading) - own_fit, 0 if terms else -inf),
                unknown_words=sum(word not in lexicon() and word not in terms for word in reading),
                more_words=len(reading) - len(heard),
                doubt_kept=sum(p for token, p in doubts if token in reading),
            )
            origin = Origin.SOUND_ALIKE if votes else Origin.SOUND_ALIKE_WITHOUT_RIVALS
            yield Candidate(reading, Origin.RIVAL if reading in votes else origin, features, len(terms))

    def _near(self, seed: Reading, glossary: Glossary) -> Iterator[Reading]:
        """With a few of its words replaced by something that sounds like them."""
        if not 0 < len(seed) <= LONGEST_SEARCHED or sum(map(len, seed)) > MOST_LETTERS:
            return
        for start, stop, instead, _ in self._sound_alikes.search(seed):
            yield *seed[:start], *instead, *seed[stop:]
        for start, stop in combinations(range(len(seed) + 1), 2) if glossary else ():
            yield from ((*seed[:start], term, *seed[stop:]) for term in glossary.like(" ".join(seed[start:stop])))


def _rival_readings(words: Sequence[Word]) -> dict[Reading, float]:
    """The span as it would read with each rival. Neighbours that share a rival give way to it together."""
    votes: dict[Reading, float] = {}
    for rival in dict.fromkeys(rival for word in words for rival in word.rivals or ()):
        runs = groupby(words, key=lambda word: rival in (word.rivals or ()))
        text = " ".join(rival.text if gives_way else " ".join(w.text for w in run) for gives_way, run in runs)
        if reading := tuple(tokenise(text)):
            votes[reading] = votes.get(reading, 0) + rival.probability
    return votes
