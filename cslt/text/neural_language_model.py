"""How likely GPT-2 finds each word of a text."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from cslt.checkpoints import load_model, model_folder

START = "<|endoftext|>"
WORDS_AT_ONCE, TOKENS_PER_WORD = 100, 10  # so that any text fits the model's 1,024 positions


class WordScore(NamedTuple):
    log_probability: float
    regret: float  # how much likelier, in logs, the best token was than the word's first


class NeuralLanguageModel:
    def __init__(self, model: str) -> None:
        folder = model_folder(model)
        self._model = load_model(ctranslate2.Generator, folder, model)
        self._tokeniser = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokeniser.encode_special_tokens = True  # a word that spells one is still only text

    def score(self, words: Sequence[str]) -> Iterator[WordScore]:
        for start in range(0, len(words), WORDS_AT_ONCE):
            yield from self._score_together(words[start : start + WORDS_AT_ONCE])

    def _score_together(self, words: Sequence[str]) -> Iterator[WordScore]:
        texts = [words[0] or " ", *(f" {word}" for word in words[1:])]
        by_word = [
            self._tokeniser.encode(text.encode(errors="replace").decode()).ids[:TOKENS_PER_WORD] for text in texts
        ]
        tokens = list(chain(*by_word))
        output = self._model.forward_batch([[self._tokeniser.token_to_id(START), *tokens[:-1]]], return_log_probs=True)
        [everything] = np.asarray(output)
        own, firsts = everything[range(len(tokens)), tokens], np.cumsum([0, *map(len, by_word[:-1])])
        return map(WordScore, np.add.reduceat(own, firsts).tolist(), (everything.max(axis=1) - own)[firsts].tolist())
