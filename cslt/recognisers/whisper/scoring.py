"""How likely a Whisper finds words that it did not write."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from cslt._internal.executor import WORKERS, shared
from cslt.checkpoints import model_folder
from cslt.recognisers.whisper.decoding import FULL_WINDOW, LEAST_PADDING
from cslt.recognisers.whisper.model import LONGEST_OUTPUT, WhisperModel, log_mel, pad_to
from cslt.recognisers.whisper.words import spoken_tokens
from cslt.values import Clip

SHORTEST_WINDOW = 10  # seconds; given words cannot loop


class WhisperScorer:
    def __init__(self, model: str | Path) -> None:
        self._model = WhisperModel(model)
        self._tokeniser = Tokenizer.from_file(str(model_folder(model) / "tokenizer.json"))
        self._tokeniser.encode_special_tokens = True  # a word that spells one is still only text
        self.hear = shared(latest=WORKERS + 1)(self._hear)

    def score(self, clip: Clip, words: Sequence[str]) -> list[list[float]] | None:
        """The probabilities of each word's tokens, or None if there are more than Whisper can take."""
        tokens: list[str] = []
        places = []
        for word in words:
            own = self._tokeniser.encode(f" {word}", add_special_tokens=False).tokens
            tokens += own
            places.append(spoken_tokens(tokens, range(len(tokens) - len(own), len(tokens))))
        if len(tokens) > LONGEST_OUTPUT:
            return None
        probabilities = self._model.align(self.hear(clip), tokens).probabilities
        return [probabilities[place.start : place.stop] for place in places]

    def _hear(self, clip: Clip) -> np.ndarray:
        """Most of the work, and it needs no words."""
        window = min(max(int(clip.end - clip.start) + LEAST_PADDING, SHORTEST_WINDOW), FULL_WINDOW)
        return self._model.encode(pad_to(log_mel(clip.samples, self._model.bands), window))
