"""The lines of a UTF-8 text file, plain or gzipped."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from cslt.errors import InputError


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each line that is not blank with its place, such as "dev.jsonl, line 3", for messages about it."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(file, 1):
                place = f"{path}, line {number}"
                if (text := line.decode("utf-8-sig")).strip():
                    yield place, text.rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError(f"{place}: not UTF-8 text") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
