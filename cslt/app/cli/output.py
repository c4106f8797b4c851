"""Write results to standard output: in UTF-8 whatever the locale, at once, and clear of the progress bars."""

import json
import re
import sys

from cslt._internal import progress

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def write_json(record: dict[str, object]) -> None:
    _write(as_json_line(record))


def write_line(text: str) -> None:
    _write(_encoded(text))


def as_json_line(record: dict[str, object]) -> bytes:
    return _encoded(json.dumps(record, ensure_ascii=False))


def complain(message: object) -> None:
    with progress.cleared():
        print(f"cslt: {printable(str(message))}", file=sys.stderr)


def printable(text: str) -> str:
    """Users' text must not send control codes to the terminal."""
    return CONTROL.sub("\ufffd", text)


def _encoded(line: str) -> bytes:
    return line.encode(errors="backslashreplace") + b"\n"


def _write(data: bytes) -> None:
    with progress.cleared():
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
