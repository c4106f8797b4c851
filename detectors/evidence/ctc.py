"""A second opinion from wav2vec2, a CTC model that hears only letters and has no language model to mislead it."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from cslt._internal.executor import Cores
from cslt._internal.model_file import open_runtime
from cslt.checkpoints import model_folder
from cslt.errors import naming
from cslt.phonetics.pronunciation import spoken_words
from cslt.values import SAMPLE_RATE
from detectors.evidence.analysis import Analysis, Columns, Reads, Source, Step, by_column, known_mean

MODEL = "facebook/wav2vec2-base-960h"
BLANK = 0
SHORTEST = SAMPLE_RATE // 10


class Emissions(NamedTuple):
    scores: np.ndarray  # log probabilities: frames of 20 ms by symbols
    symbols: dict[str, int]

    def best_text(self, frames: np.ndarray | slice) -> str:
        letters = {symbol: letter for letter, symbol in self.symbols.items() if len(letter) == 1}
        return "".join(letters.get(symbol, "") for symbol, _ in groupby(self.scores[frames].argmax(axis=1))).strip()


class CtcEncoding(Step[Emissions | None]):
    reads = Reads.SOUND

    def __init__(self, cores: Cores) -> None:
        folder = model_folder(MODEL)
        with naming(folder):
            self._runtime = open_runtime((folder / "model.onnx").read_bytes(), cores.threads_per_worker)
        vocabulary = json.loads((folder / "vocab.json").read_bytes())
        self._symbols = {key.lower().replace("|", " "): symbol for key, symbol in vocabulary.items()}

    def compute(self, analysis: Analysis) -> Emissions | None:
        if not (clip := analysis.segment.clip):
            return None
        padded = np.pad(clip.samples, (0, max(SHORTEST - len(clip.samples), 0)))
        standard = (padded - padded.mean()) / np.sqrt(padded.var() + 1e-7)
        [[scores]] = self._runtime.run(None, {"samples": standard[None, None].astype(np.float32)})
        return Emissions(scores, self._symbols)


class Wav2Vec2(Source):
    reads, uses = Reads.SPELLING, (CtcEncoding,)

    def compute(self, analysis: Analysis) -> Columns:
        if not (emissions := analysis[CtcEncoding]):
            return {}
        spellings = [" ".join(spoken_words(text)) for text in analysis.texts]
        words = [[emissions.symbols[letter] for letter in spelling] for spelling in spellings]
        if (aligned := align_spellings(emissions.scores, words, emissions.symbols[" "])) is None:
            return {}
        columns = by_column(_of_word(emissions, text, *path) for text, path in zip(spellings, aligned, strict=True))
        return columns | {"utterance": known_mean(columns["regret_per_letter"])}


def align_spellings(
    scores: np.ndarray, words: Sequence[Sequence[int]], space: int
) -> list[tuple[np.ndarray, np.ndarray]] | None:
    """For each word, its frames and the symbol at each; None if the words do not fit.

    Each word holds the frames up to the end of the space after it, so that every frame counts against some word.
    """
    labels = [(symbol, position) for position, word in enumerate(words) if word for symbol in (*word, space)]
    if not labels or (states := best_path(scores, [symbol for symbol, _ in labels])) is None:
        return None
    symbols, owners = np.array(labels)[(states // 2).clip(max=len(labels) - 1)].T
    symbols[states % 2 == 0] = BLANK
    return [(frames := np.flatnonzero(owners == position), symbols[frames]) for position in range(len(words))]


def best_path(scores: np.ndarray, labels: Sequence[int]) -> np.ndarray | None:
    """Viterbi over CTC's states, in which the odd ones are the labels and the even ones the blanks around them."""
    symbols = np.full(2 * len(labels) + 1, BLANK)
    symbols[1::2] = labels
    skipping = np.where(symbols[2:] != symbols[:-2], 0, -np.inf)  # over a blank, between different labels
    ways = np.full((3, len(symbols)), -np.inf)
    best = np.where(np.arange(len(symbols)) == 0, 0, -np.inf)
    moves = np.empty((len(scores), len(symbols)), np.int8)
    for frame, emissions in enumerate(scores[:, symbols]):
        ways[0], ways[1, 1:], ways[2, 2:] = best, best[:-1], best[:-2] + skipping
        moves[frame], best = ways.argmax(axis=0), ways.max(axis=0) + emissions
    state = len(symbols) - 2 + int(best[-2:].argmax())
    if best[state] == -np.inf:
        return None
    path = np.empty(len(scores), int)
    for frame in reversed(range(len(scores))):
        path[frame] = state
        state -= int(moves[frame, state])
    return path


def _of_word(emissions: Emissions, spelling: str, frames: np.ndarray, symbols: np.ndarray) -> dict[str, float]:
    if not spelling:
        return {}
    best, own = emissions.scores[frames].max(axis=1), emissions.scores[frames, symbols]
    regret, heard = best - own, emissions.best_text(frames)
    return {
        "regret": np.log1p(regret.sum()),
        "regret_per_letter": np.log1p(regret.sum() / len(spelling)),
        "worst_regret": np.log1p(regret.max()),
        "surprise": np.log(1e-3 - own.sum()),
        "its_own_doubt": np.log(1e-3 - best.mean()),
        "similarity": Levenshtein.normalized_similarity(spelling, heard),
        "agrees": spelling == heard,
    }
