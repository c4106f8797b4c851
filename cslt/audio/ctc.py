"""A wav2vec2 model's letters for each frame, and the best path through them for given words."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from cslt._internal.executor import THREADS_PER_WORKER
from cslt._internal.onnx_runtime import open_runtime
from cslt.checkpoints import model_folder
from cslt.errors import naming
from cslt.values import SAMPLE_RATE, Samples

BLANK = 0
SHORTEST = SAMPLE_RATE // 10


class LetterModel:
    def __init__(self, model: str | Path) -> None:
        folder = model_folder(model)
        with naming(folder):
            self._runtime = open_runtime((folder / "model.onnx").read_bytes(), THREADS_PER_WORKER)
        self._ids = {
            key.lower().replace("|", " "): id for key, id in json.loads((folder / "vocab.json").read_bytes()).items()
        }
        self._letters = {id: letter for letter, id in self._ids.items() if len(letter) == 1}
        self.space: int = self._ids[" "]

    def log_probabilities(self, samples: Samples) -> np.ndarray:
        """Frames of 20 ms by symbols."""
        padded = np.pad(samples, (0, max(SHORTEST - len(samples), 0)))
        standard = (padded - padded.mean()) / np.sqrt(padded.var() + 1e-7)
        return np.asarray(self._runtime.run(None, {"samples": standard[None, None].astype(np.float32)})[0][0])

    def encode(self, text: str) -> list[int]:
        return [self._ids[letter] for letter in text]

    def decode(self, path: np.ndarray) -> str:
        return "".join(self._letters.get(symbol, "") for symbol, _ in groupby(path)).strip()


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
