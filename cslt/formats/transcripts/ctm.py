"""NIST's CTM: `recording channel start duration word [confidence]` on each line."""

import re
from collections.abc import Iterable, Iterator

from cslt.errors import InputError
from cslt.formats.transcripts.words import after, word
from cslt.values import Transcript, Word

COMMENT = ";;"
NUMBER = r"-?\d*\.?\d+(?:[eE][-+]?\d+)?"
LINE = re.compile(rf"\s*\S+\s+\S+\s+{NUMBER}\s+{NUMBER}\s+\S+(?:\s+(?:{NUMBER}|NA|<NA>)(?:\s+\S+){{0,2}})?\s*")


def is_ctm(first_line: str) -> bool:
    return first_line.lstrip().startswith(COMMENT) or bool(LINE.fullmatch(first_line))


def parse_ctm(lines: Iterable[tuple[str, str]]) -> Iterator[Transcript]:
    recordings: dict[tuple[str, str], list[Word]] = {}
    for place, line in lines:
        if not (fields := line.split()) or fields[0].startswith(COMMENT):
            continue
        if len(fields) < 5:
            raise InputError(f"{place}: a CTM line has a recording, a channel, a start, a duration and a word")
        name, channel, start, duration, text, *more = fields
        try:
            heard = word(text, start, after(start, duration), more[0] if more and "NA" not in more[0] else None)
        except ValueError as error:
            raise InputError(f"{place}: not readable as CTM ({error})") from error
        recordings.setdefault((name, channel), []).append(heard)
    return (Transcript(name, tuple(words), channel) for (name, channel), words in recordings.items())
