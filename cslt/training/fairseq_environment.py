"""fairseq lives in a conda environment of its own, since PyPI's does not install on this Python."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from cslt._internal.cache import cache_folder
from cslt.errors import InputError

INSTALLERS = ("micromamba", "mamba", "conda")
PACKAGES = ("fairseq=0.12.3", "pytorch=*=cpu*", "pip", "pyyaml")
SCRIPT = Path(__file__).with_name("fairseq_steps.py")
READY = "cslt-ready"


def set_up() -> Path:
    """Returns the environment's folder. One that was left half-made is made again."""
    prefix = cache_folder("environments") / "fairseq"
    if not (prefix / READY).exists():
        if not (installer := next(filter(None, map(shutil.which, INSTALLERS)), None)):
            raise InputError("fairseq is installed with micromamba, mamba or conda, and none of them is on the PATH")
        shutil.rmtree(prefix, ignore_errors=True)
        _install(
            installer, "create", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", *PACKAGES
        )
        _install(prefix / "bin/python", "-m", "pip", "install", "--no-deps", f"ctranslate2=={version('ctranslate2')}")
        (prefix / READY).touch()
    return prefix


def find_python() -> Path:
    if own := os.environ.get("CSLT_FAIRSEQ"):
        if not (python := Path(own, "bin/python").absolute()).exists():
            raise InputError(f"CSLT_FAIRSEQ: {python} does not exist")
        return python
    if not ((prefix := cache_folder("environments") / "fairseq") / READY).exists():
        raise InputError("fairseq is not installed: run cslt setup-fairseq")
    return prefix / "bin/python"


def run(step: str, *arguments: object, log: Path) -> None:
    """Run one of `fairseq_steps.py`. What it prints goes to the log, and a training's progress to a terminal."""
    command = list(map(str, [find_python(), "-I", SCRIPT, step, *arguments]))
    last = ""
    with (
        log.open("a", 1, encoding="utf-8") as file,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
        ) as process,
    ):
        for line in process.stdout or ():
            file.write(line)
            last = line.strip() or last
            if "train_inner" in line and sys.stderr.isatty():
                print(line.rpartition(" | ")[2], end="", file=sys.stderr)
    if process.returncode:
        raise InputError(f"fairseq failed to {step}: {last} (its log is {log})")


def as_flags(options: Mapping[str, object]) -> list[str]:
    return [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items() if value is not False
    ]


def _install(*command: str | Path) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise InputError(f"{Path(command[0]).name} could not install fairseq's environment")
