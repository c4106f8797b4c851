"""Train a self-contained detector: on one recogniser's transcripts, or the general one on many recognisers'."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt
from scipy.special import expit, logit

from cslt import Word
from cslt.formats.tables import read_pairs
from cslt.formats.transcripts import read_transcripts
from cslt.text.tokens import tokenise_transcript
from cslt.training.recipes import DataFolders, Recipe, Settings
from cslt.values import Transcript
from detectors.graph.batch import run
from detectors.graph.transcript_features import TranscriptBatch, transcript_columns
from detectors.runtime import has_confidences, transcript_inputs
from detectors.training.corpus import read_corpus
from detectors.training.counting import Counts
from detectors.training.fitting import TooLittleDataError, check_enough, describe, fit_scorer, to_bytes
from detectors.training.recognition import recognise
from detectors.training.settings import CorpusSettings, TreeSettings
from detectors.training.utterances import (
    JACKKNIFE_FOLDS,
    TrainingUtterance,
    by_recording,
    label_transcripts,
    with_jackknife_folds,
)

FOLDS = 3
MOST_WORDS = 400_000  # that the trees see; the tables count them all
FEWEST_COPIED, SHARE_COPIED = 30_000, 0.2  # of the words, to be seen again with something withheld
WITHHELD = (("confidence",), ("start", "end"), ("confidence", "start", "end"))
SHARE_WITHHELD = 0.3  # of the general detector's copies
ROUNDED_TO_ONE = (4, 7)  # the log odds behind a confidence of 1


def train_on_transcripts(transcripts: Sequence[Transcript]) -> bytes:
    """A detector's ONNX file."""
    corpus = with_jackknife_folds(label_transcripts(transcripts))
    if not any(has_confidences(each.words) for each in corpus):
        corpus = [withholding(each, ["confidence"]) for each in corpus]
    words = sum(len(each.words) for each in corpus)
    for_trees = corpus[:: 1 + words // MOST_WORDS]
    copied = for_trees[:: round(1 / np.clip(FEWEST_COPIED / max(words, 1), SHARE_COPIED, 1))]
    copies = [withholding(each, WITHHELD[index % len(WITHHELD)]) for index, each in enumerate(copied)]
    speakers = len({each.speaker for each in corpus})
    are_split = len({(each.speaker, each.fold) for each in corpus}) > speakers
    return train_self_contained(corpus, for_trees, copies, {"speakers": speakers, "speakers_are_split": are_split})


def train_self_contained(
    for_tables: Sequence[TrainingUtterance],
    for_trees: Sequence[TrainingUtterance],
    copies: Sequence[TrainingUtterance],
    fitted_on: dict[str, object],
) -> bytes:
    """The `copies` train the trees too, but play no part in calibration."""
    errors = sum(each.wrong.count(True) for each in for_trees)
    check_enough(for_trees)
    if len({each.fold for each in for_trees}) < FOLDS:
        raise TooLittleDataError(f"too little data: {len(for_trees)} utterances cannot be held out in turn")
    counts = Counts(for_tables)
    labelled = _with_features([*for_trees, *copies], counts)
    utterances = labelled[: len(for_trees)]
    fitted = fit_scorer(utterances, labelled[len(for_trees) :], _trees_for(errors), FOLDS)

    graph = TranscriptBatch(counts.vocabulary)
    columns, features = transcript_columns(graph, counts.tables())
    card = describe(utterances, fitted.held_out, columns, fitted_on)
    return to_bytes(fitted.scorer.to_onnx(graph, features), replace(card, is_self_contained=True))


def withholding(utterance: TrainingUtterance, fields: Sequence[str]) -> TrainingUtterance:
    missing: dict[str, Any] = dict.fromkeys(fields)
    return utterance.with_words([replace(word, **missing) for word in utterance.words])


def _trees_for(errors: int) -> TreeSettings:
    """The fewer the errors, the smaller the trees."""
    depth = int(np.clip(np.log(errors) / np.log(5), 2, 6))
    return TreeSettings(context=0, depth=depth, rounds=int(np.clip(5 * errors**0.5, 80, 200)), learning_rate=0.08)


def _with_features(utterances: Sequence[TrainingUtterance], counts: Counts) -> list[TrainingUtterance]:
    """The counts are jack-knifed, so a word's features never include its own label. A fold is held out as a speaker."""
    features: dict[int, np.ndarray] = {}
    for fold in range(JACKKNIFE_FOLDS):
        if own := {index: each.words for index, each in enumerate(utterances) if each.fold == fold}:
            graph = TranscriptBatch(counts.vocabulary)
            _, columns = transcript_columns(graph, counts.tables(without=fold))
            inputs = transcript_inputs(list(chain(*own.values())))
            features |= zip(own, run(graph.part(columns), inputs, list(map(len, own.values()))), strict=True)
    return [replace(each, features=features[i], speaker=f"part {each.fold}") for i, each in enumerate(utterances)]


class GroupSettings(Settings):
    pairs: list[str] = Field(default_factory=list)
    transcripts: list[str] = Field(default_factory=list)
    speech: list[CorpusSettings] = Field(default_factory=list)
    every: PositiveInt = 1  # of the utterances, for the trees; the tables count them all
    copies: int = Field(0, ge=0)  # of each, with its confidences on another scale and some evidence dropped
    surer_by: tuple[float, float] = (0, 0)  # the range of the copies' shift, in log odds


class GeneralSettings(Settings):
    groups: list[GroupSettings] = Field(min_length=1)
    leave_out: list[str] = Field(default_factory=list)  # recognisers, as in CORPUS.RECOGNISER.train.tsv


def build_general(recipe: Recipe, data: DataFolders) -> bytes:
    settings, random = recipe.settings(GeneralSettings), Random(0)
    for_tables: list[TrainingUtterance] = []
    for_trees: list[TrainingUtterance] = []
    copies: list[TrainingUtterance] = []
    folds: dict[str, int] = {}  # a sentence lies in one fold, whoever heard it
    for group in settings.groups:
        for transcripts, is_speech in _corpora(group, settings.leave_out, data):
            corpus = []
            for each in with_jackknife_folds(label_transcripts(transcripts)):
                said = " ".join(tokenise_transcript(each.reference))
                corpus.append(replace(each, reference=said, fold=folds.setdefault(said, each.fold)))
            # general-full learns from this detector's scores for the same speech, so the tables must not count it.
            for_tables += [] if is_speech else corpus
            for_trees += (chosen := random.sample(corpus, len(corpus) // group.every))
            copies += (_with_other_confidences(each, group.surer_by, random) for each in chosen * group.copies)
    return train_self_contained(for_tables, for_trees, copies, {"recipe": settings.model_dump()})


def _corpora(group: GroupSettings, leave_out: list[str], data: DataFolders) -> Iterator[tuple[list[Transcript], bool]]:
    """Each corpus, and whether we recognised it from recordings."""
    for name in (name for name in group.pairs + group.transcripts if set(name.split(".")).isdisjoint(leave_out)):
        if name in group.transcripts:
            yield list(read_transcripts(data.find(name))), False
        else:
            pairs = enumerate(read_pairs([data.find(name)]))
            yield (
                [Transcript(row, tuple(map(Word, heard.split())), reference=said) for row, (said, heard) in pairs],
                False,
            )
    for corpus in group.speech:
        if corpus.recogniser and corpus.recogniser not in leave_out:
            segments = by_recording(recognise(read_corpus(corpus, data), corpus.recogniser))
            whole = (TrainingUtterance.join(own) for _, own in segments)
            yield [Transcript(0, each.words, None, each.reference, each.speaker) for each in whole], True


def _with_other_confidences(
    utterance: TrainingUtterance, surer_by: tuple[float, float], random: Random
) -> TrainingUtterance:
    """Recognisers differ in how sure they sound and in how they round, and some give no times or no confidences."""
    slope, shift, digits = random.uniform(0.85, 1.2), random.uniform(*surer_by), random.choice([2, 6])

    def rescaled(word: Word) -> Word:
        if word.confidence is None:
            return word
        log_odds = logit(word.confidence) if word.confidence < 0.999 else random.uniform(*ROUNDED_TO_ONE)
        return replace(word, confidence=round(float(expit(slope * log_odds + shift)), digits))

    changed = utterance.with_words(list(map(rescaled, utterance.words)))
    return withholding(changed, random.choice(WITHHELD)) if random.random() < SHARE_WITHHELD else changed
