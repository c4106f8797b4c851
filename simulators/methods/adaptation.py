"""Correct the general odds for one recogniser: by its own errors, and by the kinds of edit that it favours."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cslt._internal.progress import track
from simulators.confusions import ConfusionMatrix
from simulators.edits import Edit, Observation, Sentence
from simulators.error_counts import Memory, places
from simulators.error_model import Network, Profile
from simulators.methods.candidates import Knowledge
from simulators.vocabulary import common_grams
from simulators.word_errors import Habits

FOLDS = 5
MOST_WORDS = 24_000  # to fit the weights on; the errors of all the pairs are remembered
PRIOR_SIGHTINGS = 20  # of a phrase, for which the general odds count
PRIOR_WEIGHTS = (0.0, 0.0, 0.3, 0.0, 0.0, 0.12, 0.0, 0.0)  # of the first inputs; the others' are 0
PRIOR_STRENGTH = 30
NEWTON_STEPS = 12
ENOUGH_NEW = 0.1  # the share of sentences that must be new to the general memory, for only those to be used
WELL_KNOWN = 3  # sentences; the odds of an error seen in so many owe little to any one of them

SHARE_OF_WRONG = 0.08  # nearly all candidates never happen, so a sample of those stands for the rest


def fit_profile(
    observations: Sequence[Observation], knowledge: Knowledge, network: Network, matrix: ConfusionMatrix
) -> Profile:
    """Every hearing is in group 0."""
    weights = np.pad(PRIOR_WEIGHTS, (0, network.units))
    if rows := list(_held_out_rows(observations, knowledge, network)):
        weights = _logistic_regression(weights, *map(np.concatenate, zip(*rows, strict=True)))
    return Profile(
        Memory.of(observations, groups=1),
        weights.astype(np.float32),
        matrix.adapted(ConfusionMatrix.of(observations)),
        common_grams(each.sentence for each in observations),
        Habits.of(observations),
    )


def correction(
    profile: Profile, sentence: Sentence, edits: Sequence[Edit], hidden: np.ndarray, log_odds: np.ndarray
) -> np.ndarray:
    return np.asarray(_inputs(sentence, edits, hidden, log_odds, profile.memory) @ profile.weights)


def _inputs(
    sentence: Sentence, edits: Sequence[Edit], hidden: np.ndarray, log_odds: np.ndarray, memory: Memory
) -> np.ndarray:
    located = places(sentence.words, edits)
    sightings, errors, within, after, before, any_error = (
        np.expm1(memory.counts.logs([getattr(place, key) for place in located])[:, 0])
        for key in ("said", "error", "within_longer_error", "error_after_word", "error_before_word", "any_error")
    )
    chance = np.exp(-np.logaddexp(0, -log_odds))
    expected = (sightings + PRIOR_SIGHTINGS) * chance + 1e-6
    own = [
        np.ones(len(edits)),
        np.log1p(any_error) - np.log1p(sightings / PRIOR_SIGHTINGS),
        np.log1p(errors / expected),
        np.log1p(errors),
        np.log1p(sightings * chance),
        np.log1p(within / expected),
        np.log1p(after) + np.log1p(before),
        errors > 0,
    ]
    return np.column_stack([*own, hidden])


def _held_out_rows(
    observations: Sequence[Observation], knowledge: Knowledge, network: Network
) -> Iterator[tuple[np.ndarray, ...]]:
    """Each sentence is judged by memories that lack it, as new text will be."""
    new = [index for index, each in enumerate(observations) if not knowledge.memory.has_seen(each.sentence.words)]
    usable = new if len(new) > ENOUGH_NEW * len(observations) else range(len(observations))
    chosen = usable[:: sum(len(observations[index].sentence.words) for index in usable) // MOST_WORDS + 1]
    folds = np.arange(len(observations)) * FOLDS // len(observations)  # neighbours share speakers and topics
    random, memories = np.random.default_rng(0), {}
    for index in track(chosen, "fitting", len(chosen)):
        if (fold := folds[index]) not in memories:
            memories = {
                fold: Memory.of([observations[other] for other in np.flatnonzero(folds != fold).tolist()], groups=1)
            }
        sentence = observations[index].sentence
        candidates = knowledge.propose(sentence, memories[fold])
        if knowledge.memory.has_seen(sentence.words):
            candidates = _well_known(sentence, candidates, knowledge.memory)
        edits, happened, weights = label(observations[index], candidates, random)
        if edits:
            hidden = network.hidden(knowledge.describe(sentence, edits))
            log_odds = network.log_odds(hidden)
            yield _inputs(sentence, edits, hidden, log_odds, memories[fold]), log_odds, happened, weights


def _well_known(sentence: Sentence, edits: Sequence[Edit], memory: Memory) -> list[Edit]:
    sentences = np.expm1(memory.counts.logs(place.error for place in places(sentence.words, edits))[:, -1]).round()
    return [edit for edit, count in zip(edits, sentences, strict=True) if count >= WELL_KNOWN]


def _logistic_regression(
    prior: np.ndarray, inputs: np.ndarray, offsets: np.ndarray, happened: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """With offsets and a prior mean, which scikit-learn's has not."""

    def loss(weights: np.ndarray) -> float:
        log_odds = offsets + inputs @ weights
        surprise = counts @ (np.logaddexp(0, log_odds) - happened * log_odds)
        return float(surprise + PRIOR_STRENGTH / 2 * np.square(weights - prior).sum())

    weights = prior
    for _ in range(NEWTON_STEPS):
        chance = np.exp(-np.logaddexp(0, -offsets - inputs @ weights))
        gradient = inputs.T @ (counts * (chance - happened)) + PRIOR_STRENGTH * (weights - prior)
        curvature = (inputs.T * (counts * chance * (1 - chance))) @ inputs + PRIOR_STRENGTH * np.eye(len(prior))
        step = np.linalg.solve(curvature, gradient)
        weights = min((weights - size * step for size in (1, 0.3, 0.1, 0.01, 0)), key=loss)
    return weights


class Examples(NamedTuple):
    edits: list[Edit]
    happened: np.ndarray  # the share of the sentence's hearings that had each edit
    weights: np.ndarray


def label(observation: Observation, candidates: Sequence[Edit], random: np.random.Generator) -> Examples:
    counts, hearings = observation.edit_counts(), len(observation.hearings)
    happened = np.array([counts.get(edit, 0) for edit in candidates]) / hearings
    kept = np.flatnonzero((happened > 0) | (random.random(len(candidates)) < SHARE_OF_WRONG))
    weights = np.where(happened > 0, hearings, hearings / SHARE_OF_WRONG)
    return Examples([candidates[index] for index in kept.tolist()], happened[kept], weights[kept])
