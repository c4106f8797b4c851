"""Stream a corpus through the noise, a pass at a time, in flat memory."""

import gzip
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple, TypeAlias, cast

from cslt import InputError, progress
from cslt.formats.lines import STANDARD_STREAM, kind_of, name_of, read_blocks
from cslt.formats.writing import refuse_collisions, replacing
from simulators.noise.blocks import Block, BlockNoiser, Result, decode_lines
from simulators.noise.lines import Noise
from simulators.noise.screening import screen
from simulators.simulator import Simulator

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
ENGLISH_COLUMNS = ("en", "eng", "english", "source", "src", "reference")
SCREENED_BLOCKS = 2

Spread: TypeAlias = Callable[[BlockNoiser, Iterable[Block]], Iterable[Result]]


class Report(NamedTuple):
    lines: int  # written, in all passes
    words: int  # that could be misheard, in the noisy passes
    errors: int

    @property
    def wer(self) -> float:
        return self.errors / max(self.words, 1)


@dataclass(frozen=True)
class Files:
    """With no target, a source that is a .tsv or holds tabs is a table."""

    source: Path
    target: Path | None
    prefix: Path
    edits: Path | None = None
    column: int | None = None  # of the English in a table, from 0

    def output_for(self, path: Path) -> Path:
        """For train.de.gz, it is PREFIX.de.gz."""
        if self.prefix == STANDARD_STREAM:
            return STANDARD_STREAM
        zipped = path.suffix if path.suffix.lower() == ".gz" else ""
        return Path(f"{self.prefix}{Path(path.name.removesuffix(zipped)).suffix}{zipped}")


def noise_corpus(
    files: Files, simulator: Simulator, noise: Noise, epochs: Sequence[int | None] = (0,), spread: Spread = map
) -> Report:
    """A pass for each epoch; None is a clean one."""
    inputs = [files.source, *filter(None, [files.target])]
    outputs = [*map(files.output_for, inputs), *filter(None, [files.edits])]
    if STANDARD_STREAM in (*inputs, *outputs) and files.target:
        raise InputError("two line-aligned files need names, and so does --out; through a pipe, use one TSV")
    refuse_collisions(inputs, outputs)

    with ExitStack() as stack:
        writers = dict(zip(outputs, map(stack.enter_context, map(_writing, outputs)), strict=True))
        target_lines = _repeat(files.target, len(epochs), writers[outputs[1]]) if files.target else None
        source = stack.enter_context(_rereadable(files.source, len(epochs)))
        if (
            target_lines is not None
            and (lines := sum(data.count(b"\n") for data in _blocks_of(source))) != target_lines
        ):
            raise InputError(f"{files.source} has {lines:,} lines, but {files.target} has {target_lines:,}")

        noiser = BlockNoiser(simulator, noise, name_of(files.source), with_edits=bool(files.edits))
        header, noiser, blocks = _passes(source, files, noiser, epochs)
        writers[outputs[0]].write(header)
        report = Report(0, 0, 0)
        with progress.count_bar("adding noise", " lines") as bar:
            for result in spread(noiser, blocks):
                writers[outputs[0]].write(result.data)
                if files.edits:
                    writers[files.edits].write(result.edits)
                report = Report(report.lines + result.lines, report.words + result.words, report.errors + result.errors)
                bar.update(result.lines)
    return report


def _passes(
    source: Path, files: Files, noiser: BlockNoiser, epochs: Sequence[int | None]
) -> tuple[bytes, BlockNoiser, Iterator[Block]]:
    """A table's header, a noiser that knows its columns, and the blocks of every pass. The start is screened."""
    first_pass = _blocks_of(source)
    start = list(islice(first_pass, SCREENED_BLOCKS))
    lines = [line for line in decode_lines(Block(b"".join(start), 0, None), noiser.name) if line.strip()]
    is_table = not files.target and (
        kind_of(files.source) == ".tsv"
        or files.column is not None
        or 2 * sum("\t" in line for line in lines) > len(lines)
    )
    header = b""
    if is_table and lines:
        first = start[0][: start[0].index(b"\n") + 1]
        names = [name.strip().lower() for name in first.decode().split("\t")]
        named = [names.index(name) for name in ENGLISH_COLUMNS if name in names]
        header = first if named and not any(" " in name for name in names) else b""
        column = files.column if files.column is not None else named[0] if header else 0
        noiser = replace(noiser, column=column)
        lines = ["".join(line.split("\t")[column : column + 1]) for line in lines]
    screen(lines, noiser.name)

    def blocks() -> Iterator[Block]:
        for index, epoch in enumerate(epochs):
            number = 0
            for position, data in enumerate(_blocks_of(source) if index else chain(start, first_pass)):
                yield Block(body := data if position else data[len(header) :], number, epoch)
                number += body.count(b"\n")

    return header, noiser, blocks()


def _blocks_of(path: Path) -> Iterator[bytes]:
    """A byte-order mark would land in the middle of the output in a second pass, and is no part of the text."""
    return (data if index else data.removeprefix(BYTE_ORDER_MARK) for index, data in enumerate(read_blocks(path)))


def _repeat(path: Path, times: int, out: IO[bytes]) -> int:
    """Returns the number of lines."""
    lines = 0
    with _rereadable(path, times) as file:
        for data in chain(read_blocks(file), *(_blocks_of(file) for _ in range(times - 1))):
            out.write(data)
            lines += data.count(b"\n")
    return lines // times


@contextmanager
def _rereadable(path: Path, times: int) -> Iterator[Path]:
    """A pipe can be read only once."""
    if path.is_file() or (times == 1 and path == STANDARD_STREAM):
        yield path
        return
    with TemporaryDirectory() as folder:
        with (copy := Path(folder, "copy")).open("wb") as file:
            file.writelines(read_blocks(path))
        yield copy


@contextmanager
def _writing(path: Path) -> Iterator[IO[bytes]]:
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as zipped:  # the same bytes every time
            yield cast(IO[bytes], zipped)
