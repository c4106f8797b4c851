"""A sentence as words to be misheard, and the edits that mishear it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from cslt import InputError
from cslt.text.alignment import differences
from cslt.text.tokens import FILLERS, TAG, tokenise, tokenise_transcript

LONGEST_SENTENCE = 10_000  # characters

Words: TypeAlias = tuple[str, ...]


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
