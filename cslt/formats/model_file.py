"""The file that a small model is saved in: safetensors, so only arrays and JSON."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from cslt.errors import InputError

FORMAT = 1


@dataclass(frozen=True)
class ModelFile:
    kind: str
    arrays: dict[str, np.ndarray]
    facts: dict[str, Any]  # names, settings, and under "fitted_on" the data and the scores

    def to_bytes(self) -> bytes:
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        return save(arrays, {"cslt": json.dumps({"kind": self.kind, "format": FORMAT, "facts": self.facts})})

    @classmethod
    def read(cls, path: Path, kind: str) -> "ModelFile":
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads((file.metadata() or {}).get("cslt", "{}"))
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118  (not a dictionary)
        except (OSError, SafetensorError, ValueError) as error:
            raise InputError(f"{path}: not a readable model file ({error})") from error
        if header.get("kind") != kind:
            raise InputError(f"{path}: not a cslt model of the kind {kind!r}")
        if header["format"] != FORMAT:
            raise InputError(f"{path}: it is in format {header['format']}, and this cslt reads {FORMAT}: upgrade cslt")
        return cls(kind, arrays, header["facts"])
