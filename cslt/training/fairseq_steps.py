"""Runs inside fairseq's environment, where cslt is not installed: `python fairseq_steps.py STEP ARGUMENT...`."""

import os
import pickle
import sys
from argparse import Namespace
from collections import defaultdict
from typing import Any

import torch

ARCHITECTURE = ("arch", "activation_fn", "encoder_", "decoder_", "share_", "no_scale_", "layernorm_", "alignment_")


def load(theirs: str, ours: str) -> None:
    """Copy the weights and the architecture out of a checkpoint that may come from anywhere, running nothing in it."""
    try:
        with torch.serialization.safe_globals([Namespace, defaultdict, dict]):
            checkpoint = torch.load(theirs, map_location="cpu", weights_only=True)
        settings = checkpoint.get("args") or checkpoint["cfg"]["model"]
        named = settings if isinstance(settings, dict) else vars(settings)
        shape = {name: value for name, value in named.items() if name.startswith(ARCHITECTURE)}
        torch.save({"model": checkpoint["model"], "architecture": shape}, ours)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, AttributeError):
        sys.exit(f"{theirs} is not a fairseq checkpoint that holds only weights and settings")


def binarise(*flags: str) -> None:
    from fairseq import options
    from fairseq_cli import preprocess

    preprocess.main(options.get_preprocessing_parser().parse_args(flags))


def train(start: str, *flags: str) -> None:
    """`start` is what `load` wrote, or nothing."""
    from fairseq import options, tasks
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf
    from fairseq_cli import train

    loaded = torch.load(start, weights_only=True) if start else {"architecture": {}}
    architecture = [f"--arch={loaded['architecture']['arch']}"] if start else []
    arguments = options.parse_args_and_arch(options.get_training_parser(), [*flags, *architecture])
    vars(arguments).update(loaded["architecture"])
    task = tasks.TASK_REGISTRY[arguments.task]
    build = task.build_model
    # fairseq's own mixed precision is for GPUs alone.
    mixes_on_cpu = arguments.amp and (arguments.cpu or not torch.cuda.is_available())
    if mixes_on_cpu:
        arguments.amp = False
        torch.backends.cuda.enable_flash_sdp(False)  # the CPU's kernel too, which is slow on short sentences
    torch.set_flush_denormal(True)

    def build_ours(*given: Any, **named: Any) -> Any:
        model = build(*given, **named)
        if start:
            model.load_state_dict(loaded["model"])
        if mixes_on_cpu:
            model.forward = torch.autocast("cpu", torch.bfloat16)(model.forward)
        return model

    task.build_model = build_ours
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # to resume from the checkpoints that this writes
    train.main(convert_namespace_to_omegaconf(arguments))


def convert(checkpoint: str, dictionaries: str, to: str, out: str) -> None:
    """Convert a checkpoint that `train` wrote for CTranslate2."""
    from ctranslate2.converters import FairseqConverter

    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    converter = FairseqConverter(checkpoint, dictionaries, "en", to, unsafe_deserialization=True)
    converter.convert(out, quantization="int8", force=True)
    saved = torch.load(checkpoint, map_location="cpu")
    torch.save({"model": saved["model"], "args": saved["cfg"]["model"]}, os.path.join(out, "checkpoint.pt"))


if __name__ == "__main__":
    steps: dict[str, Any] = {step.__name__: step for step in (load, binarise, train, convert)}
    steps[sys.argv[1]](*sys.argv[2:])
