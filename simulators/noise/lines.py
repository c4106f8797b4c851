"""Add noise to one line, and leave every byte that got no error as it was."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias, get_args

from cslt import InputError
from simulators.noise.chance import draws
from simulators.noise.outcomes import CACHED, Outcomes
from simulators.noise.pieces import Piece, as_spoken, parse, split
from simulators.noise.sampler import Changes, Draw, mishear
from simulators.sentence import Words

Style: TypeAlias = Literal["written", "spoken"]

HIGHEST_RATE = 0.6
LONGEST_LINE = 1_000_000  # characters
STRETCH = 60  # words; a longer line is taken in stretches, so that its time grows in line with it
SENTENCE_ENDS = (".", "!", "?", '."', '!"', '?"')

_parse = lru_cache(CACHED)(parse)
_tokens = lru_cache(CACHED)(lambda text: _parse(text).tokens)


@dataclass(frozen=True)
class Noise:
    wer: float = 0.1
    seed: int = 0
    style: Style = "written"

    def __post_init__(self) -> None:
        if not 0 <= self.wer <= HIGHEST_RATE:
            raise InputError(f"the word error rate should be from 0 to {HIGHEST_RATE}, not {self.wer}")
        if self.style not in get_args(Style):
            raise InputError(f"the style should be {' or '.join(get_args(Style))}, not {self.style!r}")


class Noised(NamedTuple):
    text: str
    words: int  # that could be misheard
    errors: int
    before: Sequence[str]  # the line's pieces
    after: Sequence[str]  # what each became
    misheard: Collection[int] = ()  # which of them got an error


def noise_line(text: str, number: int, epoch: int, noise: Noise, outcomes: Outcomes) -> Noised:
    if len(text) > LONGEST_LINE:
        raise InputError(f"a line of {len(text):,} characters is over the limit of {LONGEST_LINE:,}")
    before = split(text)
    draw = draws(f"{noise.seed} {number} {epoch} {text}".encode(errors="surrogatepass")).__next__
    if noise.style == "spoken":
        return _spoken(before, noise.wer, outcomes, draw)
    changes, words, errors = _changes(before, noise.wer, outcomes, draw)
    if not changes:
        return Noised(text, words, 0, before, before)
    after = _rewritten(before, changes, is_spoken=False)
    kept = after if all(after) else (new for old, new in zip(before, after, strict=True) if new or not old)
    return Noised(" ".join(kept), words, errors, before, after, changes)


def _spoken(before: Sequence[str], rate: float, outcomes: Outcomes, draw: Draw) -> Noised:
    """A piece, such as a number, may be several words when it is spoken."""
    by_piece = [split(each) for each in as_spoken(before)]
    texts, owners = list(chain(*by_piece)), [index for index, own in enumerate(by_piece) for _ in own]
    changes, words, errors = _changes(texts, rate, outcomes, draw)
    rest = iter(_rewritten(texts, changes, is_spoken=True))
    after = [" ".join(filter(None, [next(rest) for _ in own])) for own in by_piece]
    return Noised(" ".join(filter(None, after)), words, errors, before, after, {owners[place] for place in changes})


def _changes(texts: Sequence[str], rate: float, outcomes: Outcomes, draw: Draw) -> tuple[Changes, int, int]:
    """By position among the texts; then the number of words, and of errors."""
    tokens = list(map(_tokens, texts))
    said = tokens if all(tokens) else list(filter(None, tokens))
    changes, words, errors = mishear(said[:STRETCH], rate, outcomes, draw)
    if len(said) > STRETCH:
        for start in range(STRETCH, len(said), STRETCH):
            more, counted, made = mishear(said[start : start + STRETCH], rate, outcomes, draw)
            changes.update((start + index, heard) for index, heard in more.items())
            words, errors = words + counted, errors + made
    if changes and said is not tokens:
        places = [index for index, own in enumerate(tokens) if own]
        changes = {places[index]: heard for index, heard in changes.items()}
    return changes, words, errors


def _rewritten(texts: Sequence[str], changes: Changes, is_spoken: bool) -> list[str]:
    after = list(texts)
    for place, heard in sorted(changes.items()):
        piece, previous = _parse(texts[place]), after[place - 1] if place else ""
        if heard:
            opens_sentence = not previous or previous.endswith(SENTENCE_ENDS)
            written = " ".join(heard) if is_spoken else _as_written(heard, piece, opens_sentence)
            after[place] = f"{piece.opening}{written}{piece.closing}"
        else:
            after[place] = ""
            _pass_on(piece.closing, after, texts, place)
    return after


def _as_written(heard: Words, piece: Piece, opens_sentence: bool) -> str:
    """In the case of the word that it replaces."""
    word = piece.word
    if len(heard) > len(piece.tokens) and heard[: len(piece.tokens)] == piece.tokens:
        return f"{word} {_cased(heard[len(piece.tokens) :])}"
    text = _cased(heard)
    if word.isupper() and len(word) > 4:
        return text.upper()
    return text[0].upper() + text[1:] if opens_sentence and word[0].isupper() else text


@lru_cache(CACHED)
def _cased(words: Words) -> str:
    return " ".join(word.capitalize() if word == "i" or word.startswith("i'") else word for word in words)


def _pass_on(closing: str, after: list[str], texts: Sequence[str], place: int) -> None:
    """A dropped word leaves its punctuation to the word before, unless that has some."""
    while closing and place and not after[place]:
        place -= 1
    if closing and _tokens(texts[place]) and after[place][-1:].isalnum():
        after[place] += closing
