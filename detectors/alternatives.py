"""What else some words might have been: the recogniser's rivals, and what sounds like them and fits their context."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, combinations, groupby
from math import exp, inf, log, log1p
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np

from cslt import Word
from cslt._internal.executor import shared
from cslt.glossary import Glossary
from cslt.languages.sentences import opens_sentence
from cslt.phonetics.lexicon import common_words, lexicon
from cslt.phonetics.phones import distances, phones_of, phonetic_costs
from cslt.phonetics.sound_alikes import SoundAlikes
from cslt.text.alignment import is_respelling
from cslt.text.ngrams import END, START, english_trigram
from cslt.text.tokens import tokenise, tokenise_words, without_punctuation
from detectors.flags import Flags, Span

MOST = 3
LONGEST_SEARCHED, MOST_LETTERS = 8, 100  # the first in words
VOCABULARY = 60_000
UNKNOWN_WORD = -17.0  # its log probability

Reading: TypeAlias = tuple[str, ...]  # tokens, and glossary terms as the user wrote them


class Cues(NamedTuple):
    constant: float
    log_votes: float  # in the recogniser's beam
    log_distance: float  # in sound, from what was heard
    least_distance: float  # from that, or from the leading rival
    fit: float  # in the language model, over what was heard
    unknown_words: float
    more_words: float
    doubt_kept: float  # the `p_error` of the words that it leaves as they are
    terms: float  # from the glossary


# By conditional logistic regression on Whisper's errors in Common Voice train, against "none of these" at zero.
# That has no glossary, so the last weight is a judgement.
OF_RIVALS = Cues(1.15, 0.19, -0.63, -0.11, 0.04, -2.11, -0.53, -3.06, 7)
BESIDE_RIVALS = Cues(-3.31, 0, -1.13, -0.32, 0.15, -0.96, -0.9, -1.99, 7)
WITHOUT_RIVALS = Cues(-1.31, 0, -1.53, -0.43, 0.2, -1.3, -1.21, -2.69, 7)


class Alternative(NamedTuple):
    text: str
    probability: float
    has_term: bool  # from the glossary, whose spelling counts


def with_alternatives(words: Sequence[Word], flags: Flags, terms: Iterable[str] = ()) -> Flags:
    glossary = Glossary.of(terms)

    def texts(span: Span) -> tuple[str, ...]:
        return tuple(each.text for each in alternatives(words, flags, span.positions, glossary))

    if not flags.is_english:
        return flags
    return replace(flags, spans=tuple(replace(span, alternatives=texts(span)) for span in flags.spans))


def alternatives(words: Sequence[Word], flags: Flags, span: range, glossary: Glossary) -> list[Alternative]:
    """The likeliest first. Each is a reading of the whole span, and no mere respelling of another."""
    scores = _scores(words, flags, span, glossary)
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
    return chosen


@shared(latest=1)
def prepare() -> SoundAlikes:
    """Load the search. Rare words count for more than their frequency, since they are the ones that are misheard."""
    search = SoundAlikes({word: share**0.7 for word, share in common_words(VOCABULARY).items()}, phonetic_costs())
    list(search.search(["a"]))  # numba loads its code at the first call
    return search


def _scores(words: Sequence[Word], flags: Flags, span: range, glossary: Glossary) -> dict[Reading, float]:
    tokens, owners = tokenise_words(words[index].text for index in span)
    heard, votes = tuple(tokens), _rival_readings(words[span.start : span.stop])
    seeds = [heard, *sorted(votes, key=votes.__getitem__)[-1:]]
    readings = [
        each for each in dict.fromkeys(chain(votes, *(_near(seed, glossary) for seed in seeds))) if each != heard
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
    own_fit, scores = fit(heard), {}
    for reading, own in zip(readings, np.transpose(costs).tolist(), strict=True):
        terms = [word for word in reading if word not in heard and word in glossary] if glossary else []
        cues = Cues(
            constant=1,
            log_votes=log(votes.get(reading, 1) + 1e-6),
            log_distance=log1p(own[0]),
            least_distance=min(own),
            fit=max(fit(reading) - own_fit, 0 if terms else -inf),
            unknown_words=sum(word not in lexicon() and word not in terms for word in reading),
            more_words=len(reading) - len(heard),
            doubt_kept=sum(p for token, p in doubts if token in reading),
            terms=len(terms),
        )
        weights = OF_RIVALS if reading in votes else BESIDE_RIVALS if votes else WITHOUT_RIVALS
        scores[reading] = sum(map(mul, cues, weights))
    return scores


def _rival_readings(words: Sequence[Word]) -> dict[Reading, float]:
    """The span as it would read with each rival. Neighbours that share a rival give way to it together."""
    votes: dict[Reading, float] = {}
    for rival in dict.fromkeys(rival for word in words for rival in word.rivals or ()):
        runs = groupby(words, key=lambda word: rival in (word.rivals or ()))
        text = " ".join(rival.text if gives_way else " ".join(w.text for w in run) for gives_way, run in runs)
        if reading := tuple(tokenise(text)):
            votes[reading] = votes.get(reading, 0) + rival.probability
    return votes


def _near(seed: Reading, glossary: Glossary) -> Iterator[Reading]:
    """With a few of its words replaced by something that sounds like them."""
    if not 0 < len(seed) <= LONGEST_SEARCHED or sum(map(len, seed)) > MOST_LETTERS:
        return
    for start, stop, instead, _ in prepare().search(seed):
        yield *seed[:start], *instead, *seed[stop:]
    for start, stop in combinations(range(len(seed) + 1), 2) if glossary else ():
        yield from ((*seed[:start], term, *seed[stop:]) for term in glossary.like(" ".join(seed[start:stop])))
