"""Tokenised sentences, the word edits that turn one into a hypothesis, and training pairs aligned as edits."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeAlias

from cslt import InputError
from cslt.text.alignment import differences
from cslt.text.tokens import FILLERS, TAG, tokenise, tokenise_transcript

LONGEST_SENTENCE = 10_000  # characters

Words: TypeAlias = tuple[str, ...]

LONGEST_ERROR = 12  # words; a longer error means that reference and hypothesis are of different speech


class Edit(NamedTuple):
    """Replace the words from `start` up to `stop` by `heard`. Either side may be empty."""

    start: int
    stop: int
    heard: Words

    @property
    def errors(self) -> int:
        return max(self.stop - self.start, len(self.heard))


class Marks(NamedTuple):
    """A word's case, punctuation and neighbouring fillers, which hint at how it was spoken."""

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
    """Lower-case words without fillers or tags, and the marks of each."""

    words: Words
    marks: tuple[Marks, ...]

    @classmethod
    def of(cls, text: str) -> Self:
        _check_length(text)
        raw_tokens = TAG.sub(" uh ", text).split()  # a tag such as <noise> counts as a filler
        has_case = not text.isupper()
        written = [(token, raw, len(tokens)) for raw in raw_tokens if (tokens := tokenise(raw)) for token in tokens]
        is_filler = [False, *(token in FILLERS for token, _, _ in written), False]
        spoken = [
            (token, _marks(raw, has_case, parts, is_filler[index + 2], is_filler[index]))
            for index, (token, raw, parts) in enumerate(written)
            if token not in FILLERS
        ]
        return cls(tuple(token for token, _ in spoken), tuple(marks for _, marks in spoken))

    def edits_to(self, hypothesis: str) -> list[Edit]:
        """Align a hypothesis, and return its errors. Other spellings of the same words are not errors."""
        _check_length(hypothesis)
        heard = tuple(tokenise_transcript(hypothesis))
        return [
            canonical(self.words, Edit(said.start, said.stop, heard[other.start : other.stop]))
            for said, other in differences(self.words, heard)
        ]


def apply(words: Sequence[str], edits: Iterable[Edit]) -> str:
    """The text after the edits, which must be in order and must not overlap."""
    result: list[str] = []
    done = 0
    for start, stop, heard in edits:
        result += [*words[done:start], *heard]
        done = stop
    return " ".join([*result, *words[done:]])


def canonical(words: Words, edit: Edit) -> Edit:
    """The one form of all edits with this result: deleting either word of "the the" is deleting the second."""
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


def _marks(raw: str, has_case: bool, parts: int, before_filler: bool, after_filler: bool) -> Marks:
    ending = raw.rstrip("\"'\u201d\u2019)")
    return Marks(
        is_capitalised=has_case and not raw.islower() and not raw[0].isdigit(),
        is_in_capitals=has_case and len(raw) > 1 and raw.isupper(),
        is_cut_off=ending.endswith(("-", "\u2026", "...")),
        is_hyphenated=parts > 1,
        before_comma=ending.endswith((",", ";", ":")),
        before_stop=ending.endswith((".", "?", "!")),
        before_filler=before_filler,
        after_filler=after_filler,
    )


class Recognition(NamedTuple):
    group: int  # of recognisers, whose errors are counted together
    edits: list[Edit]


@dataclass(frozen=True)
class Observation:
    """A reference sentence, and the errors of each recogniser's hypothesis for it."""

    sentence: Sentence
    recognitions: list[Recognition] = field(default_factory=list)

    def edit_counts(self) -> Counter[Edit]:
        return Counter(edit for recognition in self.recognitions for edit in recognition.edits)


def observe(pairs: Iterable[tuple[str, str]], group: int = 0) -> Iterator[Observation]:
    """Align each (reference, hypothesis) pair, and skip those that are empty or mismatched."""
    for reference, hypothesis in pairs:
        sentence = Sentence.of(reference)
        edits = sentence.edits_to(hypothesis)
        if sentence.words and all(edit.errors <= LONGEST_ERROR for edit in edits):
            yield Observation(sentence, [Recognition(group, edits)])


def merge(observations: Iterable[Observation]) -> list[Observation]:
    """Group by reference sentence, so that no sentence can fall in two folds."""
    merged: dict[tuple[str, ...], Observation] = {}
    for each in observations:
        merged.setdefault(each.sentence.words, Observation(each.sentence)).recognitions.extend(each.recognitions)
    return list(merged.values())
