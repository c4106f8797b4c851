"""Adapt the lexical method to one recogniser, by a logistic regression that corrects the network's log odds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cslt._internal.progress import track
from simulators.confusions import ConfusionMatrix
from simulators.edits import Edit, Observation, Sentence
from simulators.error_model import EditNetwork, Profile
from simulators.error_table import ErrorTable, edit_contexts
from simulators.methods.candidates import EditProposer
from simulators.vocabulary import repeated_ngrams
from simulators.word_errors import WordErrorStats

FOLDS = 5
MOST_WORDS = 24_000  # to fit the regression on; the error table still counts all the pairs
PRIOR_COUNT = 20  # the general model's estimate counts as this many occurrences of a phrase
PRIOR_WEIGHTS = (0.0, 0.0, 0.3, 0.0, 0.0, 0.12, 0.0, 0.0)  # the prior mean for the count inputs; 0 for the rest
PRIOR_STRENGTH = 30
NEWTON_STEPS = 12
ENOUGH_NEW = 0.1  # if more than this share of sentences is new to the general table, only those are used
FREQUENT_ERROR = 3  # sentences; an error seen in this many leaks little of any one label

NEGATIVE_SAMPLING_RATE = 0.08  # nearly all candidates are negatives, so they are subsampled and reweighted


def fit_profile(
    observations: Sequence[Observation], proposer: EditProposer, network: EditNetwork, matrix: ConfusionMatrix
) -> Profile:
    """Fit a profile on recognitions that are all in group 0."""
    weights = np.pad(PRIOR_WEIGHTS, (0, network.units))
    if rows := list(_held_out_rows(observations, proposer, network)):
        weights = _logistic_regression(weights, *map(np.concatenate, zip(*rows, strict=True)))
    return Profile(
        ErrorTable.of(observations, groups=1),
        weights.astype(np.float32),
        matrix.adapted(ConfusionMatrix.of(observations)),
        repeated_ngrams(each.sentence for each in observations),
        WordErrorStats.of(observations),
    )


def correction(
    profile: Profile, sentence: Sentence, edits: Sequence[Edit], hidden: np.ndarray, log_odds: np.ndarray
) -> np.ndarray:
    """What the profile adds to each edit's log odds."""
    return np.asarray(_inputs(sentence, edits, hidden, log_odds, profile.error_table) @ profile.weights)


def _inputs(
    sentence: Sentence, edits: Sequence[Edit], hidden: np.ndarray, log_odds: np.ndarray, error_table: ErrorTable
) -> np.ndarray:
    contexts = edit_contexts(sentence.words, edits)
    occurrences, errors, within, after, before, any_error = (
        np.expm1(error_table.counts.logs([getattr(context, key) for context in contexts])[:, 0])
        for key in ("said", "error", "within_longer_error", "error_after_word", "error_before_word", "any_error")
    )
    probability = np.exp(-np.logaddexp(0, -log_odds))
    expected = (occurrences + PRIOR_COUNT) * probability + 1e-6
    own = [
        np.ones(len(edits)),
        np.log1p(any_error) - np.log1p(occurrences / PRIOR_COUNT),
        np.log1p(errors / expected),
        np.log1p(errors),
        np.log1p(occurrences * probability),
        np.log1p(within / expected),
        np.log1p(after) + np.log1p(before),
        errors > 0,
    ]
    return np.column_stack([*own, hidden])


def _held_out_rows(
    observations: Sequence[Observation], proposer: EditProposer, network: EditNetwork
) -> Iterator[tuple[np.ndarray, ...]]:
    """Training rows, jack-knifed so that a sentence's counts never include its own errors."""
    new = [index for index, each in enumerate(observations) if not proposer.error_table.has_seen(each.sentence.words)]
    usable = new if len(new) > ENOUGH_NEW * len(observations) else range(len(observations))
    chosen = usable[:: sum(len(observations[index].sentence.words) for index in usable) // MOST_WORDS + 1]
    folds = np.arange(len(observations)) * FOLDS // len(observations)  # neighbours share speakers and topics
    random, error_tables = np.random.default_rng(0), {}
    for index in track(chosen, "fitting", len(chosen)):
        if (fold := folds[index]) not in error_tables:
            error_tables = {
                fold: ErrorTable.of([observations[other] for other in np.flatnonzero(folds != fold).tolist()], groups=1)
            }
        sentence = observations[index].sentence
        candidates = proposer.propose(sentence, error_tables[fold])
        if proposer.error_table.has_seen(sentence.words):
            candidates = _frequent_errors(sentence, candidates, proposer.error_table)
        edits, targets, weights = label(observations[index], candidates, random)
        if edits:
            hidden = network.hidden(proposer.extract_features(sentence, edits))
            log_odds = network.log_odds(hidden)
            yield _inputs(sentence, edits, hidden, log_odds, error_tables[fold]), log_odds, targets, weights


def _frequent_errors(sentence: Sentence, edits: Sequence[Edit], error_table: ErrorTable) -> list[Edit]:
    sentences = np.expm1(
        error_table.counts.logs(context.error for context in edit_contexts(sentence.words, edits))[:, -1]
    ).round()
    return [edit for edit, count in zip(edits, sentences, strict=True) if count >= FREQUENT_ERROR]


def _logistic_regression(
    prior: np.ndarray, inputs: np.ndarray, offsets: np.ndarray, targets: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """By Newton's method. scikit-learn's takes neither offsets nor a prior mean."""

    def loss(weights: np.ndarray) -> float:
        log_odds = offsets + inputs @ weights
        cross_entropy = counts @ (np.logaddexp(0, log_odds) - targets * log_odds)
        return float(cross_entropy + PRIOR_STRENGTH / 2 * np.square(weights - prior).sum())

    weights = prior
    for _ in range(NEWTON_STEPS):
        probability = np.exp(-np.logaddexp(0, -offsets - inputs @ weights))
        gradient = inputs.T @ (counts * (probability - targets)) + PRIOR_STRENGTH * (weights - prior)
        hessian = (inputs.T * (counts * probability * (1 - probability))) @ inputs + PRIOR_STRENGTH * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        weights = min((weights - size * step for size in (1, 0.3, 0.1, 0.01, 0)), key=loss)
    return weights


class Examples(NamedTuple):
    edits: list[Edit]
    targets: np.ndarray  # the share of the sentence's recognitions that had each edit
    weights: np.ndarray


def label(observation: Observation, candidates: Sequence[Edit], random: np.random.Generator) -> Examples:
    """Label a sentence's candidate edits, to fit the network or a profile on."""
    counts, recognitions = observation.edit_counts(), len(observation.recognitions)
    targets = np.array([counts.get(edit, 0) for edit in candidates]) / recognitions
    kept = np.flatnonzero((targets > 0) | (random.random(len(candidates)) < NEGATIVE_SAMPLING_RATE))
    weights = np.where(targets > 0, recognitions, recognitions / NEGATIVE_SAMPLING_RATE)
    return Examples([candidates[index] for index in kept.tolist()], targets[kept], weights[kept])
