"""Rescoring: how likely other neural models find the same words. Two Whispers hear the sound; GPT-2 does not."""

from collections.abc import Sequence
from itertools import chain

import ctranslate2
import numpy as np

from cslt._internal.executor import Cores
from cslt.checkpoints import load_model, model_folder, read_tokeniser
from cslt.phonetics.lexicon import zipf
from cslt.recognisers.whisper.decoding import EncodedClip
from cslt.recognisers.whisper.model import WhisperModel
from cslt.text.tokens import plain
from detectors.evidence.analysis import Analysis, Columns, Reads, Source, Step, floats, known_mean, logit

GPT2, GPT2_START = "distilbert/distilgpt2", "<|endoftext|>"
WORDS_AT_ONCE, TOKENS_PER_WORD = 100, 10  # so that any text fits the model's 1,024 positions


class WhisperEncoding(Step[EncodedClip | None]):
    reads = Reads.SOUND
    model: str

    def __init__(self, cores: Cores) -> None:
        self._model = WhisperModel(self.model, "cpu", cores)

    def compute(self, analysis: Analysis) -> EncodedClip | None:
        return EncodedClip(self._model, clip) if (clip := analysis.segment.clip) else None


class Rescoring(Source):
    """It uses one `WhisperEncoding`."""

    reads = Reads.SPELLING

    def compute(self, analysis: Analysis) -> Columns:
        encoded = analysis[self.uses[0]]
        if not (tokens := encoded and encoded.score(analysis.texts)):
            return {}
        log_probability = floats(np.log(np.add(each, 1e-9)).sum() for each in tokens)
        mean = floats(map(np.mean, tokens))
        return {
            "mean": logit(mean),
            "weakest": logit(floats(map(min, tokens))),
            "surprise": np.log1p(-log_probability.clip(max=0)),
            "utterance": known_mean(logit(mean)),
        }


class TinyEncoding(WhisperEncoding):
    model = "openai/whisper-tiny.en"


class SmallEncoding(WhisperEncoding):
    model = "openai/whisper-small"


class WhisperTiny(Rescoring):
    uses = (TinyEncoding,)


class WhisperSmall(Rescoring):
    uses = (SmallEncoding,)


class Gpt2(Source):
    reads = Reads.SPELLING

    def __init__(self, cores: Cores) -> None:
        folder = model_folder(GPT2)
        self._model = load_model(ctranslate2.Generator, folder, GPT2, "cpu", cores)
        self._tokeniser = read_tokeniser(folder)

    def compute(self, analysis: Analysis) -> Columns:
        texts = analysis.texts
        runs = [self._score(texts[start : start + WORDS_AT_ONCE]) for start in range(0, len(texts), WORDS_AT_ONCE)]
        log_probability, regret = np.hstack(runs)
        over_frequency = log_probability - np.log(10) * floats(zipf(plain(text)) - 9 for text in texts)
        return {
            "word": log_probability,
            "over_frequency": over_frequency,
            "regret": regret,
            "utterance": log_probability.mean(),
        }

    def _score(self, words: Sequence[str]) -> np.ndarray:
        """Two rows: each word's log probability, and how much higher the best token's was than its first token's."""
        texts = [words[0] or " ", *(f" {word}" for word in words[1:])]
        by_word = [
            self._tokeniser.encode(text.encode(errors="replace").decode()).ids[:TOKENS_PER_WORD] for text in texts
        ]
        tokens = list(chain(*by_word))
        inputs = [self._tokeniser.token_to_id(GPT2_START), *tokens[:-1]]
        [everything] = np.asarray(self._model.get().forward_batch([inputs], return_log_probs=True))
        own, firsts = everything[range(len(tokens)), tokens], np.cumsum([0, *map(len, by_word[:-1])])
        return np.array([np.add.reduceat(own, firsts), (everything.max(axis=1) - own)[firsts]], float)
