"""A CTranslate2 translator's subwords: cut words into them, and join them again."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from cslt.errors import InputError


@dataclass(frozen=True)
class Subwords:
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
