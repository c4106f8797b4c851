"""Large models by name or folder, as CTranslate2 folders: downloaded and converted once, then used offline."""

import hashlib
import json
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, get_args

import ctranslate2
from tokenizers import Tokenizer

from cslt._internal.cache import cache_folder, code_fingerprint, file_stamp
from cslt._internal.executor import Cores, ProcessLocal
from cslt.errors import InputError
from cslt.values import Device


def model_folder(model: str | Path) -> Path:
    source = Path(model).expanduser()
    if (source / "model.bin").is_file():
        return source
    is_local = (source / "config.json").is_file()
    if not is_local and (source.exists() or not re.fullmatch(r"\w[^/]*/[^/]+", str(model))):
        raise InputError(f"{model}: neither a model's folder nor a Hugging Face name such as openai/whisper-base.en")

    converted = cache_folder("models") / _cache_name(str(model), source if is_local else None)
    if not converted.exists():
        from cslt.checkpoints.conversion import install  # slow to import, and needed once

        install(str(model), source if is_local else None, converted)
    return converted


def architecture_of(folder: Path) -> str | None:
    """CTranslate2's name for it, such as "WhisperSpec", which follows the version at the start of `model.bin`."""
    if not (path := folder / "model.bin").is_file():
        return None
    with path.open("rb") as file:
        name = re.match(rb"(?s).{6}(\w+)\0", file.read(64))
    return name[1].decode() if name else None


def load_model(kind: Any, folder: Path, name: str, device: Device, cores: Cores) -> ProcessLocal[Any]:
    """Start one of CTranslate2's model classes with a replica for each worker; they share the weights.

    A GPU works in int8 too, as the detectors were fitted: T5 overflows in half precision.
    """
    if device not in get_args(Device):
        raise InputError(f"{device}: the device is cpu or cuda")
    if device == "cuda" and not ctranslate2.get_cuda_device_count():
        raise InputError("cuda: CTranslate2 finds no NVIDIA GPU with a working driver here")

    def load() -> Any:
        threads = {"inter_threads": cores.workers, "intra_threads": cores.threads_per_worker}
        try:
            # Not on the caller's thread: OpenMP would tie a pool to it, which hangs in a forked child.
            with ThreadPoolExecutor(1) as loader:
                return loader.submit(kind, str(folder), device, compute_type="int8", **threads).result()
        except (RuntimeError, ValueError, MemoryError) as error:
            raise unusable(name, folder, f"cannot load this as a {kind.__name__} model ({error})") from error

    model = ProcessLocal(load)
    model.get()
    return model


def unusable(name: str, folder: Path, cause: str) -> InputError:
    """The error for a model that may be damaged, with the remedy if the folder is the cache's."""
    remedy = f"; delete {folder} to convert it again" if folder != Path(name).expanduser() else ""
    return InputError(f"{name}: {cause}{remedy}")


def read_tokeniser(folder: Path) -> Tokenizer:
    if not (path := folder / "tokenizer.json").is_file():
        raise InputError(f"{folder}: the model has no tokenizer.json")
    tokeniser = Tokenizer.from_file(str(path))
    tokeniser.encode_special_tokens = True  # a word that spells one is still only text
    return tokeniser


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


def _cache_name(model: str, local: Path | None) -> str:
    """It changes with the converter, and when a local checkpoint is saved again."""
    source = local and (local.resolve(), file_stamp(local))
    made_by = code_fingerprint("cslt.checkpoints.conversion"), ctranslate2.__version__, source
    stem = local.resolve().name if local else model.replace("/", "--")
    return f"{stem}-{hashlib.sha256(repr(made_by).encode()).hexdigest()[:16]}"
