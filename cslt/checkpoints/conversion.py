"""Fetch a checkpoint and write it in int8, for CTranslate2 or onnxruntime."""

import pickle
import shutil
from pathlib import Path

from filelock import FileLock
from safetensors import SafetensorError

from cslt.checkpoints import gpt2, marian, t5, wav2vec2, whisper
from cslt.checkpoints.checkpoint import Checkpoint
from cslt.checkpoints.hub import fetch
from cslt.checkpoints.layers import Spec
from cslt.checkpoints.quantising import quantise
from cslt.errors import InputError
from cslt.writing import new_folder

SPECIFIERS = {"gpt2": gpt2.specify, "marian": marian.specify, "t5": t5.specify, "whisper": whisper.specify}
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
            with new_folder(destination) as draft:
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
    elif architecture in SPECIFIERS:
        _write_for_ctranslate2(SPECIFIERS[architecture](checkpoint), source, folder)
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
