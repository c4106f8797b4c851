"""Add noise to a block of lines, of plain text or a table: the unit of work for another process or machine."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Protocol, Self

from cslt import InputError
from cslt.formats.tables import TABLES, Layout, column_names
from simulators.noise.lines import Noise, Noised

ENGLISH_COLUMNS = ("en", "eng", "english", "source", "src", "reference")
ALIGNMENT = re.compile(r" *(?:[0-9]{1,9}-[0-9]{1,9}(?: +|$))+")  # as in "0-0 1-2": source word, target word


class Table(NamedTuple):
    """The layout of a corpus in one table, and which column is the English."""

    layout: Layout
    column: int  # of the English, from 0
    has_header: bool = False
    width: int | None = None  # of a CSV, where a comma outside quotes would move the English

    @classmethod
    def of(cls, lines: Sequence[str], suffix: str, column: int | None) -> Self | None:
        """From a source's first lines that are not blank; None if it is plain text."""
        is_tabbed = 2 * sum("\t" in line for line in lines) > len(lines)
        if not lines or not (is_tabbed or suffix in TABLES or column is not None):
            return None
        layout = Layout.of(lines[0], suffix)
        names = column_names(layout.split(lines[0]))
        named = [names.index(name) for name in ENGLISH_COLUMNS if name in names]
        has_header = bool(named) and not any(name.count(" ") > 1 or name.endswith((".", "?", "!")) for name in names)
        if layout.delimiter != "\t" and not has_header:
            raise InputError(f"a CSV needs a header that calls one column {' or '.join(ENGLISH_COLUMNS)}")
        english = column if column is not None else named[0] if has_header else 0
        return cls(layout, english, has_header, None if layout.delimiter == "\t" else len(names))

    def cells(self, line: str) -> list[str]:
        cells = self.layout.split(line)
        if self.column >= len(cells):
            raise InputError(f"it has no column {self.column + 1}")
        if self.width not in (None, len(cells)):
            raise InputError(f"{len(cells)} cells, where the header has {self.width}")
        return cells

    def with_source(self, cells: list[str], result: Noised, line: str) -> str:
        """The row with noisy English. Only cells after the second can be alignments: a target may read "2-1"."""
        side = min(self.column, 1)
        rest = (realign(c, result.before, result.after, side) if ALIGNMENT.fullmatch(c) else c for c in cells[2:])
        written = [*cells[:2], *rest]
        written[self.column] = result.text
        return self.layout.join(written, like=line)


def realign(alignment: str, before: Sequence[str], after: Sequence[str], side: int = 0) -> str:
    """Move each word's alignment links to the words that replaced it. `side` is the English end of a link."""
    sizes = [len(raw.split()) for raw in after]
    places: list[Sequence[int]] = []
    for old, size, stop in zip(before, sizes, accumulate(sizes), strict=True):
        count, new = len(old.split()), range(stop - size, stop)
        places += [[place] for place in new] if size == count else [new] * count
    moved = []
    for link in (each.split("-") for each in alignment.split()):
        word = int(link[side])
        for place in places[word] if word < len(places) else ():
            link[side] = str(place)
            moved.append("-".join(link))
    return " ".join(dict.fromkeys(moved))


class LineNoiser(Protocol):
    """The part of a `Simulator` that a corpus needs."""

    def noised(self, text: str, line: int, epoch: int, noise: Noise) -> Noised: ...


class Block(NamedTuple):
    data: bytes  # whole lines, each ending in a newline
    first: int  # the number of the first, from 0
    epoch: int | None  # None for the clean pass


class Result(NamedTuple):
    data: bytes
    edits: bytes
    lines: int
    words: int
    errors: int


@dataclass(frozen=True)
class BlockNoiser:
    simulator: LineNoiser
    noise: Noise
    name: str  # of the source, for messages
    table: Table | None = None
    with_edits: bool = False
    header_lines: int = 0  # which a block's numbers leave out

    def __call__(self, block: Block) -> Result:
        lines = decode_lines(block._replace(first=self.header_lines + block.first), self.name)
        if block.epoch is None:
            return Result(block.data, b"", len(lines), 0, 0)
        noised, noise, table, epoch = self.simulator.noised, self.noise, self.table, block.epoch
        written, edits, words, errors = [], [], 0, 0
        for number, line in enumerate(lines, block.first):
            if not line or line.isspace():
                written.append(line)
                continue
            text = line.removesuffix("\r")
            try:  # `naming` would cost a tenth of a line's time
                cells = table.cells(text) if table else None
                result = noised(cells[table.column] if table and cells else text, number, epoch, noise)
            except InputError as error:
                raise InputError(f"{self.name}, line {self.header_lines + number + 1}: {error}") from error
            if result.before is not result.after:
                line = (table.with_source(cells, result, text) if table and cells else result.text) + line[len(text) :]
                if self.with_edits and result.errors:
                    edits.append(json.dumps({"line": number + 1, "copy": epoch + 1, "edits": list(_edits(result))}))
            written.append(line)
            words += result.words
            errors += result.errors
        return Result(_encode_lines(written), _encode_lines(edits), len(lines), words, errors)


def decode_lines(block: Block, name: str) -> list[str]:
    """Decode UTF-8, and split at newlines only."""
    try:
        if (place := block.data.find(b"\0")) < 0:  # which UTF-16 is full of
            return block.data.decode().split("\n")[:-1]
    except UnicodeDecodeError as error:
        place = error.start
    number = block.first + block.data.count(b"\n", 0, place) + 1
    raise InputError(f"{name}, line {number}: not UTF-8 text")


def _edits(result: Noised) -> Iterator[dict[str, object]]:
    position = 0
    for index, (old, new) in enumerate(zip(result.before, result.after, strict=True)):
        if index in result.misheard:
            yield {"word": position, "said": old, "heard": new}
        position += len(old.split())


def _encode_lines(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()
