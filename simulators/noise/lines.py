"""Add noise to one line, in the written or the spoken style. Text that gets no error is left as it is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias, get_args

from cslt import InputError
from cslt.languages.english import say_numbers
from cslt.phonetics.pronunciation import spoken_words
from cslt.text.tokens import FILLERS, tokenise
from simulators.edits import Words
from simulators.noise.sampler import CACHED, Changes, Draw, ErrorDistributions, draws, mishear

Style: TypeAlias = Literal["written", "spoken"]

HIGHEST_RATE = 0.6
LONGEST_LINE = 1_000_000  # characters
WORDS_PER_DRAW = 60  # words; a longer line is done in parts, so that time is linear in its length
SENTENCE_ENDS = (".", "!", "?", '."', '!"', '?"')


# Tags and placeholders may hold spaces, and are never divided there.
BRACKETED = r"<[A-Za-z/!?%][^<>]*>|\{\{[^{}]*\}\}|\{[^{}]*\}|\[[^][]*\]"
RAW_TOKEN = re.compile(rf"(?:^| )((?:{BRACKETED}|[^ ])*)")
OPENS_BRACKET = re.compile(r"[<{[]")
LETTERS = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f"
WORD = re.compile(
    "([\"'(\u2018\u201c\u201e\u00ab*-]*)"
    rf"((?:[{LETTERS}]+|\$?[0-9]+(?:[.,][0-9]+)*%?)(?:['\u2019-]?(?:[{LETTERS}]++|[0-9]++))*+)"
    "([\"')\u2019\u201d\u00bb*.,;:!?\u2026-]*)"
)
UNSPOKEN = re.compile(
    rf"{BRACKETED}|://|^\W*www\.|\w[@_\\]\w|^\W*[@#%/\\_]\w|\w\.[a-z]{{2,}}\b|\$[A-Za-z(]|%\(|&#?\w+;"
)
LARGE_SUM = re.compile(r"(?:thousand|[mb]illion|trillion)\W*")
LONGEST_TOKEN = 200  # characters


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
    before: Sequence[str]  # the line's raw tokens
    after: Sequence[str]  # what each became
    misheard: Collection[int] = ()  # which of them got an error


class RawToken(NamedTuple):
    """The text between two spaces: a word in its punctuation, or something to leave alone, such as a URL."""

    opening: str
    word: str  # as written
    closing: str
    tokens: Words  # none, if it is not a word that could be misheard


def noise_line(text: str, number: int, epoch: int, noise: Noise, distributions: ErrorDistributions) -> Noised:
    if len(text) > LONGEST_LINE:
        raise InputError(f"a line of {len(text):,} characters is over the limit of {LONGEST_LINE:,}")
    before = split(text)
    draw = draws(f"{noise.seed} {number} {epoch} {text}".encode(errors="surrogatepass")).__next__
    if noise.style == "spoken":
        return _noise_spoken(before, noise.wer, distributions, draw)
    changes, words, errors = _changes(before, noise.wer, distributions, draw)
    if not changes:
        return Noised(text, words, 0, before, before)
    after = _rewritten(before, changes, is_spoken=False)
    kept = after if all(after) else (new for old, new in zip(before, after, strict=True) if new or not old)
    return Noised(" ".join(kept), words, errors, before, after, changes)


def _noise_spoken(before: Sequence[str], rate: float, distributions: ErrorDistributions, draw: Draw) -> Noised:
    """Noise in the spoken style, where one raw token, such as a number, may become several words."""
    by_token = [split(each) for each in as_spoken(before)]
    texts, owners = list(chain(*by_token)), [index for index, own in enumerate(by_token) for _ in own]
    changes, words, errors = _changes(texts, rate, distributions, draw)
    rest = iter(_rewritten(texts, changes, is_spoken=True))
    after = [" ".join(filter(None, [next(rest) for _ in own])) for own in by_token]
    return Noised(
        " ".join(filter(None, after)), words, errors, before, after, {owners[position] for position in changes}
    )


def _changes(
    texts: Sequence[str], rate: float, distributions: ErrorDistributions, draw: Draw
) -> tuple[Changes, int, int]:
    """The changes by position among the texts, the number of words, and the number of errors."""
    tokens = list(map(_tokens, texts))
    said = tokens if all(tokens) else list(filter(None, tokens))
    changes, words, errors = mishear(said[:WORDS_PER_DRAW], rate, distributions, draw)
    if len(said) > WORDS_PER_DRAW:
        for start in range(WORDS_PER_DRAW, len(said), WORDS_PER_DRAW):
            more, counted, made = mishear(said[start : start + WORDS_PER_DRAW], rate, distributions, draw)
            changes.update((start + index, heard) for index, heard in more.items())
            words, errors = words + counted, errors + made
    if changes and said is not tokens:
        positions = [index for index, own in enumerate(tokens) if own]
        changes = {positions[index]: heard for index, heard in changes.items()}
    return changes, words, errors


def _rewritten(texts: Sequence[str], changes: Changes, is_spoken: bool) -> list[str]:
    after = list(texts)
    for position, heard in sorted(changes.items()):
        raw, previous = _parse(texts[position]), after[position - 1] if position else ""
        if heard:
            opens_sentence = not previous or previous.endswith(SENTENCE_ENDS)
            written = " ".join(heard) if is_spoken else _as_written(heard, raw, opens_sentence)
            after[position] = f"{raw.opening}{written}{raw.closing}"
        else:
            after[position] = ""
            _move_punctuation(raw.closing, after, texts, position)
    return after


def _as_written(heard: Words, raw: RawToken, opens_sentence: bool) -> str:
    """The words heard, capitalised like the word that they replace."""
    word = raw.word
    if len(heard) > len(raw.tokens) and heard[: len(raw.tokens)] == raw.tokens:
        return f"{word} {_cased(heard[len(raw.tokens) :])}"
    text = _cased(heard)
    if word.isupper() and len(word) > 4:
        return text.upper()
    return text[0].upper() + text[1:] if opens_sentence and word[0].isupper() else text


@lru_cache(CACHED)
def _cased(words: Words) -> str:
    return " ".join(word.capitalize() if word == "i" or word.startswith("i'") else word for word in words)


def _move_punctuation(closing: str, after: list[str], texts: Sequence[str], position: int) -> None:
    """Move a deleted word's closing punctuation to the word before, unless that has its own."""
    while closing and position and not after[position]:
        position -= 1
    if closing and _tokens(texts[position]) and after[position][-1:].isalnum():
        after[position] += closing


