"""`cslt flag`: read transcripts, judge them, and write the flags in the format asked for."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, tee
from pathlib import Path
from typing import TYPE_CHECKING

from cslt import InputError, Turn
from cslt._internal import progress
from cslt._internal.writing import STANDARD_STREAM, atomic_file
from cslt.app.output import complain
from cslt.formats.text import format_suffix
from cslt.formats.transcripts import read_transcripts
from cslt.values import Device, Transcript
from detectors import Detector, Flags
from detectors.dialogue.outcome import Outcome
from detectors.reports import FORMATS, Flagged, writer

if TYPE_CHECKING:
    from cslt.translators import BatchTranslator

NOT_AUDIO = (".json", ".jsonl", ".txt", ".ctm", ".stm", ".vtt", ".srt", ".html", ".textgrid", ".tsv")


class Flagger:
    """Sound and translation are imported only when asked for: they take longer to load than a transcript to flag."""

    def __init__(
        self,
        detector: str | None,
        false_alarms: float | None,
        audio: Path | None,
        to: str | None,
        translator: str | None,
        device: Device,
    ) -> None:
        chosen = Detector.load(detector or ("general-full" if audio or to else "general"), false_alarms=false_alarms)
        self._detector, self._audio, self._to, self._translator_name = chosen, audio, to, translator
        self._device: Device = device
        self._only_id: object = None
        if audio and not audio.exists():
            raise InputError(f"{audio}: No such file or directory")
        if chosen.card.recogniser:
            complain(f"this detector was fitted for {chosen.card.recogniser}; for another's words it is only a guide")
        if audio and chosen.card.is_self_contained:
            complain("this detector judges transcripts alone, so it draws no evidence from the audio")

    def __call__(self, path: Path) -> Iterator[Flagged]:
        """The file's turns go through the detector as one stream, and are joined again by transcript."""
        labelled, again = tee(
            (Flagged(transcript, Flags(), audio), number, turn)
            for number, transcript in enumerate(read_transcripts(path))
            for audio in [self._recording(transcript)]
            for turn in self._turns(transcript, audio)
        )
        verdicts = self._detector.flag_many((turn for *_, turn in again), self._detector.card.recogniser)
        for _, group in groupby(zip(labelled, verdicts, strict=True), key=lambda pair: pair[0][1]):
            parts = [(result, flags) for (result, _, _), flags in group]
            yield parts[0][0]._replace(flags=Flags.join((flags for _, flags in parts), translated=bool(self._to)))

    def _turns(self, transcript: Transcript, audio: Path | None) -> Iterable[Turn]:
        is_whole = self._detector.card.is_self_contained
        if not transcript.words or (is_whole and not self._to):
            return [transcript.as_turn()]
        from cslt.audio.excerpts import as_segments
        from cslt.translators.segments import translated

        segments = as_segments(transcript.words, None if is_whole else audio)
        segments = translated(segments, self._translator, self._to) if self._to else segments
        return (Turn((replace(segment, is_english=transcript.is_english),), to=self._to) for segment in segments)

    @cached_property
    def _translator(self) -> "BatchTranslator":
        from cslt.translators import load_translator

        return load_translator(self._translator_name, self._to or "", self._device)

    @cached_property
    def _recordings(self) -> dict[str, Path]:
        files = sorted(self._audio.iterdir()) if self._audio else []
        return {file.stem: file for file in files if format_suffix(file) not in NOT_AUDIO}

    def _recording(self, transcript: Transcript) -> Path | None:
        if not self._audio:
            return None
        if self._audio.is_dir():
            if str(transcript.id) not in self._recordings:
                raise InputError(f"{self._audio}: it has no recording named {transcript.id}")
            return self._recordings[str(transcript.id)]
        if self._only_id not in (None, transcript.id):
            raise InputError(f"{self._audio}: it cannot be both {self._only_id} and {transcript.id}; give a folder")
        self._only_id = transcript.id
        return self._audio


def flag_files(
    paths: Sequence[Path], flagger: Callable[[Path], Iterator[Flagged]], out: Path | None, kind: str | None
) -> bool:
    """Whether every file could be read. On standard output the others go on; a file is written whole or not at all."""
    if out and out != STANDARD_STREAM:
        if (kind := kind or out.suffix.lower()[1:]) not in FORMATS:
            raise InputError(f"{out}: end its name in .jsonl, .ctm, .TextGrid, .vtt or .html, or give --format")
        with (
            atomic_file(out) as draft,
            draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
        ):
            file.writelines(writer(kind)(_counted(result for path in paths for result in flagger(path))))
        return True

    unread: list[Path] = []

    def results() -> Iterator[Flagged]:
        for path in paths:
            try:
                yield from flagger(path)
            except InputError as error:
                complain(error)
                unread.append(path)

    if kind:
        pieces = writer(kind)(results() if sys.stdout.isatty() else _counted(results()))
        sys.stdout.buffer.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
        sys.stdout.buffer.flush()
    else:
        from cslt.app.display import Display

        display = Display()
        for result in results():
            display.show(result.name, [Outcome(result.flags)] if result.flags.words else [])
    return not unread


def offering_alternatives(flagger: Flagger, terms: Sequence[str]) -> Callable[[Path], Iterator[Flagged]]:
    from cslt.glossary import Glossary
    from detectors.alternatives import with_alternatives

    glossary = Glossary(terms)
    return lambda path: (
        each._replace(flags=with_alternatives(each.transcript.words, each.flags, glossary)) for each in flagger(path)
    )


def _counted(results: Iterable[Flagged]) -> Iterator[Flagged]:
    with progress.count_bar("flagging", " words") as bar:
        for result in results:
            yield result
            bar.update(len(result.flags.words))
