"""How a model is saved: as arrays and JSON in one file, with the version of its format and a checksum.

A detector is ONNX, so that it runs without cslt, and every other model is safetensors. Both are sealed alike.
"""

import json
import os
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from cslt.errors import InputError, naming

FORMAT = 1
NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"  # read once, on import
BLANK_SEAL = "cslt-crc32:00000000"
SEAL = re.compile(rb"cslt-crc32:([0-9a-f]{8})")


@dataclass(frozen=True)
class ModelFile:
    kind: str
    arrays: dict[str, np.ndarray]
    facts: dict[str, Any]  # names, settings, and under "fitted_on" the data and the scores

    def to_bytes(self) -> bytes:
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        header = {"seal": BLANK_SEAL, "kind": self.kind, "format": FORMAT, "facts": self.facts}
        return sealed(save(arrays, {"cslt": json.dumps(header)}))

    @classmethod
    def read(cls, path: Path, kind: str) -> "ModelFile":
        with naming(path):
            data = read_model(path)
            try:
                arrays = load(data)
                header = json.loads(_metadata(data).get("cslt", "{}"))
            except (SafetensorError, ValueError) as error:
                raise InputError("not a cslt model, or a damaged one") from error
            if header.get("kind") != kind:
                raise InputError(f"not a cslt model of the kind {kind!r}")
            verify(data, header.get("format"), FORMAT)
        return cls(kind, arrays, header["facts"])


def read_model(path: Path) -> bytes:
    try:
        if path.stat().st_size >= 2**31:
            raise InputError("it is far too large to be one of cslt's own models")
        return path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror) from error


def sealed(data: bytes) -> bytes:
    """Fill in the `BLANK_SEAL` that the file holds with the checksum of all its other bytes."""
    if not (seal := SEAL.search(data)):
        raise InputError("it is damaged, or was changed after it was saved")
    before, after = memoryview(data)[: seal.start(1)], memoryview(data)[seal.end(1) :]
    return b"".join([before, b"%08x" % crc32(after, crc32(before)), after])


def verify(data: bytes, version: object, known: int) -> None:
    """The version comes first, since a later format may be sealed in another way."""
    if isinstance(version, int) and version > known:
        raise InputError(f"it is in format {version}, and this cslt reads up to format {known}: upgrade cslt")
    if sealed(data) != data:
        raise InputError("it is damaged, or was changed after it was saved")


def open_runtime(model: bytes, threads: int = 1) -> Any:
    """An onnxruntime session. It is opened from bytes, so that a model cannot name other files to read."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's exceptions have no base class of their own
        raise InputError("not an ONNX model, or a damaged one, or one for a newer cslt") from error


@cache
def import_onnxruntime() -> Any:
    """Without its telemetry, which reports to Microsoft, and whose threads crash a forked child at its exit."""
    was_set = NO_TELEMETRY in os.environ
    os.environ.setdefault(NO_TELEMETRY, "1")
    try:
        return import_module("onnxruntime")
    finally:
        if not was_set:
            os.environ.pop(NO_TELEMETRY, None)


def _metadata(data: bytes) -> dict[str, str]:
    """safetensors gives it only from a path, which could change between two reads."""
    return dict(json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")]).get("__metadata__", {}))
