"""Add noise to a block of a corpus: the unit of work that is handed to another process or machine."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cslt import InputError
from simulators.noise.lines import Noise, Noised
from simulators.noise.tables import Table
from simulators.simulator import Simulator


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
    simulator: Simulator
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
    """Only a newline ends a line."""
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
