"""Any recording as a stream of mono blocks at 16 kHz."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, TypeAlias

import av
import numpy as np
from numpy.typing import ArrayLike

from cslt.errors import InputError
from cslt.values import SAMPLE_RATE, Excerpt, File, Samples, Seconds

BLOCK = 5 * SAMPLE_RATE
RATES = range(1_000, 768_001)
MOST_CHANNELS = 64
MOST_GLITCHES = 10  # packets, of about 25 ms each
WITHOUT_READING_AHEAD = {"probesize": "32", "max_probe_packets": "1", "ignore_length": "1"}
# Before version 19, PyAV refuses a file whose tags are not UTF-8.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
RUN_UP = 2  # seconds decoded before an excerpt, for the codec to settle


Audio: TypeAlias = File | Excerpt | tuple[ArrayLike, int]


def read_blocks(audio: Audio, live_block: int | None = None) -> Iterator[Samples]:
    """Decode a path, an open file or `(samples, rate)` a few seconds at a time.

    For a stream that is still being made, `live_block` is the number of samples to hand on as soon as they arrive.
    """
    if isinstance(audio, np.ndarray):
        raise InputError("samples need their rate: pass (samples, rate)")
    name = name_of(audio)
    try:
        if isinstance(audio, tuple):
            yield from _resample(_array_frames(*audio))
        else:
            yield from _file_blocks(audio if isinstance(audio, Excerpt) else Excerpt(audio, 0), live_block)
    except av.FFmpegError as error:
        raise InputError(f"{name}: not audio that can be decoded ({error.strerror})") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error


def read_samples(audio: Audio) -> Samples:
    return np.concatenate([np.zeros(0, np.float32), *read_blocks(audio)])


def duration_of(audio: Path | Excerpt) -> Seconds | None:
    """What the file's header claims, which is good enough for a progress bar."""
    if isinstance(audio, Excerpt):
        return audio.duration
    if audio.is_file():  # a pipe can be read only once
        with suppress(av.FFmpegError, OSError, ValueError), _opened(audio) as container:
            return container.duration and container.duration / av.time_base
    return None


def name_of(audio: Audio) -> str:
    file = audio.file if isinstance(audio, Excerpt) else audio
    if isinstance(file, str | os.PathLike):
        return os.fspath(file)
    return "the samples" if isinstance(file, tuple) else str(getattr(file, "name", "the open file"))


@contextmanager
def _opened(file: File, is_live: bool = False) -> Iterator[av.container.InputContainer]:
    if isinstance(file, str | os.PathLike) and os.path.isfile(file) and not os.path.getsize(file):
        raise ValueError("the file is empty")
    # FFmpeg gets an open file and no protocols, so neither a name nor a playlist can make it fetch anything.
    options = {"protocol_whitelist": "none"} | (WITHOUT_READING_AHEAD if is_live else {})
    with (
        open(file, "rb") if isinstance(file, str | os.PathLike) else nullcontext(file) as opened,
        av.open(opened, "r", options=options, **ANY_TAGS) as container,
    ):
        yield container


def _file_blocks(excerpt: Excerpt, live_block: int | None) -> Iterator[Samples]:
    with _opened(excerpt.file, is_live=bool(live_block)) as container:
        if not container.streams.audio:
            raise ValueError("it has no sound track")
        stream, position = container.streams.audio[0], 0.0
        frames = _decoded(container.demux(stream))
        if excerpt.start > RUN_UP and stream.time_base:
            origin = (stream.start_time or 0) * stream.time_base
            container.seek(int((origin + excerpt.start - RUN_UP) / stream.time_base), stream=stream)
            first = list(islice(frames, 1))
            frames = chain(first, frames)
            position = (first[0].time or 0) - float(origin) if first else 0
        yield from _cut(_resample(frames, live_block or BLOCK), round(position * SAMPLE_RATE), excerpt)


def _decoded(packets: Iterable["av.Packet[av.AudioStream]"]) -> Iterator[av.AudioFrame]:
    """A glitch, or the half packet that ends a cut-off file, is passed over. Worse damage would lose words."""
    good = bad = 0
    for packet in packets:
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            bad += 1
            continue
        if frames and bad > MOST_GLITCHES:
            raise ValueError("the sound is damaged")
        good += len(frames)
        yield from frames
    if bad > good:
        raise ValueError("the sound is damaged")


def _array_frames(samples: ArrayLike, rate: int) -> Iterator[av.AudioFrame]:
    array = np.asarray(samples)
    if rate not in RATES:
        raise ValueError(f"a rate of {rate!r} is not between {RATES[0]} and {RATES[-1]} Hz")
    if not array.size:
        return
    channels = np.atleast_2d(array.T if array.ndim == 2 and array.shape[0] > array.shape[1] else array)
    if channels.ndim != 2 or len(channels) > MOST_CHANNELS:
        raise ValueError(f"an array of shape {array.shape} is not sound")
    silence, full_scale = 0.0, 1.0
    if array.dtype.kind in "iu":
        if array.dtype.itemsize > 4:
            raise ValueError("integers need a type that shows their scale, such as int16; or pass floats")
        full_scale = 2.0 ** (8 * array.dtype.itemsize - 1)
        silence = full_scale if array.dtype.kind == "u" else 0.0
    for start in range(0, channels.shape[1], BLOCK):
        mono = _mix((channels[:, start : start + BLOCK].astype(np.float32) - silence) / full_scale)
        frame = av.AudioFrame.from_ndarray(mono[None], format="fltp", layout="mono")
        frame.sample_rate = int(rate)
        yield frame


def _resample(frames: Iterable[av.AudioFrame], size: int = BLOCK) -> Iterator[Samples]:
    # Files that were joined can change rate or layout midway, which one resampler cannot follow.
    for _, run in groupby(frames, key=lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        # Interleaved, because PyAV cannot hold planar frames of more than seven channels.
        resampler = av.AudioResampler("flt", rate=SAMPLE_RATE, frame_size=size)
        for frame in chain(run, [None]):
            for block in resampler.resample(frame):
                yield _mix(block.to_ndarray().reshape(block.samples, -1).T)


def _mix(channels: np.ndarray) -> Samples:
    if not np.isfinite(channels).all():
        raise ValueError("some samples are not finite numbers")
    mean: Samples = channels.mean(axis=0)
    power = np.square(channels).mean(axis=1)
    cancelled = np.square(mean).mean() < 0.1 * power.mean() / len(channels)  # as when one channel is wired inverted
    return channels[power.argmax()].copy() if cancelled else mean


def _cut(blocks: Iterable[Samples], position: int, excerpt: Excerpt) -> Iterator[Samples]:
    """`position` is the sample of the file at which the blocks begin."""
    skip = round(excerpt.start * SAMPLE_RATE)
    stop = None if excerpt.duration is None else skip + round(excerpt.duration * SAMPLE_RATE)
    for block in blocks:
        yield block[max(skip - position, 0) : None if stop is None else stop - position]
        position += len(block)
        if stop is not None and position >= stop:
            return
    if position < skip:
        raise ValueError(f"it ends before the offset of {excerpt.start:g} s")
