"""Any CTranslate2 translation model, with token scores and word alignments from its attention."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from langcodes import closest_supported_match, tag_is_valid
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from cslt._internal.executor import Cores
from cslt.checkpoints import check_device, load_model, model_folder, read_vocabulary
from cslt.errors import InputError
from cslt.text.tokens import longest_repeat
from cslt.translators import Translator
from cslt.values import Device, TargetWord

T5_LANGUAGES = {"de": "German", "fr": "French", "ro": "Romanian"}
MARIAN_TAG = re.compile(r">>(\w+)<<")
TAGS_BY_ENGLISH_TAG = {
    "__en__": re.compile(r"__([a-z]{2,3})__"),  # M2M-100
    "eng_Latn": re.compile(r"([a-z]{3}_[A-Z][a-z]{3})"),  # NLLB
}

BEAM = 2
BATCH_TOKENS = 512
LOOP = 4  # repeated tokens beyond those that the source repeats
SHARE_OF_STRONGEST = 0.5  # the attention that makes a word a source, against the most attended one


@dataclass(frozen=True)
class Subwords:
    """A model's tokeniser: it cuts a word into subwords, and joins subwords again."""

    split: Callable[[str], list[str]]
    join: Callable[[list[str]], str]


def load_subwords(folder: Path) -> Subwords:
    if models := [*folder.glob("source.spm"), *sorted(folder.glob("*.model"))]:
        pieces = SentencePieceProcessor(model_proto=models[0].read_bytes())
        return Subwords(
            split=lambda word: list(pieces.encode(word, out_type=str)),
            join=lambda tokens: "".join(tokens).replace("\u2581", " "),
        )
    if (folder / "tokenizer.json").exists():
        tokeniser = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return Subwords(
            split=lambda word: list(tokeniser.encode(f" {word}", add_special_tokens=False).tokens),
            join=tokeniser.decoder.decode,
        )
    raise InputError(f"{folder}: no tokeniser: copy the model's source.spm, *.model or tokenizer.json into the folder")


class Prompt(NamedTuple):
    """The tokens that go before the source, and those that the target must begin with."""

    source: list[str]
    target: list[str]


def prompt_for(to: str, vocabulary: Collection[str], subwords: Subwords) -> Prompt:
    """Each family of models is told the language in its own way, and its vocabulary shows the family.

    Raises LookupError if the model chooses among languages and `to` is not one of them.
    """
    if "<extra_id_0>" in vocabulary:
        task = f"translate English to {T5_LANGUAGES[to]}:"
        return Prompt([piece for word in task.split() for piece in subwords.split(word)], [])
    for english, pattern in TAGS_BY_ENGLISH_TAG.items():
        if english in vocabulary:
            return Prompt([english], [_tag(to, pattern, vocabulary)])
    if any(map(MARIAN_TAG.fullmatch, vocabulary)):
        return Prompt([_tag(to, MARIAN_TAG, vocabulary)], [])
    return Prompt([], [])


def _tag(language: str, pattern: re.Pattern[str], vocabulary: Collection[str]) -> str:
    tags = {match[1]: match[0] for match in map(pattern.fullmatch, sorted(vocabulary)) if match}
    return tags[closest_supported_match(language, list(filter(tag_is_valid, tags)), max_distance=9) or language]


class NeuralTranslator(Translator):
    def __init__(self, name: str, to: str, device: Device, cores: Cores) -> None:
        self.name, self.workers = name, cores.workers
        folder = model_folder(name)
        self._model = load_model(ctranslate2.Translator, folder, name, device, cores)
        self._subwords = load_subwords(folder)
        vocabulary = set(read_vocabulary(folder, "source"))
        try:
            self._prompt = prompt_for(to, vocabulary, self._subwords)
        except LookupError:
            raise InputError(f"{name}: this model does not translate into {to!r}") from None
        # Models from Marian and fairseq add the end of the source themselves; those from OpenNMT want none.
        adds_its_own = json.loads((folder / "config.json").read_bytes()).get("add_source_eos")
        self._ending = [] if adds_its_own or "<blank>" in vocabulary else ["</s>"]
        check_device(device, lambda: self.translate_batch(["Yes."]))

    def translate_batch(self, sentences: Sequence[str], text_only: bool = False) -> list[list[TargetWord]]:
        pieces = [[self._subwords.split(word) for word in sentence.split()] for sentence in sentences]
        sources = [
            [*self._prompt.source, *(piece for word in words for piece in word), *self._ending] for words in pieces
        ]
        results = [
            self._search([source], no_repeat_ngram_size=3)[0] if _loops(source, result.hypotheses[0]) else result
            for source, result in zip(sources, self._search(sources), strict=True)
        ]
        targets = [result.hypotheses[0] for result in results]
        if text_only:
            return [[TargetWord(text) for text, _ in self._split(target)] for target in targets]
        scores = self._model.get().score_batch(sources, targets, max_batch_size=BATCH_TOKENS, batch_type="tokens")
        return [
            self._words(words, result, np.exp(score.log_probs))
            for words, result, score in zip(pieces, results, scores, strict=True)
        ]

    def _search(self, sources: list[list[str]], **options: int) -> list[Any]:
        results: list[Any] = self._model.get().translate_batch(
            sources,
            [self._prompt.target] * len(sources) if self._prompt.target else None,
            beam_size=BEAM,
            length_penalty=0,  # with any other, the search can stop before its best hypothesis has ended
            max_decoding_length=max(map(_longest_target, sources), default=1),
            max_batch_size=BATCH_TOKENS,
            batch_type="tokens",
            disable_unk=True,
            return_attention=True,
            **options,
        )
        return results

    def _words(self, source_words: list[list[str]], result: Any, probabilities: np.ndarray) -> list[TargetWord]:
        owners = np.repeat(range(len(source_words)), [len(word) for word in source_words]).astype(int)
        attention = np.array(result.attention[0])[:, len(self._prompt.source) :][:, : len(owners)]
        words = []
        for text, positions in self._split(result.hypotheses[0]):
            weights = np.bincount(owners, attention[positions].sum(axis=0))
            sources = np.flatnonzero(weights >= SHARE_OF_STRONGEST * weights.max(initial=0))
            words.append(TargetWord(text, tuple(sources.tolist()), tuple(probabilities[positions].tolist())))
        return words

    def _split(self, tokens: list[str]) -> list[tuple[str, list[int]]]:
        """Each word, with its tokens' positions. A token opens a word if it puts a space after the one before."""
        groups: list[list[int]] = []
        for position in range(len(self._prompt.target), len(tokens)):
            if not groups or " " in self._subwords.join(["a", tokens[position]]):
                groups.append([])
            groups[-1].append(position)
        return [(text, own) for own in groups for text in self._subwords.join([tokens[i] for i in own]).split()]


def _longest_target(source: list[str]) -> int:
    return 3 * len(source) + 8


def _loops(source: list[str], target: list[str]) -> bool:
    return len(target) >= _longest_target(source) or longest_repeat(target) >= 2 * longest_repeat(source) + LOOP
