"""`cslt translate`: run the loop over recordings or a live stream, and write each result as it comes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from cslt import InputError, Turn
from cslt._internal import progress
from cslt.app.display import Display
from cslt.app.extras import requires_extra
from cslt.app.loop import Loop
from cslt.app.output import complain, write_json
from cslt.app.resuming import stamp, write_resumably
from cslt.audio.reading import duration_of
from cslt.formats.corpora import Recording, read_manifest
from detectors import alternatives
from detectors.dialogue.outcome import Outcome

Result = tuple[str | int, Iterable[Outcome]]  # a name, and its stretches of speech as they come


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
    alternatives.prepare()  # or the first doubtful turn would wait for it
    for number, turn in enumerate(loop.conversation.pipeline.follow(stream), 1):
        yield f"stdin-{number}", [loop.judge(turn)] if turn.words else []


def print_results(results: Iterable[Result], as_json: bool, speak: Callable[[str], None] | None) -> bool:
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
                write_json(_record(name, spoken(parts)))
            else:
                display.show(str(name), spoken(parts), Outcome.join(()).question)
        except InputError as error:
            complain(error)
            all_read = False
    return all_read


def save_results(recordings: Sequence[Recording], loop: Loop, ray: str | None, out: Path) -> None:
    def records(left: list[Recording]) -> Iterator[dict[str, object] | None]:
        for name, parts in of_recordings(left, loop, ray):
            try:
                yield _record(name, parts)
            except InputError as error:
                complain(error)
                yield None

    write_resumably(recordings, (loop.anywhere(), list(map(stamp, loop.model_files))), records, out)


def _record(name: str | int, parts: Iterable[Outcome]) -> dict[str, object]:
    return {"id": name, **Outcome.join(parts).to_record()}


def _here(recordings: Sequence[Recording], loop: Loop, bar: "tqdm[None]") -> Iterator[Iterator[Outcome]]:
    streams = loop.conversation.pipeline.stream_many(recording.audio for recording in recordings)
    for recording, stream in zip(recordings, streams, strict=True):
        yield map(loop.judge, _advancing(stream, recording, bar, 1 / len(recordings)))


def _on_ray(recordings: Sequence[Recording], loop: Loop, address: str) -> Iterator[Iterator[Outcome]]:
    with requires_extra("ray"):
        from cslt._internal.cluster import ray_map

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
