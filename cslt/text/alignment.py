"""Where two wordings of the same speech really differ.

Spelling is no difference: "50" and "fifty", "colour" and "color", "front line" and "frontline" sound the same.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Indel
from whisper_normalizer.english import EnglishTextNormalizer

from cslt.text.tokens import FILLERS, tokenise_transcript, tokenise_words

CHANGE_MEANING_IF_JOINED = frozenset({"a", "an", "no", "not"})  # "a part", "not able"
LONGEST_RESPELLING = 7  # tokens, as in "nineteen hundred and ninety nine point five"
LONGEST_SEARCHED = 24  # tokens; a longer difference is a real one, and the search is quadratic

Tokens = tuple[str, ...]


class Difference(NamedTuple):
    """Positions in each wording. One side is empty where words were dropped or added."""

    said: range
    heard: range


def differences(said: Sequence[str], heard: Sequence[str]) -> list[Difference]:
    """Compare two lists of tokens."""
    said, heard = tuple(said), tuple(heard)
    return [part for whole in _unmatched(said, heard) for part in _without_respellings(said, heard, whole)]


class Errors(NamedTuple):
    wrong: list[bool | None]  # for each recognised word; None for a filler or bare punctuation
    dropped: list[bool]  # for each gap, both ends included: whether words were said there and none was heard


def find_errors(reference: str, words: Sequence[str]) -> Errors:
    """Judge recognised words against what was said. Tags in the reference, such as <noise>, are not words."""
    said = tokenise_transcript(reference)
    spoken = [(token, owner) for token, owner in zip(*tokenise_words(words), strict=True) if token not in FILLERS]
    heard, owners = [token for token, _ in spoken], [owner for _, owner in spoken]
    errors = Errors([None] * len(words), [False] * (len(words) + 1))
    for owner in owners:
        errors.wrong[owner] = False
    for _, positions in differences(said, heard):
        for position in positions:
            errors.wrong[owners[position]] = True
        if not positions:
            errors.dropped[[*owners, len(words)][positions.start]] = True
    return errors


def _unmatched(said: Tokens, heard: Tokens) -> Iterator[Difference]:
    """The gaps between matching words. A matching numeral does not split one: "$4 billion", "four billion dollars"."""
    said_from = heard_from = 0
    for block in Indel.opcodes(said, heard).as_matching_blocks():
        if 0 < block.size <= 2 and _is_numeric(said[block.a : block.a + block.size]):
            continue
        yield Difference(range(said_from, block.a), range(heard_from, block.b))
        said_from, heard_from = block.a + block.size, block.b + block.size


def _without_respellings(said: Tokens, heard: Tokens, whole: Difference) -> Iterator[Difference]:
    """Remove the longest stretch that differs only in spelling, then recurse on either side of it."""
    if is_respelling(_take(said, whole.said), _take(heard, whole.heard)):
        return
    if max(map(len, whole)) <= LONGEST_SEARCHED:
        pairs = sorted(product(*map(_stretches, whole)), key=lambda pair: -len(pair[0]) - len(pair[1]))
        for in_said, in_heard in pairs:
            if is_respelling(_take(said, in_said), _take(heard, in_heard)):
                before = Difference(range(whole.said.start, in_said.start), range(whole.heard.start, in_heard.start))
                after = Difference(range(in_said.stop, whole.said.stop), range(in_heard.stop, whole.heard.stop))
                yield from _without_respellings(said, heard, before)
                yield from _without_respellings(said, heard, after)
                return
    yield whole


def _take(tokens: Tokens, positions: range) -> Tokens:
    return tokens[positions.start : positions.stop]


def _stretches(positions: range) -> list[range]:
    return [
        range(start, stop)
        for start in positions
        for stop in range(start + 1, min(start + LONGEST_RESPELLING, positions.stop) + 1)
    ]


def is_respelling(one: Tokens, other: Tokens) -> bool:
    if not (one and other):
        return one == other
    joined, split = sorted((one, other), key=len)
    if len(joined) == 1 and joined[0] == "".join(split):
        return len(split) == 1 or all(len(token) == 1 for token in split) or CHANGE_MEANING_IF_JOINED.isdisjoint(split)
    if _is_numeric(one) and _is_numeric(other):
        return _standard(one).replace(" ", "") == _standard(other).replace(" ", "")
    return _standard(one) == _standard(other)


def _is_numeric(tokens: Tokens) -> bool:
    return any(map(str.isdigit, _standard(tokens)))


@lru_cache(maxsize=100_000)
def _standard(tokens: Tokens) -> str:
    """American spelling, with numbers in digits and contractions written out."""
    if len(tokens) > 1 and not any(_is_numeric((token,)) for token in tokens):
        return " ".join(_standard((token,)) for token in tokens)  # the normaliser is slow, and single words recur
    text = re.sub(r"\ba (?=hundred|thousand|[mb]illion)", "one ", " ".join(tokens))
    return re.sub(r"\bone\b", "1", re.sub(r"\bokay\b", "ok", _normaliser()(text)))


@cache
def _normaliser() -> EnglishTextNormalizer:
    return EnglishTextNormalizer()
