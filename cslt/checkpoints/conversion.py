"""Fetch a checkpoint and write it in int8, for CTranslate2 or onnxruntime."""

import pickle
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import snapshot_download
from safetensors import SafetensorError

from cslt.checkpoints import gpt2, marian, t5, wav2vec2, whisper
from cslt.checkpoints.checkpoint import Checkpoint
from cslt.checkpoints.layers import Spec
from cslt.errors import InputError

SPECIFIERS = {"gpt2": gpt2.specify, "marian": marian.specify, "t5": t5.specify, "whisper": whisper.specify}
TOKENISERS = ["tokenizer.json", "*.spm", "*.model"]
WEIGHTS_BY_PREFERENCE = [
    ["model.bin", "model.safetensors", "model-*.safetensors"],
    ["pytorch_model.bin", "pytorch_model-*.bin"],
]


def download(name: str) -> Path:
    for weights in WEIGHTS_BY_PREFERENCE:
        try:
            folder = Path(snapshot_download(name, allow_patterns=["*.json", "vocabulary.txt", *TOKENISERS, *weights]))
        except Exception as error:  # the hub, its HTTP client and the disk each raise their own kinds
            raise InputError(f"{name}: cannot download this model ({str(error).strip().splitlines()[0]})") from error
        if any(any(folder.glob(pattern)) for pattern in weights):
            break
    return folder


def convert(source: Path, destination: Path, name: str) -> None:
    """The destination appears whole or not at all, however many processes race to make it."""
    with TemporaryDirectory(dir=destination.parent, prefix=".converting-") as scratch:
        folder = Path(scratch, "model")
        try:
            _write(source, folder)
        except KeyError as error:
            raise InputError(f"{name}: cannot convert this model (it lacks or does not support {error})") from error
        except (OSError, ValueError, EOFError, SafetensorError, pickle.UnpicklingError) as error:
            raise InputError(f"{name}: cannot convert this model ({error})") from error
        try:
            folder.rename(destination)
        except OSError:
            if not destination.exists():
                raise


def _write(source: Path, folder: Path) -> None:
    if (source / "model.bin").exists():
        shutil.copytree(source, folder)
        return
    checkpoint = Checkpoint(source)
    architecture = checkpoint.config["model_type"]
    folder.mkdir()
    if architecture == "wav2vec2":
        wav2vec2.write(checkpoint, folder)
    elif architecture in SPECIFIERS:
        _write_for_ctranslate2(SPECIFIERS[architecture](checkpoint), source, folder)
    else:
        raise ValueError(f"it is a {architecture} model: convert it with CTranslate2's own converter")


def _write_for_ctranslate2(spec: Spec, source: Path, folder: Path) -> None:
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    for pattern in TOKENISERS:
        for path in source.glob(pattern):
            shutil.copyfile(path, folder / path.name)
