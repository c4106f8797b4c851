"""Read a checkpoint in Hugging Face's layout, without PyTorch."""

import json
import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, which fine-tuned checkpoints often use)
import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

STORAGE_TYPES = {
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "BFloat16Storage": "bfloat16",
    "LongStorage": "<i8",
}


@dataclass(frozen=True)
class Weights:
    """The arrays under one prefix of a checkpoint: `weights / "encoder" / 0` descends."""

    arrays: Mapping[str, np.ndarray]
    prefix: str = ""

    def __truediv__(self, name: str | int) -> "Weights":
        return Weights(self.arrays, f"{self.prefix}{name}.")

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.arrays

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[self.prefix + name].astype(np.float32, copy=False)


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


class _Storage(NamedTuple):
    dtype: np.dtype
    key: str


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def view(self, data: bytes) -> np.ndarray:
        size = self.storage.dtype.itemsize
        strides = [stride * size for stride in self.strides]
        return np.ndarray(self.shape, self.storage.dtype, data, self.offset * size, strides)  # checks its bounds


class _Describer(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda storage, offset, shape, strides, *_: _Tensor(storage, offset, shape, strides)
            case "torch", _ if name in STORAGE_TYPES:
                return np.dtype(STORAGE_TYPES[name])
        raise pickle.UnpicklingError(f"its weights refer to {module}.{name}, which is not a tensor")

    def persistent_load(self, saved: Any) -> _Storage:
        _, dtype, key, *_ = saved
        return _Storage(dtype, key)


def read_torch_file(path: Path) -> dict[str, np.ndarray]:
    """Read a `pytorch_model.bin`, the only form in which most OPUS-MT models are published.

    The file is a pickle, but nothing in it is run: the few names that describe a tensor are answered with
    plain records of our own, and any other name is refused.
    """
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        tensors, data = _read_zip(file) if is_zip else _read_stream(file)
    return {name: tensor.view(data[tensor.storage.key]) for name, tensor in tensors.items()}


def _read_zip(file: IO[bytes]) -> tuple[dict[str, _Tensor], dict[str, bytes]]:
    """The layout since PyTorch 1.6."""
    [root] = zipfile.Path(file).iterdir()
    with (root / "data.pkl").open("rb") as description:
        tensors = _Describer(description).load()
    return tensors, {entry.name: entry.read_bytes() for entry in (root / "data").iterdir()}


def _read_stream(file: IO[bytes]) -> tuple[dict[str, _Tensor], dict[str, bytes]]:
    """The older layout: five pickles, then each storage after its length."""
    _magic, _protocol, _platform, tensors, keys = (_Describer(file).load() for _ in range(5))
    sizes = {tensor.storage.key: tensor.storage.dtype.itemsize for tensor in tensors.values()}
    return tensors, {key: file.read(int.from_bytes(file.read(8), "little") * sizes[key]) for key in keys}
