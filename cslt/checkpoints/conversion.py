"""Download a checkpoint from Hugging Face, and write it in int8 for CTranslate2 or onnxruntime."""

import pickle
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import tqdm
from safetensors import SafetensorError

from cslt._internal.executor import read_ahead
from cslt._internal.progress import STYLE
from cslt._internal.writing import atomic_folder
from cslt.checkpoints import wav2vec2
from cslt.checkpoints.architectures import ARCHITECTURES, Spec, quantise
from cslt.checkpoints.reading import Checkpoint
from cslt.errors import InputError

TOKENISERS = ["tokenizer.json", "*.spm", "*.model"]
WEIGHTS_BY_PREFERENCE = [
    ["model.bin", "model.safetensors", "model-*.safetensors"],
    ["pytorch_model.bin", "pytorch_model-*.bin"],
]


def install(name: str, source: Path | None, destination: Path) -> None:
    """From a folder, or else from the hub. The destination appears whole or not at all.

    Processes take turns, so the second finds the work done, and any draft is that of one which was killed.
    """
    with FileLock(destination.parent.with_suffix(".lock")):
        for draft in destination.parent.glob(".*.partial"):
            shutil.rmtree(draft, ignore_errors=True)
        if not destination.exists():
            source = source or _download(name)
            with atomic_folder(destination) as draft:
                _convert(name, source, draft)


def _download(name: str) -> Path:
    for weights in WEIGHTS_BY_PREFERENCE:
        folder = fetch(name, ["*.json", "vocabulary.txt", *TOKENISERS, *weights])
        if any(any(folder.glob(pattern)) for pattern in weights):
            break
    return folder


def _convert(name: str, source: Path, folder: Path) -> None:
    try:
        _write(source, folder)
    except KeyError as error:
        raise InputError(f"{name}: cannot convert this model (it lacks or does not support {error})") from error
    except (OSError, ValueError, EOFError, SafetensorError, pickle.UnpicklingError) as error:
        raise InputError(f"{name}: cannot convert this model ({error})") from error


def _write(source: Path, folder: Path) -> None:
    if (source / "model.bin").exists():
        shutil.copytree(source, folder, dirs_exist_ok=True)
        return
    checkpoint = Checkpoint(source)
    architecture = checkpoint.config["model_type"]
    if architecture == "wav2vec2":
        wav2vec2.write(checkpoint, folder)
    elif architecture in ARCHITECTURES:
        _write_for_ctranslate2(ARCHITECTURES[architecture](checkpoint), source, folder)
    else:
        raise ValueError(f"it is a {architecture} model: convert it with CTranslate2's own converter")


def _write_for_ctranslate2(spec: Spec, source: Path, folder: Path) -> None:
    quantise(spec)
    spec.validate()
    spec.optimize()
    spec.save(str(folder))
    for pattern in TOKENISERS:
        for path in source.glob(pattern):
            shutil.copyfile(path, folder / path.name)


def fetch(name: str, patterns: Sequence[str]) -> Path:
    class Bar(tqdm):
        """As our other bars, and with the model's name."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | STYLE | {"postfix": name})  # type: ignore[no-untyped-call]

    download = partial(snapshot_download, allow_patterns=list(patterns), tqdm_class=Bar)
    try:
        # On another thread, since the client would make Ctrl-C wait for the end of a file.
        [folder] = read_ahead(map(download, [name]), 1)
        return Path(folder)
    except Exception as error:  # the hub, its HTTP client and the disk each raise their own kinds
        raise InputError(f"{name}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    answers = (each.response for each in (error, error.__cause__) if isinstance(each, HfHubHTTPError))
    if any(answer is not None and answer.status_code in (401, 403, 404) for answer in answers):
        return "Hugging Face has no such model, or does not let this machine have it"
    if isinstance(error, LocalEntryNotFoundError):
        return "it is not on this machine yet, and Hugging Face cannot be reached; run this once with a network"
    first_line, *_ = str(error).strip().splitlines() or [type(error).__name__]
    return f"the download failed ({first_line}); run this again"
