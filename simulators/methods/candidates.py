"""Propose about a thousand candidate edits for a sentence, and compute the features that the network scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from rapidfuzz.distance import JaroWinkler, Postfix, Prefix
from rapidfuzz.process import cpdist

from cslt.phonetics.lexicon import lexicon
from cslt.phonetics.phones import NOTHING, Costs, Phones, distances, phones_of
from cslt.phonetics.sound_alikes import SoundAlikes
from cslt.text.ngrams import END, START, english_trigram
from simulators.edits import Edit, Marks, Sentence, Words, canonical
from simulators.error_model import Features
from simulators.error_table import EDGE, LONGEST_PHRASE, EditContext, ErrorTable, edit_contexts
from simulators.vocabulary import Vocabulary

LONGEST_DELETION = 5
COMMON_INSERTIONS = ("the", "a", "and", "of", "to", "in", "that", "i")
ENDINGS = ("", "s", "es", "'s", "d", "ed", "ing", "e", "y", "ies", "ly", "er", "'ve", "'ll", "'re", "'d", "n't")

UNKNOWN_WORD = -18.0  # its log frequency
LONGEST_TRAINED = 40  # words; length features are clipped here, as no training sentence is longer
LOOK_AHEAD = 5  # words, searched on each side for the repair of a false start


@dataclass(frozen=True)
class EditProposer:
    """The tables that candidates and their features come from."""

    error_table: ErrorTable
    costs: Costs
    vocabulary: Vocabulary
    sound_alikes: SoundAlikes

    @classmethod
    def of(cls, error_table: ErrorTable, costs: Costs, vocabulary: Vocabulary) -> Self:
        return cls(error_table, costs, vocabulary, SoundAlikes(vocabulary.frequencies, costs))

    def propose(self, sentence: Sentence, *more: ErrorTable) -> list[Edit]:
        return propose(sentence.words, [self.error_table, *more], self.sound_alikes)

    def extract_features(self, sentence: Sentence, edits: Sequence[Edit]) -> Features:
        return extract_features(sentence, edits, self.error_table, self.costs, self.vocabulary.log_frequencies)


def propose(words: Words, error_tables: Sequence[ErrorTable], sound_alikes: SoundAlikes) -> list[Edit]:
    found = [
        *(edit for error_table in error_tables for edit in observed_edits(words, error_table)),
        *_deletions(words),
        *_insertions(words),
        *(Edit(index, index + 1, (other,)) for index, word in enumerate(words) for other in with_other_endings(word)),
        *(Edit(*match[:3]) for match in sound_alikes.search(words)),
    ]
    edits = dict.fromkeys(canonical(words, edit) for edit in dict.fromkeys(found))
    return [edit for edit in edits if edit.heard or edit.start < edit.stop]


def observed_edits(words: Words, error_table: ErrorTable) -> Iterator[Edit]:
    padded = (EDGE, *words, EDGE)
    for start in range(len(words) + 1):
        for gap in (f"{padded[start]}|", f"|{padded[start + 1]}"):
            yield from (Edit(start, start, heard) for heard in error_table.heard_as(gap))
        for stop in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            yield from (Edit(start, stop, heard) for heard in error_table.heard_as(" ".join(words[start:stop])))


@lru_cache(maxsize=50_000)
def with_other_endings(word: str) -> tuple[str, ...]:
    stems = dict.fromkeys(word.removesuffix(ending) for ending in ENDINGS)
    others = dict.fromkeys(stem + ending for stem in stems if len(stem) > 1 or stem == word for ending in ENDINGS)
    return tuple(other for other in others if other != word and other in lexicon())


def _deletions(words: Words) -> Iterator[Edit]:
    for start in range(len(words)):
        for stop in range(start + 1, min(start + LONGEST_DELETION, len(words)) + 1):
            yield Edit(start, stop, ())


def _insertions(words: Words) -> Iterator[Edit]:
    for gap in range(len(words) + 1):
        yield from (Edit(gap, gap, (word,)) for word in (*COMMON_INSERTIONS, *words[gap : gap + 1]))


def extract_features(
    sentence: Sentence,
    edits: Sequence[Edit],
    error_table: ErrorTable,
    costs: Costs,
    log_frequencies: Mapping[str, float],
) -> Features:
    contexts = edit_contexts(sentence.words, edits)
    spans = {span: index for index, span in enumerate(dict.fromkeys(edit[:2] for edit in edits))}
    of_spans = _span_features(sentence, [Edit(*span, ()) for span in spans], error_table, log_frequencies)
    columns = [
        of_spans[[spans[edit[:2]] for edit in edits]],
        _count_features(contexts, edits, error_table),
        _similarity_features(contexts, edits, costs),
        _language_model_features(sentence.words, edits, log_frequencies),
    ]
    return Features(np.hstack(columns, dtype=np.float32), list(map(_key_words, contexts)))


def _span_features(
    sentence: Sentence, spans: Sequence[Edit], error_table: ErrorTable, log_frequencies: Mapping[str, float]
) -> np.ndarray:
    """Features of the words said, shared by all the edits of one span."""
    words, contexts, logs = sentence.words, edit_contexts(sentence.words, spans), error_table.counts.logs
    starts, stops = np.array([span[:2] for span in spans]).T
    marks = np.array([Marks(), *sentence.marks, Marks()])
    frequencies = np.array([0, *(log_frequencies.get(word, UNKNOWN_WORD) for word in words), 0])
    lengths = np.array([0, *(len(phones_of(word)) for word in words), 0])
    by_word = np.column_stack([marks, frequencies, np.log1p(lengths)])
    # Each group's unigram and bigram counts for the sentence indicate its domain.
    familiarity = [logs(words).mean(axis=0), logs(map("{} {}".format, (EDGE, *words), (*words, EDGE))).mean(axis=0)]
    of_sentence = np.hstack([*familiarity, marks[1:-1].mean(axis=0), frequencies[1:-1].mean(), _log_length(len(words))])
    return np.column_stack(
        [
            logs(context.said for context in contexts),
            logs(context.any_error for context in contexts),
            logs(context.phrase_after_word for context in contexts),
            logs(context.phrase_before_word for context in contexts),
            *(by_word[position] for position in (starts, starts + 1, stops, stops + 1)),
            (stops - starts)[:, None] == np.arange(4),
            stops - starts,
            starts == 0,
            stops == len(words),
            _log_length(starts),
            _log_length(len(words) - stops),
            [_disfluency_flags(words, start, stop) for start, stop, _ in spans],
            np.broadcast_to(of_sentence, (len(spans), len(of_sentence))),
        ]
    )


def _log_length(words: int | np.ndarray) -> np.ndarray:
    return np.asarray(np.log1p(np.minimum(words, LONGEST_TRAINED)))


def _disfluency_flags(words: Words, start: int, stop: int) -> tuple[bool, ...]:
    """Signs of a stammer or a false start, which recognisers tend to delete."""
    said, before, after = words[start:stop], words[max(start - LOOK_AHEAD, 0) : start], words[stop : stop + LOOK_AHEAD]
    first, last, following = "".join(said[:1]), "".join(said[-1:]), "".join(after[:1])
    return (
        bool(said) and before[-len(said) :] == said,
        first in after,
        last in after,
        last in before,
        first in before,
        before[-1:] == after[:1],
        bool(said) and following.startswith(first),
        bool(said) and following[:1] == first[:1],
        any(map(str.isdigit, first + last)),
    )


def _count_features(contexts: Sequence[EditContext], edits: Sequence[Edit], error_table: ErrorTable) -> np.ndarray:
    logs = error_table.counts.logs
    pairs = list(zip(contexts, edits, strict=True))
    return np.hstack(
        [
            logs([context.error for context in contexts]),
            logs([context.error_after_word for context in contexts]),
            logs([context.error_before_word for context in contexts]),
            logs([context.within_longer_error for context in contexts]),
            logs([f"{context.heard}>{context.said}" for context in contexts]),
            logs([context.any_source for context in contexts]),
            logs([context.heard for context in contexts]),
            logs([f"{context.before} {heard[0] if heard else context.after}" for context, (_, _, heard) in pairs]),
            logs([f"{heard[-1] if heard else context.before} {context.after}" for context, (_, _, heard) in pairs]),
        ]
    )


def _similarity_features(contexts: Sequence[EditContext], edits: Sequence[Edit], costs: Costs) -> np.ndarray:
    before, said, heard, after = zip(*contexts, strict=True)
    said_phones, heard_phones = list(map(_phones, said)), list(map(_phones, heard))
    distance = distances(said_phones, heard_phones, costs)
    said_length, heard_length = (np.array(list(map(len, each))) for each in (said_phones, heard_phones))
    count = np.array([len(edit.heard) for edit in edits])
    apart = np.minimum(costs, costs[:, [NOTHING]] + costs[NOTHING])
    next_phone = _first(map(_phones, after))
    return np.column_stack(
        [
            np.log1p(distance),
            distance / np.maximum(said_length, heard_length).clip(1),
            np.log1p(said_length),
            np.log1p(heard_length),
            count[:, None] == np.arange(4),
            cpdist(said, heard, scorer=JaroWinkler.similarity),
            *(cpdist(said_phones, heard_phones, scorer=end.normalized_similarity) for end in (Prefix, Postfix)),
            [
                (
                    context.said.replace(" ", "") == context.heard.replace(" ", ""),
                    len(edit.heard) == 1
                    and " " not in context.said
                    and context.heard in with_other_endings(context.said),
                    context.heard == context.before,
                    context.heard == context.after,
                    context.heard.endswith("s") - context.said.endswith("s"),
                    context.heard.endswith("ed") - context.said.endswith("ed"),
                    ("'" in context.heard) - ("'" in context.said),
                )
                for context, edit in zip(contexts, edits, strict=True)
            ],
            # A sound that its neighbour shares is easily lost or doubled: "that the", "is it's".
            apart[
                _first(one or other for one, other in zip(said_phones, heard_phones, strict=True)),
                _last(map(_phones, before)),
            ],
            apart[_last(said_phones), next_phone],
            apart[_last(heard_phones), next_phone],
        ]
    )


def _first(strings: Iterable[Phones]) -> list[int]:
    return [phones[0] if phones else NOTHING for phones in strings]


def _last(strings: Iterable[Phones]) -> list[int]:
    return [phones[-1] if phones else NOTHING for phones in strings]


def _language_model_features(words: Words, edits: Sequence[Edit], log_frequencies: Mapping[str, float]) -> np.ndarray:
    """Trigram log probabilities of the edited words and the next two, before and after the edit."""
    padded, trigram = (START, *words, END), english_trigram().log_probability

    def scores(history: Words, more: Words) -> list[float]:
        found = []
        for word in more:
            found.append(trigram(word, history) or log_frequencies.get(word, UNKNOWN_WORD))
            history = history[-1], word
        return found

    so_far = np.cumsum([0, *scores(padded[:1], padded[1:])])
    own, following = [], []
    for start, stop, heard in edits:
        edited = scores(padded[max(start - 1, 0) : start + 1], heard + padded[stop + 1 : stop + 3])
        own.append(sum(edited[: len(heard)]))
        following.append(sum(edited[len(heard) :]))
    starts, stops = np.array([edit[:2] for edit in edits]).T
    was, was_following = so_far[stops] - so_far[starts], so_far[(stops + 2).clip(max=len(words) + 1)] - so_far[stops]
    gain = np.add(own, following) - was - was_following
    rarest = [min((log_frequencies.get(word, UNKNOWN_WORD) for word in edit.heard), default=0) for edit in edits]
    return np.column_stack([rarest, own, was, following, was_following, gain, np.tanh(gain / 4)])


@lru_cache(maxsize=100_000)
def _phones(phrase: str) -> Phones:
    return b"".join(map(phones_of, phrase.split()))


def _key_words(context: EditContext) -> tuple[str, ...]:
    said, heard = context.said.split(" "), context.heard.split(" ")
    return context.before, said[0], said[-1], heard[0], heard[-1], context.after
