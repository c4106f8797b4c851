"""`cslt flag`: read other recognisers' transcripts, and write their flags in the format asked for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click import argument, option

from cslt._internal import progress
from cslt._internal.writing import STANDARD_STREAM, atomic_file, refuse_collisions
from cslt.app.cli import options
from cslt.app.cli.options import PATH
from cslt.app.cli.output import complain
from cslt.app.cli.process import keep_blas_to_one_thread, tune_for_text
from cslt.errors import InputError
from cslt.formats.tables import read_list
from cslt.formats.text import format_suffix
from cslt.values import Device, Transcript

if TYPE_CHECKING:
    from cslt.glossary import Glossary
    from cslt.translators import Translator
    from detectors.reports import FlaggedTranscript

FORMATS = ("json", "ctm", "textgrid", "vtt", "html")
NOT_AUDIO = (".json", ".jsonl", ".txt", ".ctm", ".stm", ".vtt", ".srt", ".html", ".textgrid", ".tsv")


@click.command()
@argument("transcripts", type=PATH, nargs=-1, required=True)
@option("--audio", type=PATH, help="The recording, or a folder of recordings named by id.")
@option("--to", metavar="CODE", help="Translate into this language too.")
@options.translator
@options.device
@options.threads
@option("--detector", metavar="FILE", help="An ONNX file. [default: the general one]")
@options.false_alarms
@option("--alternatives", is_flag=True, help="Search for what each span might have been: much slower.")
@options.glossary
@option("--out", type=PATH, help="A .jsonl, .ctm, .TextGrid, .vtt or .html file. [default: standard output]")
@option("--format", "kind", type=click.Choice(FORMATS, case_sensitive=False), help="[default: by the name of --out]")
@options.as_json
def flag(
    transcripts: tuple[Path, ...],
    audio: Path | None,
    to: str | None,
    translator: str | None,
    device: Device,
    threads: int | None,
    detector: str | None,
    false_alarms: float | None,
    alternatives: bool,
    glossary: Path | None,
    out: Path | None,
    kind: str | None,
    as_json: bool,
) -> None:
    """Flag the likely errors in what another recogniser wrote.

    TRANSCRIPTS are files from Whisper, Vosk, Amazon, Google, Azure, IBM, Deepgram, AssemblyAI or Speechmatics, or CTM,
    JSON Lines of id and words, or plain text; - is standard input.
    """
    if translator and not to:
        raise click.UsageError("--translator needs --to")
    if as_json and kind not in (None, "json"):
        raise click.UsageError(f"choose --json or --format {kind}")
    keep_blas_to_one_thread()
    if not audio:
        tune_for_text()
    from cslt.formats.transcripts import read_transcripts
    from detectors import Detector
    from detectors.reports import FlaggedTranscript

    refuse_collisions([*transcripts, audio, glossary, Path(detector) if detector else None], [out])
    name = detector or ("general-full" if audio or to else "general")
    loaded, recordings = Detector.load(name, false_alarms=false_alarms, threads=threads), _Recordings(audio)
    if fitted_for := loaded.card.recogniser:
        complain(f"this detector was fitted for {fitted_for}; for another's words it is only a guide")
    if audio and loaded.card.is_self_contained:
        complain("this detector judges transcripts alone, so it draws no evidence from the audio")
    terms = _glossary(glossary) if alternatives or glossary else None
    translating = _translator(translator, to, device, threads) if to else None

    def flag_file(path: Path) -> Iterator[FlaggedTranscript]:
        pairs, again = tee((each, recordings.of(each)) for each in read_transcripts(path))
        heard = ((each, None if loaded.card.is_self_contained else sound) for each, sound in again)
        results = loaded.flag_transcripts(heard, fitted_for, translating, to)
        for flags, (each, sound) in zip(results, pairs, strict=True):
            offered = flags if terms is None else loaded.with_alternatives(each.words, flags, terms)
            yield FlaggedTranscript(each, offered, sound)

    if out and out != STANDARD_STREAM:
        _save((result for path in transcripts for result in flag_file(path)), out, "json" if as_json else kind)
    elif not _print(transcripts, flag_file, "json" if as_json else kind):
        sys.exit(1)


class _Recordings:
    """What `--audio` names: one transcript's recording, or a folder of them named by id."""

    def __init__(self, audio: Path | None) -> None:
        if audio and not audio.exists():
            raise InputError(f"{audio}: No such file or directory")
        files = sorted(audio.iterdir()) if audio and audio.is_dir() else []
        self._audio, self._by_id = audio, {file.stem: file for file in files if format_suffix(file) not in NOT_AUDIO}
        self._only_id: object = None

    def of(self, transcript: Transcript) -> Path | None:
        if not self._audio:
            return None
        if self._audio.is_dir():
            if str(transcript.id) not in self._by_id:
                raise InputError(f"{self._audio}: it has no recording named {transcript.id}")
            return self._by_id[str(transcript.id)]
        if self._only_id not in (None, transcript.id):
            raise InputError(f"{self._audio}: it cannot be both {self._only_id} and {transcript.id}; give a folder")
        self._only_id = transcript.id
        return self._audio


def _glossary(path: Path | None) -> Glossary:
    from cslt.glossary import Glossary  # numba is slow to import

    return Glossary(read_list(path))


def _translator(name: str | None, to: str, device: Device, threads: int | None) -> Translator:
    from cslt.translators import load_translator

    return load_translator(name, to, device, threads)


def _save(results: Iterable[FlaggedTranscript], out: Path, kind: str | None) -> None:
    from detectors.reports import WRITERS

    if (kind := kind or out.suffix.lower()[1:]) not in WRITERS:
        raise InputError(f"{out}: end its name in .jsonl, .ctm, .TextGrid, .vtt or .html, or give --format")
    with atomic_file(out) as draft, draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(WRITERS[kind](_counted(results)))


def _print(paths: Sequence[Path], flag_file: Callable[[Path], Iterator[FlaggedTranscript]], kind: str | None) -> bool:
    """Returns whether every file could be read. One that cannot is named, and the others go on."""
    from detectors.dialogue.outcome import Outcome
    from detectors.reports import WRITERS

    unread: list[Path] = []

    def results() -> Iterator[FlaggedTranscript]:
        for path in paths:
            try:
                yield from flag_file(path)
            except InputError as error:
                complain(error)
                unread.append(path)

    if kind:
        pieces = WRITERS[kind](results() if sys.stdout.isatty() else _counted(results()))
        sys.stdout.buffer.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
        sys.stdout.buffer.flush()
    else:
        from cslt.app.cli.terminal import Display

        display = Display()
        for result in results():
            display.show(result.name, [Outcome(result.flags)] if result.flags.words else [])
    return not unread


def _counted(results: Iterable[FlaggedTranscript]) -> Iterator[FlaggedTranscript]:
    with progress.count_bar("flagging", " words") as bar:
        for result in results:
            yield result
            bar.update(len(result.flags.words))