def split(line: str) -> list[str]:
    """A line's raw tokens. Joining them with spaces gives the line again."""
    if not OPENS_BRACKET.search(line):
        return line.split(" ")
    return RAW_TOKEN.findall(f" {line}")[1:]


@lru_cache(CACHED)
def _parse(text: str) -> RawToken:
    match = len(text) <= LONGEST_TOKEN and WORD.fullmatch(text)
    if not match or FILLERS.issuperset(tokens := tuple(tokenise(match[2]))):
        return RawToken("", text, "", ())
    return RawToken(match[1], match[2], match[3], tokens)


@lru_cache(CACHED)
def _tokens(text: str) -> Words:
    return _parse(text).tokens


def in_spoken_style(line: str) -> str:
    return " ".join(filter(None, as_spoken(split(line))))


def as_spoken(texts: Sequence[str]) -> list[str]:
    """Each raw token in lower case without punctuation, with numbers in words. It may become several, or none."""
    spoken = list(map(_spoken, texts))
    for index, text in enumerate(texts[:-1]):
        if text.startswith("$") and spoken[index].endswith(" dollars") and LARGE_SUM.fullmatch(texts[index + 1]):
            spoken[index : index + 2] = spoken[index].removesuffix(" dollars"), f"{spoken[index + 1]} dollars"
    return spoken


@lru_cache(maxsize=100_000)
def _spoken(text: str) -> str:
    if len(text) > LONGEST_TOKEN or UNSPOKEN.search(text):
        return text
    if text == "&":
        return "and"
    return " ".join(
        word for token in tokenise(text) for word in (say_numbers(token) if spoken_words(token) else [token])
    )
