"""Write results to standard output: in UTF-8 whatever the locale, at once, and clear of the progress bars."""

import json
import re
import sys

from tqdm import tqdm

from cslt import progress

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def write_json(record: dict[str, object]) -> None:
    write_line(json.dumps(record, ensure_ascii=False))


def write_line(text: str) -> None:
    with progress.cleared():
        sys.stdout.buffer.write(text.encode(errors="backslashreplace") + b"\n")
        sys.stdout.buffer.flush()


def complain(message: object) -> None:
    tqdm.write(f"cslt: {printable(str(message))}", file=sys.stderr)


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return CONTROL.sub("\ufffd", text)
