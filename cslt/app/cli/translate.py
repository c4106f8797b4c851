"""`cslt translate`: run the loop over recordings or a live stream, and write each result as it comes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import click
from click import argument, option

from cslt._internal import progress
from cslt._internal.writing import STANDARD_STREAM, atomic_file, check_writable, refuse_collisions
from cslt.app.cli import options
from cslt.app.cli.options import PATH, choose_detector
from cslt.app.cli.output import as_json_line, complain, write_json
from cslt.app.cli.process import keep_blas_to_one_thread, requires_extra, tune_for_speech
from cslt.errors import InputError
from cslt.formats.tables import read_list
from cslt.values import Device

if TYPE_CHECKING:
    from tqdm import tqdm

    from cslt.app.loop import Loop
    from cslt.formats.corpora import Recording
    from detectors import Reply
    from detectors.dialogue.outcome import Outcome

Result: TypeAlias = "tuple[str | int, Iterable[Outcome]]"  # a name, and its stretches of speech as they come


@click.command()
@argument("audio", type=PATH, nargs=-1)
@option("--manifest", type=PATH, help="JSON Lines with an audio_filepath, and optionally an id, on each line.")
@option("--to", default="de", metavar="CODE", show_default=True, help="The target language.")
@options.recogniser
@options.translator
@options.detector
@options.careful
@options.false_alarms
@options.glossary
@option("--speak", type=PATH, metavar="OUT.wav", help="Say the translation into this file.")
@option("--voice", metavar="NAME", help="For --speak: a Piper voice, such as de_DE-thorsten-medium, or its .onnx file.")
@options.device
@options.threads
@options.ray
@option("--out", type=PATH, help="Write JSON Lines to this file. If the run stops, the same command resumes it.")
@options.as_json
def translate(
    audio: tuple[Path, ...],
    manifest: Path | None,
    to: str,
    recogniser: str | None,
    translator: str | None,
    detector: str | None,
    careful: bool,
    false_alarms: float | None,
    glossary: Path | None,
    speak: Path | None,
    voice: str | None,
    device: Device,
    threads: int | None,
    ray: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Translate English speech, and flag what was probably misheard.

    AUDIO is recordings, or - to follow a live stream on standard input.
    """
    if not (audio or manifest):
        raise click.UsageError("name some recordings, or a --manifest")
    if (is_live := STANDARD_STREAM in audio) and (len(audio) > 1 or manifest or ray):
        raise click.UsageError("a live stream goes with no other recording, and not with --ray")
    if out and (is_live or speak):
        raise click.UsageError("--out goes with neither a live stream nor --speak; use --json")
    if ray and device != "cpu":
        raise click.UsageError("--ray runs on CPUs")
    if bool(speak) != bool(voice):
        raise click.UsageError("--speak and --voice go together")
    chosen = choose_detector(detector, careful, recogniser)
    keep_blas_to_one_thread()
    tune_for_speech()
    from cslt.app.loop import Loop

    loop = Loop(to, recogniser, translator, chosen, false_alarms, read_list(glossary), device, threads)
    recordings = _list_recordings(audio, manifest)
    refuse_collisions([manifest, glossary, *loop.model_files, *(each.file for each in recordings)], [out, speak])
    if out and out != STANDARD_STREAM:
        _save_resumably(recordings, loop, ray, out)
        return
    results = _of_standard_input(loop) if is_live else _of_recordings(recordings, loop, ray)
    with _speaking(speak, voice, is_live) if speak and voice else nullcontext() as say:
        if not _print(results, as_json or bool(out), say):
            sys.exit(1)


def _list_recordings(paths: Sequence[Path], manifest: Path | None) -> list[Recording]:
    """The whole manifest is read first, so that a bad line stops the run before any work."""
    from cslt.formats.corpora import Recording, read_manifest

    listed = list(read_manifest(manifest)) if manifest else []
    if manifest and not listed:
        raise InputError(f"{manifest}: it lists no recordings")
    return [*(Recording(path.stem, path) for path in paths), *listed]


