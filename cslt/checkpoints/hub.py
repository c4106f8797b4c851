"""Download from Hugging Face, whose client keeps the files and never offers one that is half there."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from cslt.errors import InputError
from cslt.parallel import read_ahead


def fetch(name: str, patterns: Sequence[str]) -> Path:
    class Bar(tqdm):
        """As our other bars, and with the model's name."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"postfix": name, "disable": None, "leave": False})  # type: ignore[no-untyped-call]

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
