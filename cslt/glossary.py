"""A user's names and terms, searched by sound."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from cslt.errors import InputError
from cslt.phonetics.phones import Phones, distances, phones_of, phonetic_costs
from cslt.text.tokens import plain

MOST_TERMS, LONGEST_TERM = 10_000, 200  # the second in characters
MOST_FOUND = 5
FARTHEST = 1.3  # the cost of sounding alike, for each phone


class Glossary:
    def __init__(self, terms: Iterable[str] = ()) -> None:
        written = (" ".join(term.split()) for term in (terms.splitlines() if isinstance(terms, str) else terms))
        self._terms = {key: term for term in written if (key := plain(term))}
        if len(self._terms) > MOST_TERMS or any(len(term) > LONGEST_TERM for term in self._terms.values()):
            raise InputError(f"a glossary holds up to {MOST_TERMS:,} terms, of up to {LONGEST_TERM} characters each")

    @classmethod
    def of(cls, terms: Iterable[str]) -> "Glossary":
        """A `Glossary` is returned as it is, so that its pronunciations are not computed again."""
        return terms if isinstance(terms, Glossary) else cls(terms)

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms.values())

    def __len__(self) -> int:
        return len(self._terms)

    def __contains__(self, text: str) -> bool:
        return plain(text) in self._terms

    def spelling(self, word: str) -> str:
        """The user's spelling of a token that is a term; otherwise the token."""
        return self._terms.get(word, word)

    def like(self, heard: str) -> list[str]:
        """The terms that sound most like it, as the user wrote them."""
        terms, phones, lengths = self._sounds
        costs = distances(phones, [own := phones_of(heard)] * len(phones), phonetic_costs())
        close = np.flatnonzero(costs < FARTHEST * np.maximum(lengths, len(own)))
        return [terms[index] for index in close[costs[close].argsort(kind="stable")[:MOST_FOUND]]]

    @cached_property
    def _sounds(self) -> tuple[list[str], list[Phones], np.ndarray]:
        phones = list(map(phones_of, self._terms))
        return list(self), phones, np.array(list(map(len, phones)))
