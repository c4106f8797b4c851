"""Read the arrays in a `pytorch_model.bin`, the only form in which most OPUS-MT models are published.

The file is a pickle, but nothing in it is run: the few names that describe a tensor are answered with
plain records of our own, and any other name is refused.
"""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

STORAGE_TYPES = {
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "BFloat16Storage": "bfloat16",
    "LongStorage": "<i8",
}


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
