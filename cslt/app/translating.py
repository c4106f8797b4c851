"""`cslt translate`: run the loop over recordings or a live stream, and write each result as it comes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import abspath, exists
from pathlib import Path

from tqdm import tqdm

from cslt import InputError, Pipeline, Turn, progress
from cslt.app.display import Display
from cslt.app.extras import needing_extra
from cslt.app.output import complain, write_json
from cslt.audio.reading import Excerpt, duration_of
from cslt.formats.manifest import Recording, read_manifest
from detectors import Conversation, Detector
from detectors.clarification import alternatives
from detectors.clarification.outcome import Outcome

Result = tuple[str | int, Iterable[Outcome]]  # a name, and its stretches of speech as they come


@dataclass(frozen=True)
class Loop:
    """The models by name, so that they can be loaded wherever the work is done."""

    to: str
    recogniser: str | None
    translator: str | None
    detector: str
    false_alarms: float | None
    glossary: Sequence[str] = ()

    @cached_property
    def conversation(self) -> Conversation:
        detector = Detector.load(self.detector, false_alarms=self.false_alarms)
        pipeline = Pipeline(self.to, self.recogniser, self.translator)
        alternatives.prepare()
        detector = detector.suited_to(pipeline.recogniser.name)
        detector.prepare()
        return Conversation(pipeline, detector, self.glossary)

    def judge(self, turn: Turn) -> Outcome:
        reply = self.conversation.consider(turn)
        return Outcome(reply.flags, reply.question)

    def anywhere(self) -> "Loop":
        """For workers that start in another folder."""
        names = {field: getattr(self, field) for field in ("recogniser", "translator", "detector")}
        return replace(
            self, **{field: abspath(name) if name and exists(name) else name for field, name in names.items()}
        )

    def __call__(self, audio: Path | Excerpt) -> list[Outcome | InputError]:
        """An unreadable recording ends its own list, and stops no other."""
        stream = self.conversation.pipeline.stream(audio)
        results: list[Outcome | InputError] = []
        try:
            results += map(self.judge, stream)
        except InputError as error:
            results.append(error)
        return results


def list_recordings(paths: Sequence[Path], manifest: Path | None) -> list[Recording]:
    """The whole manifest is read first, so that a bad line stops the run before any work."""
    listed = list(read_manifest(manifest)) if manifest else []
    if manifest and not listed:
        raise InputError(f"{manifest}: it lists no recordings")
    return [*(Recording(path.stem, path) for path in paths), *listed]


def of_recordings(recordings: Sequence[Recording], loop: Loop, ray: str | None) -> Iterator[Result]:
    with progress.fraction_bar("translating") as bar:
        results = _on_ray(recordings, loop, ray) if ray else _here(recordings, loop, bar)
        for done, (recording, parts) in enumerate(zip(recordings, results, strict=True)):
            yield recording.id, parts
            bar.update((done + 1) / len(recordings) - bar.n)


def of_standard_input(loop: Loop) -> Iterator[Result]:
    if sys.stdin.isatty():
        raise InputError("standard input: pipe sound into it, as in arecord -f S16_LE -r 16000 | cslt translate -")
    # Unbuffered, so that a read gives what has arrived; and apart from sys.stdin, whose lock would block the exit.
    stream = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
    stream.name = "standard input"
    for number, turn in enumerate(loop.conversation.pipeline.follow(stream), 1):
        yield f"stdin-{number}", [loop.judge(turn)] if turn.words else []


def write_results(results: Iterable[Result], as_json: bool, speak: Callable[[str], None] | None) -> bool:
    """Whether every recording could be read."""

    def spoken(parts: Iterable[Outcome]) -> Iterator[Outcome]:
        for part in parts:
            yield part
            if speak:
                speak(part.flags.translation or "")

    display = Display()
    all_read = True
    for name, parts in results:
        try:
            if as_json:
                write_json({"id": name, **Outcome.join(spoken(parts)).to_record()})
            else:
                display.show(str(name), spoken(parts), Outcome.join(()).question)
        except InputError as error:
            complain(error)
            all_read = False
    return all_read


def _here(recordings: Sequence[Recording], loop: Loop, bar: "tqdm[None]") -> Iterator[Iterator[Outcome]]:
    streams = loop.conversation.pipeline.stream_many(recording.audio for recording in recordings)
    for recording, stream in zip(recordings, streams, strict=True):
        yield map(loop.judge, _advancing(stream, recording, bar, 1 / len(recordings)))


def _on_ray(recordings: Sequence[Recording], loop: Loop, address: str) -> Iterator[Iterator[Outcome]]:
    with needing_extra("ray"):
        from cslt.cluster import ray_map

    return map(_replayed, ray_map(address, loop.anywhere(), (recording.anywhere().audio for recording in recordings)))


def _replayed(results: list[Outcome | InputError]) -> Iterator[Outcome]:
    for result in results:
        if isinstance(result, InputError):
            raise result
        yield result


def _advancing(stream: Iterator[Turn], recording: Recording, bar: "tqdm[None]", share: float) -> Iterator[Turn]:
    """Move the bar through a long recording's share of it."""
    before = bar.n
    duration = None if bar.disable else duration_of(recording.audio)
    for turn in stream:
        if duration and (clip := turn.segments[-1].clip):
            bar.update(before + share * min(clip.end / duration, 1) - bar.n)
        yield turn
