"""Large models by name or folder, as CTranslate2 folders: downloaded and converted once, then used offline."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ctranslate2

from cslt._internal.cache import cache_folder
from cslt._internal.executor import THREADS_PER_WORKER, WORKERS
from cslt.errors import InputError
from cslt.values import Device


def model_folder(model: str | Path) -> Path:
    source = Path(model).expanduser()
    if (source / "model.bin").is_file():
        return source
    is_local = (source / "config.json").is_file()
    if not is_local and (source.exists() or source.is_absolute() or str(model).count("/") != 1):
        raise InputError(f"{model}: neither a model's folder nor a Hugging Face name such as openai/whisper-base.en")

    converted = cache_folder("models") / (_fingerprint(source) if is_local else str(model).replace("/", "--"))
    if not converted.exists():
        from cslt.checkpoints.conversion import install  # slow to import, and needed once

        install(str(model), source if is_local else None, converted)
    return converted


def load_model(kind: Any, folder: Path, name: str, device: Device = "cpu") -> Any:
    """Start one of CTranslate2's model classes with a replica for each worker; they share the weights.

    A GPU works in int8 too, as the detectors were fitted: T5 overflows in half precision.
    """
    if device == "cuda" and not ctranslate2.get_cuda_device_count():
        raise InputError("cuda: CTranslate2 finds no NVIDIA GPU with a working driver here")
    try:
        return kind(str(folder), device, compute_type="int8", inter_threads=WORKERS, intra_threads=THREADS_PER_WORKER)
    except (RuntimeError, ValueError, MemoryError) as error:
        remedy = f"; delete {folder} to convert it again" if folder != Path(name).expanduser() else ""
        raise InputError(f"{name}: cannot load this as a {kind.__name__} model ({error}){remedy}") from error


def check_device(device: Device, step: Callable[[], object]) -> None:
    """CUDA's libraries are looked for only at a model's first step, so take one now."""
    try:
        if device == "cuda":
            step()
    except RuntimeError as error:
        raise InputError(f"cuda: {error}") from error


def read_vocabulary(folder: Path, side: str = "") -> list[str]:
    """A CTranslate2 model's tokens in order of id. For a translator, `side` is "source" or "target"."""
    for stem in (f"{side}_vocabulary", "shared_vocabulary", "vocabulary"):
        if (path := folder / f"{stem}.json").exists():
            return list(json.loads(path.read_bytes()))
        if (path := folder / f"{stem}.txt").exists():
            return path.read_bytes().decode().removesuffix("\n").split("\n")
    raise InputError(f"{folder}: the model has no vocabulary file")


def _fingerprint(folder: Path) -> str:
    """A name that changes whenever the checkpoint is saved again."""
    files = sorted((str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in folder.resolve().iterdir())
    return f"{folder.resolve().name}-{hashlib.sha256(repr(files).encode()).hexdigest()[:16]}"
