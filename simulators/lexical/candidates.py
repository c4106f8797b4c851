"""Every edit that is worth weighing: a thousand or so for a sentence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from cslt.phonetics.lexicon import lexicon
from cslt.phonetics.sound_alikes import SoundAlikes
from simulators.lexical.memory import EDGE, LONGEST_PHRASE, Memory
from simulators.sentence import Edit, Words, canonical

LONGEST_DROPPED = 5
EASILY_ADDED = ("the", "a", "and", "of", "to", "in", "that", "i")
ENDINGS = ("", "s", "es", "'s", "d", "ed", "ing", "e", "y", "ies", "ly", "er", "'ve", "'ll", "'re", "'d", "n't")


def propose(words: Words, memories: Sequence[Memory], sound_alikes: SoundAlikes) -> list[Edit]:
    found = [
        *(edit for memory in memories for edit in remembered(words, memory)),
        *_dropped(words),
        *_added(words),
        *(Edit(index, index + 1, (other,)) for index, word in enumerate(words) for other in with_other_endings(word)),
        *(Edit(*match[:3]) for match in sound_alikes.search(words)),
    ]
    edits = dict.fromkeys(canonical(words, edit) for edit in dict.fromkeys(found))
    return [edit for edit in edits if edit.heard or edit.start < edit.stop]


def remembered(words: Words, memory: Memory) -> Iterator[Edit]:
    padded = (EDGE, *words, EDGE)
    for start in range(len(words) + 1):
        for gap in (f"{padded[start]}|", f"|{padded[start + 1]}"):
            yield from (Edit(start, start, heard) for heard in memory.heard_as(gap))
        for stop in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            yield from (Edit(start, stop, heard) for heard in memory.heard_as(" ".join(words[start:stop])))


@lru_cache(maxsize=50_000)
def with_other_endings(word: str) -> tuple[str, ...]:
    stems = dict.fromkeys(word.removesuffix(ending) for ending in ENDINGS)
    others = dict.fromkeys(stem + ending for stem in stems if len(stem) > 1 or stem == word for ending in ENDINGS)
    return tuple(other for other in others if other != word and other in lexicon())


def _dropped(words: Words) -> Iterator[Edit]:
    for start in range(len(words)):
        for stop in range(start + 1, min(start + LONGEST_DROPPED, len(words)) + 1):
            yield Edit(start, stop, ())


def _added(words: Words) -> Iterator[Edit]:
    for gap in range(len(words) + 1):
        yield from (Edit(gap, gap, (word,)) for word in (*EASILY_ADDED, *words[gap : gap + 1]))
