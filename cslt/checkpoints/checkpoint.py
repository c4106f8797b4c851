"""Read a folder in Hugging Face's layout, without PyTorch."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, which fine-tuned checkpoints often use)
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from cslt.checkpoints.layers import Weights
from cslt.checkpoints.torch_file import read_torch_file


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    def json(self, name: str) -> dict[str, Any]:
        return dict(json.loads((self.folder / name).read_bytes()))

    @cached_property
    def config(self) -> dict[str, Any]:
        """The architecture's settings, overlaid with those for generation."""
        has_generation = (self.folder / "generation_config.json").exists()
        return self.json("config.json") | (self.json("generation_config.json") if has_generation else {})

    @cached_property
    def weights(self) -> Weights:
        shards = [load_file(path) for path in self.folder.glob("model*.safetensors")]
        shards = shards or [read_torch_file(path) for path in self.folder.glob("pytorch_model*.bin")]
        if not shards:
            raise FileNotFoundError("it has neither model.safetensors nor pytorch_model.bin")
        return Weights({name: array for shard in shards for name, array in shard.items()})

    def tokens(self) -> list[str]:
        """The vocabulary, in order of id."""
        if (path := self.folder / "tokenizer.json").exists():
            ids = Tokenizer.from_file(str(path)).get_vocab()
        else:
            ids = self.json("vocab.json") | self.json("added_tokens.json")
        return sorted(ids, key=ids.__getitem__)
