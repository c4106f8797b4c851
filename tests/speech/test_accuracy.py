"""Recognition and detection on four minutes of human speech, scored without cslt's own aligner or metrics.

README.md gives the measured figures behind each bound.
"""

import json
from pathlib import Path
from typing import NamedTuple

import jiwer
import numpy as np
import pytest
from sklearn.metrics import log_loss, precision_score, recall_score, roc_auc_score
from whisper_normalizer.english import EnglishTextNormalizer

MANIFEST = Path(__file__).with_name("manifest.jsonl")
CLIPS = [json.loads(line) for line in MANIFEST.read_text("utf-8").splitlines()]
normalise = EnglishTextNormalizer()


class Tokens(NamedTuple):
    """A value for each normalised token of the output. "They're" is two tokens, which share that word's values."""

    wrong: np.ndarray
    p_error: np.ndarray
    flagged: np.ndarray
    confidence: np.ndarray


def word_error_rate(records, corpus):
    pairs = [(clip, record) for clip, record in zip(CLIPS, records, strict=True) if clip["corpus"] == corpus]
    return jiwer.wer([normalise(clip["text"]) for clip, _ in pairs], [normalise(record["text"]) for _, record in pairs])


def label(records):
    """A token is wrong if jiwer aligns it as a substitution or an insertion."""
    rows = []
    for clip, record in zip(CLIPS, records, strict=True):
        heard = [(token, word) for word in record["words"] for token in normalise(word["word"]).split()]
        [chunks] = jiwer.process_words(normalise(clip["text"]), " ".join(token for token, _ in heard)).alignments
        rows += [
            (chunk.type != "equal", word["p_error"], word["flagged"], word["confidence"])
            for chunk in chunks
            for _, word in heard[chunk.hyp_start_idx : chunk.hyp_end_idx]
        ]
    return Tokens(*map(np.array, zip(*rows, strict=True)))


@pytest.fixture(scope="module")
def records(cslt):
    result = cslt("translate", "--manifest", MANIFEST, "--json")
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def tokens(records):
    return label(records)


@pytest.mark.parametrize(("corpus", "highest"), [("librispeech", 0.045), ("speechocean", 0.27)])
def test_the_word_error_rate_has_not_risen(records, corpus, highest):
    assert word_error_rate(records, corpus) <= highest


def test_misheard_words_rank_above_correct_ones(tokens):
    assert roc_auc_score(tokens.wrong, tokens.p_error) >= 0.915


def test_they_rank_better_than_by_the_recognisers_confidence(tokens):
    assert roc_auc_score(tokens.wrong, tokens.p_error) - roc_auc_score(tokens.wrong, 1 - tokens.confidence) >= 0.025


def test_the_probabilities_predict_the_errors(tokens):
    """By normalised cross entropy, which is 0 for giving every word the overall error rate."""
    prior = np.full(len(tokens.wrong), tokens.wrong.mean())
    assert 1 - log_loss(tokens.wrong, tokens.p_error) / log_loss(tokens.wrong, prior) >= 0.31


def test_the_default_flags_fall_on_errors(tokens):
    assert precision_score(tokens.wrong, tokens.flagged) >= 0.40
    assert recall_score(tokens.wrong, tokens.flagged) >= 0.28
