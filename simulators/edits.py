"""A sentence as words to be misheard, and the edits that mishear it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeAlias

from cslt import InputError
from cslt.text.alignment import differences
from cslt.text.tokens import FILLERS, TAG, tokenise, tokenise_transcript

LONGEST_SENTENCE = 10_000  # characters

Words: TypeAlias = tuple[str, ...]

LONGEST_ERROR = 12  # words; past this the two sides are of different speech, and teach nothing


class Edit(NamedTuple):
    """The words from `start` up to `stop` are heard as others. Either side may be empty."""

    start: int
    stop: int
    heard: Words

    @property
    def errors(self) -> int:
        return max(self.stop - self.start, len(self.heard))


class Marks(NamedTuple):
    """What the writing around a word says about how it was spoken."""

    is_capitalised: bool = False
    is_in_capitals: bool = False
    is_cut_off: bool = False
    is_hyphenated: bool = False
    before_comma: bool = False
    before_stop: bool = False
    before_filler: bool = False
    after_filler: bool = False


@dataclass(frozen=True)
class Sentence:
    words: Words
    marks: tuple[Marks, ...]

    @classmethod
    def of(cls, text: str) -> Self:
        _check_length(text)
        pieces = TAG.sub(" uh ", text).split()  # a noise interrupts as a filler does
        has_case = not text.isupper()
        written = [(token, piece, len(tokens)) for piece in pieces if (tokens := tokenise(piece)) for token in tokens]
        is_filler = [False, *(token in FILLERS for token, _, _ in written), False]
        spoken = [
            (token, _marks(piece, has_case, parts, is_filler[index + 2], is_filler[index]))
            for index, (token, piece, parts) in enumerate(written)
            if token not in FILLERS
        ]
        return cls(tuple(token for token, _ in spoken), tuple(marks for _, marks in spoken))

    def edits_to(self, hypothesis: str) -> list[Edit]:
        """The errors in what a recogniser wrote. Another spelling of the same speech is none."""
        _check_length(hypothesis)
        heard = tuple(tokenise_transcript(hypothesis))
        return [
            canonical(self.words, Edit(said.start, said.stop, heard[other.start : other.stop]))
            for said, other in differences(self.words, heard)
        ]


def apply(words: Sequence[str], edits: Iterable[Edit]) -> str:
    """The edits are in order, and do not overlap."""
    result: list[str] = []
    done = 0
    for start, stop, heard in edits:
        result += [*words[done:start], *heard]
        done = stop
    return " ".join([*result, *words[done:]])


def canonical(words: Words, edit: Edit) -> Edit:
    """One name for each result: dropping either word of "the the" is dropping the second."""
    start, stop, heard = edit
    while heard and start < stop and heard[0] == words[start]:
        start, heard = start + 1, heard[1:]
    while heard and start < stop and heard[-1] == words[stop - 1]:
        stop, heard = stop - 1, heard[:-1]
    if not heard:
        while start < stop < len(words) and words[start] == words[stop]:
            start, stop = start + 1, stop + 1
    while heard and start == stop < len(words) and heard[0] == words[stop]:
        start, stop, heard = start + 1, stop + 1, (*heard[1:], heard[0])
    return edit if (start, stop, heard) == edit else Edit(start, stop, heard)


def _check_length(text: str) -> None:
    if len(text) > LONGEST_SENTENCE:
        raise InputError(f"a line of {len(text):,} characters is over the limit of {LONGEST_SENTENCE:,}: split it up")


def _marks(piece: str, has_case: bool, parts: int, before_filler: bool, after_filler: bool) -> Marks:
    ending = piece.rstrip("\"'\u201d\u2019)")
    return Marks(
        is_capitalised=has_case and not piece.islower() and not piece[0].isdigit(),
        is_in_capitals=has_case and len(piece) > 1 and piece.isupper(),
        is_cut_off=ending.endswith(("-", "\u2026", "...")),
        is_hyphenated=parts > 1,
        before_comma=ending.endswith((",", ";", ":")),
        before_stop=ending.endswith((".", "?", "!")),
        before_filler=before_filler,
        after_filler=after_filler,
    )


class Hearing(NamedTuple):
    group: int  # of recognisers, whose errors are counted together
    edits: list[Edit]


@dataclass(frozen=True)
class Observation:
    """A sentence, and each time that it was recognised."""

    sentence: Sentence
    hearings: list[Hearing] = field(default_factory=list)

    def edit_counts(self) -> Counter[Edit]:
        return Counter(edit for hearing in self.hearings for edit in hearing.edits)


def observe(pairs: Iterable[tuple[str, str]], group: int = 0) -> Iterator[Observation]:
    for reference, hypothesis in pairs:
        sentence = Sentence.of(reference)
        edits = sentence.edits_to(hypothesis)
        if sentence.words and all(edit.errors <= LONGEST_ERROR for edit in edits):
            yield Observation(sentence, [Hearing(group, edits)])


def merge(observations: Iterable[Observation]) -> list[Observation]:
    """One for each sentence, so that none is both counted and held out."""
    merged: dict[tuple[str, ...], Observation] = {}
    for each in observations:
        merged.setdefault(each.sentence.words, Observation(each.sentence)).hearings.extend(each.hearings)
    return list(merged.values())