def _of_recordings(recordings: Sequence[Recording], loop: Loop, ray: str | None) -> Iterator[Result]:
    with progress.fraction_bar("translating") as bar:
        streams: Iterator[Iterable[Outcome]]
        if ray:
            with requires_extra("ray"):
                streams = loop.on_ray(ray, (recording.with_absolute_path().audio for recording in recordings))
        else:
            replies = loop.conversation.stream_many(recording.audio for recording in recordings)
            streams = map(partial(_advancing, bar, 1 / len(recordings)), recordings, replies)
        for done, (recording, parts) in enumerate(zip(recordings, streams, strict=True), 1):
            yield recording.id, parts
            bar.update(done / len(recordings) - bar.n)


def _advancing(bar: tqdm[None], share: float, recording: Recording, replies: Iterable[Reply]) -> Iterator[Reply]:
    """Move the bar through a long recording's share of it."""
    from cslt.audio.reading import duration_of

    before = bar.n
    duration = None if bar.disable else duration_of(recording.audio)
    for reply in replies:
        if duration and (clip := reply.turn.segments[-1].clip):
            bar.update(before + share * min(clip.end / duration, 1) - bar.n)
        yield reply


def _of_standard_input(loop: Loop) -> Iterator[Result]:
    if sys.stdin.isatty():
        raise InputError("standard input: pipe sound into it, as in arecord -f S16_LE -r 16000 | cslt translate -")
    # Unbuffered, so that a read gives what has arrived; and apart from sys.stdin, whose lock would block the exit.
    stream = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
    stream.name = "standard input"
    loop.conversation.detector.load_search()  # or the first doubtful turn would wait for it
    for number, reply in enumerate(loop.conversation.follow(stream), 1):
        yield f"stdin-{number}", [reply] if reply.flags.words else []


def _print(results: Iterable[Result], as_json: bool, speak: Callable[[str], None] | None) -> bool:
    """Returns whether every recording could be read."""
    from cslt.app.cli.terminal import Display
    from detectors.dialogue.outcome import SAY_IT_AGAIN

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
                display.show(str(name), spoken(parts), if_silent=SAY_IT_AGAIN)
        except InputError as error:
            complain(error)
            all_read = False
    return all_read


def _save_resumably(recordings: Sequence[Recording], loop: Loop, ray: str | None, out: Path) -> None:
    """Each record is kept as it is made, for the same sound, settings and code. `out` appears once all are done."""
    from cslt._internal.cache import file_stamp, open_store

    settings = loop.fingerprint()
    keys = [(settings, each.with_absolute_path(), file_stamp(each.file)) for each in recordings]
    check_writable(out)
    with open_store(unfinished := out.with_name(f"{out.name}.unfinished"), made_by=__name__) as store:
        left = [index for index, key in enumerate(keys) if key not in store]
        results = _of_recordings([recordings[index] for index in left], loop, ray) if left else ()
        for index, (name, parts) in zip(left, results, strict=True):
            try:
                store[keys[index]] = _record(name, parts)
            except InputError as error:
                complain(error)
        if unread := sum(key not in store for key in keys):
            raise InputError(
                f"{out}: not written, since {unread:,} of {len(keys):,} recordings could not be read."
                " Mend or remove those and run this again; the others will not be done twice"
            )
        with atomic_file(out) as draft, draft.open("wb") as file:
            file.writelines(as_json_line(store[key]) for key in keys)
    unfinished.unlink(missing_ok=True)


def _record(name: str | int, parts: Iterable[Outcome]) -> dict[str, object]:
    from detectors.dialogue.outcome import Outcome

    return {"id": name, **Outcome.join(parts).to_record()}


@contextmanager
def _speaking(out: Path, voice_name: str, is_live: bool) -> Iterator[Callable[[str], None]]:
    """Yield a function that says a text into the file. Ctrl-C is how a live stream ends, so there the file is kept."""
    import wave

    from cslt.audio.synthesis import Voice

    if out.suffix.lower() != ".wav":
        raise InputError(f"{out}: the speech is written as WAV, so its name should end in .wav")
    with requires_extra("speak"):
        voice = Voice(voice_name)
    with atomic_file(out) as draft, wave.open(str(draft), "wb") as file, suppress(*[KeyboardInterrupt] * is_live):
        file.setparams((1, 2, voice.rate, 0, "NONE", ""))
        yield lambda text: file.writeframes((voice.say(text)[0].clip(-1, 1) * 32767).astype("int16").tobytes())
